// Builds and updates the page. A string only ever becomes a text node or an attribute's value.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Props */

/** @type {WeakMap<Node, Props>} */
const handlers = new WeakMap();

/**
 * @param {string} selector A tag and its classes, as in `div.row.wide`.
 * @param {Props} [props] Attributes, and handlers such as `onclick`. `data-key` tells an item from its siblings.
 * @param {...Child} children
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), { class: classes.join(" ") || null, ...props }, children);
}

/** @param {string} tag @param {Props} props @param {...Child} children */
export function svg(tag, props, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

/** Makes `parent` hold `content`, and changes as little as it can, so that focus, typing and scrolling stay.
 * @param {Element} parent @param {Child} content */
export function render(parent, content) {
  reconcile(parent, nodes(content));
}

/** @template {Element} T @param {T} element @param {Props} props @param {Child} children */
function fill(element, props, children) {
  /** @type {Props} */
  const own = {};
  for (const [name, value] of Object.entries(props)) {
    if (name.startsWith("on")) own[name] = value;
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  listen(element, own);
  element.append(...nodes(children));
  return element;
}

/** @param {Element} element @param {Props} own */
function listen(element, own) {
  for (const name in handlers.get(element)) Reflect.set(element, name, null);
  handlers.set(element, own);
  Object.assign(element, own);
}

/** @param {Child} child @returns {Node[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child === null || child === undefined || child === "") return [];
  return [child instanceof Node ? child : document.createTextNode(String(child))];
}

/** @param {Node} node */
function identity(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key") ?? node.classList[0]}` : "";
}

/** @param {Element} parent @param {Node[]} wanted */
function reconcile(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const old of parent.childNodes) {
    const name = identity(old);
    if (!spare.get(name)?.push(old)) spare.set(name, [old]);
  }
  const kept = wanted.map((node) => {
    const old = spare.get(identity(node))?.shift();
    return old ? update(old, node) : node;
  });
  for (const old of [...spare.values()].flat()) old.remove();
  let cursor = parent.firstChild;
  for (const node of kept) {
    if (cursor && node === cursor) cursor = cursor.nextSibling;
    else parent.insertBefore(node, cursor);
  }
}

/** @param {Node} old @param {Node} fresh */
function update(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  listen(old, handlers.get(fresh) ?? {});
  reconcile(old, [...fresh.childNodes]);
  return old;
}
