// The game as a page of a book: its players, its moves and comments, and diagrams.

import * as api from "./api.js";
import { byId, html, onClick, refill } from "./dom.js";
import { occasionOf, resultOf } from "./game-card.js";
import { lineFrom } from "./game.js";
import { attempt } from "./notices.js";
import { choices } from "./storage.js";
import { marksOf, other, title, verdictOn } from "./words.js";

/** @typedef {import("./session.js").Session} Session */

/** No opening that has a name is longer. */
const OPENING_PLIES = 9;

/** @param {Session} session */
export function startPrinting(session) {
  let isReady = false;
  // The browser's own command prints the same page.
  addEventListener("beforeprint", () => isReady || compose(session));
  const print = async () => {
    const [{ variant, root }, last] = [session.game, lastOfOpening(session.game)];
    const moves = lineFrom(root).slice(0, OPENING_PLIES);
    const fen = [root.step.fen, ...moves.map(({ step }) => step.move)].join(" ");
    compose(session, (last.view ?? (await api.view(variant, { fen }))).opening);
    await Promise.all([...byId("printout").querySelectorAll("img")].map((it) => it.decode()));
    isReady = true;
    window.print();
    isReady = false;
  };
  onClick("print", () => void attempt("game-error", print));
}

/** A move with its number, which is written for the second side only if the move opens a line. @param {GameNode} node @param {boolean} opensLine */
function numbered({ ply, step, notes }, opensLine) {
  const number = ply % 2 === 1 ? `${(ply + 1) / 2}.\u00a0` : opensLine ? `${ply / 2}…\u00a0` : "";
  return `${number}${step.move}${marksOf(notes)}`;
}

/** @param {import("./game.js").Game} game */
const lastOfOpening = ({ root }) => lineFrom(root).slice(0, OPENING_PLIES).at(-1) ?? root;

/** @param {Session} session */
function compose(session, opening = lastOfOpening(session.game).view?.opening) {
  const { game, variant } = session;
  const players = [variant.first, other(variant.first)].map((color) => game.tag(color));
  const main = [game.root, ...lineFrom(game.root)];
  const isSetUp = game.root.step.fen !== variant.start || main.length === 1;
  const names = players.some(Boolean) && players.map((name) => name || "?").join(" – ");
  const result = resultOf(game);
  refill(
    byId("printout"),
    html("h1", {}, html("bdi", {}, names || title(game.variant))),
    html("p", {}, html("bdi", {}, occasionOf(game))),
    opening && html("p", {}, opening),
    html(
      "div",
      { class: "columns" },
      isSetUp && diagram(session, game.root),
      ...game.root.notes.comments.map(comment),
      ...moves(session, game.root, 0, true),
      result && html("p", { class: "result" }, result),
    ),
  );
}

/** @param {string} text */
const comment = (text) => html("bdi", { class: "comment" }, `${text} `);

/** @param {Session} session @param {GameNode} node */
function diagram({ game }, node) {
  const caption = node.parent ? `After ${numbered(node, true)}` : undefined;
  const src = api.diagramLink(game.variant, node.step.fen, choices.isFlipped, caption);
  return html("img", { src, alt: node.step.fen });
}

/**
 * What follows a node. There is a diagram for the board, for the game's end, and for each proved mistake.
 * @param {Session} session @param {GameNode} from @param {number} depth @param {boolean} opensLine
 * @returns {HTMLElement[]}
 */
function moves(session, from, depth, opensLine) {
  const written = (/** @type {GameNode} */ node, /** @type {boolean} */ opens) => {
    const finding = session.hidesValues ? undefined : node.finding;
    const isShown = node === session.node || node === end || (finding && "better" in finding);
    return [
      ...node.notes.preface.map(comment),
      html("span", { class: "move" }, numbered(node, opens)),
      " ",
      ...[...node.notes.comments, ...(finding ? [verdictOn(finding)] : [])].map(comment),
      ...(isShown ? [diagram(session, node)] : []),
    ];
  };
  const variation = (/** @type {GameNode} */ first) => {
    const opening = written(first, true);
    const rest = moves(session, first, depth + 1, opening.at(-1) !== " ");
    return html(depth === 0 ? "div" : "span", { class: "aside" }, ...opening, ...rest);
  };
  const [{ end }, line] = [session.game, html("span")];
  let node = from;
  for (; node.children.length > 0 && !node.notes.ends_line; node = node.children[0]) {
    const [next, ...others] = node.children;
    const items = [...written(next, opensLine), ...others.map(variation)];
    line.append(...items);
    opensLine = items.at(-1) !== " ";
  }
  return [line, ...node.children.map(variation)];
}
