// What is on show is held in the address, so that Back and reload work.
// A link such as "?run=a&only=" changes the keys that it names, and an empty value drops a key.

export class Address {
  /** `mark` is "?" for a page from the server, or "#" for a file. `show` follows each change. */
  constructor(mark, show) {
    Object.assign(this, { mark, show });
    addEventListener("popstate", show);
    document.addEventListener("click", (event) => {
      const link = event.target.closest("a[href^='?']");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.follow(link.getAttribute("href"));
    });
  }

  get state() {
    const text = this.mark === "?" ? location.search : location.hash;
    return Object.fromEntries(new URLSearchParams(text.slice(1)));
  }

  /** A link that changes a table of cases further down the page also scrolls to it. */
  async follow(link) {
    const change = Object.fromEntries(new URLSearchParams(link));
    await this.change(change);
    const tables = [...document.querySelectorAll("[data-cases]")];
    const card = tables.find((table) => table.offsetParent)?.closest(".card");
    if (change.only || (change.run && this.mark === "#"))
      card?.scrollIntoView({ block: "nearest" });
  }

  change(change, { replace = false } = {}) {
    const entries = Object.entries({ ...this.state, ...change }).filter(([, value]) => value);
    history[replace ? "replaceState" : "pushState"](
      null,
      "",
      this.mark + new URLSearchParams(entries),
    );
    return this.show();
  }
}
