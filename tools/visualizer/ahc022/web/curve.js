// The remaining uncertainty against the cost spent. Games side by side share their axes.

import { compact, grouped, shape } from "../../web/dom.js";
import { scrub } from "./canvas.js";
import { countUpTo, games } from "./state.js";

const MARGIN = { left: 34, right: 14, top: 8, bottom: 34 };
const mostCost = Math.max(1000, ...games.map(({ spent }) => spent.at(-1)));

/** At most `most` + 1 round numbers from 0 up to the limit. */
function ticksTo(limit, most) {
  const unit = 10 ** Math.floor(Math.log10(limit / most));
  const gap = unit * [1, 2, 5, 10].find((factor) => factor * unit * most >= limit);
  return Array.from({ length: Math.floor(limit / gap) + 1 }, (_, i) => i * gap);
}

export function curvePanel(parts, game) {
  const mostBits = 1.02 * Math.max(...game.uncertainty);
  let width, height;
  const x = (cost) => MARGIN.left + (cost / mostCost) * (width - MARGIN.left - MARGIN.right);
  const y = (bits) => MARGIN.top + (1 - bits / mostBits) * (height - MARGIN.top - MARGIN.bottom);
  const costAt = (place) => (mostCost * (place - x(0))) / (x(mostCost) - x(0));
  const describe = (step) => [
    `${game.uncertainty[step].toFixed(1)} bits left`,
    `${grouped(game.spent[step])} spent`,
  ];
  scrub(parts.curve, (place) => Math.max(0, countUpTo(game.spent, costAt(place)) - 1), describe);

  /** The curve with one point for each pixel across. */
  function line({ spent, uncertainty }) {
    const points = spent.map((cost, step) => [Math.round(x(cost)), y(uncertainty[step])]);
    return `M${[...new Map(points)].join("L")}`;
  }

  function build() {
    const [left, right, floor] = [x(0), x(mostCost), y(0)];
    const label = (text, x, y, anchor) => shape("text", { x, y, "text-anchor": anchor }, text);
    const across = ticksTo(mostCost, Math.max(2, Math.floor(width / 70)));
    const up = ticksTo(mostBits, 5);
    parts.labels.replaceChildren(
      ...up.map((bits) => label(bits, left - 6, y(bits) + 4, "end")),
      ...across.map((cost) => label(compact(cost), x(cost), floor + 28, "middle")),
    );
    const idle = new Set(game.idle.map((step) => Math.round(x(game.spent[step]))));
    const own = line(game);
    const paths = {
      grid: up.map((bits) => `M${left},${y(bits)}H${right}`).join(""),
      area: `${own}V${floor}H${left}Z`,
      other: games.map((other) => (other === game ? "" : line(other))).join(""),
      line: own,
      idleMarks: [...idle].map((place) => `M${place + 0.5},${floor + 4}v9`).join(""),
      rule: `M0,${MARGIN.top}V${floor}`,
    };
    for (const [name, path] of Object.entries(paths)) parts[name].setAttribute("d", path);
  }

  return () => {
    if (width !== parts.curve.clientWidth || height !== parts.curve.clientHeight) {
      ({ clientWidth: width, clientHeight: height } = parts.curve);
      build();
    }
    const place = x(game.spent[game.step]);
    parts.rule.setAttribute("transform", `translate(${place})`);
    parts.dot.setAttribute("transform", `translate(${place} ${y(game.uncertainty[game.step])})`);
    [parts.left.textContent, parts.spent.textContent] = describe(game.step);
  };
}
