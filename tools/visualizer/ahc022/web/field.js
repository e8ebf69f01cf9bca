// The torus: a heat map, under the exits, the chosen wormhole's beliefs and the latest readings.

import { compact, element, grouped, percent } from "../../web/dom.js";
import { cellUnder, explain, paintCells, surface } from "./canvas.js";
import { colours, controls, exits, games, L, state, truth, update, wormholeOf } from "./state.js";

const TRAIL = 6;
const HALO = "#10121acc";

const wrap = (index) => ((index % L) + L) % L;
const placeOf = (cell) => [Math.floor(cell / L), cell % L];
const centre = (cell) => update({ corner: placeOf(cell).map((index) => index - (L >> 1)) });

controls.options.onchange = () => update({});
controls.origin.onclick = () => update({ corner: [0, 0] });
controls.peak.onclick = () => {
  const values = games[0].layers[controls.layer.value];
  centre(values.indexOf(Math.max(...values)));
};

/** The flat index of the cell that is shown in this row and column. */
function shownAt(row, column) {
  const [top, left] = state.corner;
  return wrap(top + row) * L + wrap(left + column);
}

/** Dragging turns the torus, a double click centres it, and a click picks an exit. */
export function fieldPanel(parts, game) {
  const { marks } = parts;
  const cellAt = (event) => shownAt(...cellUnder(event, marks, L));
  let grabbed, dragged, painted;
  explain(marks, (event) => describeCell(game, cellAt(event)));
  marks.onpointerdown = (event) => {
    [grabbed, dragged] = [cellAt(event), false];
    marks.setPointerCapture(event.pointerId);
  };
  marks.onpointermove = (event) => {
    if (!marks.hasPointerCapture(event.pointerId) || cellAt(event) === grabbed) return;
    dragged = true;
    const under = cellUnder(event, marks, L);
    update({ corner: placeOf(grabbed).map((index, axis) => index - under[axis]) });
  };
  marks.onclick = (event) => {
    const exit = exits.indexOf(cellAt(event));
    if (!dragged && exit >= 0) update({ pinned: wormholeOf[exit] });
  };
  marks.ondblclick = (event) => centre(cellAt(event));

  return () => {
    const pen = new Pen(marks);
    const { layer, exits: rings, beliefs, wrong } = controls;
    const key = [layer.value, state.corner, rings.checked, pen.size, devicePixelRatio].join();
    if (key !== painted) {
      paintHeat(parts, game, layer.value);
      // The rings are slow to stroke, so they have a canvas that stays while the game plays.
      new Pen(parts.rings).drawExits(rings.checked ? exits : []);
    }
    painted = key;
    pen.context.lineCap = pen.context.lineJoin = "round";
    if (beliefs.checked) pen.drawBeliefs(game.chances());
    if (wrong.checked) pen.drawWrong(game);
    for (let age = Math.min(TRAIL, game.step) - 1; age >= 0; age--) {
      pen.drawReading(game.readings, game.step - 1 - age, age);
    }
  };
}

function describeCell(game, cell) {
  const lines = [`Cell (${placeOf(cell).join(", ")})`];
  if (cell < game.cellsPlaced) {
    lines.push(`Temperature ${game.layers.temperature[cell]}`);
    lines.push(`Placement cost ${grouped(game.layers.placement[cell])}`);
    lines.push(`Readings in the game ${grouped(game.layers.visits[cell])}`);
  }
  const exit = exits.indexOf(cell);
  if (exit < 0) return lines;
  const wormhole = wormholeOf[exit];
  lines.push(`Exit ${exit}, of wormhole ${wormhole}`);
  if (game.wrong.includes(wormhole)) lines.push(`Wrongly answered ${game.answer[wormhole]}`);
  const chance = game.chance(game.wormhole, exit);
  return [...lines, `Chance for wormhole ${game.wormhole}: ${percent(chance)}`];
}

/** The heat map, its legend and its coordinates. Costs and counts use a square-root scale. */
function paintHeat(parts, game, layer) {
  const placed = ({ layers, cellsPlaced }) => layers[layer].slice(0, cellsPlaced);
  const [values, all] = [placed(game), games.flatMap(placed)];
  const low = all.length ? Math.min(...all) : 0;
  const range = Math.max(low + 1, ...all) - low;
  const power = layer === "temperature" ? 1 : 2;
  const indices = [...Array(L).keys()];
  const level = (cell) => Math.round(255 * ((values[cell] - low) / range) ** (1 / power));
  paintCells(parts.heat, (y) => indices.map((x) => level(shownAt(y, x))));

  const ticks = [0, 0.25, 0.5, 0.75, 1].map((share) => low + range * share ** power);
  const rounded = range < 8 ? ticks : ticks.map(Math.round);
  const label = power === 1 ? grouped : compact;
  parts.ticks.replaceChildren(...rounded.map((tick) => element("span", {}, label(tick))));
  const named = (n) => L <= 16 || (n % 5 === 0 && n < L - 1);
  for (const [axis, ruler] of [parts.ys, parts.xs].entries()) {
    const numbers = indices.map((index) => wrap(state.corner[axis] + index));
    ruler.replaceChildren(...numbers.map((n) => element("span", {}, named(n) ? n : "")));
  }
}

/** Clears a canvas that lies over the map, and draws on it by cells. */
class Pen {
  constructor(canvas) {
    const { context, width } = surface(canvas);
    Object.assign(this, { context, size: width / L });
  }

  /** The middle of a cell on the canvas, as [x, y]. */
  point(cell) {
    const middle = (index, axis) => (wrap(index - state.corner[axis]) + 0.5) * this.size;
    return placeOf(cell).map(middle).reverse();
  }

  circle(cell, radius) {
    const [x, y] = this.point(cell);
    this.context.moveTo(x + radius, y);
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
  }

  stroke(colour, width) {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width }).stroke();
  }

  /** Stroke the current path so that it shows on any colour of the map. */
  outline(colour, width) {
    this.stroke(HALO, width + 1.6);
    this.stroke(colour, width);
  }

  drawExits(cells) {
    this.context.beginPath();
    for (const cell of cells) this.circle(cell, Math.min(5, this.size * 0.24));
    this.outline("#ffffffe6", 1.1);
  }

  /** A disc on each exit, with an area in proportion to its chance. */
  drawBeliefs(chances) {
    const largest = Math.max(this.size * 0.46, this.size * L * 0.036);
    this.context.beginPath();
    for (const [exit, chance] of chances.entries()) {
      if (chance > 0.004) this.circle(exits[exit], largest * Math.sqrt(chance));
    }
    this.outline(colours.belief, 0.5);
    this.context.fillStyle = colours.belief;
    this.context.fill();
  }

  /** A cross on the true exit of each wrong answer, and a line to the chosen one's answer. */
  drawWrong(game) {
    const { context, size } = this;
    const arm = Math.max(3.5, Math.min(8, size * 0.32));
    context.beginPath();
    for (const wormhole of game.wrong) {
      const [x, y] = this.point(exits[truth[wormhole]]);
      for (const side of [-arm, arm]) {
        context.moveTo(x - arm, y - side);
        context.lineTo(x + arm, y + side);
      }
      if (wormhole !== game.wormhole) continue;
      context.moveTo(x, y);
      context.lineTo(...this.point(exits[game.answer[wormhole]]));
    }
    this.outline(colours.wrong, 2.4);
  }

  /** Down or up, then across. Copies a torus apart carry the path over the edges. */
  drawReading({ wormhole, y, x, cell }, index, age) {
    const { context, size } = this;
    const [fromX, fromY] = this.point(exits[truth[wormhole[index]]]);
    const shifts = [-L * size, 0, L * size];
    context.beginPath();
    for (const top of shifts.map((shift) => fromY + shift)) {
      for (const left of shifts.map((shift) => fromX + shift)) {
        context.moveTo(left, top);
        context.lineTo(left, top + y[index] * size);
        context.lineTo(left + x[index] * size, top + y[index] * size);
      }
    }
    const [toX, toY] = this.point(cell[index]);
    context.rect(toX - size / 2, toY - size / 2, size, size);
    if (age) this.stroke(`rgb(255 255 255 / ${0.5 * (1 - age / TRAIL)})`, 1.2);
    else this.outline("#fff", 2.2);
  }
}
