// The program's side of a game: it replies, waits after a mistake, and states the result.

import * as api from "./api.js";
import { Latest, changed, differs, pause } from "./changes.js";
import { turnOf } from "./fen.js";
import { LEVELS, endMatch } from "./match.js";
import { VALUES } from "./words.js";

/** Lets the user's own move be seen before the reply. */
const PAUSE_MS = 250;

export class Opponent {
  /** Whether it is looking at the last position of the game, or choosing its move there. */
  isBusy = false;
  /** @type {unknown} */
  fault = null;
  #attempts = 0;
  #work = new Latest();
  #session;
  #study;

  /** @param {import("./session.js").Session} session @param {import("./study.js").Study} study */
  constructor(session, study) {
    this.#session = session;
    this.#study = study;
  }

  advance() {
    const { game, proof, isOpening } = this.#session;
    const end = game.side && !isOpening ? game.end : null;
    if (!differs("opponent", end, proof, game.match?.accepted, this.#attempts)) return;
    const signal = this.#work.begin();
    [this.isBusy, this.fault] = [end !== null, null];
    if (!end) return;
    this.#answer(end, signal)
      .catch((error) => signal.aborted || (this.fault = error))
      .then(() => {
        this.isBusy &&= signal.aborted;
        changed();
      });
  }

  retry() {
    this.#attempts += 1;
    changed();
  }

  /** How the move to a node lowered the value, if that is certain. @param {GameNode} node */
  mistake(node) {
    const earlier = node.parent && this.#study.answer(node.parent);
    const played = earlier?.moves.find(({ move }) => move === node.step.move);
    if (!earlier || !played) return null;
    const { least, most } = VALUES[earlier.value];
    if (VALUES[played.value].most >= least) return null;
    // Where the position may be won, a move that draws may throw the win away.
    const better = earlier.moves.filter(({ value }) => VALUES[value].least >= most);
    return { before: earlier.value, after: played.value, better: better.map(({ move }) => move) };
  }

  get hasTurn() {
    const { game } = this.#session;
    return game.side !== null && game.side !== turnOf(game.end.step.fen);
  }

  /** Whether it waits for the user to take a mistake back. */
  get isWaiting() {
    const { match, end } = this.#session.game;
    return this.hasTurn && match?.accepted !== end.id && this.mistake(end) !== null;
  }

  /** @param {GameNode} end @param {AbortSignal} signal */
  async #answer(end, signal) {
    const session = this.#session;
    const seen = pause(PAUSE_MS);
    await this.#study.look(end, signal).catch((error) => {
      // The rules can end a game whatever is wrong with the tables.
      if (signal.aborted || !end.view?.end) throw error;
    });
    const { legal = [], end: ending } = end.view ?? {};
    if (ending) return session.amend((game) => endMatch(game, ending));
    if (!this.hasTurn || this.isWaiting) return;
    const { move, source } =
      legal.length === 1 ? { ...legal[0], source: null } : await this.#choose(end, signal);
    await seen;
    signal.throwIfAborted();
    const step = legal.find((step) => step.move === move);
    if (!step) throw new Error(`the program chose no legal move: ${move}`);
    const isWatched = session.node === end;
    session.edit((game) => {
      game.endAt(game.add(end, step));
      if (game.match) game.match.reply = { node: game.end.id, source };
    });
    // The move takes over the entry of the history, so that Back leads to the user's own turn.
    session.go(isWatched ? { node: session.game.end } : {}, false);
  }

  /** @param {GameNode} end @param {AbortSignal} signal @returns {Promise<Reply>} */
  #choose(end, signal) {
    const { game, proof, server } = this.#session;
    const value = this.#study.answer(end)?.value;
    // A win makes progress only by the tables' own line, however long that takes to find.
    if (value === "win" || value === "loss")
      return api.reply(game.variant, game.history(end), proof, signal);
    const { depth, seconds } = LEVELS[(game.match?.level ?? 1) - 1].limit;
    const allowed = seconds && Math.min(seconds, server.limits.search_seconds);
    return api.best(
      game.variant,
      { fen: game.history(end), depth, seconds: allowed, proof },
      signal,
    );
  }
}
