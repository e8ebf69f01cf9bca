// The figures of the current step: its reading, its uncertainty, and the table of wormholes.

import { element, grouped, percent } from "../../web/dom.js";
import { setHeadings, setRows, sorted } from "../../web/table.js";
import { scrub } from "./canvas.js";
import { countUpTo, games, mostBits, mostCost, state, truth, update } from "./state.js";

const COMMENT_STEPS = 12;
const REFRESH_MS = 200; // rewriting a hundred cells on every frame would slow scrubbing
const HEADINGS = ["Wormhole", "Exit", "Answer", "Readings", "Idle", "Cost", "True exit now"];

export function readingPanel(parts, game) {
  const { wormhole, y, x, cell, value } = game.readings;
  const { steps, texts } = game.comments;
  return () => {
    const { step } = game;
    const k = step - 1;
    const facts = {
      wormhole: wormhole[k],
      offset: `(${y[k]}, ${x[k]})`,
      value: value[k],
      temperature: game.layers.temperature[cell[k]],
      cost: grouped(game.spent[step] - game.spent[k]),
    };
    for (const [name, text] of Object.entries(facts)) parts[name].textContent = step ? text : "–";
    parts.reading.textContent = step ? `Reading ${grouped(step)}` : "Before the first reading";
    parts.nothing.hidden = !game.idle.includes(step);

    const count = countUpTo(steps, step);
    const lines = [];
    for (let i = count - 1; i >= Math.max(0, count - COMMENT_STEPS); i--) {
      const when = element("dt", {}, steps[i] ? `after ${grouped(steps[i])}` : "at the start");
      lines.push(when, element("dd", steps[i] === step ? { class: "fresh" } : {}, texts[i]));
    }
    parts.comments?.replaceChildren(...lines);
  };
}

export function curvePanel({ curve, dot, left, spent }, game) {
  const describe = (step) => [
    `${game.uncertainty[step].toFixed(1)} bits left`,
    `${grouped(game.spent[step])} spent`,
  ];
  scrub(curve, (share) => countUpTo(game.spent, share * mostCost) - 1, describe);
  return () => {
    dot.setAttribute("cx", `${(100 * game.spent[game.step]) / mostCost}%`);
    dot.setAttribute("cy", `${100 - (100 * game.uncertainty[game.step]) / mostBits}%`);
    [left.textContent, spent.textContent] = describe(game.step);
  };
}

export function wormholePanel({ wormholes: table }, game) {
  setHeadings(
    table,
    HEADINGS.map((title) => ({ title })),
  );
  const wrongFirst = [...new Set([...games.flatMap(({ wrong }) => wrong), ...truth.keys()])];
  const figures = truth.map((exit, i) => [i, exit, game.answer[i] ?? null, ...game.totals[i]]);
  const meters = truth.map(() => element("span", { class: "meter" }));
  const rows = figures.map((own, i) => {
    const shown = own.map((figure) => (figure === null ? "–" : grouped(figure)));
    if (game.wrong.includes(i)) shown[2] = element("span", { class: "bad" }, `✕ ${shown[2]}`);
    const cells = [...shown, meters[i]].map((content) => element("td", {}, content));
    const onclick = () => update({ pinned: state.pinned === i ? null : i });
    return Object.assign(element("tr", {}, ...cells), { onclick });
  });
  const chanceOf = (i) => game.chance(i, truth[i]);
  const value = (i, column) => (column < figures[i].length ? figures[i][column] : chanceOf(i));
  let sort, pending;

  function sortBy(name) {
    sort = name;
    const order = sorted(table, wrongFirst, value, sort, sortBy).map((i) => rows[i]);
    setRows(table.tBodies[0], order);
  }

  function refresh() {
    pending = undefined;
    sortBy(sort);
    for (const [i, meter] of meters.entries()) {
      const chance = chanceOf(i);
      if (meter.textContent === percent(chance)) continue;
      meter.textContent = percent(chance);
      meter.style.backgroundSize = `${100 * chance}% 100%`;
    }
  }

  sortBy("");
  return () => {
    for (const [i, row] of rows.entries()) row.classList.toggle("chosen", i === game.wormhole);
    if (!pending) pending = setTimeout(refresh, REFRESH_MS);
  };
}
