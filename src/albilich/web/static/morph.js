// Changes a region into new HTML in place, so that scroll, focus, selection and open folds all survive.

const keyOf = (node) => node.dataset?.key ?? node.nodeName;

function update(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  updateChildren(node, wanted);
}

function updateChildren(parent, wanted) {
  const spare = Map.groupBy(parent.childNodes, keyOf);
  const pairs = [...wanted.childNodes].map((child) => [spare.get(keyOf(child))?.shift(), child]);
  for (const nodes of spare.values()) nodes.forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const [old, child] of pairs) {
    if (old) update(old, child);
    if (old && old === next) next = next.nextSibling;
    else parent.insertBefore(old ?? child, next);
  }
}

const shown = new WeakMap();

export function morph(region, html) {
  if (shown.get(region) === html) return;
  shown.set(region, html);
  const template = document.createElement("template");
  template.innerHTML = html;
  updateChildren(region, template.content);
}
