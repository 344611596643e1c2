// The moves played, and the line of best play.

import * as api from "./api.js";
import { byId, button, html, refill } from "./dom.js";
import { caption, pastedGame } from "./paste.js";
import { along, go } from "./place.js";
import { plies } from "./words.js";

/**
 * A move with any number before it, which a line break does not part from it.
 * @param {View} view @param {number} ply Counted from the game's first position.
 * @param {boolean} opensLine @param {HTMLElement} move
 */
function numbered(view, ply, opensLine, move) {
  const half = ply + Number(view.starts_second);
  const number = `${Math.floor(half / 2) + 1}${half % 2 === 0 ? "." : "…"}`;
  const isNumbered = half % 2 === 0 || opensLine;
  return html(
    "span",
    { class: "ply" },
    isNumbered && html("span", { class: "count" }, number),
    move,
  );
}

/** @param {Scene} scene */
export function showBestLine({ place, variant, view, answer, isSeekingLine }) {
  const line = answer?.line ?? [];
  const section = byId("best");
  section.hidden = !answer || (line.length === 0 && !isSeekingLine);
  if (!answer || line.length === 0) {
    refill(section, html("p", { class: "hint" }, "Finding the best line…"));
    return;
  }
  const step = (/** @type {string} */ move, /** @type {number} */ index) => {
    const isOnly = answer.only_plies?.includes(index + 1);
    const star =
      isOnly && html("span", { role: "img", "aria-label": "only move", class: "star" }, "★");
    const element = button({}, () => go(along(place, line, index + 1)), move, star);
    return numbered(view, place.ply + index, index === 0, element);
  };
  const link = { id: "download-line", href: api.pdnLink(place, view.fen), download: "" };
  const slow = `This line needs longer than the ${variant.move_limit}-move rule allows.`;
  refill(
    section,
    html(
      "div",
      { class: "heading" },
      html("h2", {}, answer.value === "draw" ? "A drawn line" : "Best line"),
      html("span", { class: "hint" }, plies(line.length)),
      html("a", link, "Download PDN"),
    ),
    html("div", { class: "line" }, ...line.map(step)),
    answer.exceeds_move_limit && html("p", { class: "hint" }, slow),
  );
}

/** @param {Scene} scene */
export function showGame(scene) {
  const { place, view } = scene;
  const game = pastedGame(scene);
  const departure = view.played.findIndex((move, ply) => move !== game?.moves[ply]);
  const comments = (/** @type {number} */ ply) => {
    const texts = departure === -1 || ply <= departure ? (game?.comments[ply] ?? []) : [];
    return texts.map((text) => html("span", { class: "comment" }, text));
  };
  const step = (/** @type {string} */ move, /** @type {number} */ ply) => {
    const element = button({}, () => go({ ...place, ply: ply + 1 }), move);
    if (ply + 1 === place.ply) element.ariaCurrent = "step";
    return [numbered(view, ply, ply === 0, element), ...comments(ply + 1)];
  };
  const title = game && departure === -1 ? caption(game) : "";
  const line = html("div", { class: "line" }, ...comments(0), ...view.played.flatMap(step));
  const section = byId("game");
  section.hidden = line.childElementCount === 0 && !title;
  refill(section, html("h2", {}, "Game"), title && html("p", { class: "caption" }, title), line);
  const current = line.querySelector("[aria-current]");
  if (current instanceof HTMLElement) line.scrollTop = current.offsetTop - line.clientHeight / 2;
}
