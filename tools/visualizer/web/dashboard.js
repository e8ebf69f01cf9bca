// The dashboard: it asks the server for the view that the address names, and again as results come.

import { address, changeAddress, onAddressChange } from "./address.js";
import { expectCards, inTurn, showCards } from "./cards.js";
import { onThemeChange } from "./dom.js";
import { morph } from "./morph.js";
import { dialog, frame, parts } from "./viewer.js";

const SERVER_KEYS = ["view", "run", "beside", "measure", "columns", "study", "x", "y"];
const POLL_MS = 1000;
const REST = 5; // after an update, rest this many times as long: solvers need the cores

const view = document.getElementById("view");
let loaded = viewQuery();

function viewQuery() {
  const keys = SERVER_KEYS.filter((key) => address()[key]);
  return String(new URLSearchParams(keys.map((key) => [key, address()[key]])));
}

/** The answer's text, or null while the server is away. */
async function ask(path) {
  const text = await fetch(path)
    .then((answer) => answer.text())
    .catch(() => null);
  document.body.classList.toggle("stopped", text === null);
  return text;
}

function discard(node) {
  for (const chart of node.querySelectorAll?.("[data-figure]") ?? []) Plotly.purge(chart);
}

async function load(query) {
  const page = new DOMParser().parseFromString((await ask(`/?${query}`)) ?? "", "text/html");
  if (!page.getElementById("view")) return;
  const before = view.querySelector("main");
  morph(view, page.getElementById("view"), discard);
  document.getElementById("blobs").replaceWith(page.getElementById("blobs"));
  document.title = page.title;
  for (const select of view.querySelectorAll("select")) {
    const chosen = select.querySelector("[selected]");
    if (chosen && query !== loaded) chosen.selected = true;
  }
  if (!before.isConnected) scrollTo(0, 0);
  loaded = query;
}

const show = inTurn(async (again) => {
  const query = viewQuery();
  if (query !== loaded) expectCards();
  if (query !== loaded || again === true) await load(query);
  await showCards(caseFrames);
});

function caseFrames(state) {
  const runs = () => document.getElementById("runs").cloneNode(true).children;
  parts.of.replaceChildren(...runs());
  parts.with.replaceChildren(new Option("none", ""), ...runs());
  for (const select of dialog.querySelectorAll("select")) select.value = state[select.name] ?? "";
  const query = (run, more) => new URLSearchParams({ case: state.case, of: run ?? "", ...more });
  parts.input.href = `/input?${query(state.of)}`;
  parts.output.href = `/output?${query(state.of)}`;
  if (parts.show && !state.show) {
    const names = [state.of, state.with].filter(Boolean);
    return names.map((run) => frame({ title: run, src: `/visualizer?${query(run)}` }));
  }
  const src = `/case?${query(state.of, { with: state.with ?? "" })}`;
  return [frame({ title: "The case", src })];
}

document.addEventListener("change", ({ target }) => changeAddress({ [target.name]: target.value }));
onAddressChange(show);
onThemeChange(show);
await show();
for (let rest = POLL_MS; ; ) {
  await new Promise((resume) => setTimeout(resume, rest));
  const start = performance.now();
  const stamp = document.hidden ? null : await ask("/stamp");
  if (stamp !== null && stamp !== view.dataset.stamp) await show(true);
  rest = Math.max(POLL_MS, REST * (performance.now() - start));
}
