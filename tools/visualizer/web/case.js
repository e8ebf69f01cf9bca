// The buttons that copy a case's input and outputs.

import { blob } from "./dom.js";

/** By the copy command, since a sandboxed frame may not use `navigator.clipboard`. */
function copy(text) {
  document.oncopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  const done = document.execCommand("copy");
  document.oncopy = null;
  return done;
}

for (const button of document.querySelectorAll("[data-copy]")) {
  const [label, text] = [button.textContent, await blob(button.dataset.copy).text()];
  button.onclick = () => {
    getSelection().selectAllChildren(button); // Safari copies only if something is selected
    button.textContent = copy(text) ? "Copied" : "Not copied";
    setTimeout(() => button.replaceChildren(label), 1200);
  };
}
document.body.dataset.ready = "";
