// The current step in words: its reading, and the solver's latest comments.

import { element, grouped } from "../../web/dom.js";
import { countUpTo } from "./history.js";

const COMMENT_STEPS = 12;

export class MomentView {
  constructor(parts, _scene, game) {
    Object.assign(this, { parts, game });
    this.idle = new Set(game.idle);
  }

  draw({ step }) {
    const { parts, game } = this;
    const { wormhole, y, x, cell, value } = game.readings;
    const k = step - 1;
    const describe = {
      wormhole: () => wormhole[k],
      offset: () => `(${y[k]}, ${x[k]})`,
      value: () => value[k],
      temperature: () => game.layers.temperature[cell[k]],
      cost: () => grouped(game.spent[step] - game.spent[k]),
    };
    for (const [name, text] of Object.entries(describe))
      parts[name].textContent = step ? text() : "–";
    parts.reading.textContent = step ? `Reading ${grouped(step)}` : "Before the first reading";
    parts.nothing.hidden = !this.idle.has(step);
    parts.left.textContent = `${game.uncertainty[step].toFixed(1)} bits left`;
    parts.spent.textContent = `${grouped(game.spent[step])} spent`;
    this.drawComments(countUpTo(game.comments.steps, step), step);
  }

  drawComments(count, step) {
    const { steps, texts } = this.game.comments;
    const lines = [];
    for (let i = count - 1; i >= Math.max(0, count - COMMENT_STEPS); i--) {
      const when = element("dt", {}, steps[i] ? `after ${grouped(steps[i])}` : "at the start");
      lines.push(when, element("dd", steps[i] === step ? { class: "fresh" } : {}, texts[i]));
    }
    this.parts.comments?.replaceChildren(...lines);
  }
}
