// Changes a page into a newer one in place, which keeps scrolling, focus and each chart's zoom.

/** Scripts fill these in, so only the name of their data changes. */
const FILLED = ["data-figure", "data-cases"];

function alike(node, fresh) {
  const filled = (each) => FILLED.find((name) => each.hasAttribute?.(name));
  const sameKind = node.nodeName === fresh.nodeName && filled(node) === filled(fresh);
  return sameKind && node.dataset?.key === fresh.dataset?.key;
}

/** `discard(node)` is told of each node that leaves the page. */
export function morph(node, fresh, discard) {
  if (node.isEqualNode(fresh)) return;
  if (!(node instanceof Element)) {
    node.nodeValue = fresh.nodeValue;
    return;
  }
  const filled = FILLED.find((name) => node.hasAttribute(name));
  if (filled) return node.setAttribute(filled, fresh.getAttribute(filled));
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) node.setAttribute(name, value);

  const [old, wanted] = [[...node.childNodes], [...fresh.childNodes]];
  for (const [index, child] of wanted.entries()) {
    if (old[index] && alike(old[index], child)) morph(old[index], child, discard);
    else node.insertBefore(child, old[index] ?? null);
  }
  for (const [index, child] of old.entries()) {
    if (wanted[index] && alike(child, wanted[index])) continue;
    discard(child);
    child.remove();
  }
}
