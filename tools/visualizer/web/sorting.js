// Sorts a small table that Python wrote out, by the column that the address names.

import { compareValues } from "./table.js";

/** A cell with no figure has no value, and comes last. */
function cellValue(cell) {
  if (cell.dataset.value) return Number(cell.dataset.value);
  return cell.matches(".text") ? cell.textContent || null : null;
}

export function sortRows(table, address) {
  const { sort = "" } = address.state;
  const body = table.tBodies[0];
  for (const heading of table.tHead.rows[0].cells) {
    const title = heading.textContent;
    heading.onclick = () => {
      const again = address.state.sort === title;
      address.change({ sort: again ? `-${title}` : title }, { replace: true });
    };
    heading.removeAttribute("aria-sort");
    if (sort !== title && sort !== `-${title}`) continue;
    const direction = sort === title ? 1 : -1;
    const value = (row) => cellValue(row.cells[heading.cellIndex]);
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    body.append(...[...body.rows].sort((a, b) => compareValues(value(a), value(b), direction)));
  }
}
