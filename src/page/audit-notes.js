// An audit in PDN. People read a glyph and a comment, and the page reads its own command back.

import { VALUES, verdictOn } from "./words.js";

const POOR_MOVE = 2;
const QUESTIONABLE_MOVE = 6;
/** The glyphs up to this one rate a move, which can have only one of them. */
const LAST_RATING = 9;
const MOVE = String.raw`(\d+\.+ )?[a-j]?\d+([-x:][a-j]?\d+)+`;
const MOVES = String.raw`${MOVE}((,| and)? ${MOVE})*( and \d+ other moves)?`;
/** What this page or `crownhead analyze` writes about one move. Whatever follows it is the user's. */
const FINDING = new RegExp(
  `^crownhead: (${[
    String.raw`Proved: this gives up [a-z ]+: it [a-z ]+\.( ${MOVES} keeps? it\.)?( It is met by ${MOVES}\.)?`,
    String.raw`Likely a mistake, not proved: the engine’s score falls from \S+ to \S+\. It prefers ${MOVE}\.`,
    String.raw`This (turns a \w+ into a \w+|loses needlessly|gives up the win)\.` +
      String.raw`( (Better|Avoiding the loss, but perhaps missing a win): ${MOVES}\.)?`,
    String.raw`This is a likely mistake, not a proved one\. The engine prefers ${MOVE}\.`,
    String.raw`(Black|White) then (wins|holds) by ${MOVES}\.`,
  ]
    .join("|")
    .replaceAll(" ", String.raw`\s`)})\\s*`,
);
const COMMAND = /^\[%crownhead\s([^\]]*)\]$/;

/** A node's notes as they are saved. @param {GameNode} node @returns {Notes} */
export function withAudit({ notes, rating, finding }) {
  if (!rating) return notes;
  const words = [rating.value, rating.score ?? "-"];
  const [glyphs, comments] = [[...notes.glyphs], [...notes.comments]];
  if (finding) {
    const isProved = "better" in finding;
    const isUnrated = !notes.mark && glyphs.every((glyph) => glyph > LAST_RATING);
    if (isUnrated) glyphs.unshift(isProved ? POOR_MOVE : QUESTIONABLE_MOVE);
    const moves = isProved ? [...finding.better, "/", ...(finding.punishment ?? [])] : finding.line;
    words.push(isUnrated ? "marked" : "found", finding.before, finding.after, ...moves);
    comments.push(`crownhead: ${verdictOn(finding)}`);
  }
  return { ...notes, glyphs, comments: [...comments, `[%crownhead ${words.join(" ")}]`] };
}

/** Takes out what an earlier audit has written on a move, and the glyph that came with it. @param {Notes} notes */
export function dropFindings(notes, hasGlyph = true) {
  const isOwn = (/** @type {number} */ glyph) => glyph === POOR_MOVE || glyph === QUESTIONABLE_MOVE;
  if (hasGlyph && notes.comments.some((text) => FINDING.test(text))) {
    notes.glyphs = notes.glyphs.filter((glyph) => !isOwn(glyph));
  }
  notes.comments = notes.comments.map((text) => text.replace(FINDING, "")).filter(Boolean);
}

/** @param {string} word @returns {word is Value} */
const isValue = (word) => Object.hasOwn(VALUES, word);

/** @param {string} word */
const scoreOf = (word) => (Math.abs(Number(word)) <= 1 ? Number(word) : null);

/** @param {string[]} words @returns {Finding | undefined} */
function findingOf([before, after, ...moves]) {
  const bar = moves.indexOf("/");
  if (isValue(before) && isValue(after) && bar >= 0) {
    return { before, after, better: moves.slice(0, bar), punishment: moves.slice(bar + 1) };
  }
  const [from, to] = [scoreOf(before), scoreOf(after)];
  if (from !== null && to !== null && moves.length > 0)
    return { before: from, after: to, line: moves };
}

/** Turns a saved audit back into ratings and findings. A command that cannot be read stays a comment. @param {GameNode} node */
export function restoreAudit(node) {
  const { notes } = node;
  const command = notes.comments.find((text) => COMMAND.test(text));
  const [value = "", score, kind, ...rest] = command?.match(COMMAND)?.[1].trim().split(/\s+/) ?? [];
  const finding = kind ? findingOf(rest) : undefined;
  if (!isValue(value) || (kind && !finding)) return;
  [node.rating, node.finding] = [{ value, score: scoreOf(score) }, finding];
  notes.comments = notes.comments.filter((text) => text !== command);
  if (finding) dropFindings(notes, kind === "marked");
}
