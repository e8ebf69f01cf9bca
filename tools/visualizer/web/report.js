// The report page: one run's details at a time, and the cases that are kept in it.

import { address, changeAddress, onAddressChange } from "./address.js";
import { inTurn, showCards } from "./cards.js";
import { blob, onThemeChange } from "./dom.js";
import { frame, parts } from "./viewer.js";

const tabs = [...document.querySelectorAll("[role=tab]")];

const show = inTurn(() => {
  const { of, run } = address();
  const tabOf = (name) => tabs.find((tab) => tab.value === name);
  const chosen = tabOf(of) ?? tabOf(run) ?? tabs.at(-1);
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === chosen);
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  return showCards(keptPage);
});

/** The case's page if the report holds it, and the command that draws it. */
async function keptPage(_, data, row) {
  parts.command.textContent = data?.commands[row] ?? "";
  const page = data?.pages[row];
  if (page) return [frame({ title: data.titles[row], srcdoc: await blob(page).text() })];
  const [fault, advice] = document.getElementById("not-kept").content.cloneNode(true).children;
  fault.textContent = data?.failures[row] ?? "";
  return fault.textContent ? [fault, advice] : [advice];
}

for (const tab of tabs) tab.onclick = () => changeAddress({ run: tab.value });
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault(); // the address is in use
    document.querySelector(link.hash).scrollIntoView();
  };
}
onAddressChange(show);
onThemeChange(show);
await show();
