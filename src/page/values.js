// The value of the position, and the list of its moves.

import { drawPiece } from "./board.js";
import { differs } from "./changes.js";
import { button, byId, html, refill } from "./dom.js";
import { turnOf } from "./fen.js";
import { attempt, command } from "./notices.js";
import { VALUES, ending, isExact, other, outcome, plies } from "./words.js";

/** @typedef {import("./session.js").Session} Session */

/** A value as a sign and a word, so that its colour only adds to them. @param {Value} value */
export function badge(value) {
  const { name, sign } = VALUES[value];
  const mark = html("span", { class: "sign", "aria-hidden": "true" }, sign);
  return html("span", { class: `badge ${value}` }, mark, name);
}

/**
 * @param {Session} session @param {import("./study.js").Study} study
 * @param {import("./board.js").Board} board
 * @param {(eachMove: boolean) => void} prove Starts a proof of the position.
 */
export function drawValues(session, study, board, prove) {
  const { node, hidesValues } = session;
  const answer = hidesValues ? null : study.answer(node);
  // Until the values come, the moves would only be shown in an order that is about to change.
  const isAwaited = !answer && !hidesValues && study.stage !== "done";
  if (!differs("values", node, node.view, answer, isAwaited)) return;
  const [turn, end] = [turnOf(node.step.fen), node.view?.end];
  const final = end && (end.result === "draw" ? "draw" : end.result === turn ? "win" : "loss");
  const value = final ?? answer?.value;
  const words = end ? `The game is over. ${ending(end)}` : detail(node, answer);
  const aside = end && answer && answer.value !== final && answer.value !== "unknown";
  refill(
    byId("verdict"),
    seal(value, turn),
    html("h2", {}, value ? outcome(value, turn) : `${turn} to move`),
    html("p", {}, words, aside && ` But for that: ${outcome(answer.value, turn)}.`),
  );
  refill(byId("advice"), answer?.settle_with && advice(answer, prove));
  const legal = (!isAwaited && node.view?.legal) || [];
  const rows = answer?.moves ?? legal.map(({ move }) => ({ move }));
  const row = (/** @type {Row} */ row) => html("li", {}, moveButton(session, answer, row, board));
  refill(byId("moves"), ...rows.map(row));
  refill(byId("legend"), answer && legend(answer, turn));
}

/** The winner's king, or else the value's sign. @param {Value | undefined} value @param {Color} turn */
function seal(value, turn) {
  if (value === "win" || value === "loss") {
    return drawPiece({ color: value === "win" ? turn : other(turn), kind: "king" });
  }
  const sign = value ? VALUES[value].sign : "…";
  return html("span", { class: `seal ${value ?? "unknown"}`, "aria-hidden": "true" }, sign);
}

/** @param {GameNode} node @param {Answer | null} answer */
function detail({ step }, answer) {
  if (!answer) return step.move && `The last move was ${step.move}.`;
  const turn = `${turnOf(step.fen)} to move.`;
  if (answer.plies !== null) {
    const goal = answer.metric === "dtw" ? "the end" : "a capture or a man’s move";
    return `${turn} ${plies(answer.plies)} to ${goal}.`;
  }
  if (answer.source === "record") return `${turn} By the record, which is not checked here.`;
  if (answer.in_certificate) return `${turn} Proved by the certificate.`;
  if (answer.source === "certificate") return `${turn} Proved by a certificate.`;
  if (!answer.settle_with) return turn;
  const part = isExact(answer.value) ? "Some moves lead" : "The position is";
  return `${turn} ${part} beyond the tables.`;
}

/** @param {Answer} answer @param {(eachMove: boolean) => void} prove */
function advice({ value, settle_with: commands = [] }, prove) {
  const build = commands.find((line) => line.startsWith("crownhead generate"));
  const part = isExact(value) ? " the other moves" : " the exact value";
  const label = `Prove${value === "unknown" ? "" : part}`;
  const lead = build ? "or build its tables:" : "";
  const prover = button(
    { id: "prove-here", class: "small primary", "data-once": "" },
    () => prove(isExact(value)),
    label,
  );
  const row = html("div", { class: "row" }, prover, html("span", { class: "hint" }, lead));
  return html("div", {}, row, build && command(build));
}

/** @typedef {{move: string} & Partial<ValuedMove>} Row */

/**
 * @param {Session} session @param {Answer | null} answer @param {Row} row
 * @param {import("./board.js").Board} board
 */
function moveButton(session, answer, row, board) {
  const { move, value, source, plies: distance, only, replies = 0, holding_replies: holding } = row;
  const legal = session.node.view?.legal ?? [];
  const step = legal.find((step) => step.move === move);
  const notes = [
    only && "★ only move",
    legal.length === 1 && "forced",
    replies > 1 && `${holding} of ${replies} replies ${holding === 1 ? "holds" : "hold"}`,
    (answer && basis(answer, move)) ??
      (source === "record" ? "by the record" : source === "certificate" && "by a certificate"),
  ];
  const element = button(
    { "data-move": move },
    () =>
      step ? session.play([step]) : void attempt("input-error", () => session.playMoves([move])),
    html("span", { class: "move" }, move),
    html("span", { class: "note" }, notes.filter(Boolean).join(" · ")),
    html("span", { class: "distance" }, distance ? plies(distance) : ""),
    value && badge(value),
  );
  const point = () => board.showArrows(step ? [{ route: step.routes[0] }] : []);
  element.addEventListener("pointerenter", point);
  element.addEventListener("focus", () => element.matches(":focus-visible") && point());
  for (const type of ["pointerleave", "blur"])
    element.addEventListener(type, () => board.showArrows([]));
  return element;
}

/** What a move's value rests on, while a certificate is walked. @param {Answer} answer @param {string} move */
function basis({ choice, covered, line }, move) {
  if (!covered) return null;
  if (move === choice) return "the proof’s move";
  if (covered.includes(move)) return "answered by the proof";
  return line ? null : "outside the proof";
}

/** @param {Answer} answer @param {Color} turn */
function legend({ moves, metric, value }, turn) {
  if (moves.length === 0 || moves.every((move) => move.value === "unknown")) return null;
  const sides = `Values are for ${turn}.`;
  if (moves.some((move) => move.plies !== null)) {
    const goal = metric === "dtw" ? "the end of the game" : "the next capture or man’s move";
    return `${sides} Plies count to ${goal}.`;
  }
  return value === "win"
    ? `${sides} Without distances, a winning move may make no progress.`
    : sides;
}
