// In a frame: pass the keys that step through cases, or close one, up to the page that shows it.

if (parent !== window) {
  const passed = ["Escape", "j", "k", "ArrowLeft", "ArrowRight"];
  addEventListener("keydown", (event) => {
    const typed = event.key !== "Escape" && event.target.matches("input, select, textarea");
    const other = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
    if (passed.includes(event.key) && !typed && !other) parent.postMessage({ key: event.key }, "*");
  });
  addEventListener("message", ({ data }) => {
    if (passed.includes(data?.key)) parent.postMessage({ key: data.key }, "*");
  });
}
