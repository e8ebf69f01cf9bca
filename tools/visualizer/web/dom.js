// Small helpers for every page. Text only ever enters a page as text nodes.

const darkTheme = matchMedia("(prefers-color-scheme: dark)");

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** The elements under `root` that have a `data-part`, by that name. */
export function partsOf(root) {
  const nodes = [...root.querySelectorAll("[data-part]")];
  return Object.fromEntries(nodes.map((node) => [node.dataset.part, node]));
}

export function themeColour(name) {
  const both = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  return both.match(/#\w+/g)[Number(darkTheme.matches)];
}

export function onThemeChange(listener) {
  darkTheme.addEventListener("change", listener);
}

/** One of the blobs that `pages.render` packed into the page, as a Response. */
export function blob(name) {
  const text = atob(document.getElementById(`blob-${name}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}

export const grouped = new Intl.NumberFormat("en").format;
export const compact = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumSignificantDigits: 3,
}).format;

/** A chance, with more digits near 0 and 1. */
export function percent(chance) {
  if (chance < 0.001) return "<0.1%";
  if (chance > 0.999) return ">99.9%";
  return `${(100 * chance).toFixed(chance < 0.1 || chance > 0.9 ? 1 : 0)}%`;
}
