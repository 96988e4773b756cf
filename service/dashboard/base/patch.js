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
  if (old.nodeName !== fresh.nodeName) {
    old.replaceWith(fresh);
  } else if (old instanceof Element && fresh instanceof Element) {
    patchAttributes(old, fresh);
    if (old instanceof HTMLElement && fresh instanceof HTMLElement) old.onclick = fresh.onclick;
    // A chart makes its own children, once it knows its width.
    if ("updateFrom" in old && old.updateFrom instanceof Function) old.updateFrom(fresh);
    else patchChildren(old, [...fresh.childNodes]);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
}

/** @param {Element} parent @param {Node[]} fresh */
export function patchChildren(parent, fresh) {
  const old = [...parent.childNodes];
  for (const surplus of old.slice(fresh.length)) surplus.remove();
  fresh.forEach((node, i) => (old[i] ? patchNode(old[i], node) : parent.append(node)));
}
