// The user's game against the program: its beginning, its strength and its end.

import { choices, choose } from "./storage.js";
import { other } from "./words.js";

/** How far the engine searches at each level, from 1. @type {{name: string, limit: Partial<Search>}[]} */
export const LEVELS = [
  { name: "1 ply", limit: { depth: 1 } },
  { name: "3 plies", limit: { depth: 3 } },
  { name: "6 plies", limit: { depth: 6 } },
  { name: "half a second", limit: { seconds: 0.5 } },
  { name: "3 seconds", limit: { seconds: 3 } },
];

/** What the Termination tag says of each ending. @type {Record<string, string | undefined>} */
const TERMINATIONS = {
  resignation: "resignation",
  repetition: "repetition",
  move_limit: "move-count rule",
};

/** Has the user play on from the end of a game. @param {import("./game.js").Game} game @param {Color} side */
export function startMatch(game, side) {
  const [{ level }, today] = [choices, new Date()];
  const date = [today.getFullYear(), today.getMonth() + 1, today.getDate()];
  game.match = { side, level, accepted: null, reply: null, reason: null };
  game.setTag("Event", "Game against crownhead");
  game.setTag("Date", date.map((part) => String(part).padStart(2, "0")).join("."));
  game.setTag(side, "Player");
  setLevel(game, level);
  game.endAt(game.end);
  choose({ isFlipped: side === "Black" });
}

/** @param {import("./game.js").Game} game @param {number} level */
export function setLevel(game, level) {
  if (!game.match) return;
  game.match.level = level;
  game.setTag(other(game.match.side), `crownhead, level ${level}`);
}

/** @param {import("./game.js").Game} game @param {Ending} ending */
export function endMatch(game, { result, reason, detail }) {
  game.setResult(result);
  game.setTag("Termination", TERMINATIONS[reason] ?? "normal");
  if (game.match) Object.assign(game.match, { reason, detail });
}

/** Leaves the game unfinished, to be analysed. @param {import("./game.js").Game} game */
export function leaveMatch(game) {
  game.match = null;
  game.end.notes.ends_line = game.end.children.length > 0;
}
