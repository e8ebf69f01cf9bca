// A run's table of cases, and the window that a row opens.

import { blob, element, grouped, partsOf } from "./dom.js";
import { Table } from "./table.js";

const PAGE = 100;

const dialog = document.querySelector("dialog");
const popup = partsOf(dialog);
popup.close.onclick = () => dialog.close();
dialog.onclick = ({ target }) => target === dialog && dialog.close();

/** Show what the report holds of a case: its game or its logs, or else the command for them. */
async function open(run, blobName, row) {
  const seed = run.columns[0].values[row];
  const kept = run.kept.includes(row);
  const title = `${run.name}, seed ${seed}`;
  popup.title.textContent = title;
  popup.command.textContent = `${run.command} ${seed}`;
  popup.failure.textContent = run.failures[row];
  popup.failure.hidden = !run.failures[row];
  popup.content.replaceChildren(
    kept
      ? element("iframe", { title, srcdoc: await blob(`${blobName}-${row}`).text() })
      : "Only the worst cases are in this page. The command above opens this one.",
  );
  dialog.classList.toggle("large", kept);
  dialog.showModal();
  popup.content.querySelector("iframe")?.focus();
}

function columnOf({ title, values, decimals }) {
  const show = (value) => {
    if (title === "status" && value !== "AC") return element("span", { class: "bad" }, value);
    if (typeof value !== "number" || title === "seed") return String(value);
    return decimals ? value.toFixed(decimals) : grouped(value);
  };
  return { title, value: (row) => values[row], show };
}

export async function showCases(root) {
  const parts = partsOf(root);
  const run = await blob(root.dataset.cases).json();
  const rows = [...run.failures.keys()];
  const link = () => element("span", { class: "link" }, "open");
  const columns = [
    ...run.columns.map(columnOf),
    { title: "view", value: (row) => (run.kept.includes(row) ? 1 : null), show: link },
  ];
  const table = new Table(parts.table, columns, rows, {
    pick: (row) => open(run, root.dataset.cases, row),
    limit: 0,
  });
  const showUpTo = (limit) => {
    table.limit = limit;
    table.fill();
    parts.more.hidden = limit >= rows.length;
    parts.shown.textContent = `${grouped(table.rows.size)} of ${grouped(rows.length)} cases`;
  };
  parts.more.onclick = () => showUpTo(table.limit * 4);
  showUpTo(PAGE);
  table.sort(
    columns.findIndex(({ title }) => title === "relative"),
    1,
  );
}
