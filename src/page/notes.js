// Edits the game: a move's mark and comment, its place in the tree, and the tags.

import { differs } from "./changes.js";
import { deleteMove } from "./deletions.js";
import { button, byId, html, onClick, refill, typed } from "./dom.js";
import { pathTo } from "./game.js";
import { glyph } from "./words.js";

/** @typedef {import("./session.js").Session} Session */

const MARKS = ["", "!", "!!", "!?", "?!", "?", "??"];
const USUAL_TAGS = ["Black", "White", "Event", "Date"];
/** The game itself decides these. */
const FIXED_TAGS = /^(result|fen|setup|position|gametype|variant)$/i;

const mark = typed("note-mark", HTMLSelectElement);
const TEXTS = /** @type {const} */ ([
  ["preface", typed("note-preface", HTMLTextAreaElement)],
  ["comments", typed("note-comment", HTMLTextAreaElement)],
]);
const result = typed("note-result", HTMLSelectElement);

/** @param {Session} session */
export function startNotes(session) {
  mark.addEventListener("change", () =>
    session.amend(() => (session.node.notes.mark = mark.value)),
  );
  for (const [kind, field] of TEXTS) {
    field.addEventListener("input", () => {
      const comments = field.value.split(/\n\s*\n/).map((text) => text.trim());
      session.amend(() => (session.node.notes[kind] = comments.filter(Boolean)));
    });
  }
  result.addEventListener("change", () => {
    const winner = /** @type {Winner | ""} */ (result.value);
    session.amend((game) => {
      game.setResult(winner || null);
      game.match = null;
    });
  });
  onClick("promote", () => session.amend((game) => game.promote(session.node)));
  onClick("prune", () => deleteMove(session));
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
    for (const [kind, field] of TEXTS) field.value = node.notes[kind].join("\n\n");
    // In PDN, only the first move of a variation has a comment before it.
    byId("note-preface").hidden = node.notes.preface.length === 0 && isMain(node) === !!node.parent;
  }
  if (differs("glyphs", node, node.notes.glyphs)) {
    refill(byId("note-glyphs"), ...node.notes.glyphs.map((it) => glyphRemover(session, it)));
  }
  if (!differs("tags", game, game.result, game.match?.level)) return;
  const own = game.tags.filter(([name]) => !FIXED_TAGS.test(name));
  const has = (/** @type {string} */ name) =>
    own.some(([it]) => it.toLowerCase() === name.toLowerCase());
  const blank = USUAL_TAGS.filter((name) => !has(name)).map(
    (name) => /** @type {Tag} */ ([name, ""]),
  );
  refill(byId("tags"), ...[...own, ...blank].map((tag) => tagField(session, tag)));
}

/** @param {Session} session @param {number} number */
function glyphRemover(session, number) {
  const { notes } = session.node;
  const remove = () =>
    session.amend(() => (notes.glyphs = notes.glyphs.filter((other) => other !== number)));
  const label = `Remove ${glyph(number).trim()}`;
  return button({ class: "small", "data-once": "" }, remove, label);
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
