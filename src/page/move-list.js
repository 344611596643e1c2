// The game's moves, with their marks, comments and variations, and what an audit has found.

import { differs } from "./changes.js";
import { button, byId, html, refill } from "./dom.js";
import { numbered } from "./lines.js";
import { attempt } from "./notices.js";
import { marksOf, verdictOn } from "./words.js";

/** @typedef {import("./session.js").Session} Session */

/** Deeper variations are not indented further. */
const MOST_INDENTS = 4;

/** @type {Map<GameNode, HTMLElement>} */
const buttons = new Map();
/** @type {HTMLElement | undefined} */
let current;

/** @param {string} text */
const comment = (text) => html("span", { class: "comment" }, text);

/** A notice, the graph or a turn of the screen may take the room in which the move was seen. */
export function startMoveList() {
  const list = byId("move-list");
  new ResizeObserver(() => reveal(list, current)).observe(list);
}

/** @param {Session} session */
export function drawMoveList(session) {
  const { game, node, hidesValues } = session;
  const list = byId("move-list");
  const isRebuilt = differs("move list", game, game.revision, hidesValues);
  if (isRebuilt) {
    buttons.clear();
    const { comments } = game.root.notes;
    const items = [...comments.map(comment), ...line(session, game.root, 0)];
    const empty = "Make a move on the board, open a game, or play against the program.";
    const content = html(
      "div",
      { class: "line" },
      items.length === 0 && html("p", { class: "hint" }, empty),
    );
    for (const item of items) content.append(item);
    buttons.get(node)?.setAttribute("aria-current", "step");
    refill(list, content);
  }
  const hasMoved = differs("current move", node);
  if (!isRebuilt && !hasMoved) return;
  if (current) current.ariaCurrent = null;
  current = buttons.get(node);
  if (current) current.ariaCurrent = "step";
  if (current && list.contains(document.activeElement)) current.focus({ preventScroll: true });
  if (hasMoved) reveal(list, current);
}

/**
 * Scrolls the list alone, so that the board stays in sight, until a move and its comment can be seen.
 * @param {HTMLElement} list @param {HTMLElement | undefined} move
 */
function reveal(list, move) {
  if (!move) return list.scrollTo(0, 0);
  /** @type {Element} */
  let last = move.parentElement ?? move;
  while (last.nextElementSibling?.matches(".comment, .finding")) last = last.nextElementSibling;
  const [frame, margin] = [list.getBoundingClientRect(), move.offsetHeight];
  const above = move.getBoundingClientRect().top - frame.top - margin / 2;
  const below = last.getBoundingClientRect().bottom - frame.bottom + margin;
  list.scrollTop += Math.min(above, Math.max(below, 0));
}

/**
 * What follows a node: its line, with each variation behind the move that it replaces.
 * @param {Session} session @param {GameNode} from @param {number} depth
 */
function line(session, from, depth, opensLine = true) {
  /** @type {HTMLElement[]} */
  const items = [];
  const variation = (/** @type {GameNode} */ first) => {
    const block = html("div", {
      class: depth < MOST_INDENTS ? "line variation" : "line variation deep",
    });
    const opening = annotated(session, first, true);
    const isParted = opening.at(-1)?.className !== "ply";
    for (const item of [...opening, ...line(session, first, depth + 1, isParted)])
      block.append(item);
    return block;
  };
  let node = from;
  for (; node.children.length > 0 && !node.notes.ends_line; node = node.children[0]) {
    const [next, ...others] = node.children;
    items.push(...annotated(session, next, opensLine), ...others.map(variation));
    opensLine = items.at(-1)?.className !== "ply";
  }
  return items.concat(node.children.map(variation));
}

/** @param {Session} session @param {GameNode} node @param {boolean} opensLine */
function annotated(session, node, opensLine) {
  const { step, notes } = node;
  const finding = session.hidesValues ? undefined : node.finding;
  const kind = finding && ("better" in finding ? "proved" : "likely");
  const marks = marksOf(notes);
  const move = button(
    kind ? { class: kind } : {},
    () => session.go({ node }),
    step.move,
    marks && html("span", { class: "mark" }, marks),
  );
  buttons.set(node, move);
  return [
    ...notes.preface.map(comment),
    numbered(node.ply - 1, opensLine || notes.preface.length > 0, move),
    ...notes.comments.map(comment),
    ...(finding ? [remark(session, node, finding, kind)] : []),
  ];
}

/** @param {Session} session @param {GameNode} node @param {Finding} finding @param {string | undefined} kind */
function remark(session, { parent }, finding, kind) {
  const moves = "better" in finding ? finding.better.slice(0, 1) : finding.line;
  const show = async () => void (parent && (await session.tryMove(parent, moves[0])));
  const better =
    moves.length > 0 && button({}, () => void attempt("input-error", show), `Try ${moves[0]}`);
  return html("span", { class: `finding ${kind}` }, `${verdictOn(finding)} `, better);
}
