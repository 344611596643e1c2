// Sets a position up. Any pieces may stand anywhere here: the server says whether it is a position.

import * as api from "./api.js";
import { drawPiece } from "./board.js";
import { byId, button, refill, typed } from "./dom.js";
import { attempt } from "./notices.js";
import { go, placeOf } from "./place.js";
import { openTool } from "./tools.js";
import { pieceName } from "./words.js";

/** @typedef {Pick<Piece, "color" | "kind">} Brush */

const PREFIXES = { man: "", king: "K", royal: "R" };

/** @implements {BoardUser} */
export class Editor {
  /** @type {Brush} */
  #brush = { color: "White", kind: "man" };
  #turn = typed("editor-turn", HTMLSelectElement);
  #variant = "";
  #board;

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.#board = board;
    const onClick = (/** @type {string} */ id, /** @type {() => Promise<void>} */ action) =>
      byId(id).addEventListener("click", () => void attempt("editor-error", action));
    this.#turn.addEventListener("change", () => this.#place(board.pieces));
    onClick("editor-clear", async () => this.#place([]));
    onClick("editor-start", async () => this.#load(await api.view(placeOf(this.#variant))));
    onClick("editor-done", async () => {
      const { fen } = await api.view(placeOf(this.#variant, this.#fen()));
      go(placeOf(this.#variant, fen));
      openTool(null);
    });
  }

  /** @param {Scene} scene */
  begin({ variant, view }) {
    this.#variant = variant.variant;
    /** @type {Piece["kind"][]} */
    const kinds = variant.royal ? ["man", "king", "royal"] : ["man", "king"];
    const colors = /** @type {Color[]} */ (["White", "Black"]);
    const brushes = colors.flatMap((color) => kinds.map((kind) => ({ color, kind })));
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
    this.#load(view);
  }

  /** @param {string} square */
  pick(square) {
    const old = this.#at(square);
    const isSame = old?.color === this.#brush.color && old.kind === this.#brush.kind;
    const others = this.#board.pieces.filter((piece) => piece !== old);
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
    const others = this.#board.pieces.filter(({ square }) => square !== from && square !== to);
    this.#place(piece && to ? [...others, { ...piece, square: to }] : others);
  }

  cancel() {}

  /** @param {string} square */
  #at(square) {
    return this.#board.pieces.find((piece) => piece.square === square);
  }

  /** @param {View} view */
  #load(view) {
    this.#turn.value = view.turn[0];
    this.#place(view.pieces);
  }

  /** @param {Piece[]} pieces */
  #place(pieces) {
    this.#board.setPieces(pieces);
    this.#board.mark(
      "movable",
      pieces.map(({ square }) => square),
    );
    typed("fen", HTMLInputElement).value = this.#fen();
    refill(byId("editor-error"));
  }

  #fen() {
    const list = (/** @type {Color} */ side) =>
      this.#board.pieces
        .filter(({ color }) => color === side)
        .map(({ kind, square }) => PREFIXES[kind] + square);
    return `${this.#turn.value}:W${list("White").join(",")}:B${list("Black").join(",")}`;
  }
}
