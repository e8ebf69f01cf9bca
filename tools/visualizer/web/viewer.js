// The window in which a case opens, and the keys that step through the table's cases.

import { element, grouped, partsOf } from "./dom.js";

const STEPS = { j: 1, ArrowRight: 1, k: -1, ArrowLeft: -1 };

/** What is shown in it may come from outside, so it gets no access to this page. */
export function frame(attributes) {
  return element("iframe", { sandbox: "allow-scripts allow-downloads", ...attributes });
}

export class Viewer {
  /** `content(state, about)` gives the nodes to show. `about` is the case's row, if it has one. */
  constructor(address, content) {
    this.dialog = document.querySelector("dialog");
    Object.assign(this, { address, content, parts: partsOf(this.dialog), grids: [] });
    this.parts.close.onclick = () => this.close();
    this.parts.previous.onclick = () => this.step(-1);
    this.parts.next.onclick = () => this.step(1);
    this.dialog.onclick = ({ target }) => target === this.dialog && this.close();
    this.dialog.onclose = () => !this.dialog.open && this.close();
    addEventListener("message", ({ data }) => this.press(data?.key));
    addEventListener("keydown", (event) => {
      const other = event.ctrlKey || event.metaKey || event.altKey;
      if (other || event.target.matches("select") || !this.dialog.open) return;
      if (event.key in STEPS) event.preventDefault();
      this.press(event.key);
    });
  }

  press(key) {
    if (key === "Escape") this.close();
    else if (Object.hasOwn(STEPS, key)) this.step(STEPS[key]);
  }

  close() {
    if (this.address.state.case) this.address.change({ case: "", of: "", with: "" });
  }

  /** The table that has the open case, its rows in order, and the case's place among them. */
  place() {
    const { case: open, of } = this.address.state;
    const places = this.grids.map((grid) => {
      const rows = grid.table.ordered();
      return { grid, rows, at: rows.findIndex((row) => grid.data.cases[row] === open) };
    });
    const found = places.filter(({ at }) => at >= 0);
    return found.find(({ grid, rows, at }) => grid.data.runs[rows[at]] === of) ?? found[0];
  }

  /** Runs that were chosen in the window stay chosen. */
  step(by) {
    const { grid, rows, at } = this.place() ?? {};
    if (!rows || rows[at + by] === undefined) return;
    const [here, next] = [at, at + by].map((index) => grid.opening(rows[index]));
    const { of } = this.address.state;
    this.address.change({ case: next.case, of: of === here.of ? next.of : of }, { replace: true });
  }

  async update(grids) {
    const { dialog, parts } = this;
    const { state } = this.address;
    this.grids = grids;
    if (!state.case) {
      this.shown = "";
      parts.content.replaceChildren();
      return dialog.close();
    }
    const { grid, rows = [], at = 0 } = this.place() ?? {};
    const about = grid && { data: grid.data, row: rows[at] };
    parts.title.textContent = about ? grid.data.titles[about.row] : "Case";
    parts.place.textContent = about ? `${grouped(at + 1)} of ${grouped(rows.length)}` : "";
    parts.previous.disabled = at < 1;
    parts.next.disabled = at >= rows.length - 1;
    const wanted = JSON.stringify([state.case, state.of, state.with, state.show]);
    if (wanted === this.shown) return;
    this.shown = wanted;
    parts.content.replaceChildren(...(await this.content(state, about)));
    if (!dialog.open) dialog.showModal();
    const inner = parts.content.querySelector("iframe");
    dialog.classList.toggle("large", Boolean(inner));
    parts.close.focus(); // a frame takes no keys until it has loaded
    if (inner) inner.onload = () => inner.focus();
    for (const [row, node] of grid?.table.rows ?? [])
      node.classList.toggle("chosen", row === rows[at]);
  }
}
