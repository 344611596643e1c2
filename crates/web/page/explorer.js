// The explorer: asks the server about a place, and keeps the board and the panels in step with it.

import * as api from "./api.js";
import { listen } from "./board-input.js";
import { Board } from "./board.js";
import { byId, refill, typed } from "./dom.js";
import { Editor } from "./editor.js";
import { showBestLine, showGame } from "./lines.js";
import { MovePicker } from "./move-picker.js";
import { failure } from "./notices.js";
import { isProgramsTurn, playStatus, reply, warning } from "./opponent.js";
import { along, go } from "./place.js";
import { Prover } from "./prover.js";
import { isEditing, openTool, startTools } from "./tools.js";
import { showValues } from "./values.js";
import { isExact } from "./words.js";

/** Values that come within this time are shown together with their line, which reorders the moves. */
const PATIENCE_MS = 150;

export class Explorer {
  /** @type {Scene | null} */
  scene = null;
  board = new Board(byId("board"));
  #picker = new MovePicker(this.board, (move, isDropped) => this.#play(move, isDropped));
  #editor = new Editor(this.board);
  #hideValues = typed("hide-values", HTMLInputElement);
  /** Whether the last move was dragged to its square, and so needs no sliding there. */
  #wasDropped = false;
  #prover;

  /** @param {About} server @param {() => void} refresh Shows the current place again. */
  constructor(server, refresh) {
    this.#prover = new Prover(server, () => this.scene);
    listen(this.board, () => (isEditing() ? this.#editor : this.#picker));
    this.#hideValues.addEventListener("change", refresh);
    startTools((editing) => {
      byId("explorer").classList.toggle("editing", editing);
      refresh();
    });
  }

  /** @param {Place} asked @param {Variant} variant @param {AbortSignal} signal */
  async show(asked, variant, signal) {
    const view = await api.view(asked, signal);
    signal.throwIfAborted();
    const place = { ...asked, moves: view.played };
    /** @type {Scene} */
    const scene = {
      place,
      variant,
      view,
      answer: null,
      earlier: null,
      isSeekingLine: false,
      failures: [],
    };
    this.#showPosition(scene);
    if (isEditing()) return;

    let isOverdue = false;
    const showSoFar = () => isOverdue && !signal.aborted && this.#showPanels(scene);
    const timer = setTimeout(() => {
      isOverdue = true;
      showSoFar();
    }, PATIENCE_MS);
    const record = (/** @type {unknown} */ error) => void scene.failures.push(error);
    await this.#value(scene, signal).then(showSoFar, record);
    await this.#seekLine(scene, signal).catch(record);
    clearTimeout(timer);
    signal.throwIfAborted();
    this.#showPanels(scene);
    await reply(scene, signal).catch((error) => {
      signal.throwIfAborted();
      record(error);
      this.#showPanels(scene);
    });
  }

  /** The moves that the Next and Last buttons follow: the game's, or else the best. */
  ahead() {
    if (!this.scene) return [];
    const { place, answer } = this.scene;
    if (place.ply < place.moves.length) return place.moves.slice(place.ply);
    if (!answer || this.#isHidden(this.scene)) return [];
    if (answer.line) return answer.line;
    const move =
      answer.choice ?? answer.moves.find(({ move }) => answer.covered?.includes(move))?.move;
    return move ? [move] : [];
  }

  /** @param {Scene} scene @param {AbortSignal} signal */
  async #value(scene, signal) {
    const { view } = scene;
    const ask = async () => {
      const before =
        view.last && api.query(scene.place, view.last.before, signal).catch(() => null);
      [scene.answer, scene.earlier] = await Promise.all([
        api.query(scene.place, view.fen, signal),
        before,
      ]);
      const isWanted = !view.result && !this.#isHidden(scene) && !isProgramsTurn(scene);
      scene.isSeekingLine = isWanted && isExact(scene.answer.value);
    };
    await ask().catch((error) => {
      if (!scene.place.proof || signal.aborted) throw error;
      // A link may outlive its proof, and the tables still have their say.
      scene.failures.push(error);
      scene.place = { ...scene.place, proof: null };
      return ask();
    });
  }

  /** @param {Scene} scene @param {AbortSignal} signal */
  async #seekLine(scene, signal) {
    if (!scene.isSeekingLine) return;
    try {
      const full = await api.line(scene.place, scene.view.fen, signal);
      if (full.line) scene.answer = { ...scene.answer, ...full };
    } finally {
      scene.isSeekingLine = false;
    }
  }

  /** @param {Scene} scene */
  #isHidden({ place }) {
    return place.play !== null && this.#hideValues.checked;
  }

  /** @param {Scene} scene */
  #showPosition(scene) {
    const { place, view } = scene;
    const old = this.scene;
    this.scene = scene;
    this.board.setVariant(scene.variant);
    if (place.play && place.play !== old?.place.play) this.board.setFlipped(place.play === "Black");
    this.board.setPieces(view.pieces);
    typed("fen", HTMLInputElement).value = view.fen;
    refill(byId("input-error"));
    const last = isEditing() ? null : view.last;
    this.board.mark("last", last?.routes[0] ?? []);
    this.board.mark("taken", last?.captured ?? []);
    this.#picker.offer(isEditing() || isProgramsTurn(scene) ? [] : view.moves);
    if (last && last.before === old?.view.fen && !this.#wasDropped)
      this.board.animate(last.routes[0]);
    this.#wasDropped = false;
    if (isEditing()) this.#editor.begin(scene);
  }

  /** @param {Scene} scene */
  #showPanels(scene) {
    const shown = this.#isHidden(scene) ? { ...scene, answer: null } : scene;
    const remarks = [playStatus(scene), this.#prover.walkStatus(scene), warning(scene)];
    refill(byId("notices"), ...remarks, ...scene.failures.map(failure));
    // On a phone the warning lies below the board, and the program waits for an answer to it.
    document.getElementById("retract")?.scrollIntoView({ block: "nearest" });
    showValues(shown, this.board, () => this.#prover.prove());
    showBestLine(shown);
    showGame(scene);
    for (const id of ["first", "previous"]) byId(id).ariaDisabled = String(scene.place.ply === 0);
    for (const id of ["next", "last"]) byId(id).ariaDisabled = String(this.ahead().length === 0);
  }

  /** @param {string} move @param {boolean} isDropped */
  #play(move, isDropped) {
    if (!this.scene) return;
    const { place } = this.scene;
    this.#wasDropped = isDropped;
    // Against the program, a move from an earlier position starts afresh from there.
    go(along(place.play ? { ...place, moves: place.moves.slice(0, place.ply) } : place, [move]));
  }

  /** Starts a game against the program from the position on the board. @param {Color} side */
  playAs(side) {
    if (!this.scene) return;
    const { place } = this.scene;
    go({ ...place, moves: place.moves.slice(0, place.ply), play: side });
    openTool(null);
  }
}
