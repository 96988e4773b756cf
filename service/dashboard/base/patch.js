// Brings what is on the page up to date by changing only what differs. A selection, the focus and
// an open list all survive that, and none survives when nodes are replaced.

/** @param {Element} old @param {Element} fresh */
function patchAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

/** @param {ChildNode} old @param {Node} fresh */
function patchNode(old, fresh) {
  if (old instanceof Element && fresh instanceof Element) {
    patchAttributes(old, fresh);
    if (old instanceof HTMLElement && fresh instanceof HTMLElement) old.onclick = fresh.onclick;
    // A chart makes its own children, once it knows its width.
    if ("updateFrom" in old && old.updateFrom instanceof Function) old.updateFrom(fresh);
    else patchChildren(old, [...fresh.childNodes]);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
}

/** @param {Node} node */
const idOf = (node) => (node instanceof Element ? node.id : "");

/** A node with an id stays the one with that id, wherever others come and go. The rest go by order.
 * @param {Element} parent @param {Node[]} fresh */
export function patchChildren(parent, fresh) {
  const old = [...parent.childNodes];
  const unnamed = old.filter((node) => !idOf(node)).reverse();
  const named = new Map(old.filter(idOf).map((node) => [idOf(node), node]));
  const wanted = fresh.map((node) => {
    const twin = idOf(node) ? named.get(idOf(node)) : unnamed.pop();
    if (twin?.nodeName !== node.nodeName) return node;
    patchNode(twin, node);
    return twin;
  });
  const kept = new Set(wanted);
  for (const node of old) if (!kept.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}
