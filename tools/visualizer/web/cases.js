// A table with a row for each case, as `CaseList` in report/cards.py describes it.

import { address, sortingOf } from "./address.js";
import { blob, element, grouped, partsOf } from "./dom.js";
import { morph } from "./morph.js";
import { setHeadings, setRows, sorted } from "./table.js";

const PAGE = 100;
const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 }).format;

/** With `decimals`, a column lines up. Without, no value is rounded away. */
function numberText(value, { decimals = null, signed = false } = {}) {
  const size = Math.abs(value);
  let text;
  if (decimals !== null && size < 1e6) text = value.toFixed(decimals);
  else if (size >= 1e18 || (size > 0 && size < 1e-6)) text = value.toExponential(5);
  else text = (size >= 1e5 ? grouped : significant)(value);
  return signed && value > 0 ? `+${text}` : text;
}

/** From "N:10:20,M:3:3": each feature with the ends of its range. */
function rangesOf(only = "") {
  const parts = only.split(",").map((range) => range.split(":"));
  return parts
    .filter((part) => part.length === 3)
    .map(([name, ...ends]) => [name, ...ends.map(Number)]);
}

function rangeText([name, low, high]) {
  return `${name} ${low === high ? numberText(low) : `${numberText(low)} to ${numberText(high)}`}`;
}

/** `all` has every row in order, and `order` has those of them that the address asks for. */
export class CaseList {
  constructor(root) {
    Object.assign(this, { root, parts: partsOf(root), limit: PAGE });
    this.body = this.parts.table.tBodies[0];
    this.parts.more.onclick = () => {
      this.limit *= 4;
      this.fill();
    };
    this.parts.again.onclick = () => {
      this.asked = undefined;
      this.fill();
    };
  }

  /** While the user is in the table, new results do not move its rows. */
  get isInUse() {
    const hasFocus = this.body.contains(document.activeElement);
    return Boolean(hasFocus || this.parts.table.parentNode.scrollTop || address().case);
  }

  async update() {
    const name = this.root.dataset.cases;
    const isNew = name !== this.loaded;
    if (isNew) {
      [this.data, this.loaded] = [await blob(name).json(), name];
      setHeadings(this.parts.table, this.data.columns);
    }
    if (isNew || this.asked !== this.question()) this.fill();
  }

  question() {
    return JSON.stringify([address().only, sortingOf(this.parts.table)[0]]);
  }

  fill() {
    const { parts, data, limit } = this;
    const value = (row, column) => data.columns[column].values[row];
    const sorting = sortingOf(parts.table, () => this.fill());
    const due = sorted(parts.table, [...data.cases.keys()], value, ...sorting);
    const oldPlace = (row) => this.places.get(data.cases[row]) ?? this.places.size;
    const stays = this.asked === this.question() && this.isInUse;
    this.all = stays ? [...due].sort((a, b) => oldPlace(a) - oldPlace(b)) : due;
    this.places = new Map(this.all.map((row, place) => [data.cases[row], place]));
    this.asked = this.question();

    const valuesOf = (name) => data.columns.find((column) => column.feature === name)?.values;
    const ranges = rangesOf(address().only).filter(([name]) => valuesOf(name));
    this.order = this.all.filter((row) =>
      ranges.every(([name, low, high]) => {
        const value = valuesOf(name)[row];
        return value !== null && low <= value && value <= high;
      }),
    );
    const rows = this.order.slice(0, limit).map((row) => this.node(row));
    setRows(morph(this.body, element("tbody", {}, ...rows)));

    const heading = parts.table.querySelector("[aria-sort]");
    parts.again.hidden = this.all.every((row, place) => row === due[place]);
    parts.caption.textContent = heading ? `Sorted by ${heading.textContent}.` : data.caption;
    if (!parts.again.hidden) parts.caption.textContent = "New results have not been sorted in.";
    parts.filter.hidden = !ranges.length;
    parts.only.textContent = `Only ${ranges.map(rangeText).join(" and ")}`;
    parts.more.hidden = limit >= this.order.length;
    parts.shown.textContent = `${grouped(rows.length)} of ${grouped(this.order.length)} cases`;
  }

  /** The link that opens a row's case, alone or beside a run. */
  link(row, beside = "") {
    const [name, of] = [this.data.cases[row], this.data.runs[row]];
    return `?${new URLSearchParams({ case: name, of, with: beside === of ? "" : beside })}`;
  }

  node(row) {
    const cells = this.data.columns.map((column) => {
      const { title, values, text, tones, instead, beside } = column;
      let content = instead[row] ?? values[row] ?? "–";
      if (typeof content === "number") content = numberText(content, column);
      if (beside && content !== "–") {
        content = element("a", { href: this.link(row, beside), tabindex: -1 }, content);
      }
      const tone = `${text ? "text" : ""} ${tones[row] ?? ""}`;
      return element("td", { class: tone, "data-key": title }, content);
    });
    const about = { tabindex: -1, "data-key": this.data.cases[row], "data-link": this.link(row) };
    return element("tr", about, ...cells);
  }
}
