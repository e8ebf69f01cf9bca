// The report page: charts, and one run's details at a time.

import { showCases } from "./cases.js";
import { drawCharts } from "./charts.js";
import { onThemeChange } from "./dom.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
const tabled = new Set();

async function choose(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  for (const root of document.querySelectorAll("[data-cases]")) {
    if (!root.offsetParent || tabled.has(root)) continue;
    tabled.add(root);
    await showCases(root);
  }
  await drawCharts();
}

for (const tab of tabs) tab.onclick = () => choose(tab);
onThemeChange(drawCharts);
await choose(tabs.at(-1));
document.body.dataset.ready = "";
