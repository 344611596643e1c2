// Edits the game: a move's mark and comment, its place in the tree, and the tags.

import { differs } from "./changes.js";
import { byId, html, onClick, refill, typed } from "./dom.js";
import { pathTo } from "./game.js";

/** @typedef {import("./session.js").Session} Session */

const MARKS = ["", "!", "!!", "!?", "?!", "?", "??"];
const USUAL_TAGS = ["Black", "White", "Event", "Date"];
/** The game itself decides these. */
const FIXED_TAGS = /^(result|fen|setup|position|gametype|variant)$/i;

const mark = typed("note-mark", HTMLSelectElement);
const comment = typed("note-comment", HTMLTextAreaElement);
const result = typed("note-result", HTMLSelectElement);

/** @param {Session} session */
export function startNotes(session) {
  mark.addEventListener("change", () =>
    session.amend(() => (session.node.notes.mark = mark.value)),
  );
  comment.addEventListener("input", () => {
    const comments = comment.value.split(/\n\s*\n/).map((text) => text.trim());
    session.amend(() => (session.node.notes.comments = comments.filter(Boolean)));
  });
  result.addEventListener("change", () => {
    const winner = /** @type {Winner | ""} */ (result.value);
    session.amend((game) => {
      game.setResult(winner || null);
      game.match = null;
    });
  });
  onClick("promote", () => session.amend((game) => game.promote(session.node)));
  onClick("prune", () => prune(session));
}

/** Deletes the move on the board with all that follows it, and offers to undo that. @param {Session} session */
function prune(session) {
  const { node } = session;
  const { parent } = node;
  if (!parent) return;
  const place = parent.children.indexOf(node);
  session.edit(() => parent.children.splice(place, 1));
  session.go({ node: parent });
  const undo = () => {
    session.edit(() => parent.children.splice(place, 0, node));
    session.go({ node });
  };
  session.tell(`${node.step.move} is deleted, with what followed.`, undo);
}

/** @param {Session} session */
export function drawNotes(session) {
  const { game, node } = session;
  if (byId("notes").hidden) return;
  const isMain = (/** @type {GameNode} */ on) =>
    on.parent?.children[0] === on && !on.parent.notes.ends_line;
  // A game against the program has its own ways to take moves back.
  typed("promote", HTMLButtonElement).disabled = game.side !== null || pathTo(node).every(isMain);
  typed("prune", HTMLButtonElement).disabled = game.side !== null || !node.parent;
  result.value = game.result ?? "";
  if (differs("notes of a move", node)) {
    const marks = [...new Set([...MARKS, node.notes.mark])];
    byId("note-move").textContent = node.step.move || "Before the first move";
    refill(mark, ...marks.map((value) => html("option", { value }, value || "No mark")));
    [mark.value, mark.hidden] = [node.notes.mark, !node.parent];
    comment.value = node.notes.comments.join("\n\n");
  }
  if (!differs("tags", game, game.result)) return;
  const own = game.tags.filter(([name]) => !FIXED_TAGS.test(name));
  const has = (/** @type {string} */ name) =>
    own.some(([it]) => it.toLowerCase() === name.toLowerCase());
  const blank = USUAL_TAGS.filter((name) => !has(name)).map(
    (name) => /** @type {Tag} */ ([name, ""]),
  );
  refill(byId("tags"), ...[...own, ...blank].map((tag) => tagField(session, tag)));
}

/** @param {Session} session @param {Tag} tag */
function tagField(session, tag) {
  const field = html("input", { value: tag[1], "data-tag": tag[0], autocomplete: "off" });
  field.addEventListener("input", () =>
    session.amend(({ tags }) => {
      tag[1] = field.value;
      if (!tags.includes(tag)) tags.push(tag);
    }),
  );
  return html("label", {}, html("span", {}, tag[0]), field);
}
