// The games of a file by position: an opening book. A look-up does not depend on the size of the file.

/** @typedef {BookEntry & {moves: Map<number, BookEntry>}} BookPosition */

/** @returns {BookEntry} */
const noGames = () => ({ games: [], results: { White: 0, draw: 0, Black: 0 } });

/** A game counts once, however often it comes back. @param {BookEntry} entry @param {FiledGame} game */
function countOnce(entry, game) {
  if (entry.games.at(-1) === game) return;
  entry.games.push(game);
  if (game.result) entry.results[game.result] += 1;
}

/** @param {BookPosition} position @param {FiledGame} game @param {number} ply */
function enter(position, game, ply) {
  countOnce(position, game);
  const next = game.keys.at(ply + 1);
  if (next === undefined) return;
  const move = position.moves.get(next) ?? noGames();
  position.moves.set(next, move);
  countOnce(move, game);
}

/** @param {number} key @param {FiledGame | undefined} game */
function positionOf(key, game) {
  /** @type {BookPosition} */
  const position = { ...noGames(), moves: new Map() };
  game?.keys.forEach((own, ply) => own === key && enter(position, game, ply));
  return position;
}

/** One map holds only some millions of keys. */
const MAPS = 64;

export class Book {
  /** Most positions are in one game only, which then stands for them. @type {Map<number, BookPosition | FiledGame>[]} */
  #maps = Array.from({ length: MAPS }, () => new Map());

  /** The games that cannot be replayed, and so have no positions. */
  leftOut = 0;

  /** @param {FiledGame} game */
  add(game) {
    if (game.plies === null) this.leftOut += 1;
    game.keys.forEach((key, ply) => {
      const map = this.#maps[key % MAPS];
      const known = map.get(key) ?? game;
      if (known === game) return void map.set(key, game);
      const position = "moves" in known ? known : positionOf(key, known);
      map.set(key, position);
      enter(position, game, ply);
    });
  }

  /** The games that have a position, and its moves by the keys that they lead to. @param {number} key */
  at(key) {
    const known = this.#maps[key % MAPS].get(key);
    return known && "moves" in known ? known : positionOf(key, known);
  }
}
