// Draws a board of any game, from the squares that the server lists.

import { html, svg } from "./dom.js";
import { pieceName } from "./words.js";

const HOP_MS = 150;
const CROWN = "M31 59 27 37l13 10 10-17 10 17 13-10-4 22zm0 4h38v6H31z";
const STAR = "m50 25 6.5 16.5 17.5 1-13.5 11.5 4.5 17-15-9.5-15 9.5 4.5-17L26 42.5l17.5-1z";

/** @param {Pick<Piece, "color" | "kind">} piece */
export function drawPiece({ color, kind }) {
  return svg(
    "svg",
    { class: `piece ${color} ${kind}`, viewBox: "0 0 100 100", "aria-hidden": "true" },
    svg("circle", { class: "edge", cx: "50", cy: kind === "man" ? "54" : "57", r: "42" }),
    svg("circle", { class: "face", cx: "50", cy: "49", r: "42" }),
    svg("circle", { class: "groove", cx: "50", cy: "49", r: "33" }),
    kind === "man"
      ? svg("circle", { class: "groove", cx: "50", cy: "49", r: "21" })
      : svg("path", { class: "emblem", d: kind === "king" ? CROWN : STAR }),
  );
}

export class Board {
  /** @type {Variant | null} */
  variant = null;
  isFlipped = false;
  /** @type {Map<string, HTMLElement>} */
  cells = new Map();
  #arrows = svg("svg", { class: "arrows", "aria-hidden": "true" });

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
  }

  /** @param {Variant} variant */
  setVariant(variant) {
    if (variant === this.variant) return;
    this.variant = variant;
    const cell = (/** @type {Square} */ { name, row, column }) => {
      const shade = this.#isChequered() || (row + column) % 2 === 1 ? "dark" : "light";
      return html("button", { class: `square ${shade}`, "data-square": name, tabindex: "-1" });
    };
    this.cells = new Map(variant.squares.map((square) => [square.name, cell(square)]));
    this.element.style.setProperty("--size", String(variant.size));
    this.#arrows.setAttribute("viewBox", `0 0 ${variant.size} ${variant.size}`);
    this.element.replaceChildren(...this.cells.values(), this.#arrows);
    this.element.querySelector("button")?.setAttribute("tabindex", "0");
    this.setFlipped(this.isFlipped);
  }

  /** @param {boolean} isFlipped Whether Black is at the bottom. */
  setFlipped(isFlipped) {
    this.isFlipped = isFlipped;
    for (const [name, cell] of this.cells) {
      const { x, y } = this.locate(name);
      cell.style.gridArea = `${y + 1} / ${x + 1}`;
    }
    this.showArrows([]);
  }

  /** A square's column and row on the screen. @param {string} name */
  locate(name) {
    const { row = 0, column = 0 } = this.variant?.squares.find((it) => it.name === name) ?? {};
    const last = (this.variant?.size ?? 0) - 1;
    return this.isFlipped ? { x: last - column, y: last - row } : { x: column, y: row };
  }

  /** @param {Piece[]} pieces */
  setPieces(pieces) {
    for (const [name, cell] of this.cells) {
      const piece = pieces.find(({ square }) => square === name);
      cell.setAttribute("aria-label", `${name}, ${piece ? pieceName(piece) : "empty"}`);
      cell.replaceChildren(html("span", { class: "name" }, name), piece ? drawPiece(piece) : "");
    }
  }

  /** Gives a class to these squares alone. @param {string} kind @param {string[]} squares */
  mark(kind, squares) {
    for (const [name, cell] of this.cells) {
      cell.classList.toggle(kind, squares.includes(name));
      if (kind === "picked") cell.setAttribute("aria-pressed", String(squares.includes(name)));
    }
  }

  /** Slides the piece at the end of a route along it. @param {string[]} route */
  animate(route) {
    const end = route[route.length - 1];
    const cell = this.cells.get(end);
    if (!cell || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const [home, width] = [this.locate(end), cell.offsetWidth];
    const frames = route.map((name) => {
      const { x, y } = this.locate(name);
      return { translate: `${(x - home.x) * width}px ${(y - home.y) * width}px`, zIndex: 3 };
    });
    const timing = { duration: HOP_MS * (route.length - 1), easing: "ease-out" };
    cell.querySelector(".piece")?.animate(frames, timing);
  }

  /** @param {Arrow[]} arrows */
  showArrows(arrows) {
    // The numbers come last, so that no route's line lies over one.
    this.#arrows.replaceChildren(
      ...arrows.map((arrow) => this.#drawArrow(arrow)),
      ...arrows.flatMap(({ label }) => (label ? this.#drawLabel(label.square, label.number) : [])),
    );
  }

  /** @param {Arrow} arrow */
  #drawArrow({ route }) {
    const points = route.map((name) => this.locate(name)).map(({ x, y }) => [x + 0.5, y + 0.5]);
    const [[fromX, fromY], [tipX, tipY]] = points.slice(-2);
    const angle = Math.atan2(tipY - fromY, tipX - fromX);
    const neck = [tipX - 0.4 * Math.cos(angle), tipY - 0.4 * Math.sin(angle)];
    const turn = `translate(${neck.join(" ")}) rotate(${(angle * 180) / Math.PI})`;
    return svg(
      "g",
      {},
      svg("polyline", { points: [...points.slice(0, -1), neck].join(" ") }),
      svg("path", { d: "M0-.2 .32 0 0 .2z", transform: turn }),
    );
  }

  /** @param {string} square @param {number} number */
  #drawLabel(square, number) {
    const corner = this.locate(square);
    const [x, y] = [String(corner.x + 0.5), String(corner.y + 0.5)];
    return [svg("circle", { cx: x, cy: y, r: "0.24" }), svg("text", { x, y }, String(number))];
  }

  /** Whether play is on the dark squares alone. */
  #isChequered() {
    return this.variant !== null && this.variant.squares.length < this.variant.size ** 2;
  }
}
