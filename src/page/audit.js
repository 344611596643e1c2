// Audits the main line for mistakes, and draws its graph.

import * as api from "./api.js";
import { dropFindings } from "./audit-notes.js";
import { Latest, changed, differs } from "./changes.js";
import { byId, html, onClick, refill } from "./dom.js";
import { turnOf } from "./fen.js";
import { lineFrom, movesOf } from "./game.js";
import { attempt } from "./notices.js";
import { VALUES, count, isExact, outcome, signed } from "./words.js";

/** The most that the server takes at once. */
const PLIES_AT_ONCE = 8;

export class Audit {
  /** The game that is being audited, and the share of it that is done. */
  #running = /** @type {{game: import("./game.js").Game, done: number} | null} */ (null);
  #work = new Latest();
  #session;

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.#session = session;
    onClick("audit", () => {
      if (this.#running) this.#stop();
      else void attempt("game-error", () => this.#run());
    });
  }

  advance() {
    if (this.#running && this.#running.game !== this.#session.game) this.#stop();
  }

  #stop() {
    this.#work.begin();
    this.#running = null;
    changed();
  }

  async #run() {
    const [{ game }, signal] = [this.#session, this.#work.begin()];
    const nodes = [game.root, ...lineFrom(game.root)];
    const running = (this.#running = { game, done: 0 });
    try {
      for (let first = 0; first < nodes.length - 1; first += PLIES_AT_ONCE) {
        const part = nodes.slice(first, first + PLIES_AT_ONCE + 1);
        const found = await api.audit(
          game.variant,
          part[0].step.fen,
          movesOf(part.slice(1)),
          signal,
        );
        running.done = (first + part.length) / nodes.length;
        this.#session.amend(() => record(part, found));
      }
    } finally {
      if (!signal.aborted) this.#stop();
    }
  }

  draw() {
    const session = this.#session;
    const { game, node, hidesValues } = session;
    const nodes = [game.root, ...lineFrom(game.root)];
    const button = /** @type {HTMLButtonElement} */ (byId("audit"));
    const share = this.#running && `Stop at ${Math.floor(100 * this.#running.done)}%`;
    button.textContent = share ?? "Audit this game";
    button.disabled = !share && (hidesValues || nodes.length < 2);
    byId("audit-view").hidden = hidesValues || !nodes.some(({ rating }) => rating);
    if (byId("audit-view").hidden) return;
    if (differs("graph", game, game.revision)) {
      refill(byId("graph"), ...nodes.map((node) => column(session, node)));
      byId("audit-summary").textContent = summary(nodes);
    }
    const columns = [...byId("graph").children];
    columns.forEach((column, index) => column.classList.toggle("current", nodes[index] === node));
  }
}

/** @param {GameNode[]} nodes @param {Audited} audited */
function record(nodes, { ratings, mistakes, likely_mistakes }) {
  nodes.forEach((node, ply) => {
    node.rating = ratings[ply];
    if (ply === 0) return;
    dropFindings(node.notes);
    const [proved, likely] = [
      mistakes.find((it) => it.ply === ply),
      likely_mistakes.find((it) => it.ply === ply),
    ];
    node.finding = proved
      ? {
          before: proved.before,
          after: proved.after,
          better: proved.better,
          punishment: proved.punishment,
        }
      : likely && { before: likely.score_before, after: likely.score_after, line: likely.line };
  });
}

/** @param {GameNode[]} nodes */
function summary(nodes) {
  const findings = nodes.flatMap(({ finding }) => finding ?? []);
  const proved = findings.filter((finding) => "better" in finding).length;
  const rest = nodes.every(({ rating }) => rating) ? "" : " so far";
  return `${count(proved, "proved mistake")}, ${findings.length - proved} likely${rest}`;
}

/**
 * A position as a bar, which rises if White is ahead. The list of moves says the same in words.
 * @param {import("./session.js").Session} session @param {GameNode} node
 */
function column(session, node) {
  const [{ rating, finding, step }, turn] = [node, turnOf(node.step.fen)];
  const proved = rating && isExact(rating.value) ? rating.value : null;
  const height = proved ? VALUES[proved].least - 1 : (rating?.score ?? null);
  const words = proved
    ? `${outcome(proved, turn)}, proved`
    : height !== null && `engine: ${signed(height)} for ${turn}`;
  const title = [step.move || "The first position", words].filter(Boolean).join(": ");
  const bar = height !== null && html("span", { class: proved ? "bar-proved" : "bar-guess" });
  if (bar) {
    const forWhite = turn === "White" ? height : -height;
    bar.style.setProperty("--up", String(Math.max(forWhite, 0)));
    bar.style.setProperty("--down", String(Math.max(-forWhite, 0)));
  }
  // Each side's marks have an edge of their own, so that those of two plies in a row stay apart.
  const dot =
    finding && html("i", { class: "better" in finding ? "proved" : "likely", "data-turn": turn });
  const element = html("span", { title }, bar, dot);
  element.addEventListener("click", () => session.go({ node }));
  return element;
}
