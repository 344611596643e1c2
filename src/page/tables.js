// The page of the installed tables.

import { link } from "./address.js";
import * as api from "./api.js";
import { Latest, differs, pause } from "./changes.js";
import { byId, html, refill } from "./dom.js";
import { attempt, command } from "./notices.js";
import { TABLES_POLL_MS } from "./study.js";
import { badge } from "./values.js";
import { bytes, count, plies, title } from "./words.js";

const HEADINGS = ["Side to move", "Opponent", "Win, draw and loss", "Positions", "Longest win"];

const listing = new Latest();

/** Lists the tables afresh whenever their page is opened. @param {import("./session.js").Session} session */
export function advanceTables({ page, game, isOpening }) {
  const variant = page === "tables" && !isOpening ? game.variant : null;
  if (!differs("tables", variant)) return;
  const signal = listing.begin();
  if (!variant) return;
  void attempt("tables", async () => {
    const list = await api.tables(variant, signal);
    showTables(variant, list);
    // A later fault leaves the last list in place.
    followTables(variant, list, signal).catch(() => {});
  });
}

/** Shows the tables that are built meanwhile. @param {string} variant @param {TableList} shown @param {AbortSignal} signal */
async function followTables(variant, shown, signal) {
  for (;;) {
    await pause(TABLES_POLL_MS, signal);
    const list = document.hidden ? shown : await api.tables(variant, signal);
    if (JSON.stringify(list) !== JSON.stringify(shown)) showTables(variant, (shown = list));
  }
}

/** @param {string} variant @param {TableList} list */
function showTables(variant, { tables, command: first, distance_command: next }) {
  const heading = html("h2", {}, `Tables of ${title(variant)}`);
  if (first) {
    const words =
      "There are none yet. This builds the smallest, which are used as soon as they are there:";
    refill(byId("tables"), heading, html("p", {}, words), command(first));
    return;
  }
  const sizes = [...new Set(tables.map(({ pieces }) => pieces))];
  const group = (/** @type {number} */ size) =>
    section(
      variant,
      tables.filter(({ pieces }) => pieces === size),
    );
  refill(
    byId("tables"),
    heading,
    html("p", {}, `${total(tables)}. Values are for the side to move.`),
    html("p", { class: "row" }, badge("win"), badge("draw"), badge("loss")),
    next &&
      html("p", { class: "hint" }, "Longest wins need distance tables. This builds the next:"),
    next && command(next),
    ...sizes.map(group),
  );
}

/** @param {TableRow[]} rows */
function total(rows) {
  const sound = rows.filter((row) => !row.error);
  const positions = sound.reduce((sum, row) => sum + row.positions, 0);
  const size = sound.reduce((sum, row) => sum + row.bytes + (row.dtw?.bytes ?? 0), 0);
  return `${count(rows.length, "material")}, ${count(positions, "position")}, ${bytes(size)}`;
}

/** @param {string} variant @param {TableRow[]} rows */
function section(variant, rows) {
  const head = html("tr", {}, ...HEADINGS.map((text) => html("th", { scope: "col" }, text)));
  const body = rows.map((row) => tableRow(variant, row));
  return html(
    "details",
    { class: "card", open: "" },
    html(
      "summary",
      {},
      html("strong", {}, `${rows[0].pieces} pieces`),
      html("span", { class: "hint" }, total(rows)),
    ),
    html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)),
  );
}

/** @param {string} variant @param {TableRow} row */
function tableRow(variant, row) {
  const sides = [
    html("td", { class: "mover" }, force(row.men, row.kings, row.royals)),
    html(
      "td",
      { class: "opponent" },
      force(row.opponent_men, row.opponent_kings, row.opponent_royals),
    ),
  ];
  const attributes = { "data-material": row.material };
  if (row.error)
    return html(
      "tr",
      attributes,
      ...sides,
      html("td", { colspan: "3", class: "damaged" }, row.error),
    );
  const longest = row.longest_win;
  const example =
    longest && html("a", { href: link({ variant, fen: longest.fen }) }, plies(longest.plies));
  return html(
    "tr",
    attributes,
    ...sides,
    html("td", { class: "shares" }, ...shares(row)),
    html("td", { class: "positions" }, row.positions.toLocaleString("en")),
    html("td", { class: "longest" }, example),
  );
}

/** @param {number} men @param {number} kings @param {number} royals */
function force(men, kings, royals) {
  const parts = [royals && "royal", kings && count(kings, "king"), men && count(men, "man", "men")];
  return parts.filter(Boolean).join(", ");
}

/** A bar of the three values, and the same in figures. @param {TableRow} row */
function shares({ wins, draws, losses, positions, bounds }) {
  if (bounds) {
    const known = percent(positions - bounds.unknown, positions);
    return [html("span", { class: "hint" }, `Bounds only: a side is proved to hold in ${known}`)];
  }
  const parts = Object.entries({ win: wins, draw: draws, loss: losses });
  const segments = parts.map(([value, number]) => {
    const segment = html("span", { class: value, title: `${value}: ${count(number, "position")}` });
    segment.style.flexGrow = String((100 * number) / positions);
    return segment;
  });
  const figures = parts.map(([value, number]) =>
    html("span", {}, html("span", { class: "unseen" }, `${value} `), percent(number, positions)),
  );
  return [
    html("div", { class: "bar", "aria-hidden": "true" }, ...segments),
    html("div", { class: "figures" }, ...figures),
  ];
}

/** Only none and all are written as 0% and 100%. @param {number} part @param {number} whole */
function percent(part, whole) {
  if (part === 0 || part === whole) return part === 0 ? "0%" : "100%";
  const share = (100 * part) / whole;
  if (share < 0.1) return "<0.1%";
  return share > 99.9 ? ">99.9%" : `${share.toFixed(1)}%`;
}
