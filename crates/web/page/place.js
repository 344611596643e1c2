// The address holds the whole state of the explorer, so links, reloads and history all work alike.

/** @type {() => void} */
let onChange = () => {};

/** @param {string} variant @param {string} [fen] @param {string[]} [moves] @returns {Place} */
export function placeOf(variant, fen = "start", moves = []) {
  return { page: "explorer", variant, fen, moves, ply: moves.length, proof: null, play: null };
}

/** @returns {Place} */
export function currentPlace() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const moves = (fields.get("moves") ?? "").split(",").filter(Boolean);
  const ply = Number.parseInt(fields.get("ply") ?? "", 10);
  const play = fields.get("play");
  return {
    page: fields.get("page") === "tables" ? "tables" : "explorer",
    variant: fields.get("variant") ?? "",
    fen: fields.get("fen") || "start",
    moves,
    ply: ply >= 0 ? Math.min(ply, moves.length) : moves.length,
    proof: fields.get("proof") || null,
    play: play === "White" || play === "Black" ? play : null,
  };
}

/** @param {Place} place */
export function link({ page, variant, fen, moves, ply, proof, play }) {
  const fields = new URLSearchParams({ variant });
  if (page !== "explorer") fields.set("page", page);
  if (fen !== "start") fields.set("fen", fen);
  if (moves.length > 0) fields.set("moves", moves.join(","));
  if (ply < moves.length) fields.set("ply", String(ply));
  if (proof) fields.set("proof", proof);
  if (play) fields.set("play", play);
  return `#${fields}`.replaceAll("%3A", ":").replaceAll("%2C", ",");
}

/** Goes to a place, as a new entry of the history. @param {Place} place */
export function go(place) {
  if (link(place) !== location.hash) history.pushState(null, "", link(place));
  onChange();
}

/** Goes to a place, as the same entry of the history. @param {Place} place */
export function replace(place) {
  history.replaceState(null, "", link(place));
  onChange();
}

/** @param {() => void} listener */
export function watchPlace(listener) {
  onChange = listener;
  addEventListener("popstate", listener);
}

/**
 * The place after the first `count` moves of a line. The rest of the line lies ahead, or else the
 * rest of the game, if the line follows it.
 * @param {Place} place @param {string[]} line @returns {Place}
 */
export function along(place, line, count = line.length) {
  const follows = line.every((move, index) => move === place.moves[place.ply + index]);
  const moves = follows ? place.moves : [...place.moves.slice(0, place.ply), ...line];
  return { ...place, moves, ply: place.ply + count };
}
