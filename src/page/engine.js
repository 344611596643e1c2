// The engine's lines and its score, where the tables leave something open. All of it is a guess.

import * as api from "./api.js";
import { Latest, changed, differs } from "./changes.js";
import { button, byId, html, onClick, refill, typed } from "./dom.js";
import { turnOf } from "./fen.js";
import { numbered } from "./lines.js";
import { attempt, failure } from "./notices.js";
import { choices, choose } from "./storage.js";
import { other, signed } from "./words.js";

const SECONDS = 2;
const DEEPER_SECONDS = 20;
const LINES = 3;
const PLIES_SHOWN = 10;
/** A score nearer to zero than this favours nobody. */
const LEVEL = 0.05;

export class Engine {
  #work = new Latest();
  #isSearching = false;
  /** @type {unknown} */
  #fault = null;
  #session;
  #study;

  /** @param {import("./session.js").Session} session @param {import("./study.js").Study} study */
  constructor(session, study) {
    this.#session = session;
    this.#study = study;
    const toggle = typed("use-engine", HTMLInputElement);
    toggle.addEventListener("change", () => choose({ hasEngine: toggle.checked }));
    onClick("deeper", () => (void this.#search(DEEPER_SECONDS), changed()));
  }

  /** Whether the board has something left to guess at. */
  get #isOfUse() {
    const { node, hidesValues, mayMove, page, draft } = this.#session;
    const isOpen = Boolean(this.#study.answer(node)?.settle_with) && !node.line;
    return isOpen && !hidesValues && mayMove && page === "explorer" && draft === null;
  }

  advance() {
    const { node, proof } = this.#session;
    const isWanted = choices.hasEngine && this.#study.stage === "done" && this.#isOfUse;
    if (!differs("engine", node, proof, isWanted)) return;
    this.#work.begin();
    [this.#isSearching, this.#fault] = [false, null];
    if (isWanted && (!node.guess?.isFinal || node.guess.proof !== proof))
      void this.#search(SECONDS);
  }

  /** @param {number} wanted Seconds. */
  async #search(wanted) {
    const [{ game, node, proof, server }, signal] = [this.#session, this.#work.begin()];
    const seconds = Math.min(wanted, server.limits.search_seconds);
    const search = { fen: game.history(node), seconds, multipv: LINES, proof };
    [this.#isSearching, this.#fault] = [true, null];
    try {
      await api.followBest(game.variant, search, signal, (best) => {
        const old = node.guess?.proof === proof ? node.guess.best : null;
        if (!old || best.depth >= old.depth) node.guess = { best, proof, isFinal: false };
        changed();
      });
      if (node.guess) node.guess.isFinal = true;
    } catch (error) {
      if (signal.aborted) return;
      this.#fault = error;
    }
    this.#isSearching = false;
    changed();
  }

  draw() {
    const { node } = this.#session;
    const best = choices.hasEngine ? node.guess?.best : undefined;
    // It keeps its place while the next position is asked about, so that the panels hold still.
    const isAwaited = this.#study.stage === "values" && !node.line && !byId("engine").hidden;
    byId("engine").hidden = !this.#isOfUse && !isAwaited;
    byId("engine").ariaBusy = String(this.#isSearching);
    typed("use-engine", HTMLInputElement).checked = choices.hasEngine;
    byId("engine-view").hidden = !choices.hasEngine;
    byId("deeper").hidden = !choices.hasEngine || this.#isSearching || !best;
    byId("engine-depth").textContent = best ? `depth ${best.depth}` : "";
    if (!differs("engine lines", node, best, this.#fault)) return;
    drawBar(best?.score ?? null, turnOf(node.step.fen));
    const rows = (best?.moves ?? []).map((candidate) => this.#row(candidate));
    refill(byId("engine-lines"), ...rows, this.#fault !== null && failure(this.#fault));
  }

  /** @param {Best["moves"][number]} candidate */
  #row({ score, line }) {
    const session = this.#session;
    const moves = line.slice(0, PLIES_SHOWN).map((move, index) => {
      const play = () => session.playMoves(line.slice(0, index + 1));
      const element = button({}, () => void attempt("input-error", play), move);
      return numbered(session.node.ply + index, index === 0, element);
    });
    const guess = html("span", { class: "score" }, score === null ? "" : signed(score));
    return html("li", {}, guess, html("div", { class: "line" }, ...moves));
  }
}

/** @param {number | null} score For the side to move, from -1 to 1. @param {Color} turn */
function drawBar(score, turn) {
  const forWhite = (score ?? 0) * (turn === "White" ? 1 : -1);
  byId("score-bar").style.setProperty("--white", `${50 + 50 * forWhite}%`);
  const ahead = (score ?? 0) > 0 ? turn : other(turn);
  const lean = Math.abs(score ?? 0) < LEVEL ? "About level" : `It favours ${ahead}`;
  byId("score-words").textContent =
    score === null ? "Thinking…" : `${lean}. Scores are for ${turn}, from −1 to +1.`;
}
