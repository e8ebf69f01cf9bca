// What all tables share: headings that sort, and rows that the keyboard can reach.

import { element } from "./dom.js";
import { arrange, morph } from "./morph.js";

const collator = new Intl.Collator("en", { numeric: true });

/** Numbers come before text, and missing values last, in either direction. */
function compareValues(a, b, direction) {
  const rank = (value) => (value === null ? 2 : Number(typeof value !== "number"));
  if (rank(a) !== rank(b) || a === null) return rank(a) - rank(b);
  return direction * (rank(a) ? collator.compare(a, b) : a - b);
}

/**
 * The items in the order that `sort` names: a heading's title, with "-" before it if descending.
 * That heading is marked, and a click on any heading gives the next such name to `onSort`.
 * `value(item, column)` is what an item sorts by.
 */
export function sorted(table, items, value, sort, onSort) {
  let order = items;
  for (const heading of table.tHead.rows[0].cells) {
    const { textContent: title, cellIndex: column } = heading;
    heading.onclick = () => onSort(sort === title ? `-${title}` : title);
    heading.removeAttribute("aria-sort");
    if (sort !== title && sort !== `-${title}`) continue;
    const direction = sort === title ? 1 : -1;
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    order = [...items].sort((a, b) => compareValues(value(a, column), value(b, column), direction));
  }
  return order;
}

/** `columns` are objects with a `title`. Those with `text` are aligned left. */
export function setHeadings(table, columns) {
  const headings = columns.map(({ title, text }) => {
    const button = element("button", { type: "button" }, title);
    return element("th", { class: text ? "text" : "", "data-key": title }, button);
  });
  morph(table.tHead, element("thead", {}, element("tr", {}, ...headings)));
}

/** Tab stops at one row of a table: the one that last had the focus, or else the first. */
export function setRows(body, rows = [...body.rows]) {
  arrange(body, rows);
  const stop = body.lastFocused?.isConnected ? body.lastFocused : rows[0];
  for (const row of rows) row.tabIndex = row === stop ? 0 : -1;
}

document.addEventListener("focusin", ({ target }) => {
  const row = target.closest("tr[tabindex]");
  if (row) setRows(Object.assign(row.parentNode, { lastFocused: row }));
});

// Up and down move between rows, and left and right along a row's links. Enter clicks.
document.addEventListener("keydown", (event) => {
  const row = event.target.closest("tr[tabindex]");
  if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
  const stops = [row, ...row.querySelectorAll("a")];
  const at = stops.indexOf(event.target);
  const next = {
    ArrowUp: row.previousElementSibling,
    ArrowDown: row.nextElementSibling,
    ArrowLeft: stops[at - 1],
    ArrowRight: stops[at + 1],
  }[event.key];
  if (next) next.focus();
  else if (event.key === "Enter" && at === 0) row.click();
  else return;
  event.preventDefault();
});
