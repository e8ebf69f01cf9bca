// The table of wormholes.

import { element, grouped } from "../../web/dom.js";
import { Table } from "../../web/table.js";
import { percent } from "./history.js";

const REFRESH_MS = 200; // rewriting a hundred cells on every frame would slow scrubbing

export class WormholeView {
  constructor(parts, scene, game, update) {
    this.view = { step: 0 };
    this.chanceOf = (i) => game.history.chance(i, scene.truth[i], this.view.step);
    this.meters = scene.truth.map(() => element("span", { class: "meter" }));
    const { count, cost, idle } = game.wormholes;
    const verdict = (exit, i) =>
      game.wrong.includes(i) ? element("span", { class: "bad" }, `✕ ${exit}`) : String(exit);
    const columns = [
      { title: "Wormhole", value: (i) => i },
      { title: "Exit", value: (i) => scene.truth[i] },
      { title: "Answer", value: (i) => game.answer[i] ?? null, show: verdict },
      { title: "Readings", value: (i) => count[i], show: grouped },
      { title: "Idle", value: (i) => idle[i], show: grouped },
      { title: "Cost", value: (i) => cost[i], show: grouped },
      { title: "True exit now", value: this.chanceOf, show: (_, i) => this.meters[i] },
    ];
    const wrongFirst = [
      ...new Set([...scene.games.flatMap((g) => g.wrong), ...scene.truth.keys()]),
    ];
    const pick = (i) => update({ pinned: this.view.pinned === i ? null : i });
    parts.wormholes.addEventListener("click", () => update({})); // sorting makes new rows
    this.table = new Table(parts.wormholes, columns, wrongFirst, { pick });
  }

  draw(view) {
    this.view = view;
    this.markChosen();
    this.pending ??= setTimeout(() => this.drawMeters(), REFRESH_MS);
  }

  markChosen() {
    for (const [i, row] of this.table.rows)
      row.classList.toggle("chosen", i === this.view.wormhole);
  }

  drawMeters() {
    this.pending = undefined;
    const order = this.table.ordered();
    if ([...this.table.rows.keys()].some((i, place) => i !== order[place])) {
      this.table.fill();
      this.markChosen();
    }
    for (const [i, meter] of this.meters.entries()) {
      const chance = this.chanceOf(i);
      if (meter.textContent === percent(chance)) continue;
      meter.textContent = percent(chance);
      meter.style.backgroundSize = `${100 * chance}% 100%`;
    }
  }
}
