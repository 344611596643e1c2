// Keeps the board on the session's position, and takes its moves.

import { listen } from "./board-input.js";
import { Board } from "./board.js";
import { differs } from "./changes.js";
import { byId } from "./dom.js";
import { piecesOf } from "./fen.js";
import { MovePicker } from "./move-picker.js";
import { choices } from "./storage.js";

export class PositionView {
  board = new Board(byId("board"));
  #picker = new MovePicker(this.board, (move, isDropped) => this.#play(move, isDropped));
  /** @type {GameNode | null} */
  #drawn = null;
  /** Whether the last move was dragged to its square, and so needs no sliding there. */
  #wasDropped = false;
  #session;

  /** @param {import("./session.js").Session} session @param {BoardUser} editor */
  constructor(session, editor) {
    this.#session = session;
    listen(this.board, () => (session.draft === null ? this.#picker : editor));
  }

  draw() {
    const [{ variant, node, fen, draft, mayMove }, board] = [this.#session, this.board];
    board.setVariant(variant);
    if (board.isFlipped !== choices.isFlipped) board.setFlipped(choices.isFlipped);
    const legal = draft === null && mayMove ? node.view?.legal : undefined;
    if (differs("legal moves", node, legal, draft)) this.#picker.offer(legal ?? []);
    if (!differs("pieces", variant, node, draft)) return;
    const [pieces, last] = [piecesOf(fen), draft === null ? node.step : null];
    board.setPieces(pieces);
    board.mark("last", last?.routes[0] ?? []);
    board.mark("taken", last?.captured ?? []);
    if (!last)
      board.mark(
        "movable",
        pieces.map(({ square }) => square),
      );
    const isNext = node.parent !== null && node.parent === this.#drawn;
    if (last && isNext && !this.#wasDropped) board.animate(last.routes[0]);
    [this.#drawn, this.#wasDropped] = [node, false];
  }

  /** @param {string} move @param {boolean} isDropped */
  #play(move, isDropped) {
    const step = this.#session.node.view?.legal.find((step) => step.move === move);
    this.#wasDropped = isDropped;
    if (step) this.#session.play([step]);
  }
}
