// Values, games and quantities in words.

/** @type {Record<string, string | undefined>} */
const TITLES = {
  english: "English checkers",
  pool: "Pool checkers",
  philosophy: "Philosophy shogi checkers",
  "german-majority": "German, majority capture",
  "english-6x6": "English 6×6",
  "international-6x6": "International 6×6",
};

/**
 * Each value's name, its sign, and the range that it allows from 0 for a loss to 2 for a win.
 * @type {Record<Value, {name: string, sign: string, least: number, most: number}>}
 */
export const VALUES = {
  win: { name: "Win", sign: "▲", least: 2, most: 2 },
  draw: { name: "Draw", sign: "=", least: 1, most: 1 },
  loss: { name: "Loss", sign: "▼", least: 0, most: 0 },
  "at-least-draw": { name: "At least a draw", sign: "≥", least: 1, most: 2 },
  "at-most-draw": { name: "At most a draw", sign: "≤", least: 0, most: 1 },
  unknown: { name: "Unknown", sign: "?", least: 0, most: 2 },
};

/** @type {Color[]} */
export const COLORS = ["White", "Black"];

/** The signs of the common glyphs. @type {Record<number, string | undefined>} */
const GLYPHS = { 1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!", 7: "★", 10: "=", 13: "∞" };

const MOST_MOVES_NAMED = 4;

/** @param {Value} value */
export const isExact = (value) => VALUES[value].least === VALUES[value].most;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} variant */
export const title = (variant) => TITLES[variant] ?? `${capitalised(variant)} draughts`;

/** @param {Color} color @returns {Color} */
export const other = (color) => (color === "White" ? "Black" : "White");

/** What a value for the side to move says of the game. @param {Value} value @param {Color} turn */
export function outcome(value, turn) {
  return {
    win: `${turn} wins`,
    draw: "Draw",
    loss: `${other(turn)} wins`,
    "at-least-draw": `${turn} cannot lose`,
    "at-most-draw": `${other(turn)} cannot lose`,
    unknown: "Unknown",
  }[value];
}

/** @param {Winner} result */
export const resultWords = (result) => (result === "draw" ? "Drawn" : `${result} won`);

/** Why a game is over. @param {Ending} ending */
export function ending({ result, reason, detail }) {
  const loser = result === "White" ? "Black" : "White";
  const reasons = {
    no_moves: `${loser} has no move left.`,
    resignation: `${loser} resigned.`,
    repetition: "The position has occurred three times.",
    move_limit: "The moves of a move-count rule have been made.",
    one_against_one: "One piece stands against one.",
  };
  return detail ?? reasons[reason];
}

/** What a move is proved to give up, as the rest of a sentence about it. @param {Mistake} mistake */
export function lapse({ before, after, better }) {
  const lost = isExact(before) ? `the ${before}` : "at least a draw";
  const result =
    after === "loss" ? "it loses" : `it is ${after === "draw" ? "only" : "at most"} a draw`;
  // It owns up to the moves that it leaves out, since the best may be among them.
  const names = better.slice(
    0,
    better.length > MOST_MOVES_NAMED ? MOST_MOVES_NAMED - 1 : undefined,
  );
  if (better.length > names.length) names.push(count(better.length - names.length, "other move"));
  const list = new Intl.ListFormat("en-GB").format(names);
  const keepers = list && ` ${list} ${better.length === 1 ? "keeps" : "keep"} it.`;
  return `gives up ${lost}: ${result}.${keepers}`;
}

/** @param {Finding} finding */
export function verdictOn(finding) {
  if ("better" in finding) {
    const line = finding.punishment?.join(" ");
    return `Proved: this ${lapse(finding)}${line ? ` It is met by ${line}.` : ""}`;
  }
  const fall = `${signed(finding.before)} to ${signed(finding.after)}`;
  return `Likely a mistake, not proved: the engine’s score falls from ${fall}. It prefers ${finding.line[0]}.`;
}

/** A move's mark and glyphs. @param {Notes} notes */
export const marksOf = ({ mark, glyphs }) => mark + glyphs.map(glyph).join("");

/** @param {number} number */
export const glyph = (number) => GLYPHS[number] ?? ` $${number}`;

/** @param {number} score */
export function signed(score) {
  const size = Math.abs(score).toFixed(2);
  return size === "0.00" ? size : `${score > 0 ? "+" : "−"}${size}`;
}

/** @param {number} number @param {string} one */
export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** @param {number} number */
export const plies = (number) => count(number, "ply", "plies");

/** @param {number} number */
export function bytes(number) {
  const scale = Math.min(Math.floor(Math.log10(Math.max(number, 1)) / 3), 4);
  const scaled = (number / 1000 ** scale).toLocaleString("en", { maximumSignificantDigits: 3 });
  return `${scaled}\u00a0${["B", "kB", "MB", "GB", "TB"][scale]}`;
}

/** @param {Pick<Piece, "color" | "kind">} piece */
export const pieceName = ({ color, kind }) => `${color} ${kind === "royal" ? "royal piece" : kind}`;

/** A rough time, in the largest unit of which it has two. @param {number} seconds */
export function duration(seconds) {
  const units = Object.entries({ year: 31_557_600, day: 86_400, hour: 3600, minute: 60 });
  const [unit, size] = units.find(([, size]) => seconds >= 2 * size) ?? ["second", 1];
  return count(Math.ceil(Number((seconds / size).toPrecision(2))), unit);
}
