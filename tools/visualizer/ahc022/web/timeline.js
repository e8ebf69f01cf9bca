// The slider, its buttons and the keys. Under it are the chosen wormhole's readings, and the
// chance of its true exit over time.

import { grouped, percent, themeColour } from "../../web/dom.js";
import { scrub, surface } from "./canvas.js";
import { colours, controls, games, go, lastStep, state, truth, update } from "./state.js";

const MARKS = 7; // the height of the marks for readings

const inOrder = (steps) => steps.sort((a, b) => a - b);
const chosen = () => games[0].wormhole;
const ownSteps = () => inOrder(games.flatMap((game) => game.readAt[chosen()]));
const idleSteps = inOrder(games.flatMap((game) => game.idle));
const trueChance = (game, step) => game.chance(chosen(), truth[chosen()], step);
const trueChances = (step) => games.map((game) => percent(trueChance(game, step))).join(" and ");

/** Going to a wormhole's reading chooses it, so that the next jump is along the same one. */
function jump(step = state.step) {
  update({ pinned: chosen(), step, playing: false });
}

let frame;

function togglePlay() {
  cancelAnimationFrame(frame);
  if (state.playing) return update({ playing: false });
  let position = state.step < lastStep ? state.step : 0;
  let before;
  const advance = (now) => {
    if (!state.playing) return;
    position += (controls.speed.value * (now - (before ?? now))) / 1000;
    before = now;
    update({ step: Math.min(lastStep, Math.floor(position)), playing: position < lastStep });
    frame = requestAnimationFrame(advance);
  };
  update({ step: position, playing: true });
  frame = requestAnimationFrame(advance);
}

/** What each key does. A button does the same as the key in its `data-press`. */
const ACTIONS = {
  " ": togglePlay,
  ArrowLeft: (stride) => go(state.step - stride),
  ArrowRight: (stride) => go(state.step + stride),
  Home: () => go(0),
  End: () => go(lastStep),
  i: () => go(idleSteps.find((step) => step > state.step) ?? idleSteps[0] ?? state.step),
  n: () => jump(ownSteps().find((step) => step > state.step)),
  p: () => jump(ownSteps().findLast((step) => step < state.step)),
  Escape: () => update({ pinned: null }),
};

// Space presses a control only if the keyboard chose it. After a click, Space plays.
let clicked = false;
document.onpointerdown = () => {
  clicked = true;
};
document.onkeydown = (event) => {
  if (event.key === "Tab") clicked = false;
  const onControl = !clicked && event.target.matches("button, [type=checkbox], summary, select");
  const taken =
    (event.key === " " && onControl) || (event.key === "Escape" && state.pinned === null); // for the page that holds this one
  if (taken || event.ctrlKey || event.metaKey || event.altKey || !ACTIONS[event.key]) return;
  event.preventDefault();
  if (event.key === " ") event.target.blur(); // Otherwise some browsers press it when the key comes up.
  ACTIONS[event.key](event.shiftKey ? 100 : 1);
};
for (const button of document.querySelectorAll("[data-press]")) {
  button.onclick = () => ACTIONS[button.dataset.press](1);
}
controls.slider.max = lastStep;
controls.slider.oninput = () => go(controls.slider.valueAsNumber);
controls.skip.disabled = !idleSteps.length;
controls.speed.value = lastStep > 3000 ? 300 : lastStep > 300 ? 60 : 10;
const describeStep = (step) => [`True exit of wormhole ${chosen()}: ${trueChances(step)}`];
scrub(controls.chance, (share) => Math.round(share * lastStep), describeStep);

export function drawTimeline() {
  const counts = games.map((game) => grouped(game.readAt[chosen()].length));
  controls.slider.value = state.step;
  controls.position.textContent = `${grouped(state.step)} / ${grouped(lastStep)}`;
  controls.play.textContent = state.playing ? "Pause" : "Play";
  controls.chosen.textContent = `Wormhole ${chosen()}, readings: ${counts.join(" and ")}`;
  controls.about.textContent = `True exit’s chance: ${trueChances(state.step)}`;

  const { context, width, height } = surface(controls.chance);
  const x = (at) => (at / Math.max(1, lastStep)) * (width - 2) + 1;
  const floor = height - MARKS * games.length - 1;
  context.fillStyle = themeColour("wash");
  context.fillRect(0, 0, width, floor);
  context.lineWidth = 1.6;
  for (const [index, game] of games.entries()) {
    const y = (at) => 1 + (floor - 2) * (1 - trueChance(game, at));
    context.strokeStyle = context.fillStyle = colours.games[index];
    context.beginPath();
    let level = y(0);
    for (const at of [...game.beliefSteps[chosen()], game.spent.length - 1]) {
      context.lineTo(x(at), level);
      level = y(at);
      context.lineTo(x(at), level);
    }
    context.stroke();
    for (const at of game.readAt[chosen()])
      context.fillRect(x(at) - 1, floor + 2 + MARKS * index, 2, MARKS - 1);
  }
  context.fillStyle = themeColour("ink");
  context.fillRect(x(state.step) - 0.5, 0, 1, floor);
}
