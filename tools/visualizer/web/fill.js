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

function release() {
  for (const field of fields()) delete field.value;
}

document.addEventListener("readystatechange", hold, { once: true }); // before modules run
addEventListener("load", redraw);
for (const type of ["pointerdown", "keydown", "drop"]) addEventListener(type, release, true);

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
