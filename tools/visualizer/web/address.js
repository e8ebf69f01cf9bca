// What is on show is held in the address, so that Back and reload work.
// A link such as "?run=a&only=" changes the keys that it names, and an empty value drops a key.

const served = Boolean(document.getElementById("view")); // a report has only its hash to change
const keysOf = (text) => Object.fromEntries(new URLSearchParams(text.slice(1)));
let showAddress;

export const address = () => keysOf(served ? location.search : location.hash);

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

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(link.getAttribute("href"));
});
