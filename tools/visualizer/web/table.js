import { element } from "./dom.js";

const collator = new Intl.Collator("en", { numeric: true });

function compareValues(a, b) {
  return typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b);
}

/**
 * A table that sorts by a click on a heading. Missing values always come last.
 * A column is {title, value(item), show?(value, item), text?}; `show` gives a string or a node.
 */
export class Table {
  constructor(root, columns, items, { pick, limit = Infinity } = {}) {
    Object.assign(this, { columns, items, pick, limit });
    this.headings = columns.map((column, index) => {
      const button = element("button", { type: "button" }, column.title);
      button.onclick = () => this.sort(index, this.sorted === index ? -this.direction : 1);
      return element("th", column.text ? { class: "text" } : {}, button);
    });
    this.body = element("tbody");
    root.replaceChildren(element("thead", {}, element("tr", {}, ...this.headings)), this.body);
    this.fill();
  }

  sort(index, direction) {
    Object.assign(this, { sorted: index, direction });
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.headings[index].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    this.fill();
  }

  ordered() {
    if (this.sorted === undefined) return this.items;
    const { value } = this.columns[this.sorted];
    return [...this.items].sort((first, second) => {
      const [a, b] = [value(first), value(second)];
      if (a === null || b === null) return (a === null) - (b === null);
      return this.direction * compareValues(a, b);
    });
  }

  fill() {
    const shown = this.ordered().slice(0, this.limit);
    this.rows = new Map(shown.map((item) => [item, this.row(item)]));
    this.body.replaceChildren(...this.rows.values());
  }

  row(item) {
    const cells = this.columns.map(({ value, show = String, text }) => {
      const content = value(item) === null ? "–" : show(value(item), item);
      return element("td", text ? { class: "text" } : {}, content);
    });
    const row = element("tr", this.pick ? { tabindex: 0 } : {}, ...cells);
    row.onclick = () => this.pick?.(item);
    row.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      row.click();
    };
    return row;
  }
}
