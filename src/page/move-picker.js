// Narrows the legal moves down, square by square, until the user has picked one.

import { bringIntoView, byId, button, html, refill } from "./dom.js";

/** @typedef {{move: string, route: string[]}} Way One route of one legal move. */

/** @param {Way[]} ways */
const onePerMove = (ways) =>
  ways.filter((way, index) => ways.findIndex(({ move }) => move === way.move) === index);

/** @implements {BoardUser} */
export class MovePicker {
  /** @type {Way[]} */
  #ways = [];
  /** The piece's square, and the landing squares picked so far. @type {string[]} */
  #path = [];
  #board;
  #play;

  /** @param {import("./board.js").Board} board @param {(move: string, isDropped: boolean) => void} play */
  constructor(board, play) {
    this.#board = board;
    this.#play = play;
  }

  /** @param {Step[]} moves */
  offer(moves) {
    this.#ways = moves.flatMap(({ move, routes }) => routes.map((route) => ({ move, route })));
    const capturers = moves.filter(({ captured }) => captured.length > 0);
    this.#board.mark(
      "movable",
      this.#ways.map(({ route }) => route[0]),
    );
    this.#board.mark(
      "must-capture",
      capturers.map(({ routes }) => routes[0][0]),
    );
    this.cancel();
  }

  /** @param {string} square */
  pick(square) {
    if (this.#reach(square, false)) return;
    this.#setPath(this.canLift(square) && square !== this.#path[0] ? [square] : []);
  }

  /** @param {string} square */
  canLift(square) {
    return this.#ways.some(({ route }) => route[0] === square);
  }

  /** @param {string} square */
  lift(square) {
    if (square !== this.#path[0]) this.#setPath([square]);
  }

  /** @param {string} from @param {string | null} to */
  drop(from, to) {
    if (to !== from && !(to && this.#reach(to, true))) this.cancel();
  }

  cancel() {
    this.#setPath([]);
  }

  /** The ways that begin as the path does. */
  #open() {
    const begins = (/** @type {Way} */ { route }) =>
      this.#path.every((it, hop) => it === route[hop]);
    return this.#path.length === 0 ? [] : this.#ways.filter(begins);
  }

  /**
   * Goes on to a square, as the next landing or the last. Tells whether any way leads there.
   * @param {string} square @param {boolean} isDropped
   */
  #reach(square, isDropped) {
    const ends = (/** @type {Way} */ { route }) => route[route.length - 1] === square;
    const ways = this.#open().filter((way) => way.route[this.#path.length] === square || ends(way));
    const moves = onePerMove(ways);
    if (moves.length === 1) this.#finish(moves[0], isDropped && ends(moves[0]));
    else if (ways.some(ends)) this.#ask(moves);
    else if (ways.length > 0) this.#setPath([...this.#path, square]);
    return ways.length > 0;
  }

  /** @param {Way} way @param {boolean} isDropped */
  #finish({ move }, isDropped) {
    this.cancel();
    this.#play(move, isDropped);
  }

  /** @param {Way[]} ways */
  #ask(ways) {
    const visits = (/** @type {string} */ square) =>
      ways.filter(({ route }) => route.includes(square)).length;
    // Each number stands on the square that its route shares with the fewest others.
    const arrows = ways.map(({ route }, index) => {
      const [square] = [...route].sort((one, other) => visits(one) - visits(other));
      return { route, label: { number: index + 1, square } };
    });
    const choice = (/** @type {Way} */ way, /** @type {number} */ index) => {
      const number = html("span", { class: "number", "aria-hidden": "true" }, String(index + 1));
      const element = button(
        { "data-move": way.move },
        () => this.#finish(way, false),
        number,
        way.move,
      );
      element.addEventListener("pointerenter", () => this.#board.showArrows([arrows[index]]));
      element.addEventListener("pointerleave", () => this.#board.showArrows(arrows));
      return element;
    };
    const choices = ways.map(choice);
    refill(
      byId("routes"),
      "Which route?",
      ...choices,
      button({}, () => this.cancel(), "Cancel"),
    );
    byId("routes").hidden = false;
    this.#board.showArrows(arrows);
    choices[0].focus({ preventScroll: true });
    bringIntoView(byId("routes"));
  }

  /** @param {string[]} path */
  #setPath(path) {
    if (byId("routes").contains(document.activeElement)) {
      const hasKeyboard = document.activeElement?.matches(":focus-visible");
      if (hasKeyboard) this.#board.cells.get(this.#path[0])?.focus();
    }
    this.#path = path;
    const targets = this.#open().flatMap(({ route }) => [
      route[path.length],
      route[route.length - 1],
    ]);
    this.#board.mark("picked", path);
    this.#board.mark("target", targets);
    this.#board.showArrows(path.length > 1 ? [{ route: path }] : []);
    byId("routes").hidden = true;
    refill(byId("routes"));
  }
}
