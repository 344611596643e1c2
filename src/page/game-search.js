// Chooses among the games of a file: by words, and by a position in whatever order it was reached.

import * as api from "./api.js";
import { Latest, busyWith, changed } from "./changes.js";
import { ApiError } from "./requests.js";

/** @typedef {{games: FiledGame[], words: string, key: number}} Narrowing */

const MOVE = /^(\d+(\.+|…))?[a-j]?\d{1,2}([-–x:][a-j]?\d{1,2})+[!?,]*$/i;
const MOVE_NUMBER = /^\d+(\.+|…)$/;
const RESULT = /^([0-2]-0|0-[12]|1-1)$/;
const FEN = /^[wb]:[wb]/i;

/** Parts the words that give a position from the others. @param {string[]} words */
function sort(words) {
  const isMove = (/** @type {string} */ word) => MOVE.test(word) && !RESULT.test(word);
  const hasMove = words.some(isMove);
  const isPosition = (/** @type {string} */ word) =>
    FEN.test(word) || isMove(word) || (hasMove && MOVE_NUMBER.test(word));
  return { line: words.filter(isPosition), rest: words.filter((word) => !isPosition(word)) };
}

export class GameSearch {
  /** What is asked for. With a `key`, a game that has its position needs only the `rest` of the words. */
  query = {
    /** @type {string[]} */ words: [],
    /** @type {string[]} */ rest: [],
    /** @type {number | null} */ key: null,
    isLine: false,
  };
  /** The games that were chosen in the opening book. @type {Narrowing | null} */
  narrowing = null;
  #work = new Latest();
  #session;
  #files;

  /** @param {import("./session.js").Session} session @param {import("./files.js").Files} files */
  constructor(session, files) {
    this.#session = session;
    this.#files = files;
  }

  /** @param {string} text */
  async ask(text) {
    const [signal, words] = [this.#work.begin(), text.toLowerCase().split(/\s+/).filter(Boolean)];
    const { line, rest } = sort(words);
    const keyOf = async (/** @type {string[]} */ given) => {
      const fen = given.join(" ");
      try {
        return (await busyWith(api.view(this.#session.game.variant, { fen }, signal))).key;
      } catch (error) {
        if (signal.aborted || error instanceof ApiError) return null;
        throw error;
      }
    };
    // The first words may be the name of an opening, which the moves then go on from.
    const named = rest[0] === words[0] && /^[a-z]/.test(words[0] ?? "") ? await keyOf(words) : null;
    const key = named ?? (line.length > 0 ? await keyOf(line) : null);
    if (signal.aborted) return;
    this.query = { words, rest: named === null ? rest : [], key, isLine: line.length > 0 };
    changed();
  }

  /** @param {Narrowing | null} narrowing */
  narrow(narrowing) {
    this.narrowing = narrowing;
    changed();
  }

  /** The position at which to open a game that was found. */
  get key() {
    return this.narrowing?.key ?? this.query.key;
  }

  found() {
    const [{ words, rest, key, isLine }, { book, games }] = [this.query, this.#files];
    const all = this.narrowing?.games ?? games;
    if (words.length === 0) return all;
    const reaching = new Set(key === null ? [] : book.at(key).games);
    const has = (/** @type {FiledGame} */ game, /** @type {string[]} */ wanted) =>
      wanted.every((word) => game.words.includes(word));
    // A name may be a player's as well as an opening's, but moves are only moves.
    const isByWords = (/** @type {FiledGame} */ game) =>
      key === null
        ? has(game, words)
        : !isLine && game.tags.some(([, value]) => value.toLowerCase().includes(words.join(" ")));
    return all.filter((it) => (reaching.has(it) && has(it, rest)) || isByWords(it));
  }
}
