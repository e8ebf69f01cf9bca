// A table with a row for each case, as `CaseList` in report/cards.py describes it.

import { address, changeAddress } from "./address.js";
import { blob, element, grouped, partsOf } from "./dom.js";
import { pickableRow, sorted, startTable } from "./table.js";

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

/** `order` is the rows that the address asks for, and `nodes` has those of them that are shown. */
export class CaseList {
  constructor(root) {
    Object.assign(this, { root, parts: partsOf(root), limit: PAGE });
    this.parts.more.onclick = () => {
      this.limit *= 4;
      this.fill();
    };
  }

  async update() {
    const name = this.root.dataset.cases;
    if (name !== this.loaded) {
      [this.data, this.loaded] = [await blob(name).json(), name];
      const titles = this.data.columns.map(({ title }) => title);
      const left = titles.filter((_, k) => this.data.columns[k].text);
      this.body = startTable(this.parts.table, titles, left);
    }
    this.fill();
  }

  fill() {
    const { parts, data, limit } = this;
    const { only, sort } = address();
    const wanted = JSON.stringify([this.loaded, limit, only, sort]);
    if (wanted === this.filled) return;
    this.filled = wanted;

    const valuesOf = (name) => data.columns.find((column) => column.feature === name)?.values;
    const ranges = rangesOf(only).filter(([name]) => valuesOf(name));
    const inside = (row) =>
      ranges.every(([name, low, high]) => {
        const value = valuesOf(name)[row];
        return value !== null && low <= value && value <= high;
      });
    const value = (row, column) => data.columns[column].values[row];
    const rows = [...data.cases.keys()].filter(inside);
    this.order = sorted(parts.table, rows, value, sort, (next) => {
      changeAddress({ sort: next }, { replace: true });
      this.fill(); // at once, as the page may be waiting for the server
    });
    this.nodes = new Map(this.order.slice(0, limit).map((row) => [row, this.node(row)]));
    this.body.replaceChildren(...this.nodes.values());
    parts.filter.hidden = !ranges.length;
    parts.only.textContent = `Only ${ranges.map(rangeText).join(" and ")}`;
    parts.more.hidden = limit >= rows.length;
    parts.shown.textContent = `${grouped(this.nodes.size)} of ${grouped(rows.length)} cases`;
  }

  /** The change of address that opens a row's case, alone or beside a run. */
  opening(row, beside = "") {
    const run = this.data.runs[row];
    return { case: this.data.cases[row], of: run, with: beside === run ? "" : beside };
  }

  node(row) {
    const cells = this.data.columns.map((column) => {
      const { values, text, tones, instead, beside } = column;
      let content = instead[row] ?? values[row] ?? "–";
      if (typeof content === "number") content = numberText(content, column);
      if (beside && content !== "–") {
        const href = `?${new URLSearchParams(this.opening(row, beside))}`;
        content = element("a", { href }, content);
      }
      return element("td", { class: `${text ? "text" : ""} ${tones[row] ?? ""}` }, content);
    });
    return pickableRow(cells, ({ target }) => {
      if (!target.closest("a")) changeAddress(this.opening(row));
    });
  }
}
