// Draws the figures that Python made, in the page's light or dark theme.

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
    hovermode: "closest",
    hoverlabel: { bgcolor: card, font: { color: ink }, namelength: -1 },
    modebar: { bgcolor: card, color: faint, activecolor: ink },
    shapedefaults: { line: { color: faint, width: 1.2, dash: "dash" } },
    xaxis: axis,
    yaxis: axis,
  };
  return { layout };
}

/** Draw each chart that is on show and has not been drawn in this theme. */
export async function drawCharts() {
  for (const node of document.querySelectorAll("[data-figure]")) {
    if (!node.offsetParent || node.dataset.theme === themeColour("card")) continue;
    node.dataset.theme = themeColour("card");
    const { data, layout } = await blob(node.dataset.figure).json();
    await Plotly.react(node, data, { ...layout, template: template() }, CONFIG);
  }
}
