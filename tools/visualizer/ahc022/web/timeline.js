// The slider, its buttons and the keys.

import { grouped, themeColour } from "../../web/dom.js";
import { surface } from "./canvas.js";
import { ChanceView } from "./chance.js";

export class Timeline {
  constructor(parts, scene, state, update) {
    Object.assign(this, { parts, scene, state, update });
    this.last = state.step;
    const idle = scene.games.flatMap((game) => game.idle).sort((a, b) => a - b);
    const go = (step) => update({ step: Math.max(0, Math.min(this.last, step)), playing: false });
    const nextIdle = () => go(idle.find((step) => step > state.step) ?? idle[0] ?? state.step);
    this.chance = new ChanceView(parts, scene, this.last, go);
    // Going to a wormhole's reading chooses it, so that the next jump is along the same one.
    const jump = (step) => {
      update({ pinned: this.chance.wormhole, step: step ?? state.step, playing: false });
    };
    const nextOwn = () => jump(this.chance.steps().find((step) => step > state.step));
    const previousOwn = () => jump(this.chance.steps().findLast((step) => step < state.step));

    parts.nextOwn.onclick = nextOwn;
    parts.previousOwn.onclick = previousOwn;
    parts.slider.max = this.last;
    parts.slider.oninput = () => go(parts.slider.valueAsNumber);
    parts.back.onclick = () => go(state.step - 1);
    parts.forward.onclick = () => go(state.step + 1);
    parts.play.onclick = () => this.toggle();
    parts.skip.onclick = nextIdle;
    parts.skip.disabled = !idle.length;
    parts.speed.value = this.last > 3000 ? 300 : this.last > 300 ? 60 : 10;

    const keys = {
      " ": () => this.toggle(),
      ArrowLeft: (stride) => go(state.step - stride),
      ArrowRight: (stride) => go(state.step + stride),
      Home: () => go(0),
      End: () => go(this.last),
      i: nextIdle,
      n: nextOwn,
      p: previousOwn,
      Escape: () => update({ pinned: null }),
    };
    document.onkeydown = (event) => {
      const taken =
        (event.key === " " && event.target.matches("button, [type=checkbox], summary, select")) ||
        (event.key === "Escape" && state.pinned === null); // for the page that holds this one
      if (taken || event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
      event.preventDefault();
      keys[event.key](event.shiftKey ? 100 : 1);
    };
  }

  toggle() {
    const { state, update } = this;
    cancelAnimationFrame(this.frame);
    if (state.playing) return update({ playing: false });
    let position = state.step < this.last ? state.step : 0;
    let before;
    const advance = (now) => {
      if (!state.playing) return;
      position += (this.parts.speed.value * (now - (before ?? now))) / 1000;
      before = now;
      update({ step: Math.min(this.last, Math.floor(position)), playing: position < this.last });
      this.frame = requestAnimationFrame(advance);
    };
    update({ step: position, playing: true });
    this.frame = requestAnimationFrame(advance);
  }

  draw({ step, playing }, wormhole) {
    const { parts } = this;
    parts.slider.value = step;
    parts.position.textContent = `${grouped(step)} / ${grouped(this.last)}`;
    parts.play.textContent = playing ? "Pause" : "Play";
    this.chance.draw(step, wormhole);
  }

  /** A strip under the slider for each game, with a mark at every idle reading. */
  drawMarks() {
    const { context, width, height } = surface(this.parts.strip);
    const lane = height / this.scene.games.length;
    const slot = width / Math.max(1, this.last);
    context.fillStyle = themeColour("bad");
    for (const [row, { idle }] of this.scene.games.entries()) {
      for (const step of idle) context.fillRect(step * slot - 1, row * lane, 1, lane - 1);
    }
  }
}
