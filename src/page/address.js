// Links, and the browser's history.

import { changed } from "./changes.js";

/** Browsers ignore a page that writes its history more often than about 100 times in 10 seconds. */
const BURST = { writes: 40, milliseconds: 10_000 };
const DELAY_MS = 300;

/** @type {number[]} */
let recent = [];
/** A write that waits for its turn. @type {{state: Visit, hash: string, isNew: boolean} | null} */
let waiting = null;
let timer = 0;

/** @returns {Place} */
export function currentPlace() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const moves = (fields.get("moves") ?? "").split(",").filter(Boolean);
  const ply = Number.parseInt(fields.get("ply") ?? "", 10);
  const play = fields.get("play");
  return {
    page: fields.get("page") === "tables" ? "tables" : "explorer",
    variant: fields.get("variant") ?? "",
    fen: fields.get("fen") || "start",
    moves,
    ply: ply >= 0 ? Math.min(ply, moves.length) : moves.length,
    proof: fields.get("proof") || null,
    play: play === "White" || play === "Black" ? play : null,
  };
}

/** @param {Partial<Place> & {variant: string}} place */
export function link({ variant, page, fen = "start", moves = [], ply, proof, play }) {
  const fields = new URLSearchParams({ variant });
  if (page === "tables") fields.set("page", page);
  if (fen !== "start") fields.set("fen", fen);
  if (moves.length > 0) fields.set("moves", moves.join(","));
  if (ply !== undefined && ply < moves.length) fields.set("ply", String(ply));
  if (proof) fields.set("proof", proof);
  if (play) fields.set("play", play);
  return `#${fields}`.replaceAll("%3A", ":").replaceAll("%2C", ",");
}

/**
 * Writes an entry of the history. Very many in a row, within one game, become fewer.
 * @param {Visit} state @param {string} hash @param {boolean} isNew
 */
export function write(state, hash, isNew) {
  if (waiting && waiting.state.game !== state.game) flush();
  const isSame = hash === location.hash && JSON.stringify(state) === JSON.stringify(history.state);
  if (isSame && !waiting) return;
  waiting = { state, hash, isNew: isNew || (waiting?.isNew ?? false) };
  recent = recent.filter((time) => performance.now() - time < BURST.milliseconds);
  if (recent.length < BURST.writes || state.game !== history.state?.game) flush();
  else timer ||= setTimeout(() => (flush(), changed()), DELAY_MS);
}

export const isWriting = () => waiting !== null;

function flush() {
  if (waiting) {
    history[waiting.isNew ? "pushState" : "replaceState"](waiting.state, "", waiting.hash);
    recent.push(performance.now());
  }
  forget();
}

function forget() {
  clearTimeout(timer);
  [waiting, timer] = [null, 0];
}

/** @param {() => void} listener Is told when the user goes to another address. */
export function watchAddress(listener) {
  addEventListener("popstate", () => (forget(), listener()));
  addEventListener("beforeunload", flush);
}
