// The window in which a case opens, and the keys that step through the table's cases.

import { address, changeAddress } from "./address.js";
import { element, grouped, partsOf } from "./dom.js";

const STEPS = { j: 1, ArrowRight: 1, k: -1, ArrowLeft: -1 };

export const dialog = document.querySelector("dialog");
export const parts = partsOf(dialog);
let tables = []; // the tables of cases on show, starting with the one that the case was opened from
let caseOnShow;

/** A frame may hold a contest's own scripts, so it gets no access to this page. */
export function frame(attributes) {
  return element("iframe", { sandbox: "allow-scripts allow-downloads", ...attributes });
}

export function closeCase() {
  if (address().case) changeAddress({ case: "", of: "", with: "" });
}

/** The table that has the open case, the rows to step through, and the case's place among them. */
function findCase() {
  const { case: open, of } = address();
  const found = tables
    .map((list) => ({ list, row: list.data.cases.indexOf(open) }))
    .filter(({ row }) => row >= 0);
  const { list, row } = found.find(({ list, row }) => list.data.runs[row] === of) ?? found[0] ?? {};
  const rows = list?.order.includes(row) ? list.order : (list?.all ?? []);
  return { list, rows, at: rows.indexOf(row) };
}

/** A pair of runs stays, and so does a run that was chosen in the window. */
function step(by) {
  const { list, rows, at } = findCase();
  if (rows[at + by] === undefined) return;
  const [{ of, with: beside }, { cases, runs }] = [address(), list.data];
  const run = beside || of !== runs[rows[at]] ? of : runs[rows[at + by]];
  changeAddress({ case: cases[rows[at + by]], of: run }, { replace: true });
}

function press(key) {
  if (key === "Escape") closeCase();
  else if (Object.hasOwn(STEPS, key)) step(STEPS[key]);
}

/** `content(state, data, row)` gives the nodes to show. `data` is the case's table's, if any. */
export async function showCase(lists, content) {
  const state = address();
  const isFirst = (list) =>
    dialog.open ? list === tables[0] : list.root.contains(document.activeElement);
  tables = [...lists].sort((a, b) => isFirst(b) - isFirst(a));
  if (!state.case) {
    caseOnShow = "";
    parts.content.replaceChildren();
    return dialog.close();
  }
  const { list, rows, at } = findCase();
  parts.title.textContent = list?.data.titles[rows[at]] ?? "Case";
  parts.place.textContent = list ? `${grouped(at + 1)} of ${grouped(rows.length)}` : "";
  parts.previous.disabled = at < 1;
  parts.next.disabled = at >= rows.length - 1;
  for (const node of list?.body.rows ?? []) {
    node.classList.toggle("chosen", node.dataset.key === state.case);
  }
  const wanted = JSON.stringify([state.case, state.of, state.with, state.show]);
  if (wanted === caseOnShow) return;
  caseOnShow = wanted;
  parts.content.replaceChildren(...(await content(state, list?.data, rows[at])));
  if (!dialog.open) dialog.showModal();
  const inner = parts.content.querySelector("iframe");
  dialog.classList.toggle("large", Boolean(inner));
  parts.content.focus(); // A frame takes no keys until it has loaded.
  if (inner) inner.onload = () => inner.focus();
}

parts.close.onclick = closeCase;
parts.previous.onclick = () => step(-1);
parts.next.onclick = () => step(1);
dialog.addEventListener("click", ({ target }) => target === dialog && closeCase());
dialog.onclose = () => !dialog.open && closeCase();
addEventListener("message", ({ data }) => press(data?.key));
addEventListener("keydown", (event) => {
  const other = event.ctrlKey || event.metaKey || event.altKey;
  if (other || event.target.matches("select") || !dialog.open) return;
  if (event.key in STEPS) event.preventDefault();
  press(event.key);
});
