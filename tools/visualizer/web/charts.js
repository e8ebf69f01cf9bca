// Draws the figures that Python made, in the page's light or dark theme.

import { follow } from "./address.js";
import { blob, themeColour } from "./dom.js";

const CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
};

function template() {
  const [card, ink, faint, line] = ["card", "ink", "faint", "line"].map(themeColour);
  const axis = {
    automargin: true,
    gridcolor: line,
    linecolor: line,
    zerolinecolor: faint,
    minorloglabels: "complete",
    title: { standoff: 8, font: { size: 12 } },
  };
  const layout = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: faint },
    paper_bgcolor: card,
    plot_bgcolor: card,
    margin: { l: 48, r: 12, t: 28, b: 40 },
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", font: { color: ink } },
    uirevision: "kept", // new figures keep the zoom
    hovermode: "closest",
    hoverlabel: { bgcolor: card, font: { color: ink }, namelength: -1 },
    modebar: { bgcolor: card, color: faint, activecolor: ink },
    shapedefaults: { line: { color: faint, width: 1.2, dash: "dash" } },
    xaxis: axis,
    yaxis: axis,
  };
  return { layout };
}

/** Draw each chart that is on show and is out of date. A point's `customdata` may be a link. */
export async function drawCharts() {
  for (const node of document.querySelectorAll("[data-figure]")) {
    const wanted = node.dataset.figure + themeColour("card");
    if (!node.offsetParent || node.drawn === wanted) continue;
    const { data, layout } = await blob(node.dataset.figure).json();
    if (!node.isConnected) continue;
    if (layout.height) node.style.height = `${layout.height}px`;
    // A finger that moves over a chart scrolls the page. The zoom button still zooms.
    const dragmode = matchMedia("(any-pointer: coarse)").matches ? false : "zoom";
    await Plotly.react(node, data, { ...layout, dragmode, template: template() }, CONFIG);
    if (!node.drawn && node.isConnected) {
      const linkOf = ({ points: [{ customdata }] }) => /^\?/.test(customdata) && customdata;
      node.on("plotly_click", (event) => linkOf(event) && follow(linkOf(event)));
      node.on("plotly_hover", (event) => node.classList.toggle("linked", Boolean(linkOf(event))));
      node.on("plotly_unhover", () => node.classList.remove("linked"));
    }
    node.drawn = wanted;
    await new Promise((resume) => setTimeout(resume)); // lets the browser paint, and take clicks
  }
}
