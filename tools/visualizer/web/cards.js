// Brings the cards that are on show to life: their tables first, as charts take longer.

import { drawCharts } from "./charts.js";
import { Grid } from "./grid.js";
import { sortRows } from "./sorting.js";

const grids = new WeakMap();

/** Gives the tables of cases that are on show. */
async function showTables(address) {
  for (const table of document.querySelectorAll("[data-sortable]")) sortRows(table, address);
  const roots = [...document.querySelectorAll("[data-cases]")].filter((root) => root.offsetParent);
  for (const root of roots) {
    if (!grids.has(root)) grids.set(root, new Grid(root, address));
    await grids.get(root).update();
  }
  return roots.map((root) => grids.get(root));
}

const drawInTurn = inTurn(drawCharts);
let shows = 0;

/** It does not wait for the charts, so that a case can open while they are drawn. */
export async function showCards(address, viewer) {
  await viewer.update(await showTables(address));
  const turn = ++shows;
  drawInTurn((link) => address.follow(link)).then(() => {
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
