// Remarks, failures, and commands to run.

import { busyWith } from "./changes.js";
import { bringIntoView, byId, button, html, refill } from "./dom.js";
import { ApiError } from "./requests.js";
import { capitalised } from "./words.js";

const CONFIRMATION_MS = 1500;

/** @param {string} kind @param {import("./dom.js").Child[]} children */
export const notice = (kind, ...children) => html("div", { class: `notice ${kind}` }, ...children);

/** Copies text, and says on the button whether it could. @param {HTMLElement} source @param {string} text */
export async function copy(source, text) {
  const label = (source.dataset.label ??= source.textContent ?? "");
  try {
    await navigator.clipboard.writeText(text);
    source.textContent = "Copied";
  } catch {
    source.textContent = copyBySelection(text, source) ? "Copied" : "Copying refused";
  }
  setTimeout(() => (source.textContent = label), CONFIRMATION_MS);
}

/** Over plain HTTP to another machine, a page has no other clipboard. @param {string} text @param {HTMLElement} source */
function copyBySelection(text, source) {
  const field = html("textarea", { class: "unseen", readonly: "" }, text);
  source.after(field);
  field.select();
  const isCopied = document.execCommand("copy");
  field.remove();
  source.focus({ preventScroll: true });
  return isCopied;
}

/** @param {string} text */
export function command(text) {
  const copier = button({ class: "small" }, () => void copy(copier, text), "Copy");
  return html("div", { class: "command" }, html("code", {}, text), copier);
}

/** @param {unknown} error @param {string} [subject] What it is about, such as the name of a file. */
export function failure(error, subject) {
  const message = error instanceof Error ? error.message : String(error);
  const cure = error instanceof ApiError && error.command;
  const words = subject ? [html("bdi", {}, subject), `: ${message}`] : [capitalised(message)];
  return notice("failure", html("p", {}, ...words), cure && command(cure));
}

/**
 * Does something that the user asked for, and shows any failure in an element.
 * @param {string} id @param {() => Promise<void>} action
 */
export async function attempt(id, action) {
  refill(byId(id));
  try {
    await busyWith(action());
  } catch (error) {
    const isDropped = error instanceof DOMException && error.name === "AbortError";
    if (isDropped) return;
    refill(byId(id), failure(error));
    bringIntoView(byId(id));
  }
}
