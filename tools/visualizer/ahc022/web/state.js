// The games that Python recorded, and the one state that every panel draws.

import { blob, partsOf } from "../../web/dom.js";

const CHANCE_OF_LEVEL = Array.from({ length: 256 }, (_, q) => Math.sin((q * Math.PI) / 510) ** 2);

const scene = await blob("scene").json();
export const { L, N, exits, truth, wormholeOf, colours, mostCost, mostBits } = scene;
export const controls = partsOf(document.getElementById("controls"));
export const lastStep = Math.max(...scene.recorded.map((game) => game.spent.length - 1));
export const state = {
  step: lastStep,
  playing: false,
  pinned: null, // the chosen wormhole; null follows the readings
  corner: [0, 0], // the cell at the top left of the map
};

/** The functions that draw the state, each in its own part of the page. */
export const panels = [];

export function update(change) {
  Object.assign(state, change);
  for (const draw of panels) draw();
}

export function go(step) {
  update({ step: Math.max(0, Math.min(lastStep, step)), playing: false });
}

/** One game at the current step. `history.py` describes the format of its beliefs. */
class Replay {
  constructor(game, bytes) {
    Object.assign(this, game);
    let start = 0;
    this.beliefs = game.beliefSteps.map(({ length }) => {
      const rows = bytes.subarray(start, start + length * N);
      start += rows.length;
      for (let i = N; i < rows.length; i++) rows[i] += rows[i - N];
      return rows;
    });
  }

  get step() {
    return Math.min(state.step, this.spent.length - 1);
  }

  get wormhole() {
    return state.pinned ?? this.readings.wormhole[Math.max(0, this.step - 1)] ?? 0;
  }

  levels(wormhole, step = this.step) {
    const end = countUpTo(this.beliefSteps[wormhole], step) * N;
    return this.beliefs[wormhole].subarray(end - N, end);
  }

  chance(wormhole, exit, step) {
    return CHANCE_OF_LEVEL[this.levels(wormhole, step)[exit]];
  }

  /** Of each exit, for the chosen wormhole. */
  chances() {
    return Array.from(this.levels(this.wormhole), (level) => CHANCE_OF_LEVEL[level]);
  }
}

export const games = [];
for (const [index, game] of scene.recorded.entries()) {
  games.push(new Replay(game, new Uint8Array(await blob(`beliefs-${index}`).arrayBuffer())));
}

/** How many of the sorted numbers are at most `limit`. */
export function countUpTo(sorted, limit) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
