// The game page: one state, drawn by the panels of each game.

import { blob, onThemeChange, partsOf } from "../../web/dom.js";
import { BeliefView } from "./beliefs.js";
import { drawTip } from "./canvas.js";
import { CurveView } from "./curve.js";
import { cornerFor, FieldView } from "./field.js";
import { BeliefHistory } from "./history.js";
import { MomentView } from "./moment.js";
import { Timeline } from "./timeline.js";
import { WormholeView } from "./wormholes.js";

const scene = await blob("scene").json();
for (const [index, game] of scene.games.entries()) {
  const bytes = new Uint8Array(await blob(`beliefs-${index}`).arrayBuffer());
  game.history = new BeliefHistory(scene.N, game.beliefSteps, bytes);
}

const controls = partsOf(document.getElementById("controls"));
const options = () => ({
  layer: controls.layer.value,
  exits: controls.exits.checked,
  beliefs: controls.beliefs.checked,
  wrong: controls.wrong.checked,
});
const state = {
  step: Math.max(...scene.games.map((game) => game.spent.length - 1)),
  playing: false,
  pinned: null, // the chosen wormhole; null follows the readings
  corner: [0, 0], // the cell at the top left of the map
  ...options(),
};
const timeline = new Timeline(controls, scene, state, update);
const panels = [...document.querySelectorAll(".game")].map((root, index) => {
  const views = [FieldView, CurveView, BeliefView, MomentView, WormholeView];
  return views.map((View) => new View(partsOf(root), scene, scene.games[index], update));
});

function viewOf(game) {
  const step = Math.min(state.step, game.spent.length - 1);
  const wormhole = state.pinned ?? game.readings.wormhole[Math.max(0, step - 1)] ?? 0;
  return { ...state, step, wormhole };
}

function update(change) {
  Object.assign(state, change);
  const views = scene.games.map(viewOf);
  for (const [index, view] of views.entries()) {
    for (const panel of panels[index]) panel.draw(view);
  }
  timeline.draw(state, views[0].wormhole);
  drawTip();
}

function redraw() {
  timeline.drawMarks();
  update({});
}

controls.options.onchange = () => update(options());
controls.origin.onclick = () => update({ corner: [0, 0] });
controls.peak.onclick = () => {
  const values = scene.games[0].layers[state.layer];
  update({ corner: cornerFor(values.indexOf(Math.max(...values)), scene.L) });
};
for (const button of document.querySelectorAll("[data-wormhole]")) {
  button.onclick = () => update({ pinned: Number(button.dataset.wormhole) });
}
addEventListener("resize", redraw);
onThemeChange(redraw);
redraw();
document.body.dataset.ready = "";
