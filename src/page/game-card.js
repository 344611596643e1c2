// Who played the game and how it ended, and saving it as PDN.

import * as api from "./api.js";
import { withAudit } from "./audit-notes.js";
import { drawPiece } from "./board.js";
import { differs } from "./changes.js";
import { byId, html, onClick, refill } from "./dom.js";
import { attempt, copy } from "./notices.js";
import { choices } from "./storage.js";
import { other, resultWords } from "./words.js";

/** @typedef {import("./session.js").Session} Session */

/** A browser may still be reading a file for a while after its download has begun. */
const DOWNLOAD_MS = 60_000;

/** The game as PDN, with any audit. @param {import("./game.js").Game} game */
async function pdnOf(game) {
  const tree = game.tree((node) => ({ step: node.step.move, notes: withAudit(node) }));
  return (await api.save(game.variant, { ...tree, introduction: withAudit(game.root) })).pdn;
}

/** @param {Session} session */
export function startGameCard(session) {
  const withPdn = (/** @type {string} */ id, /** @type {(pdn: string) => unknown} */ use) =>
    onClick(
      id,
      () => void attempt("game-error", async () => void (await use(await pdnOf(session.game)))),
    );
  withPdn("copy-pdn", (pdn) => copy(byId("copy-pdn"), pdn));
  withPdn("save-pdn", (pdn) => {
    const href = URL.createObjectURL(new Blob([pdn], { type: "application/octet-stream" }));
    html("a", { href, download: "game.pdn" }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  });
}

/** @param {Session} session */
export function drawGameCard({ game, variant, node }) {
  const diagram = api.diagramLink(game.variant, node.step.fen, choices.isFlipped);
  byId("save-diagram").setAttribute("href", diagram);
  // Until the server has named this position's opening, the last one's name holds the place.
  if (node.view) byId("opening").textContent = node.view.opening;
  if (differs("game error", game)) refill(byId("game-error"));
  if (!differs("game card", game, game.revision)) return;
  const sides = [variant.first, other(variant.first)];
  const player = (/** @type {Color} */ color) =>
    html(
      "p",
      { class: game.result === color ? "player winner" : "player", "data-color": color },
      drawPiece({ color, kind: "man" }),
      html("span", { class: "unseen" }, `${color}: `),
      html("bdi", {}, game.tag(color) || color),
    );
  const [result, caption] = [resultOf(game), occasionOf(game)];
  refill(
    byId("game-heading"),
    sides.some((color) => game.tag(color))
      ? html("div", { class: "players" }, ...sides.map(player))
      : html("h2", {}, "Game"),
    result && html("p", { class: "result" }, result),
    caption && html("p", { class: "caption", title: caption }, caption),
  );
}

/** The result, and how it came about. @param {import("./game.js").Game} game */
export function resultOf(game) {
  const score = game.tag("Result");
  const result = game.result ? resultWords(game.result) + (score && ` (${score})`) : score;
  const manner = game.tag("Termination").replace(/^normal$/i, "");
  return result && manner ? `${result} · ${manner}` : result;
}

/** Where and when a game was played. @param {import("./game.js").Game} game */
export function occasionOf(game) {
  const round = game.tag("Round") && `round ${game.tag("Round")}`;
  return [game.tag("Event"), game.tag("Site"), round, game.tag("Date")].filter(Boolean).join(" · ");
}
