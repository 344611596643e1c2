// The box for a FEN, moves or PDN, the games of its file, and the games that the browser keeps.

import { changed, differs } from "./changes.js";
import { button, byId, html, onClick, onFile, refill, typed } from "./dom.js";
import { tagOf } from "./game.js";
import { failure, notice } from "./notices.js";
import * as shelf from "./shelf.js";
import { count, other, plies, resultWords, title } from "./words.js";

/** @typedef {import("./files.js").Files} Files */
/** @typedef {import("./session.js").Session} Session */

const PAGE = 100;

const search = typed("game-search", HTMLInputElement);
const recent = typed("recent", HTMLDetailsElement);
let shown = PAGE;

/** @param {Files} files */
export function startFileList(files) {
  const text = typed("paste-text", HTMLTextAreaElement);
  const load = (/** @type {Blob} */ content, name = "") => {
    [search.value, shown] = ["", PAGE];
    files.load(content, name);
  };
  onClick("paste-load", () => load(new Blob([text.value])));
  onFile("paste-file", (file) => load(file, file.name));
  search.addEventListener("input", () => ((shown = PAGE), changed()));
  onClick("more-games", () => ((shown += PAGE), changed()));
  recent.addEventListener("toggle", changed);
}

/** @param {Session} session @param {Files} files */
export function drawFileList(session, files) {
  if (byId("paste").hidden) return;
  const { source, games, opened, fault, isReading } = files;
  const isOpen = opened?.id === session.game.id;
  if (differs("file faults", opened, fault, isOpen)) {
    const name = source?.name;
    const other = (/** @type {string} */ variant) =>
      button({ class: "small" }, () => files.readAs(variant), `Read as ${title(variant)}`);
    const refusal = Boolean(opened?.fault) && failure(opened?.fault, name);
    if (refusal) refusal.append(...(opened?.others ?? []).slice(0, 3).map(other));
    const fits = new Intl.ListFormat("en-GB").format((opened?.others ?? []).map(title));
    const doubt = `No tag names the game. It is shown as ${title(session.game.variant)}, and also fits ${fits}.`;
    const remark = isOpen && fits && notice("", html("p", { class: "hint" }, doubt));
    refill(byId("paste-error"), fault !== null && failure(fault, name), refusal, remark);
  }
  byId("file").hidden = games.length < 2;
  if (differs("file", games, search.value, shown, isReading)) drawGames(session, files);
  const chosen = games.find((game) => files.idOf(game) === session.game.id)?.number;
  for (const row of byId("paste-games").querySelectorAll("button")) {
    row.ariaCurrent = row.dataset.game === String(chosen) ? "true" : null;
  }
  if (differs("recent", recent.open, session.game, session.game.revision)) drawRecent(session);
}

/** @param {Session} session @param {Files} files */
function drawGames(session, files) {
  const { source, games, isReading } = files;
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = games.filter((game) => words.every((word) => game.words.includes(word)));
  const part = words.length > 0 ? `${found.length.toLocaleString("en")} of ` : "";
  refill(
    byId("file-name"),
    source?.name && html("bdi", {}, `${source.name}: `),
    `${part}${count(games.length, "game")}${isReading ? " so far…" : ""}`,
  );
  const row = (/** @type {FiledGame} */ game) => {
    const label = describe(game, session.variant.first, game.opening || "A position");
    const number = html("span", { class: "count" }, String(game.number));
    const open = () => void files.open(game);
    return html("li", {}, button({ "data-game": String(game.number) }, open, number, label));
  };
  refill(byId("paste-games"), ...found.slice(0, shown).map(row));
  byId("more-games").hidden = found.length <= shown;
}

/** @param {Session} session */
function drawRecent(session) {
  const row = (/** @type {Shelved} */ entry) => {
    const { first = "White" } =
      session.server.variants.find((it) => it.variant === entry.variant) ?? {};
    const time = new Date(entry.time).toLocaleString("en-GB", {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const open = () => {
      const game = shelf.find(entry.id);
      if (game) session.open(game);
      else session.tell("the browser no longer has that game.");
    };
    const forget = () => (shelf.discard(entry.id), drawRecent(session));
    const isShown = entry.id === session.game.id;
    return html(
      "li",
      {},
      button(
        isShown ? { "aria-current": "true" } : {},
        open,
        describe(entry, first, `${title(entry.variant)}, ${time}`),
      ),
      !isShown &&
        button(
          { class: "forget", "aria-label": "Forget this game", title: "Forget this game" },
          forget,
          "×",
        ),
    );
  };
  const entries = recent.open ? shelf.shelved().filter(({ isOwn }) => isOwn) : [];
  const none = html("li", { class: "hint" }, "Games that you play, paste or change are kept here.");
  refill(byId("recent-games"), ...entries.map(row), entries.length === 0 && none);
}

/**
 * @param {Pick<ListedGame, "tags" | "result" | "plies">} game
 * @param {Color} first The side that is named first. @param {string} untitled
 */
function describe({ tags, result, plies: length }, first, untitled) {
  const players = [first, other(first)].map((color) => tagOf(tags, color));
  const names = players.some(Boolean) ? players.map((name) => name || "?").join(" – ") : "";
  const [heading, ...rest] = [names, tagOf(tags, "Event"), tagOf(tags, "Date")].filter(Boolean);
  const winner = result && result !== "draw" && tagOf(tags, result);
  const outcome = result && (winner ? `${winner} won as ${result}` : resultWords(result));
  const facts = length === null ? ["cannot be replayed"] : [outcome, length > 0 && plies(length)];
  return html(
    "span",
    { class: "label" },
    html("bdi", {}, heading ?? untitled),
    html("bdi", { class: "hint" }, [...facts, ...rest].filter(Boolean).join(" · ")),
  );
}
