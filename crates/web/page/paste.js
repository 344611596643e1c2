// The box for a FEN, moves or PDN games. The server reads them.

import * as api from "./api.js";
import { byId, html, onFile, refill, typed } from "./dom.js";
import { attempt, failure, notice } from "./notices.js";
import { go, placeOf } from "./place.js";
import { count } from "./words.js";

/** The game last loaded. Its tags and comments are too long for a link. @type {PastedGame | null} */
let loaded = null;

/** The loaded game, if the board still starts from it. @param {Scene} scene */
export function pastedGame({ place, view }) {
  return loaded?.variant === place.variant && loaded.fen === view.start ? loaded : null;
}

/** The players, the event and the result, as far as the tags give them. @param {PastedGame} game */
export function caption({ tags }) {
  const named = (/** @type {string[]} */ ...names) =>
    tags
      .filter(([name, value]) => names.includes(name.toLowerCase()) && /[^\s?*.-]/.test(value))
      .map(([, value]) => value);
  const players = named("black", "white").join(" – ");
  return [players, ...named("event", "date"), ...named("result")].filter(Boolean).join(", ");
}

/** @param {About} server @param {() => string} variant */
export function startPaste(server, variant) {
  const chooser = typed("paste-games", HTMLSelectElement);
  const text = typed("paste-text", HTMLTextAreaElement);
  /** @type {PastedGame[]} */
  let games = [];

  const show = (/** @type {PastedGame} */ game) => {
    refill(byId("paste-error"), game.error && failure(game.error));
    if (game.error) return;
    loaded = game;
    go(placeOf(game.variant, game.fen, game.moves));
  };
  const read = (/** @type {Blob} */ content) =>
    void attempt("paste-error", async () => {
      const pasted = await api.paste(variant(), content, server);
      games = pasted.games;
      refill(
        chooser,
        ...games.map((game, index) => html("option", {}, `${index + 1}. ${caption(game)}`)),
      );
      chooser.hidden = games.length < 2;
      show(games[0]);
      const cut = `Only the first ${count(games.length, "game")} were read.`;
      if (pasted.is_cut) byId("paste-error").append(notice("", cut));
    });

  chooser.addEventListener("change", () => show(games[chooser.selectedIndex]));
  byId("paste-load").addEventListener("click", () => read(new Blob([text.value])));
  onFile("paste-file", read);
}
