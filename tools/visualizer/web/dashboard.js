// The dashboard: it asks the server for the view that the address names, and again as results come.

import { address, changeAddress, onAddressChange } from "./address.js";
import { expectCards, inTurn, listsOnShow, showCards } from "./cards.js";
import { element, onThemeChange } from "./dom.js";
import { morph } from "./morph.js";
import { closeCase, dialog, frame, parts } from "./viewer.js";

const SERVER_KEYS = ["view", "run", "beside", "measure", "columns", "study", "x", "y"];
const POLL_MS = 1000;
const REST = 5; // After an update, rest this many times as long, since solvers need the cores.

const view = document.getElementById("view");
const menuOf = (root, name) => root.querySelector(`select[name=${name}]`);
const offers = (menu, value) => [...menu.options].some((option) => option.value === value);
let loaded = viewQuery();

function viewQuery() {
  const keys = SERVER_KEYS.filter((key) => address()[key]);
  return String(new URLSearchParams(keys.map((key) => [key, address()[key]])));
}

/** The answer's text, or null while the server is away or refuses our token. */
async function ask(path) {
  const text = await fetch(path)
    .then((answer) => (answer.status === 403 ? null : answer.text()))
    .catch(() => null);
  document.body.classList.toggle("stopped", text === null);
  return text;
}

/**
 * The keys to add to the address, when the latest run or its baseline has become another.
 * A view that the user is reading stays on its runs. One whose run is gone gets a note.
 */
function keysToHold(fresh) {
  const following = [...view.querySelectorAll("select")].filter(
    ({ name, value }) => !value && !address()[name] && menuOf(fresh, name),
  );
  const moved = following.filter(
    (old) => menuOf(fresh, old.name).dataset.shown !== old.dataset.shown,
  );
  const gone = moved.filter(
    ({ name, dataset }) => name !== "beside" && !offers(menuOf(fresh, name), dataset.shown),
  );
  const isRead = scrollY > 0 || dialog.open || listsOnShow().some((list) => list.isInUse);
  const held = isRead && moved.length && !gone.length ? following : gone;
  return held.map(({ name, dataset }) => [name, dataset.shown]);
}

async function load(query) {
  const page = new DOMParser().parseFromString((await ask(`./?${query}`)) ?? "", "text/html");
  const fresh = page.getElementById("view");
  if (!fresh || query !== viewQuery()) return;
  const held = query === loaded ? keysToHold(fresh) : [];
  if (held.length) return void changeAddress(Object.fromEntries(held), { replace: true });

  const [main, charts] = [view.querySelector("main"), view.querySelectorAll("[data-figure]")];
  morph(view, fresh);
  morph(parts.menus, page.querySelector("[data-part=menus]"));
  document.getElementById("blobs").replaceWith(page.getElementById("blobs"));
  document.title = page.title;
  for (const chart of charts) if (!chart.isConnected) Plotly.purge(chart);
  if (!main.isConnected) scrollTo(0, 0);
  loaded = query;
}

/** Make each menu name what is on show. A case of a run that was removed is closed. */
function setMenus() {
  const state = address();
  for (const menu of document.querySelectorAll("select")) {
    const value = menu.dataset.chosen ?? state[menu.name] ?? "";
    if (menu.value !== value) menu.value = value;
  }
  if (state.case && !offers(menuOf(dialog, "of"), state.of)) closeCase();
  else if (state.with && !offers(menuOf(dialog, "with"), state.with)) changeAddress({ with: "" });
}

const show = inTurn(async (again) => {
  const query = viewQuery();
  if (query !== loaded) expectCards();
  if (query !== loaded || again === true) await load(query);
  setMenus();
  await showCards(caseFrames);
});

function caseFrames({ case: name, of = "", with: beside = "", show }) {
  const query = (keys) => new URLSearchParams({ case: name, ...keys });
  const both = query({ of, with: beside });
  const [input, output] = parts.texts.children;
  [input.href, output.href] = [`input?${both}`, `output?${both}`];
  const frames = `/${view.dataset.frameKey}`;
  if (show || !menuOf(dialog, "show")) {
    return [frame({ title: "The case", src: `${frames}/case?${both}` })];
  }
  return [...new Set([of, beside || of])].map((run) => {
    const pane = frame({ title: run, src: `${frames}/visualizer?${query({ of: run })}` });
    return element("figure", {}, element("figcaption", {}, run), pane);
  });
}

document.addEventListener("change", ({ target }) => changeAddress({ [target.name]: target.value }));
onAddressChange(show);
onThemeChange(show);
await show();
for (let rest = POLL_MS; ; ) {
  await new Promise((resume) => setTimeout(resume, rest));
  const start = performance.now();
  const stamp = document.hidden ? null : await ask("stamp");
  if (stamp !== null && stamp !== view.dataset.stamp) await show(true);
  rest = Math.max(POLL_MS, REST * (performance.now() - start));
}
