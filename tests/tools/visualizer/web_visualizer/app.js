// With the habits of a page that React and Vite make.
WebAssembly.instantiateStreaming(fetch(new URL("/pkg_bg.wasm", location))).then(() => {
  const areas = ["generated", ""].map((value) =>
    Object.assign(document.createElement("textarea"), { value }),
  );
  const result = document.createElement("p");
  document.body.append(...areas, result);
  addEventListener("input", () => {
    result.textContent = areas.map((area) => area.value.trim()).join(" / ");
  });
});
