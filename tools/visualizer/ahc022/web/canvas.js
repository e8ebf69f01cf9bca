// What the drawn panels share: sharp canvases, the colour ramp and the tooltip.

import { element, grouped } from "../../web/dom.js";
import { colours, go } from "./state.js";

/** A cleared context in CSS pixels, at the screen's resolution, and its size. */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across) canvas.width = across;
  if (canvas.height !== down) canvas.height = down;
  const context = canvas.getContext("2d");
  context.resetTransform();
  context.clearRect(0, 0, across, down);
  context.scale(devicePixelRatio, devicePixelRatio);
  return { context, width, height };
}

/** 256 RGBA pixels along evenly spaced colours. */
function rampOf(stops) {
  const context = new OffscreenCanvas(256, 1).getContext("2d");
  const gradient = context.createLinearGradient(0, 0, 256, 0);
  for (const [i, stop] of stops.entries()) gradient.addColorStop(i / (stops.length - 1), stop);
  context.fillStyle = gradient;
  context.fillRect(0, 0, 256, 1);
  return new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer);
}

const RAMP = rampOf(colours.heat);

/** Paint a square canvas with one pixel a cell; `row(y)` gives places on the ramp, or NaN. */
export function paintCells(canvas, row) {
  const side = canvas.width;
  const image = new ImageData(side, side);
  const pixels = new Uint32Array(image.data.buffer);
  for (let y = 0; y < side; y++) {
    const levels = row(y);
    for (let x = 0; x < side; x++) pixels[y * side + x] = RAMP[levels[x]];
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

/** Which of `count` × `count` cells of the node the pointer is on, as [row, column]. */
export function cellUnder(event, node, count) {
  const { top, left, width, height } = node.getBoundingClientRect();
  const index = (share) => Math.max(0, Math.min(count - 1, Math.floor(share * count)));
  return [index((event.clientY - top) / height), index((event.clientX - left) / width)];
}

let hovered; // the pointer's last event on an explained node, and how to describe it

/** While the pointer is on the node, show the lines that `describe(event)` returns. */
export function explain(node, describe) {
  for (const type of ["pointermove", "pointerleave"]) {
    node.addEventListener(type, (event) => {
      hovered = type === "pointermove" && { event, describe };
      drawTip();
    });
  }
}

/** For a chart over the steps: dragging goes to `stepAt(share)`, and hovering describes it. */
export function scrub(node, stepAt, describe) {
  const under = (event) => {
    const { left, width } = node.getBoundingClientRect();
    return stepAt(Math.max(0, Math.min(1, (event.clientX - left) / width)));
  };
  explain(node, (event) => [`After ${grouped(under(event))} readings`, ...describe(under(event))]);
  node.onpointerdown = node.onpointermove = (event) => {
    if (event.buttons) go(under(event));
  };
}

/** To be called whenever what lies under the pointer may have changed. */
export function drawTip() {
  const tip = document.getElementById("tip");
  tip.hidden = !hovered;
  if (!hovered) return;
  const { event, describe } = hovered;
  tip.replaceChildren(...describe(event).map((line, k) => element(k ? "div" : "b", {}, line)));
  const x = Math.min(event.clientX + 16, innerWidth - tip.offsetWidth - 8);
  const below = event.clientY + 18;
  const y = below + tip.offsetHeight < innerHeight ? below : below - tip.offsetHeight - 30;
  tip.style.translate = `${x}px ${y}px`;
}
