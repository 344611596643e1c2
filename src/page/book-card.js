// What the games of the open file played in the position on the board, and how they ended.

import { differs } from "./changes.js";
import { bringIntoView, button, byId, html, refill } from "./dom.js";
import { choose } from "./storage.js";
import { count, other } from "./words.js";

/** @typedef {import("./session.js").Session} Session */
/** @typedef {import("./game-search.js").GameSearch} GameSearch */

/** @param {Session} session @param {import("./files.js").Files} files @param {GameSearch} search */
export function drawBook(session, { book, games, source }, search) {
  const { view } = session.node;
  byId("book").hidden = games.length < 2;
  if (byId("book").hidden || !view || !differs("book", view, games)) return;
  const position = book.at(view.key);
  const list = (/** @type {BookEntry} */ entry, /** @type {string} */ words) => {
    search.narrow({ games: entry.games, words, key: view.key });
    choose({ tool: "paste" });
    bringIntoView(byId("file"));
  };
  const all = count(position.games.length, "game");
  refill(
    byId("book-heading"),
    html("h2", {}, html("bdi", {}, source?.name || "Pasted games")),
    position.games.length > 0
      ? button({ class: "small" }, () => list(position, "With this position"), all)
      : html("span", { class: "hint" }, "No game has this position"),
  );
  const played = view.legal.flatMap((step, index) => {
    const entry = position.moves.get(view.legal_keys[index]);
    return entry ? [{ step, entry }] : [];
  });
  played.sort((one, other) => other.entry.games.length - one.entry.games.length);
  const row = (/** @type {typeof played[number]} */ { step, entry }) =>
    html(
      "li",
      { "data-book-move": step.move },
      button({ class: "move", title: `Play ${step.move}` }, () => session.play([step]), step.move),
      button(
        { class: "tally", title: "List these games" },
        () => list(entry, `With ${step.move} in this position`),
        html("span", { class: "games-count" }, count(entry.games.length, "game")),
        results(entry, session.variant.first),
      ),
    );
  const leftOut = `Without ${count(book.leftOut, "game")} that cannot be replayed`;
  const note = book.leftOut > 0 && html("li", { class: "hint" }, leftOut);
  refill(byId("book-moves"), ...played.map(row), note);
}

/** The wins of the side that is named first, the draws, and the other's wins. @param {BookEntry} entry @param {Color} first */
function results({ results }, first) {
  const part = (/** @type {Winner} */ winner) => {
    const words = winner === "draw" ? "drawn" : `won by ${winner}`;
    const number = html("b", {}, String(results[winner]));
    const attributes = { "data-winner": winner, title: `${results[winner]} ${words}` };
    const element = html(
      "span",
      attributes,
      number,
      html("span", { class: "unseen" }, ` ${words}`),
    );
    element.style.flexGrow = String(results[winner]);
    return results[winner] > 0 && element;
  };
  return html("span", { class: "results" }, part(first), part("draw"), part(other(first)));
}
