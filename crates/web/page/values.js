// The value of the position, and the list of its moves.

import { drawPiece } from "./board.js";
import { byId, button, html, refill } from "./dom.js";
import { command } from "./notices.js";
import { along, go } from "./place.js";
import { VALUES, other, outcome, plies } from "./words.js";

/** A value as a sign and a word, so that its colour only adds to them. @param {Value} value */
export function badge(value) {
  const { name, sign } = VALUES[value];
  const mark = html("span", { class: "sign", "aria-hidden": "true" }, sign);
  return html("span", { class: `badge ${value}` }, mark, name);
}

/**
 * @param {Scene} scene @param {import("./board.js").Board} board
 * @param {() => void} prove Starts a proof of the position.
 */
export function showValues(scene, board, prove) {
  const { view, answer } = scene;
  const value = view.result ?? answer?.value;
  refill(
    byId("verdict"),
    seal(value, view.turn),
    html("h2", {}, value ? outcome(value, view.turn) : `${view.turn} to move`),
    html("p", {}, detail(scene)),
  );
  refill(byId("advice"), answer?.settle_with && advice(scene, answer.settle_with, prove));
  const rows = answer?.moves ?? view.moves.map(({ move }) => ({ move }));
  refill(byId("moves"), ...rows.map((row) => html("li", {}, moveButton(scene, row, board))));
  refill(byId("legend"), answer && legend(answer, view.turn));
}

/** The winner's king, or else the value's sign. @param {Value | undefined} value @param {Color} turn */
function seal(value, turn) {
  if (value === "win" || value === "loss") {
    return drawPiece({ color: value === "win" ? turn : other(turn), kind: "king" });
  }
  const sign = value ? VALUES[value].sign : "…";
  return html("span", { class: `seal ${value ?? "unknown"}`, "aria-hidden": "true" }, sign);
}

/** @param {Scene} scene */
function detail({ view, answer }) {
  if (view.result) return "The game is over.";
  const last = view.last ? ` after ${view.last.move}` : "";
  if (!answer) return view.last ? `The last move was ${view.last.move}.` : "";
  const turn = `${view.turn} to move${last}.`;
  if (answer.plies !== null) {
    const goal = answer.metric === "dtw" ? "the end" : "a capture or a man’s move";
    return `${turn} ${plies(answer.plies)} to ${goal}.`;
  }
  if (answer.in_certificate) return `${turn} Proved by the certificate.`;
  return answer.settle_with ? `${turn} The position is beyond the tables.` : turn;
}

/** @param {Scene} scene @param {string[]} commands @param {() => void} prove */
function advice({ answer }, commands, prove) {
  const build = commands.find((line) => line.startsWith("crownhead generate"));
  const label = answer?.value === "unknown" ? "Prove" : "Prove the exact value";
  const lead = build ? "or build its tables, which are used as soon as they are there:" : "";
  const prover = button({ id: "prove-here", class: "primary" }, prove, label);
  const row = html("div", { class: "row" }, prover, html("span", { class: "hint" }, lead));
  return html("div", {}, row, build && command(build));
}

/**
 * @param {Scene} scene @param {{move: string} & Partial<ValuedMove>} row
 * @param {import("./board.js").Board} board
 */
function moveButton({ place, view, answer }, { move, value, plies: distance, only }, board) {
  const notes = [
    only && "★ only move",
    view.moves.length === 1 && "forced",
    answer && basis(answer, move),
  ];
  const element = button(
    { "data-move": move },
    () => go(along(place, [move])),
    html("span", { class: "move" }, move),
    html("span", { class: "note" }, notes.filter(Boolean).join(" · ")),
    html("span", { class: "distance" }, distance ? plies(distance) : ""),
    value && badge(value),
  );
  const route = view.moves.find((legal) => legal.move === move)?.routes[0];
  const point = () => board.showArrows(route ? [{ route }] : []);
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
