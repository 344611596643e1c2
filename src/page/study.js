// Asks the server about the position on the board: its moves, their values, and its line.

import * as api from "./api.js";
import { Latest, changed, differs, pause } from "./changes.js";
import { movesOf, pathTo } from "./game.js";
import { VALUES, isExact } from "./words.js";

/** Values that come within this time are shown together with their line, which reorders the moves. */
const PATIENCE_MS = 150;
/** While positions follow one another faster than this, none is asked about. */
const HURRY_MS = 80;
/** While tables are missing, the server is asked this often whether they have come. */
export const TABLES_POLL_MS = 1500;
const MOST_POSITIONS = 5000;

/** @typedef {import("./session.js").Session} Session */

/**
 * An answer with the order and the distances of its line, and with what proofs add to its moves.
 * @param {Known} known @param {ValuedMove[]} proved @returns {Answer | null}
 */
function combine({ values, ranked }, proved) {
  if (!values) return null;
  const merged = ranked?.line && values.metric !== "dtw" ? { ...values, ...ranked } : values;
  const width = (/** @type {ValuedMove} */ { value }) => VALUES[value].most - VALUES[value].least;
  const worth = (/** @type {ValuedMove} */ { value }) =>
    3 * VALUES[value].least + VALUES[value].most;
  const narrowest = (/** @type {ValuedMove} */ own) =>
    [...values.moves, ...proved]
      .filter(({ move }) => move === own.move)
      .reduce((best, other) => (width(other) < width(best) ? other : best), own);
  const moves = merged.moves.map(narrowest).sort((one, other) => worth(other) - worth(one));
  const isSettled = moves.every(({ value }) => isExact(value));
  return { ...merged, moves, settle_with: isSettled ? undefined : values.settle_with };
}

/** A move of a line hands the rest of that line on, so that following it asks for nothing. @param {GameNode} node */
function inheritLines(node) {
  for (const on of pathTo(node)) {
    const line = on.parent?.line;
    if (on.line || !line || line.steps.length < 2 || line.steps[0].move !== on.step.move) continue;
    on.line = { ...line, steps: line.steps.slice(1), only: line.only.slice(1), isSlow: false };
  }
}

export class Study {
  /** How far the questions about the board have come. @type {"values" | "patience" | "line" | "done"} */
  stage = "values";
  /** @type {unknown[]} */
  failures = [];
  /** By variant, proof and FEN. @type {Map<string, Known>} */
  #known = new Map();
  /** What proofs of each move have shown, by variant and FEN. @type {Map<string, ValuedMove[]>} */
  #proved = new Map();
  #work = new Latest();
  #lastBegun = -Infinity;
  #attempts = 0;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /** Begins on the position of the board, if that is another. */
  advance() {
    const { node, proof, page, draft, isOpening, hidesValues, mayMove } = this.#session;
    const isShown = page === "explorer" && draft === null && !isOpening;
    const wantsLine = !hidesValues && mayMove;
    if (!differs("study", node, proof, isShown, wantsLine, this.#attempts)) return;
    const signal = this.#work.begin();
    [this.stage, this.failures] = [isShown ? "values" : "done", []];
    inheritLines(node);
    if (isShown) void this.#study(node, wantsLine, signal);
  }

  /** Asks again, as after tables have been built. */
  retry() {
    this.#attempts += 1;
    changed();
  }

  /** What is proved of a node, as far as the server has said. @param {GameNode} node */
  answer(node) {
    return node === this.#session.node && this.stage === "patience" ? null : this.#of(node).answer;
  }

  /** The proved moves that lead on from the board, or null until they are known. @returns {Step[] | null} */
  ahead() {
    const { node, game } = this.#session;
    if (game.side) return [];
    if (node.line) return node.line.steps;
    if (this.stage !== "done") return null;
    const { choice, covered, moves = [] } = this.answer(node) ?? {};
    const next = choice ?? moves.find(({ move }) => covered?.includes(move))?.move;
    return node.view?.end ? [] : (node.view?.legal.filter(({ move }) => move === next) ?? []);
  }

  /** Adds what a proof of each move has shown. @param {Proof} proof */
  learn({ variant, fen, moves }) {
    const key = `${variant} ${fen}`;
    this.#proved.set(key, [...(this.#proved.get(key) ?? []), ...(moves ?? [])]);
    this.retry();
  }

  /** Gets a node's legal moves, and the values of it and of the move to it. @param {GameNode} node @param {AbortSignal} signal */
  async look(node, signal) {
    // The position before only adds a warning, and says what is wrong with it when it is shown.
    const before = node.parent && this.#value(node.parent, signal).catch(() => {});
    const results = await Promise.allSettled([
      this.#view(node, signal),
      this.#value(node, signal),
      before,
    ]);
    signal.throwIfAborted();
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  /** @param {GameNode} node @param {boolean} wantsLine @param {AbortSignal} signal */
  async #study(node, wantsLine, signal) {
    const isHurried = performance.now() - this.#lastBegun < HURRY_MS;
    this.#lastBegun = performance.now();
    try {
      if (isHurried) await pause(HURRY_MS, signal);
      const wasShown = this.#of(node).answer !== null;
      await this.look(node, signal);
      const value = this.#of(node).values?.value ?? "unknown";
      if (wantsLine && !node.view?.end && isExact(value)) {
        this.stage = wasShown ? "line" : "patience";
        setTimeout(() => {
          if (signal.aborted || this.stage !== "patience") return;
          this.stage = "line";
          changed();
        }, PATIENCE_MS);
        changed();
        await this.#seekLine(node, signal);
      }
    } catch (error) {
      if (!signal.aborted) this.failures = [error];
    }
    if (signal.aborted) return;
    this.stage = "done";
    changed();
    // Any fault is reported when the position is next asked about.
    await this.#awaitTables(node, signal).catch(() => {});
  }

  /** Asks again once the tables that the page has named are built. @param {GameNode} node @param {AbortSignal} signal */
  async #awaitTables(node, signal) {
    const [{ game, proof }, { values }] = [this.#session, this.#of(node)];
    while (values?.settle_with?.some((command) => command.startsWith("crownhead generate"))) {
      await pause(TABLES_POLL_MS, signal);
      const news = document.hidden
        ? values
        : await api.query(game.variant, node.step.fen, proof, signal);
      if (JSON.stringify(news) !== JSON.stringify(values)) return this.retry();
    }
  }

  /** @param {GameNode} node @param {AbortSignal} signal */
  async #view(node, signal) {
    if (node.view) return;
    const [{ variant, root }, moves] = [this.#session.game, movesOf(pathTo(node))];
    const line = { fen: root.step.fen, moves, known: moves.length };
    node.view = await api.view(variant, line, signal);
    changed();
  }

  /** Tables come and go, so what is known is shown at once and still asked again. @param {GameNode} node @param {AbortSignal} signal */
  async #value(node, signal) {
    const [{ game, proof }, known] = [this.#session, this.#of(node)];
    try {
      const values = await api.query(game.variant, node.step.fen, proof, signal);
      const isNews = JSON.stringify(values) !== JSON.stringify(known.values);
      if (isNews) Object.assign(known, { values, ranked: null, line: null });
      this.#combine(node, known);
    } catch (error) {
      if (proof && !signal.aborted) this.#session.dropProof(error);
      throw error;
    }
  }

  /** @param {GameNode} node @param {AbortSignal} signal */
  async #seekLine(node, signal) {
    const [{ variant }, { fen }, known] = [this.#session.game, node.step, this.#of(node)];
    if (!known.ranked) {
      const ranked = await api.line(variant, fen, signal);
      const steps = ranked.line?.length ? await api.steps(variant, fen, ranked.line, signal) : null;
      known.ranked = ranked;
      known.line = steps && {
        steps,
        only: steps.map((_, index) => ranked.only_plies?.includes(index + 1) ?? false),
        isDrawn: ranked.value === "draw",
        isSlow: ranked.exceeds_move_limit ?? false,
      };
      this.#combine(node, known);
    }
    // A drawn line depends on where it began, and the one that is being followed stays.
    if (known.line && !node.line?.isDrawn) node.line = known.line;
  }

  /** @param {GameNode} node @param {Known} known */
  #combine(node, known) {
    const proved = this.#proved.get(`${this.#session.game.variant} ${node.step.fen}`);
    const answer = combine(known, proved ?? []);
    if (JSON.stringify(answer) !== JSON.stringify(known.answer)) known.answer = answer;
  }

  /** @param {GameNode} node */
  #of(node) {
    const key = `${this.#session.game.variant} ${this.#session.proof} ${node.step.fen}`;
    const known = this.#known.get(key) ?? { values: null, ranked: null, line: null, answer: null };
    this.#known.delete(key);
    this.#known.set(key, known);
    if (this.#known.size > MOST_POSITIONS)
      this.#known.delete(this.#known.keys().next().value ?? "");
    return known;
  }
}
