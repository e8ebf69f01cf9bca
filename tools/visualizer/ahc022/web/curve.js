// The remaining uncertainty against the cost spent. Games side by side share their axes.

import { compact, grouped, shape } from "../../web/dom.js";
import { explain } from "./canvas.js";
import { countUpTo } from "./history.js";

const MARGIN = { left: 34, right: 14, top: 8, bottom: 34 };

/** At most `most` + 1 round numbers from 0 up to the limit. */
function ticksTo(limit, most) {
  const unit = 10 ** Math.floor(Math.log10(limit / most));
  const gap = unit * [1, 2, 5, 10].find((factor) => factor * unit * most >= limit);
  return Array.from({ length: Math.floor(limit / gap) + 1 }, (_, i) => i * gap);
}

export class CurveView {
  constructor(parts, scene, game, update) {
    Object.assign(this, { svg: parts.curve, scene, game });
    this.mostCost = Math.max(1000, ...scene.games.map(({ spent }) => spent.at(-1)));
    this.mostBits = 1.02 * Math.max(...game.uncertainty);
    explain(this.svg, (event) => {
      const step = this.stepAt(event);
      const bits = `${game.uncertainty[step].toFixed(1)} bits left`;
      return [`After ${grouped(step)} readings`, bits, `${grouped(game.spent[step])} spent`];
    });
    this.svg.onpointerdown = this.svg.onpointermove = (event) => {
      if (event.buttons) update({ step: this.stepAt(event), playing: false });
    };
  }

  x(cost) {
    return MARGIN.left + (cost / this.mostCost) * (this.width - MARGIN.left - MARGIN.right);
  }

  y(bits) {
    return MARGIN.top + (1 - bits / this.mostBits) * (this.height - MARGIN.top - MARGIN.bottom);
  }

  stepAt(event) {
    const x = event.clientX - this.svg.getBoundingClientRect().left;
    const cost = (this.mostCost * (x - this.x(0))) / (this.x(this.mostCost) - this.x(0));
    return Math.max(0, countUpTo(this.game.spent, cost) - 1);
  }

  /** The curve with one point for each pixel across. */
  line({ spent, uncertainty }) {
    const points = spent.map((cost, step) => [Math.round(this.x(cost)), this.y(uncertainty[step])]);
    return `M${[...new Map(points)].join("L")}`;
  }

  build() {
    const { game } = this;
    const [left, right, floor] = [this.x(0), this.x(this.mostCost), this.y(0)];
    const path = (name, d) => shape("path", { class: name, d });
    const label = (text, x, y, anchor) => shape("text", { x, y, "text-anchor": anchor }, text);
    const across = ticksTo(this.mostCost, Math.max(2, Math.floor(this.width / 70)));
    const up = ticksTo(this.mostBits, 5);
    const idle = new Set(game.idle.map((step) => Math.round(this.x(game.spent[step]))));
    const line = this.line(game);
    this.rule = path("rule", `M0,${MARGIN.top}V${floor}`);
    this.dot = shape("circle", { r: 4.5 });
    this.svg.replaceChildren(
      path("grid", up.map((bits) => `M${left},${this.y(bits)}H${right}`).join("")),
      ...up.map((bits) => label(bits, left - 6, this.y(bits) + 4, "end")),
      ...across.map((cost) => label(compact(cost), this.x(cost), floor + 28, "middle")),
      path("area", `${line}V${floor}H${left}Z`),
      ...this.scene.games.filter((g) => g !== game).map((g) => path("other", this.line(g))),
      path("line", line),
      path("idle", [...idle].map((x) => `M${x + 0.5},${floor + 4}v9`).join("")),
      this.rule,
      this.dot,
    );
  }

  draw({ step }) {
    const { clientWidth: width, clientHeight: height } = this.svg;
    if (width !== this.width || height !== this.height) {
      Object.assign(this, { width, height });
      this.build();
    }
    const x = this.x(this.game.spent[step]);
    this.rule.setAttribute("transform", `translate(${x})`);
    this.dot.setAttribute("transform", `translate(${x} ${this.y(this.game.uncertainty[step])})`);
  }
}
