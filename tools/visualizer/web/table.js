import { element } from "./dom.js";

const collator = new Intl.Collator("en", { numeric: true });

/** Numbers come before text, and missing values last, in either direction. */
export function compareValues(a, b, direction) {
  const [kind, other] = [a, b].map((value) =>
    value === null ? 2 : Number(typeof value !== "number"),
  );
  if (kind !== other || a === null) return kind - other;
  return direction * (kind ? collator.compare(a, b) : a - b);
}

/**
 * A table that sorts by a click on a heading. Missing values always come last.
 * A column is {title, value(item), show?(value, item), missing?(item), tone?(item), text?}.
 * `show` and `missing` give a string or a node, and `tone` a class.
 * `onSort(title, direction)` is told of each such click.
 */
export class Table {
  constructor(root, columns, items, { pick, onSort, limit = Infinity } = {}) {
    Object.assign(this, { columns, items, pick, limit });
    this.headings = columns.map((column, index) => {
      const button = element("button", { type: "button" }, column.title);
      button.onclick = () => {
        const direction = this.sorted === index ? -this.direction : 1;
        this.sort(index, direction);
        onSort?.(column.title, direction);
      };
      return element("th", column.text ? { class: "text" } : {}, button);
    });
    this.body = element("tbody");
    root.replaceChildren(element("thead", {}, element("tr", {}, ...this.headings)), this.body);
    this.fill();
  }

  sort(index, direction) {
    Object.assign(this, { sorted: index, direction });
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.headings[index]?.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    this.fill();
  }

  ordered() {
    if (this.sorted === undefined) return this.items;
    const { value } = this.columns[this.sorted];
    return [...this.items].sort((a, b) => compareValues(value(a), value(b), this.direction));
  }

  fill() {
    const shown = this.ordered().slice(0, this.limit);
    this.rows = new Map(shown.map((item) => [item, this.row(item)]));
    this.body.replaceChildren(...this.rows.values());
  }

  row(item) {
    const cells = this.columns.map(({ value, show = String, missing = () => "–", tone, text }) => {
      const content = value(item) === null ? missing(item) : show(value(item), item);
      return element("td", { class: `${text ? "text" : ""} ${tone?.(item) ?? ""}` }, content);
    });
    const row = element("tr", this.pick ? { tabindex: 0 } : {}, ...cells);
    row.onclick = (event) => this.pick?.(item, event);
    row.onkeydown = (event) => {
      if (event.key !== "Enter" || event.target !== row) return;
      event.preventDefault();
      row.click();
    };
    return row;
  }
}
