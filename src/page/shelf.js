// The games that the browser keeps, so that Back, a reload or a new game loses none.

import { Game, lineFrom } from "./game.js";
import { keep, load, watchStorage } from "./storage.js";

/** Of those that were only looked at. The user's own are never dropped unasked. */
const MOST_OTHERS = 50;

/** The games that this page has had, which it has even if the browser keeps none. @type {Map<string, Game>} */
const open = new Map();

/** @param {string} id */
const nameOf = (id) => `game.${id}`;

/** @returns {Shelved[]} The latest first. */
export const shelved = () => load("localStorage", "games") ?? [];

/** @param {string} id */
export function find(id) {
  const stored = open.has(id) ? null : load("localStorage", nameOf(id));
  if (stored) open.set(id, Game.restore(id, stored));
  return open.get(id);
}

/** Keeps a game, and tells whether the browser let it. @param {Game} game */
export function put(game) {
  const { id, variant, isOwn, result } = game;
  open.set(id, game);
  const tags = game.tags.filter(([name]) => /^(black|white|event|date)$/i.test(name));
  const plies = lineFrom(game.root).length;
  const entry = { id, variant, isOwn, result, tags, plies, time: Date.now() };
  const others = () => shelved().filter((other) => other.id !== id);
  const seen = isOwn ? [] : others().filter((other) => !other.isOwn);
  for (const oldest of seen.slice(MOST_OTHERS - 1)) discard(oldest.id);
  const stored = game.store();
  const write = () =>
    keep("localStorage", nameOf(id), stored) && keep("localStorage", "games", [entry, ...others()]);
  // For room, only games that were merely looked at give way: this one may not fit in any case.
  while (!write()) {
    const spare = others()
      .filter((other) => !other.isOwn)
      .at(-1);
    if (!spare || !discard(spare.id)) return false;
  }
  return true;
}

/** Tells whether it could. @param {string} id */
export function discard(id) {
  keep("localStorage", nameOf(id), null);
  const others = shelved().filter((entry) => entry.id !== id);
  return keep("localStorage", "games", others);
}

/** @param {(id: string) => void} listener Is told of each game that another tab changes. */
export function watchShelf(listener) {
  watchStorage((name) => {
    const id = [...open.keys()].find((id) => nameOf(id) === name);
    if (!id || !load("localStorage", name)) return;
    open.delete(id);
    listener(id);
  });
}
