// Play against the program, and the warning when a move gives up the value.

import * as api from "./api.js";
import { button, html } from "./dom.js";
import { notice } from "./notices.js";
import { along, go, link, replace } from "./place.js";
import { VALUES, count, other } from "./words.js";

/** Lets the user's own move be seen before the reply. */
const PAUSE_MS = 250;
const MOST_MOVES_NAMED = 4;

const SOURCES = {
  tables: "best play by the tables",
  proof: "the certificate’s move",
  value: "which keeps the value, though it may not be best",
  engine: "the engine’s guess",
};

/** The link of the place at which the user chose to play on after a warning. */
let accepted = "";
/** The program's last move, and the link of the place that it led to. */
let lastReply = { at: "", words: "" };

/** How the last move lowered the value, if that is certain. @param {Scene} scene */
function mistake({ view, earlier }) {
  const played = earlier?.moves.find(({ move }) => move === view.last?.move);
  if (!earlier || !played || VALUES[played.value].most >= VALUES[earlier.value].least) return null;
  const better = earlier.moves.filter(
    ({ value }) => VALUES[value].least >= VALUES[earlier.value].least,
  );
  return { played, before: earlier.value, better: better.map(({ move }) => move) };
}

/** @param {Scene} scene */
export function isProgramsTurn({ place, view }) {
  return place.play === other(view.turn) && place.ply === place.moves.length && !view.result;
}

/** Whether the program waits for the user to take a mistake back. @param {Scene} scene */
function isWaiting(scene) {
  return isProgramsTurn(scene) && mistake(scene) !== null && accepted !== link(scene.place);
}

/** Goes back to the last position in which the mover was to choose. @param {Scene} scene */
function takeBack({ place, view }) {
  const ply = Math.max(0, place.ply - (place.play === view.turn ? 2 : 1));
  go({ ...place, moves: place.moves.slice(0, ply), ply });
}

/** Owns up to the moves that it leaves out, since the best may be among them. @param {string[]} moves */
function keepers(moves) {
  const names = moves.length > MOST_MOVES_NAMED ? moves.slice(0, MOST_MOVES_NAMED - 1) : [...moves];
  if (moves.length > names.length) names.push(count(moves.length - names.length, "other move"));
  const list = new Intl.ListFormat("en-GB").format(names);
  return `${list} ${moves.length === 1 ? "keeps" : "keep"} it.`;
}

/** @param {Scene} scene */
export function warning(scene) {
  const found = mistake(scene);
  if (!found) return null;
  const { played, before, better } = found;
  const lost = before === "win" ? "the win" : "the draw";
  const result =
    played.value === "loss"
      ? "it loses"
      : `it is ${played.value === "draw" ? "only" : "at most"} a draw`;
  const playOn = () => {
    accepted = link(scene.place);
    replace(scene.place);
  };
  return notice(
    "warning",
    html(
      "p",
      {},
      html("strong", {}, `${played.move} gives up ${lost}:`),
      ` ${result}.`,
      better.length > 0 && ` ${keepers(better)}`,
    ),
    isWaiting(scene) &&
      button({ id: "retract", class: "primary" }, () => takeBack(scene), "Take it back"),
    isWaiting(scene) && button({ id: "play-on" }, playOn, "Play on"),
  );
}

/** @param {Scene} scene */
export function playStatus(scene) {
  const { place, view } = scene;
  if (!place.play) return null;
  let words = lastReply.at === link(place) ? lastReply.words : "";
  if (view.result) words = result(view.result, view.turn === place.play);
  else if (isProgramsTurn(scene) && !isWaiting(scene)) words = "The program is thinking…";
  else if (view.occurrences >= 3)
    words += " The position has now occurred three times, which is a draw in match play.";
  return notice(
    "playing",
    html("p", {}, html("strong", {}, `You play ${place.play}.`), ` ${words}`),
    place.ply > 0 &&
      !isWaiting(scene) &&
      button({ class: "small" }, () => takeBack(scene), "Take back"),
    button({ class: "small" }, () => go({ ...place, play: null }), "Stop"),
  );
}

/** @param {Value} value For the side to move. @param {boolean} isUsersTurn */
function result(value, isUsersTurn) {
  if (value === "draw") return "The game is drawn.";
  return (value === "win") === isUsersTurn ? "You have won." : "The program has won.";
}

/**
 * Makes the program's move, if one is due. The move takes over the entry of the history, since
 * going back to the program's turn would only bring the same move again.
 * @param {Scene} scene @param {AbortSignal} signal
 */
export async function reply(scene, signal) {
  if (!isProgramsTurn(scene) || isWaiting(scene)) return;
  const pause = new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  const { move, source } = await api.reply(scene.place, scene.view.fen, signal);
  await pause;
  if (signal.aborted || !move || !source) return;
  const next = along(scene.place, [move]);
  const reason = scene.view.moves.length === 1 ? "which was forced" : SOURCES[source];
  lastReply = { at: link(next), words: `The program played ${move}, ${reason}.` };
  replace(next);
}
