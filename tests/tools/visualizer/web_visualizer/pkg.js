let loaded = false;

export default async function init() {
  await WebAssembly.instantiateStreaming(fetch(import.meta.url.replace(/\.js$/, "_bg.wasm")));
  loaded = true;
}

export const gen = (seed) => `generated ${seed}`;
export const draw = (input, output) => (loaded ? `${input.trim()} / ${output.trim()}` : "loading");
