// Makes and finds elements. Text only ever enters the page as text nodes, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @template {Element} E
 * @param {E} element @param {Record<string, string>} attributes @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} [attributes] @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, string>} [attributes] @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Record<string, string>} attributes @param {() => void} action @param {Child[]} children */
export function button(attributes, action, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", () => action());
  return element;
}

/**
 * @template {HTMLElement} E
 * @param {string} id @param {new () => E} type
 */
export function typed(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page lacks #${id}`);
  return element;
}

/** @param {string} id */
export const byId = (id) => typed(id, HTMLElement);

/**
 * Replaces an element's content. If the keyboard's focus was inside, it stays inside, and waits on
 * the element itself while there is nothing to take it.
 * @param {HTMLElement} parent @param {Child[]} children
 */
export function refill(parent, ...children) {
  const hadFocus = parent.contains(document.activeElement);
  if (hadFocus) {
    // It takes the focus while it is still shown, since an empty element may be hidden.
    if (parent.tabIndex < 0) parent.tabIndex = -1;
    parent.focus({ preventScroll: true });
  }
  parent.replaceChildren(...present(children));
  if (!hadFocus) return;
  const heirs = ["[aria-current]", "button", "a"].map((selector) => parent.querySelector(selector));
  heirs.find((heir) => heir instanceof HTMLElement)?.focus({ preventScroll: true });
}

/** On a small screen, what an action brings about may lie beyond its edge. @param {Element | null} element */
export const bringIntoView = (element) => element?.scrollIntoView({ block: "nearest" });

/** @param {string} id @param {() => unknown} action */
export function onClick(id, action) {
  byId(id).addEventListener("click", () => action());
}

/**
 * The second half of a double click does not press whatever the first has put under the pointer, nor a
 * control that is marked `data-once`.
 */
export function ignoreStrayClicks() {
  /** @type {Element | null} */
  let first = null;
  const check = (/** @type {MouseEvent} */ event) => {
    const target = event.target instanceof Element ? event.target : null;
    const part = target?.closest("[id]") ?? null;
    if (event.detail === 1) first = part;
    if (event.detail < 2 || (part === first && !target?.closest("[data-once]"))) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", check, { capture: true });
}

/**
 * Calls `action` with each file chosen, even if it is the same file again.
 * @param {string} id @param {(file: File) => void} action
 */
export function onFile(id, action) {
  const input = typed(id, HTMLInputElement);
  input.addEventListener("change", () => {
    const file = input.files?.[0];
    if (file) action(file);
    input.value = "";
  });
}

/** @param {string} id @param {() => void} action */
export function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}
