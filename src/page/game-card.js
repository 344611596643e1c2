// Who played the game and how it ended, and saving it as PDN.

import * as api from "./api.js";
import { drawPiece } from "./board.js";
import { differs } from "./changes.js";
import { byId, html, onClick, refill } from "./dom.js";
import { attempt, copy } from "./notices.js";
import { other, resultWords, verdictOn } from "./words.js";

/** @typedef {import("./session.js").Session} Session */

/** A browser may still be reading a file for a while after its download has begun. */
const DOWNLOAD_MS = 60_000;

/** The game as PDN, with an audit's findings as comments. @param {import("./game.js").Game} game */
async function pdnOf(game) {
  const tree = game.tree(({ step, notes, finding }) => {
    const found = finding ? [`crownhead: ${verdictOn(finding)}`] : [];
    // A new finding takes the place of a saved one, which differs only in its figures and moves.
    const kept = notes.comments.filter((text) => !found.map(wordingOf).includes(wordingOf(text)));
    const comments = [...kept, ...found];
    return { step: step.move, notes: { ...notes, comments } };
  });
  return (await api.save(game.variant, tree)).pdn;
}

/** @param {string} comment */
const wordingOf = (comment) => comment.replace(/[+−]?\d\.\d\d|\w+([-x]\w+)+/g, "");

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
export function drawGameCard({ game, variant }) {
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
  const score = game.tag("Result");
  const result = game.result ? resultWords(game.result) + (score && ` (${score})`) : score;
  const manner = game.tag("Termination").replace(/^normal$/i, "");
  const round = game.tag("Round") && `round ${game.tag("Round")}`;
  const facts = [game.tag("Event"), game.tag("Site"), round, game.tag("Date")].filter(Boolean);
  const caption = facts.join(" · ");
  refill(
    byId("game-heading"),
    sides.some((color) => game.tag(color))
      ? html("div", { class: "players" }, ...sides.map(player))
      : html("h2", {}, "Game"),
    result && html("p", { class: "result" }, result, manner && ` · ${manner}`),
    caption && html("p", { class: "caption", title: caption }, caption),
  );
}
