// The chosen wormhole's chance of each exit, beside the same for every wormhole.

import { element, percent, themeColour } from "../../web/dom.js";
import { cellUnder, explain, paintCells, surface } from "./canvas.js";
import { N, state, truth, update, wormholeOf } from "./state.js";

const CANDIDATES = 3;

export function beliefPanel({ bars, matrix, choice, believer, candidates, pointer }, game) {
  const describe = (wormhole, exit) => [
    `Wormhole ${wormhole}, exit ${exit}`,
    `Chance ${percent(game.chance(wormhole, exit))}`,
    ...(truth[wormhole] === exit ? ["The true exit"] : []),
  ];
  const rowUnder = (event) => wormholeOf[cellUnder(event, matrix, N)[0]];
  explain(bars, (event) => describe(game.wormhole, cellUnder(event, bars, N)[1]));
  explain(matrix, (event) => describe(rowUnder(event), cellUnder(event, matrix, N)[1]));
  matrix.onclick = (event) => update({ pinned: rowUnder(event) });
  choice.append(...truth.map((_, i) => new Option(`Wormhole ${i}`, i)));
  choice.onchange = () => update({ pinned: choice.value === "" ? null : Number(choice.value) });

  return () => {
    const chances = game.chances();
    const trueExit = truth[game.wormhole];
    believer.textContent = `Beliefs about wormhole ${game.wormhole}`;
    choice.value = state.pinned ?? "";
    drawBars(bars, chances, trueExit);

    const likeliest = [...chances.keys()].sort((a, b) => chances[b] - chances[a]);
    const listed = [...new Set([...likeliest.slice(0, CANDIDATES), trueExit])].map((exit) => {
      const chance = element("b", {}, percent(chances[exit]));
      if (exit !== trueExit) return element("span", {}, `exit ${exit} `, chance);
      return element("span", { class: "true" }, `true exit ${exit} `, chance);
    });
    candidates.replaceChildren(...listed);
    paintCells(matrix, (exit) => game.levels(wormholeOf[exit]));
    pointer.style.top = `${(100 * (trueExit + 0.5)) / N}%`;
  };
}

function drawBars(canvas, chances, trueExit) {
  const { context, width, height } = surface(canvas);
  const top = [0.05, 0.1, 0.25, 0.5].find((limit) => Math.max(...chances) <= limit) ?? 1;
  const slot = width / N;
  const [ceiling, floor] = [14, height - 16];
  const [accent, warm, faint, line] = ["accent", "warm", "faint", "line"].map(themeColour);
  context.fillStyle = line;
  for (const y of [ceiling, (ceiling + floor) / 2, floor]) context.fillRect(0, y, width, 1);
  for (const [exit, chance] of chances.entries()) {
    const tall = (chance / top) * (floor - ceiling);
    context.fillStyle = exit === trueExit ? warm : accent;
    context.fillRect(exit * slot, floor - tall, Math.max(1, slot - 1), tall);
  }
  context.fillStyle = warm;
  context.fillRect(trueExit * slot - 1, floor + 1, slot + 1, 3);
  context.fillStyle = faint;
  context.font = "11px sans-serif";
  context.textAlign = "left";
  context.fillText(`${100 * top}%`, 0, ceiling - 3);
  context.fillText("exit", 0, height - 1);
  context.textAlign = "center";
  for (let exit = 20; exit < N - 2; exit += 20) {
    context.fillText(exit, (exit + 0.5) * slot, height - 1);
  }
}
