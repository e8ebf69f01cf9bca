// Fills in the cards that are on show. Tables come first, because charts take longer.

import { sortingOf } from "./address.js";
import { CaseList } from "./cases.js";
import { drawCharts } from "./charts.js";
import { setRows, sorted } from "./table.js";
import { showCase } from "./viewer.js";

/** Sorts a small table that Python wrote out. A cell with no figure comes last. */
function sortRows(table) {
  const body = table.tBodies[0];
  const value = (row, column) => {
    const cell = row.cells[column];
    if (Number.isFinite(Number(cell.dataset.value))) return Number(cell.dataset.value);
    return cell.matches(".text") ? cell.textContent || null : null;
  };
  const sorting = sortingOf(table, () => sortRows(table));
  setRows(body, sorted(table, [...body.rows], value, ...sorting));
}

export function listsOnShow() {
  const roots = [...document.querySelectorAll("[data-cases]")].filter((root) => root.offsetParent);
  for (const root of roots) root.list ??= new CaseList(root);
  return roots.map((root) => root.list);
}

const drawInTurn = inTurn(drawCharts);
let shows = 0;

/** It does not wait for the charts, so that a case can open while they are drawn. */
export async function showCards(caseContent) {
  for (const table of document.querySelectorAll("[data-sortable]")) sortRows(table);
  const lists = listsOnShow();
  for (const list of lists) await list.update();
  await showCase(lists, caseContent);
  const turn = ++shows;
  drawInTurn().then(() => {
    if (turn === shows) document.body.dataset.ready = "";
  });
}

/** Marks the page as not ready until the next `showCards` has ended. */
export function expectCards() {
  shows++;
  delete document.body.dataset.ready;
}

/** A function that calls `work` when the calls before it have ended. */
export function inTurn(work) {
  let last = Promise.resolve();
  return (...given) => {
    last = last.then(() => work(...given)).catch(reportError);
    return last;
  };
}
