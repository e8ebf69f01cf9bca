// A table with a row for each case, as report/grid.py describes it.

import { blob, element, grouped, partsOf } from "./dom.js";
import { numberText } from "./numbers.js";
import { Table } from "./table.js";

const PAGE = 100;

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

export class Grid {
  constructor(root, address) {
    Object.assign(this, { root, address, parts: partsOf(root), limit: PAGE });
    this.parts.more.onclick = () => this.showUpTo(this.limit * 4);
  }

  async update() {
    const wanted = [this.root.dataset.cases, this.address.state.only].join();
    if (wanted !== this.drawn) {
      this.data = await blob(this.root.dataset.cases).json();
      this.drawn = wanted;
      return this.build();
    }
    const [index, direction] = this.order();
    const { table } = this;
    if (index !== table.sorted || direction !== table.direction) table.sort(index, direction);
  }

  /** The column that the address sorts by, if this table has it, and the direction. */
  order() {
    const { sort = "" } = this.address.state;
    const index = this.data.columns.findIndex(({ title }) => [title, `-${title}`].includes(sort));
    return index < 0 ? [undefined, 1] : [index, sort === this.data.columns[index].title ? 1 : -1];
  }

  build() {
    const { columns } = this.data;
    const valuesOf = (name) => columns.find((column) => column.feature === name)?.values;
    const ranges = rangesOf(this.address.state.only).filter(([name]) => valuesOf(name));
    const inside = (row) =>
      ranges.every(([name, low, high]) => {
        const value = valuesOf(name)[row];
        return value !== null && low <= value && value <= high;
      });
    this.parts.filter.hidden = !ranges.length;
    this.parts.only.textContent = `Only ${ranges.map(rangeText).join(" and ")}`;

    const scroll = this.parts.table.parentElement;
    const { scrollTop, scrollLeft } = scroll;
    const rows = [...this.data.cases.keys()].filter(inside);
    this.table = new Table(this.parts.table, columns.map(this.column, this), rows, {
      pick: (row, event) => event.target.closest("a") || this.address.change(this.opening(row)),
      onSort: (title, direction) =>
        this.address.change({ sort: direction > 0 ? title : `-${title}` }, { replace: true }),
      limit: 0,
    });
    this.table.sort(...this.order());
    this.showUpTo(this.limit);
    scroll.scrollTo(scrollLeft, scrollTop);
  }

  showUpTo(limit) {
    const { table, parts } = this;
    this.limit = table.limit = limit;
    table.fill();
    parts.more.hidden = limit >= table.items.length;
    parts.shown.textContent = `${grouped(table.rows.size)} of ${grouped(table.items.length)} cases`;
  }

  /** The change of address that opens a row's case, alone or beside a run. */
  opening(row, beside = "") {
    const run = this.data.runs[row];
    return { case: this.data.cases[row], of: run, with: beside === run ? "" : beside };
  }

  column(spec) {
    const { title, values, text, tones, instead, beside } = spec;
    const show = (value, row) => {
      let words = instead?.[row] || "–";
      if (value !== null) words = typeof value === "number" ? numberText(value, spec) : value;
      if (!beside || words === "–") return words;
      return element("a", { href: `?${new URLSearchParams(this.opening(row, beside))}` }, words);
    };
    const missing = (row) => show(null, row);
    return { title, text, value: (row) => values[row], show, missing, tone: (row) => tones?.[row] };
  }
}
