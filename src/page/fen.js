// The pieces of a FEN as the server writes it, and back.

/** @type {Record<Piece["kind"], string>} */
const PREFIXES = { man: "", king: "K", royal: "R" };

/** @param {string} fen @returns {Color} */
export const turnOf = (fen) => (fen.startsWith("W") ? "White" : "Black");

/** @param {string} fen @returns {Piece[]} */
export function piecesOf(fen) {
  const [, ...lists] = fen.split(":");
  return lists.flatMap((list) => {
    const names = list.slice(1).split(",").filter(Boolean);
    return names.map((name) => {
      const kind = name[0] === "K" ? "king" : name[0] === "R" ? "royal" : "man";
      return { color: turnOf(list), kind, square: name.slice(PREFIXES[kind].length) };
    });
  });
}

/** @param {Color} turn @param {Piece[]} pieces */
export function fenOf(turn, pieces) {
  const list = (/** @type {Color} */ side) =>
    pieces
      .filter(({ color }) => color === side)
      .map(({ kind, square }) => PREFIXES[kind] + square)
      .join(",");
  return `${turn[0]}:W${list("White")}:B${list("Black")}`;
}
