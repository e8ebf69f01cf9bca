// The window in which a case opens, and the keys that step through the table's cases.

import { address, changeAddress } from "./address.js";
import { element, grouped, partsOf } from "./dom.js";

const STEPS = { j: 1, ArrowRight: 1, k: -1, ArrowLeft: -1 };

export const dialog = document.querySelector("dialog");
export const parts = partsOf(dialog);
let listsOnShow = [];
let caseOnShow;

/** What is shown in it may come from outside, so it gets no access to this page. */
export function frame(attributes) {
  return element("iframe", { sandbox: "allow-scripts allow-downloads", ...attributes });
}

function closeCase() {
  if (address().case) changeAddress({ case: "", of: "", with: "" });
}

/** The table that has the open case, its rows in order, and the case's place among them. */
function findCase() {
  const { case: open, of } = address();
  const places = listsOnShow.map((list) => {
    const at = list.order.findIndex((row) => list.data.cases[row] === open);
    return { list, rows: list.order, at };
  });
  const found = places.filter(({ at }) => at >= 0);
  const own = found.find(({ list, rows, at }) => list.data.runs[rows[at]] === of);
  return own ?? found[0] ?? { rows: [], at: 0 };
}

/** Runs that were chosen in the window stay chosen. */
function step(by) {
  const { list, rows, at } = findCase();
  if (rows[at + by] === undefined) return;
  const [here, next] = [at, at + by].map((index) => list.opening(rows[index]));
  const { of } = address();
  changeAddress({ case: next.case, of: of === here.of ? next.of : of }, { replace: true });
}

function press(key) {
  if (key === "Escape") closeCase();
  else if (Object.hasOwn(STEPS, key)) step(STEPS[key]);
}

/** `content(state, data, row)` gives the nodes to show. `data` is the case's table's, if any. */
export async function showCase(lists, content) {
  const state = address();
  listsOnShow = lists;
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
  const wanted = JSON.stringify([state.case, state.of, state.with, state.show]);
  if (wanted === caseOnShow) return;
  caseOnShow = wanted;
  parts.content.replaceChildren(...(await content(state, list?.data, rows[at])));
  if (!dialog.open) dialog.showModal();
  const inner = parts.content.querySelector("iframe");
  dialog.classList.toggle("large", Boolean(inner));
  parts.close.focus(); // a frame takes no keys until it has loaded
  if (inner) inner.onload = () => inner.focus();
  for (const [row, node] of list?.nodes ?? []) node.classList.toggle("chosen", row === rows[at]);
}

parts.close.onclick = closeCase;
parts.previous.onclick = () => step(-1);
parts.next.onclick = () => step(1);
dialog.onclick = ({ target }) => target === dialog && closeCase();
dialog.onclose = () => !dialog.open && closeCase();
addEventListener("message", ({ data }) => press(data?.key));
addEventListener("keydown", (event) => {
  const other = event.ctrlKey || event.metaKey || event.altKey;
  if (other || event.target.matches("select") || !dialog.open) return;
  if (event.key in STEPS) event.preventDefault();
  press(event.key);
});
