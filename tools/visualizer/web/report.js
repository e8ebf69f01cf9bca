// The report page: one run's details at a time, and the cases that are kept in it.

import { Address } from "./address.js";
import { inTurn, showCards } from "./cards.js";
import { blob, element, onThemeChange } from "./dom.js";
import { frame, Viewer } from "./viewer.js";

const tabs = [...document.querySelectorAll("[role=tab]")];

const show = inTurn(() => {
  const { of, run } = address.state;
  const tabOf = (name) => tabs.find((tab) => tab.value === name);
  const chosen = tabOf(of) ?? tabOf(run) ?? tabs.at(-1);
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === chosen);
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  return showCards(address, viewer);
});
const address = new Address("#", show);

/** The case's page if the report holds it, and the command that draws it. */
const viewer = new Viewer(address, async (_, { data, row } = {}) => {
  viewer.parts.command.textContent = data?.commands[row] ?? "";
  const page = data?.pages[row];
  if (page) return [frame({ title: data.titles[row], srcdoc: await blob(page).text() })];
  const failure = data?.failures[row];
  return [
    ...(failure ? [element("p", { class: "fault" }, failure)] : []),
    element(
      "p",
      {},
      "Only the worst cases are in this page. The command above draws this one, and ",
      element("code", {}, "ahc022 serve"),
      " opens every case with a click.",
    ),
  ];
});

for (const tab of tabs) tab.onclick = () => address.change({ run: tab.value });
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault(); // the address is in use
    document.querySelector(link.hash).scrollIntoView();
  };
}
onThemeChange(show);
await show();
