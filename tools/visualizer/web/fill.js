// Goes at the top of a contest's saved web visualizer, to open a case in it.
//
// Those pages have the fields #seed, #input and #output, and draw on the `input` event of the last
// two. When their WebAssembly has loaded they write a generated case over #input. So the fields
// hold our case, whatever a script writes, until the user first touches the page.

const given = JSON.parse(document.currentScript.dataset.case);
const fields = () =>
  Object.keys(given)
    .map((id) => document.getElementById(id))
    .filter(Boolean);

function redraw() {
  document.getElementById("output")?.dispatchEvent(new Event("input", { bubbles: true }));
}

function hold() {
  for (const field of fields()) {
    const text = given[field.id];
    field.value = text;
    Object.defineProperty(field, "value", { configurable: true, get: () => text, set: () => {} });
  }
}

// A page made with React has two text areas with no id. It makes them late and keeps their text
// itself, so the case is typed into them whenever they show another.
function retype() {
  const areas = document.getElementById("output") ? [] : document.querySelectorAll("textarea");
  const { set } = Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value");
  [given.input, given.output].forEach((text, k) => {
    if (areas.length < 2 || areas[k].value === text) return;
    set.call(areas[k], text);
    areas[k].dispatchEvent(new Event("input", { bubbles: true }));
  });
}
const retyping = setInterval(retype, 100);

function release() {
  clearInterval(retyping);
  for (const field of fields()) delete field.value;
}

document.addEventListener("readystatechange", hold, { once: true }); // before modules run
addEventListener("load", redraw);
for (const type of ["pointerdown", "keydown", "drop"]) addEventListener(type, release, true);

// A page that was built for the top of a site asks for its WebAssembly as /wasm/NAME.wasm.
const { fetch } = window;
window.fetch = (target, options) => {
  const { host, pathname } = new URL(target.url ?? target, document.baseURI);
  const isAbove =
    host === location.host && !pathname.startsWith(new URL(document.baseURI).pathname);
  return fetch(isAbove ? `.${pathname}` : target, options);
};

// A sandboxed page may not store anything, and would stop at the error.
const stored = new Map();
const storage = {
  getItem: (key) => stored.get(key) ?? null,
  setItem: (key, value) => stored.set(key, String(value)),
  removeItem: (key) => stored.delete(key),
};
for (const name of ["localStorage", "sessionStorage"]) {
  Object.defineProperty(window, name, { value: storage });
}
