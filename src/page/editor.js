// Sets a position up. Any pieces may stand anywhere here: the server says whether it is a position.

import * as api from "./api.js";
import { drawPiece } from "./board.js";
import { differs } from "./changes.js";
import { bringIntoView, button, byId, onClick, refill, typed } from "./dom.js";
import { fenOf, piecesOf, turnOf } from "./fen.js";
import { Game } from "./game.js";
import { attempt } from "./notices.js";
import { COLORS, pieceName } from "./words.js";

/** @typedef {Pick<Piece, "color" | "kind">} Brush */

/** @implements {BoardUser} */
export class Editor {
  /** @type {Brush} */
  #brush = { color: "White", kind: "man" };
  #turn = typed("editor-turn", HTMLSelectElement);
  #session;

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.#session = session;
    this.#turn.addEventListener("change", () => this.#place(this.#pieces));
    onClick("editor-clear", () => this.#place([]));
    onClick("editor-start", () => session.go({ draft: session.variant.start }, false));
    onClick("editor-cancel", () => session.go({ draft: null }, false));
    onClick("editor-done", () => this.finish(() => bringIntoView(byId("verdict"))));
  }

  begin() {
    this.#session.go({ draft: this.#session.fen });
  }

  /**
   * Makes any position that is being set up the one on the board, and then goes on. If it is no
   * position, the editor stays and says why.
   * @param {() => void} next
   */
  finish(next) {
    const session = this.#session;
    const { draft, game } = session;
    if (draft === null) return next();
    void attempt("editor-error", async () => {
      const view = await api.view(game.variant, { fen: draft });
      if (session.draft === draft) {
        if (view.start === session.node.step.fen) session.go({ draft: null }, false);
        else session.open(Game.of(game.variant, view), {}, false);
      }
      if (session.draft === null) next();
    });
  }

  draw() {
    const { draft, variant } = this.#session;
    byId("explorer").classList.toggle("editing", draft !== null);
    if (differs("draft", draft) && draft !== null) {
      this.#turn.value = draft[0];
      refill(byId("editor-error"));
    }
    if (!differs("palette", variant)) return;
    /** @type {Piece["kind"][]} */
    const kinds = variant.royal ? ["man", "king", "royal"] : ["man", "king"];
    const brushes = COLORS.flatMap((color) => kinds.map((kind) => ({ color, kind })));
    const choose = (/** @type {Brush} */ chosen) => {
      this.#brush = chosen;
      buttons.forEach((it, index) => (it.ariaPressed = String(brushes[index] === chosen)));
    };
    const buttons = brushes.map((brush) => {
      const name = pieceName(brush);
      return button({ "aria-label": name, title: name }, () => choose(brush), drawPiece(brush));
    });
    refill(byId("palette"), ...buttons);
    choose(brushes[0]);
  }

  /** @param {string} square */
  pick(square) {
    const old = this.#at(square);
    const isSame = old?.color === this.#brush.color && old.kind === this.#brush.kind;
    const others = this.#pieces.filter((piece) => piece.square !== square);
    this.#place(isSame ? others : [...others, { ...this.#brush, square }]);
  }

  /** @param {string} square */
  canLift(square) {
    return this.#at(square) !== undefined;
  }

  lift() {}

  /** @param {string} from @param {string | null} to */
  drop(from, to) {
    const piece = this.#at(from);
    const others = this.#pieces.filter(({ square }) => square !== from && square !== to);
    this.#place(piece && to ? [...others, { ...piece, square: to }] : others);
  }

  cancel() {}

  get #pieces() {
    return piecesOf(this.#session.fen);
  }

  /** @param {string} square */
  #at(square) {
    return this.#pieces.find((piece) => piece.square === square);
  }

  /** @param {Piece[]} pieces */
  #place(pieces) {
    this.#session.go({ draft: fenOf(turnOf(this.#turn.value), pieces) }, false);
  }
}
