// What is on show is held in the address, so that Back and reload work.
// A link such as "?run=a&only=" changes the keys that it names, and an empty value drops a key.

const served = Boolean(document.getElementById("view")); // a report has only its hash to change
const keysOf = (text) => Object.fromEntries(new URLSearchParams(text.slice(1)));
let showAddress;

export const address = () => keysOf(served ? location.search : location.hash);

/** Each table has a key of its own for its order, so that sorting one leaves the others alone. */
export function sortingOf(table, showAtOnce) {
  const key = `sort.${table.dataset.name}`;
  const onSort = (sort) => {
    changeAddress({ [key]: sort }, { replace: true });
    showAtOnce(); // The page may be waiting for the server.
  };
  return [address()[key], onSort];
}

/** `show` follows each change. */
export function onAddressChange(show) {
  showAddress = show;
  addEventListener("popstate", show);
}

export function changeAddress(change, { replace = false } = {}) {
  const entries = Object.entries({ ...address(), ...change }).filter(([, value]) => value);
  const url = (served ? "?" : "#") + new URLSearchParams(entries);
  history[replace ? "replaceState" : "pushState"](null, "", url);
  return showAddress();
}

/** A link that changes a table of cases further down the page also scrolls to it. */
export async function follow(link) {
  const change = keysOf(link);
  await changeAddress(change);
  const tables = [...document.querySelectorAll("[data-cases]")];
  const card = tables.find((table) => table.offsetParent)?.closest(".card");
  if (change.only || (change.run && !served)) card?.scrollIntoView({ block: "nearest" });
}

// A row of a table may be a link too. Selecting some of its text is not a click on it.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='?'], tr[data-link]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link.dataset.link && event.detail === 1 && !getSelection().isCollapsed) return;
  event.preventDefault();
  follow(link.dataset.link ?? link.getAttribute("href"));
});
