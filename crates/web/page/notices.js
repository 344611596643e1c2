// Remarks, failures, and commands to run.

import { ApiError } from "./api.js";
import { byId, button, html, refill } from "./dom.js";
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
    source.textContent = "Copying refused";
  }
  setTimeout(() => (source.textContent = label), CONFIRMATION_MS);
}

/** @param {string} text */
export function command(text) {
  const copier = button({ class: "small" }, () => void copy(copier, text), "Copy");
  return html("div", { class: "command" }, html("code", {}, text), copier);
}

/** @param {unknown} error */
export function failure(error) {
  const message = error instanceof Error ? error.message : String(error);
  const cure = error instanceof ApiError && error.command;
  return notice("failure", html("p", {}, capitalised(message)), cure && command(cure));
}

/**
 * Does something that the user asked for, and shows any failure in an element.
 * @param {string} id @param {() => Promise<void>} action
 */
export async function attempt(id, action) {
  refill(byId(id));
  try {
    await action();
  } catch (error) {
    refill(byId(id), failure(error));
  }
}
