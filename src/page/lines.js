// The line of best play.

import * as api from "./api.js";
import { differs } from "./changes.js";
import { button, byId, html, refill } from "./dom.js";
import { plies } from "./words.js";

/**
 * A move with any number before it, which a line break does not part from it.
 * @param {number} before The plies that are counted before it.
 * @param {boolean} opensLine @param {HTMLElement} move
 */
export function numbered(before, opensLine, move) {
  const number = `${Math.floor(before / 2) + 1}${before % 2 === 0 ? "." : "…"}`;
  const count = (before % 2 === 0 || opensLine) && html("span", { class: "count" }, number);
  return html("span", { class: "ply" }, count, move);
}

/** @param {import("./session.js").Session} session @param {import("./study.js").Study} study */
export function drawBestLine(session, study) {
  const { node, variant, hidesValues, mayMove } = session;
  const line = hidesValues || !mayMove ? undefined : node.line;
  const isSeeking = study.stage === "line" && !line;
  const section = byId("best");
  // While the values are awaited it stays, since hiding it would take the keyboard's focus away.
  if (line || study.stage === "line" || study.stage === "done")
    section.hidden = !line && !isSeeking;
  if (!differs("best line", node, line, isSeeking)) return;
  if (!line) {
    return refill(
      section,
      html("p", { class: "hint" }, isSeeking ? "Finding the best line…" : "…"),
    );
  }
  const step = (/** @type {Step} */ { move }, /** @type {number} */ index) => {
    const mark = { role: "img", "aria-label": "only move", class: "star" };
    const play = () => session.play(line.steps.slice(0, index + 1));
    const element = button({}, play, move, line.only[index] && html("span", mark, "★"));
    return numbered(node.ply + index, index === 0, element);
  };
  const href = api.pdnLink(variant.variant, node.step.fen);
  const slow = "A move-count rule would draw the game before this win is forced.";
  refill(
    section,
    html(
      "div",
      { class: "heading" },
      html("h2", {}, line.isDrawn ? "A drawn line" : "Best line"),
      html("span", { class: "hint" }, plies(line.steps.length)),
      html("a", { id: "download-line", href, download: "" }, "Download PDN"),
    ),
    html("div", { class: "line" }, ...line.steps.map(step)),
    line.isSlow && html("p", { class: "hint" }, slow),
  );
}
