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

/** @param {Value} value */
export const isExact = (value) => VALUES[value].least === VALUES[value].most;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} variant */
export const title = (variant) => TITLES[variant] ?? `${capitalised(variant)} draughts`;

/** @param {Color} color @returns {Color} */
export const other = (color) => (color === "White" ? "Black" : "White");

/** @param {string} fen @returns {Color} */
export const turnOf = (fen) => (fen.startsWith("W") ? "White" : "Black");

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
