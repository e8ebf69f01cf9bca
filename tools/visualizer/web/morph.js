// Changes a page into a newer one in place, which keeps scrolling, focus and each chart's zoom.

/** Scripts fill these in, so only the name of their data changes. */
const FILLED = ["data-figure", "data-cases"];

/** A node is kept if the newer page has one of its kind with the same `data-key`. */
const keyOf = (node) => `${node.nodeName} ${node.dataset?.key}`;

/** Put the nodes into `parent` in this order. Moving an element resets it, so few are moved. */
export function arrange(parent, nodes) {
  const focused = document.activeElement;
  let next = parent.firstChild;
  for (const node of nodes) {
    const isLater = () => next?.compareDocumentPosition(node) === Node.DOCUMENT_POSITION_FOLLOWING;
    if (node === next || (node instanceof Element && isLater())) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

export function morph(node, fresh) {
  if (node.isEqualNode(fresh)) return node;
  if (!(node instanceof Element)) return Object.assign(node, { nodeValue: fresh.nodeValue });
  const filled = FILLED.find((name) => node.hasAttribute(name));
  if (filled) {
    node.setAttribute(filled, fresh.getAttribute(filled));
    return node;
  }
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) node.setAttribute(name, value);

  const unused = {};
  for (const child of [...node.childNodes].reverse()) {
    unused[keyOf(child)] ??= [];
    unused[keyOf(child)].push(child);
  }
  const children = [...fresh.childNodes].map((child) =>
    morph(unused[keyOf(child)]?.pop() ?? child, child),
  );
  for (const child of Object.values(unused).flat()) child.remove();
  arrange(node, children);
  return node;
}
