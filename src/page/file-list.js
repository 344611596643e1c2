// The box for a FEN, moves or PDN, the games of its file, and the games that the browser keeps.

import { changed, differs } from "./changes.js";
import { deleteGame } from "./deletions.js";
import { bringIntoView, button, byId, html, onClick, onFile, refill, typed } from "./dom.js";
import { tagOf } from "./game.js";
import { failure, notice } from "./notices.js";
import * as shelf from "./shelf.js";
import { count, other, plies, resultWords, title } from "./words.js";

/** @typedef {import("./files.js").Files} Files */
/** @typedef {import("./game-search.js").GameSearch} GameSearch */
/** @typedef {import("./session.js").Session} Session */

const PAGE = 100;

const field = typed("game-search", HTMLInputElement);
const recent = typed("recent", HTMLDetailsElement);
let shown = PAGE;

/** @param {Files} files @param {GameSearch} search */
export function startFileList(files, search) {
  const text = typed("paste-text", HTMLTextAreaElement);
  const load = (/** @type {Blob} */ content, name = "") => {
    void search.ask((field.value = ""));
    search.narrow(null);
    files.load(content, name);
  };
  onClick("paste-load", () => load(new Blob([text.value])));
  onFile("paste-file", (file) => load(file, file.name));
  field.addEventListener("input", () => void search.ask(field.value));
  onClick("more-games", () => ((shown += PAGE), changed()));
  recent.addEventListener("toggle", changed);
}

/** @param {Session} session @param {Files} files @param {GameSearch} search */
export function drawFileList(session, files, search) {
  if (byId("paste").hidden) return;
  const { source, games, opened, fault, isReading } = files;
  const isOpen = opened?.id === session.game.id;
  if (differs("file faults", opened, fault, isOpen)) {
    const name = files.latest?.name;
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
  const { query, narrowing } = search;
  if (differs("file's list", source, query, narrowing))
    [shown, byId("file-games").scrollTop] = [PAGE, 0];
  if (differs("file", games, query, narrowing, shown, isReading)) drawGames(session, files, search);
  const chosen = games.find((game) => files.idOf(game) === session.game.id)?.number;
  for (const row of byId("paste-games").querySelectorAll("button")) {
    row.ariaCurrent = row.dataset.game === String(chosen) ? "true" : null;
  }
  const { game, deletions } = session;
  if (differs("recent", recent.open, game, game.revision, deletions)) drawRecent(session);
}

/** @param {Session} session @param {Files} files @param {GameSearch} search */
function drawGames(session, files, search) {
  const [{ source, games, isReading }, { query, narrowing }] = [files, search];
  const found = search.found();
  const part =
    query.words.length > 0 || narrowing ? `${found.length.toLocaleString("en")} of ` : "";
  refill(
    byId("game-filter"),
    narrowing && html("span", { class: "hint" }, narrowing.words),
    narrowing && button({ class: "small" }, () => search.narrow(null), "All games"),
  );
  refill(
    byId("file-name"),
    source?.name && html("bdi", {}, `${source.name}: `),
    `${part}${count(games.length, "game")}${isReading ? " so far…" : ""}`,
  );
  const row = (/** @type {FiledGame} */ game) => {
    const label = describe(
      game,
      session.variant.first,
      game.opening || "A position",
      game.opening_name,
    );
    const number = html("span", { class: "count" }, String(game.number));
    const open = () => void files.open(game, search.key).then(() => bringIntoView(byId("board")));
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
    const forget = () => deleteGame(session, entry);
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
          {
            class: "forget",
            "data-once": "",
            "aria-label": "Forget this game",
            title: "Forget this game",
          },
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
 * @param {string | null} [opening]
 */
function describe({ tags, result, plies: length }, first, untitled, opening) {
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
    html("bdi", { class: "hint" }, [...facts, ...rest, opening].filter(Boolean).join(" · ")),
  );
}
