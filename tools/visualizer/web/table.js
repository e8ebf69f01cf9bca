// What all tables share: headings that sort, and rows that can be picked.

import { element } from "./dom.js";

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

/** Gives a table its headings, and returns its empty body. The titles in `text` align left. */
export function startTable(table, titles, text = []) {
  const headings = titles.map((title) => {
    const button = element("button", { type: "button" }, title);
    return element("th", text.includes(title) ? { class: "text" } : {}, button);
  });
  table.replaceChildren(element("thead", {}, element("tr", {}, ...headings)));
  return table.createTBody();
}

/** A row that calls `pick` on a click, or on Enter. */
export function pickableRow(cells, pick) {
  const row = element("tr", { tabindex: 0 }, ...cells);
  row.onclick = pick;
  row.onkeydown = (event) => {
    if (event.key !== "Enter" || event.target !== row) return;
    event.preventDefault();
    row.click();
  };
  return row;
}
