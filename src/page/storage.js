// What the browser keeps: choices, and the last file. It may refuse to keep anything.

import { changed } from "./changes.js";

const PREFIX = "crownhead.";

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @param {Area} area @param {string} name */
export function load(area, name) {
  try {
    return JSON.parse(window[area].getItem(PREFIX + name) ?? "null");
  } catch {
    return null;
  }
}

/** Null removes the item. Tells whether it could. @param {Area} area @param {string} name @param {unknown} value */
export function keep(area, name, value) {
  try {
    if (value === null) window[area].removeItem(PREFIX + name);
    else window[area].setItem(PREFIX + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @param {(name: string) => void} listener Is told of each item that another tab changes. */
export function watchStorage(listener) {
  addEventListener("storage", ({ key }) => key && listener(key.slice(PREFIX.length)));
}

/** @type {Choices} */
const DEFAULTS = {
  hasEngine: true,
  hidesValues: false,
  level: 3,
  isFlipped: false,
  tool: null,
  hasFile: false,
  awaited: null,
};

/** What the user has chosen in this tab. A new tab begins with the last choices that suit any. @type {Readonly<Choices>} */
export const choices = {
  ...DEFAULTS,
  ...load("localStorage", "choices"),
  ...load("sessionStorage", "choices"),
};

/** @param {Partial<Choices>} change */
export function choose(change) {
  const { hasEngine, hidesValues, level } = Object.assign(choices, change);
  keep("sessionStorage", "choices", choices);
  keep("localStorage", "choices", { hasEngine, hidesValues, level });
  changed();
}

/** @param {IDBRequest} request */
const outcome = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @param {(files: IDBObjectStore) => IDBRequest} use */
async function withFiles(use) {
  const opening = indexedDB.open("crownhead");
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  /** @type {IDBDatabase} */
  const database = await outcome(opening);
  const files = database.transaction("files", "readwrite").objectStore("files");
  return outcome(use(files)).finally(() => database.close());
}

/** A file that cannot be kept is still on the user's disk. @param {Source} source */
export const keepFile = (source) => withFiles((files) => files.put(source, "last")).catch(() => {});

/** @returns {Promise<Source | undefined>} */
export const loadFile = () => withFiles((files) => files.get("last")).catch(() => undefined);
