// Under the slider: the chosen wormhole's readings, and the chance of its true exit over time.

import { grouped, themeColour } from "../../web/dom.js";
import { explain, surface } from "./canvas.js";
import { percent } from "./history.js";

const MARKS = 7; // the height of the marks for readings

export class ChanceView {
  constructor(parts, scene, last, go) {
    Object.assign(this, { parts, scene, last });
    // For each game and wormhole, the steps that read it.
    this.readings = scene.games.map((game) => {
      const steps = scene.truth.map(() => []);
      for (const [index, wormhole] of game.readings.wormhole.entries())
        steps[wormhole].push(index + 1);
      return steps;
    });
    const stepAt = (event) => {
      const { left, width } = parts.chance.getBoundingClientRect();
      return Math.max(0, Math.min(last, Math.round((last * (event.clientX - left)) / width)));
    };
    explain(parts.chance, (event) => [
      `After ${grouped(stepAt(event))} readings`,
      `True exit of wormhole ${this.wormhole}: ${this.chances(stepAt(event))}`,
    ]);
    parts.chance.onpointerdown = parts.chance.onpointermove = (event) => {
      if (event.buttons) go(stepAt(event));
    };
  }

  /** The steps at which any game read the chosen wormhole, in order. */
  steps() {
    return this.readings.flatMap((steps) => steps[this.wormhole]).sort((a, b) => a - b);
  }

  chances(step) {
    const exit = this.scene.truth[this.wormhole];
    const each = this.scene.games.map(({ history }) => history.chance(this.wormhole, exit, step));
    return each.map(percent).join(" and ");
  }

  draw(step, wormhole) {
    this.wormhole = wormhole;
    const { parts, scene } = this;
    const counts = this.readings.map((steps) => grouped(steps[wormhole].length));
    parts.chosen.textContent = `Wormhole ${wormhole}, readings: ${counts.join(" and ")}`;
    parts.about.textContent = `True exit’s chance: ${this.chances(step)}`;

    const { context, width, height } = surface(parts.chance);
    const x = (at) => (at / Math.max(1, this.last)) * (width - 2) + 1;
    const floor = height - MARKS * scene.games.length - 1;
    context.fillStyle = themeColour("wash");
    context.fillRect(0, 0, width, floor);
    context.lineWidth = 1.6;
    for (const [index, { history, spent }] of scene.games.entries()) {
      const y = (at) => 1 + (floor - 2) * (1 - history.chance(wormhole, scene.truth[wormhole], at));
      context.strokeStyle = context.fillStyle = scene.colours.games[index];
      context.beginPath();
      let level = y(0);
      for (const at of [...history.steps[wormhole], spent.length - 1]) {
        context.lineTo(x(at), level);
        level = y(at);
        context.lineTo(x(at), level);
      }
      context.stroke();
      for (const at of this.readings[index][wormhole])
        context.fillRect(x(at) - 1, floor + 2 + MARKS * index, 2, MARKS - 1);
    }
    context.fillStyle = themeColour("ink");
    context.fillRect(x(step) - 0.5, 0, 1, floor);
  }
}
