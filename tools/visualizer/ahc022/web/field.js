// The torus: a heat map, under the exits, the chosen wormhole's beliefs and the latest readings.

import { compact, element, grouped } from "../../web/dom.js";
import { cellUnder, explain, paintCells, rampOf, surface } from "./canvas.js";
import { percent } from "./history.js";

const TRAIL = 6;
const HALO = "#10121acc";

/** Stroke the current path so that it shows on any colour of the map. */
function outline(context, colour, width) {
  context.strokeStyle = HALO;
  context.lineWidth = width + 1.6;
  context.stroke();
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}

export class FieldView {
  constructor(parts, scene, game, update) {
    Object.assign(this, { parts, scene, game });
    this.ramp = rampOf(scene.colours.heat);
    parts.ramp.style.background = `linear-gradient(to right, ${scene.colours.heat})`;
    explain(parts.marks, (event) => this.describe(this.cellAt(event)));
    this.listen(parts.marks, update);
  }

  /** Dragging turns the torus, a double click centres it, and a click picks an exit. */
  listen(canvas, update) {
    const { L, exits, wormholeOf } = this.scene;
    let grabbed;
    let dragged;
    canvas.onpointerdown = (event) => {
      [grabbed, dragged] = [this.cellAt(event), false];
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId) || this.cellAt(event) === grabbed) return;
      dragged = true;
      const [row, column] = cellUnder(event, canvas, L);
      update({ corner: [Math.floor(grabbed / L) - row, (grabbed % L) - column] });
    };
    canvas.onclick = (event) => {
      const exit = exits.indexOf(this.cellAt(event));
      if (!dragged && exit >= 0) update({ pinned: wormholeOf[exit] });
    };
    canvas.ondblclick = (event) => update({ corner: cornerFor(this.cellAt(event), L) });
  }

  wrap(index) {
    const { L } = this.scene;
    return ((index % L) + L) % L;
  }

  /** The flat index of the cell that is shown in this row and column. */
  shownAt(row, column) {
    const [top, left] = this.view.corner;
    return this.wrap(top + row) * this.scene.L + this.wrap(left + column);
  }

  cellAt(event) {
    return this.shownAt(...cellUnder(event, this.parts.marks, this.scene.L));
  }

  /** The middle of a cell on the canvas, as [x, y]. */
  point(cell) {
    const { L } = this.scene;
    const [top, left] = this.view.corner;
    const place = [(cell % L) - left, Math.floor(cell / L) - top];
    return place.map((index) => (this.wrap(index) + 0.5) * this.size);
  }

  describe(cell) {
    const { scene, game, view } = this;
    const lines = [`Cell (${Math.floor(cell / scene.L)}, ${cell % scene.L})`];
    if (cell < game.cellsPlaced) {
      lines.push(`Temperature ${game.layers.temperature[cell]}`);
      lines.push(`Placement cost ${grouped(game.layers.placement[cell])}`);
      lines.push(`Readings in the game ${grouped(game.layers.visits[cell])}`);
    }
    const exit = scene.exits.indexOf(cell);
    if (exit < 0) return lines;
    const wormhole = scene.wormholeOf[exit];
    lines.push(`Exit ${exit}, of wormhole ${wormhole}`);
    if (game.wrong.includes(wormhole)) lines.push(`Wrongly answered ${game.answer[wormhole]}`);
    const chance = game.history.chance(view.wormhole, exit, view.step);
    return [...lines, `Chance for wormhole ${view.wormhole}: ${percent(chance)}`];
  }

  draw(view) {
    this.view = view;
    const { context, width } = surface(this.parts.marks);
    this.size = width / this.scene.L;
    context.lineCap = context.lineJoin = "round";
    const key = [view.layer, view.corner, view.exits, width, devicePixelRatio].join();
    if (key !== this.painted) {
      this.paint();
      this.drawExits();
    }
    this.painted = key;
    if (view.beliefs) this.drawBeliefs(context);
    if (view.wrong) this.drawWrong(context);
    for (let age = Math.min(TRAIL, view.step) - 1; age >= 0; age--) {
      this.traceReading(context, view.step - 1 - age);
      context.strokeStyle = `rgb(255 255 255 / ${0.5 * (1 - age / TRAIL)})`;
      context.lineWidth = 1.2;
      if (age) context.stroke();
      else outline(context, "#fff", 2.2);
    }
  }

  /** The heat map, its legend and its coordinates. Costs and counts use a square-root scale. */
  paint() {
    const { parts, scene, view } = this;
    const values = this.game.layers[view.layer].slice(0, this.game.cellsPlaced);
    const all = scene.games.flatMap((game) => game.layers[view.layer].slice(0, game.cellsPlaced));
    const low = all.length ? Math.min(...all) : 0;
    const range = Math.max(low + 1, ...all) - low;
    const power = view.layer === "temperature" ? 1 : 2;
    const indices = [...Array(scene.L).keys()];
    const level = (cell) => Math.round(255 * ((values[cell] - low) / range) ** (1 / power));
    paintCells(parts.heat, scene.L, this.ramp, (y) =>
      indices.map((x) => level(this.shownAt(y, x))),
    );

    const ticks = [0, 0.25, 0.5, 0.75, 1].map((share) => low + range * share ** power);
    const rounded = range < 8 ? ticks : ticks.map(Math.round);
    const label = power === 1 ? grouped : compact;
    parts.ticks.replaceChildren(...rounded.map((tick) => element("span", {}, label(tick))));
    const named = (n) => scene.L <= 16 || (n % 5 === 0 && n < scene.L - 1);
    for (const [axis, ruler] of [parts.ys, parts.xs].entries()) {
      const numbers = indices.map((index) => this.wrap(view.corner[axis] + index));
      ruler.replaceChildren(...numbers.map((n) => element("span", {}, named(n) ? n : "")));
    }
  }

  circle(context, cell, radius) {
    const [x, y] = this.point(cell);
    context.moveTo(x + radius, y);
    context.arc(x, y, radius, 0, 2 * Math.PI);
  }

  /** The rings are slow to stroke, so they have a canvas that stays while the game plays. */
  drawExits() {
    const { context } = surface(this.parts.rings);
    if (!this.view.exits) return;
    context.beginPath();
    for (const cell of this.scene.exits) this.circle(context, cell, Math.min(5, this.size * 0.24));
    outline(context, "#ffffffe6", 1.1);
  }

  /** A disc on each exit, with an area in proportion to its chance. */
  drawBeliefs(context) {
    const { scene, view } = this;
    const largest = Math.max(this.size * 0.46, this.size * scene.L * 0.036);
    context.beginPath();
    for (const [exit, chance] of this.game.history.chances(view.wormhole, view.step).entries()) {
      if (chance > 0.004) this.circle(context, scene.exits[exit], largest * Math.sqrt(chance));
    }
    outline(context, scene.colours.belief, 0.5);
    context.fillStyle = scene.colours.belief;
    context.fill();
  }

  /** A cross on the true exit of each wrong answer, and a line to the chosen one's answer. */
  drawWrong(context) {
    const { scene, game, view } = this;
    const arm = Math.max(3.5, Math.min(8, this.size * 0.32));
    context.beginPath();
    for (const wormhole of game.wrong) {
      const [x, y] = this.point(scene.exits[scene.truth[wormhole]]);
      for (const side of [-arm, arm]) {
        context.moveTo(x - arm, y - side);
        context.lineTo(x + arm, y + side);
      }
      if (wormhole !== view.wormhole) continue;
      context.moveTo(x, y);
      context.lineTo(...this.point(scene.exits[game.answer[wormhole]]));
    }
    outline(context, scene.colours.wrong, 2.4);
  }

  /** Down or up, then across. Copies a torus apart carry the path over the edges. */
  traceReading(context, index) {
    const { scene, size } = this;
    const { wormhole, y, x, cell } = this.game.readings;
    const [fromX, fromY] = this.point(scene.exits[scene.truth[wormhole[index]]]);
    const shifts = [-scene.L * size, 0, scene.L * size];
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
  }
}

/** The top left corner that puts a cell in the middle of the map. */
export function cornerFor(cell, L) {
  return [Math.floor(cell / L), cell % L].map((index) => index - (L >> 1));
}
