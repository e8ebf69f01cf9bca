// The chosen wormhole's chance of each exit, beside the same for every wormhole.

import { element, themeColour } from "../../web/dom.js";
import { cellUnder, explain, paintCells, rampOf, surface } from "./canvas.js";
import { percent } from "./history.js";

const CANDIDATES = 3;

export class BeliefView {
  constructor(parts, scene, game, update) {
    Object.assign(this, { parts, scene, game });
    this.ramp = rampOf(scene.colours.heat);
    const under = (event, node) => cellUnder(event, node, scene.N);
    explain(parts.bars, (event) => this.describe(this.view.wormhole, under(event, parts.bars)[1]));
    explain(parts.matrix, (event) => {
      const [row, exit] = under(event, parts.matrix);
      return this.describe(scene.wormholeOf[row], exit);
    });
    parts.matrix.onclick = (event) => {
      update({ pinned: scene.wormholeOf[under(event, parts.matrix)[0]] });
    };
    parts.choice.append(...scene.truth.map((_, i) => new Option(`Wormhole ${i}`, i)));
    parts.choice.onchange = ({ target }) => {
      update({ pinned: target.value === "" ? null : Number(target.value) });
    };
  }

  describe(wormhole, exit) {
    const chance = this.game.history.chance(wormhole, exit, this.view.step);
    const truth = this.scene.truth[wormhole] === exit ? ["The true exit"] : [];
    return [`Wormhole ${wormhole}, exit ${exit}`, `Chance ${percent(chance)}`, ...truth];
  }

  draw(view) {
    this.view = view;
    const { parts, scene, game } = this;
    const chances = game.history.chances(view.wormhole, view.step);
    const truth = scene.truth[view.wormhole];
    parts.believer.textContent = `Beliefs about wormhole ${view.wormhole}`;
    parts.choice.value = view.pinned ?? "";
    this.drawBars(chances, truth);

    const likeliest = [...chances.keys()].sort((a, b) => chances[b] - chances[a]);
    const listed = new Set([...likeliest.slice(0, CANDIDATES), truth]);
    parts.candidates.replaceChildren(
      ...[...listed].map((exit) => {
        const chance = element("b", {}, percent(chances[exit]));
        if (exit !== truth) return element("span", {}, `exit ${exit} `, chance);
        return element("span", { class: "true" }, `true exit ${exit} `, chance);
      }),
    );
    const row = (exit) => game.history.levels(scene.wormholeOf[exit], view.step);
    paintCells(parts.matrix, scene.N, this.ramp, row);
    parts.pointer.style.top = `${(100 * (truth + 0.5)) / scene.N}%`;
  }

  drawBars(chances, truth) {
    const { context, width, height } = surface(this.parts.bars);
    const highest = Math.max(...chances);
    const top = [0.05, 0.1, 0.25, 0.5].find((limit) => highest <= limit) ?? 1;
    const slot = width / chances.length;
    const [ceiling, floor] = [14, height - 16];
    const [accent, warm, faint, line] = ["accent", "warm", "faint", "line"].map(themeColour);
    context.fillStyle = line;
    for (const y of [ceiling, (ceiling + floor) / 2, floor]) context.fillRect(0, y, width, 1);
    for (const [exit, chance] of chances.entries()) {
      const tall = (chance / top) * (floor - ceiling);
      context.fillStyle = exit === truth ? warm : accent;
      context.fillRect(exit * slot, floor - tall, Math.max(1, slot - 1), tall);
    }
    context.fillStyle = warm;
    context.fillRect(truth * slot - 1, floor + 1, slot + 1, 3);
    context.fillStyle = faint;
    context.font = "11px sans-serif";
    context.textAlign = "left";
    context.fillText(`${100 * top}%`, 0, ceiling - 3);
    context.fillText("exit", 0, height - 1);
    context.textAlign = "center";
    for (let exit = 20; exit < chances.length - 2; exit += 20) {
      context.fillText(exit, (exit + 0.5) * slot, height - 1);
    }
  }
}
