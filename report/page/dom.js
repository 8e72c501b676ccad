// @ts-check
// Building elements. A string is only ever appended as text.

/** @typedef {Node | string | false | 0 | undefined} Child What is falsy is skipped. */
/** @typedef {Record<string, string | number | false | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function el(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {HTMLElement} E
 * @param {string} id
 * @param {new () => E} type
 */
function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page lacks #${id}`);
  return element;
}

/** @param {string} id @param {Child[]} children */
function fill(id, ...children) {
  const element = byId(id, HTMLElement);
  element.replaceChildren();
  build(element, {}, children);
}

/** Sets what stands between unit separators as code. @param {string} text @returns {Child[]} */
function sentence(text) {
  return text.split("\x1f").map((piece, i) => (i % 2 ? el("code", {}, piece) : piece));
}

/** @param {string} text */
function paragraph(text) {
  return el("p", {}, ...sentence(text));
}

/** @param {string} text */
function notice(text) {
  return el("p", { class: "notice" }, ...sentence(text));
}

/** @param {string} label @param {() => void} action @param {string} [key] */
function button(label, action, key) {
  const element = el("button", { type: "button", "aria-keyshortcuts": key }, label);
  element.addEventListener("click", action);
  return element;
}

/** The tone and sign of each verdict and outcome, so that colour never speaks alone. */
const looks = new Map([
  ["passed", ["good", "✓"]], ["pass", ["good", "✓"]], ["improved", ["good", "↑"]],
  ["regressed", ["bad", "✕"]], ["failed", ["bad", "✕"]], ["fail", ["bad", "✕"]],
  ["inconclusive", ["warn", "!"]], ["error", ["warn", "!"]], ["suspect", ["warn", "?"]],
  ["met", ["good", "✓"]], ["unmet", ["bad", "✕"]], ["unknown", ["warn", "?"]],
]);

/** @param {string} word A verdict or an outcome. */
function lookOf(word) {
  const [tone, sign] = looks.get(word) ?? ["plain", "–"];
  return { class: `badge ${tone}`, "data-sign": sign };
}

/** @param {string} word A verdict or an outcome. */
function badge(word) {
  return el("span", lookOf(word), word);
}

/** @param {number} n @param {string} noun */
function count(n, noun) {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}
