// The game page: the timeline, over the panels of each game.

import { onThemeChange, partsOf } from "../../web/dom.js";
import { beliefPanel } from "./beliefs.js";
import { drawTip } from "./canvas.js";
import { fieldPanel } from "./field.js";
import { curvePanel, readingPanel, wormholePanel } from "./figures.js";
import { games, panels, update } from "./state.js";
import { drawTimeline } from "./timeline.js";

for (const [index, root] of document.querySelectorAll(".game").entries()) {
  const kinds = [fieldPanel, curvePanel, beliefPanel, readingPanel, wormholePanel];
  panels.push(...kinds.map((panel) => panel(partsOf(root), games[index])));
}
panels.push(drawTimeline, drawTip);

const redraw = () => update({});
for (const button of document.querySelectorAll("[data-wormhole]")) {
  button.onclick = () => update({ pinned: Number(button.dataset.wormhole) });
}
addEventListener("resize", redraw);
onThemeChange(redraw);
redraw();
document.body.dataset.ready = "";
