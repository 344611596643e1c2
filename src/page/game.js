// A game as a tree of moves. Pasted, played and analysed games are all of this one kind.

/** @returns {Notes} */
const noNotes = () => ({ mark: "", glyphs: [], preface: [], comments: [], ends_line: false });

export const newId = () => Math.random().toString(36).slice(2);

/** The nodes behind the first, up to this one. @param {GameNode} node */
export function pathTo(node) {
  const path = [];
  for (let on = node; on.parent; on = on.parent) path.push(on);
  return path.reverse();
}

/** The nodes with which a node's own line goes on. @param {GameNode} node */
export function lineFrom(node) {
  const line = [];
  for (let on = node; on.children.length > 0 && !on.notes.ends_line; on = on.children[0]) {
    line.push(on.children[0]);
  }
  return line;
}

/** @param {GameNode[]} nodes */
export const movesOf = (nodes) => nodes.map(({ step }) => step.move);

export class Game {
  /** The user's game against the program, which goes on while there is no result. @type {Match | null} */
  match = null;
  /** Whether it has work of the user's in it, and so is kept until the user deletes it. */
  isOwn = false;
  /** Counts the changes, so that what is drawn of it can be told from what it is. */
  revision = 0;
  #nextId = 1;

  /** @param {string} id @param {string} variant @param {Tree<Step>} tree */
  constructor(id, variant, { fen, plies_before, tags, result, introduction, moves }) {
    this.id = id;
    this.variant = variant;
    this.tags = tags;
    this.result = result;
    const step = { move: "", fen, routes: [], captured: [] };
    /** @type {GameNode} */
    this.root = { id: 0, parent: null, children: [], ply: plies_before, step, notes: introduction };
    const nodes = [this.root];
    for (const { parent, step, ...rest } of moves) {
      const node = Object.assign(this.#append(nodes[parent], step), rest);
      this.#nextId = Math.max(this.#nextId, node.id + 1);
      nodes.push(node);
    }
  }

  /** A game of one line. @param {string} variant @param {Opening} opening */
  static of(variant, { start, plies_before, steps }, id = newId()) {
    const moves = steps.map((step, parent) => ({ parent, step, notes: noNotes() }));
    const tree = { fen: start, plies_before, tags: [], result: null, moves };
    return new Game(id, variant, { ...tree, introduction: noNotes() });
  }

  /** @param {Variant} variant */
  static atStart({ variant, start }) {
    return Game.of(variant, { start, plies_before: 0, steps: [] });
  }

  /** @param {string} id @param {StoredGame} stored */
  static restore(id, { variant, tree, match, isOwn, rating }) {
    const game = Object.assign(new Game(id, variant, tree), { match, isOwn });
    game.root.rating = rating;
    return game;
  }

  /** @returns {StoredGame} */
  store() {
    const { variant, match, isOwn, root } = this;
    const tree = this.tree(({ id, step, notes, rating, finding }) => {
      return { id, step, notes, rating, finding };
    });
    return { variant, tree, match, isOwn, rating: root.rating };
  }

  /**
   * @template S
   * @param {(node: GameNode) => Omit<TreeMove<S>, "parent">} describe @returns {Tree<S>}
   */
  tree(describe) {
    const { root, tags, result } = this;
    const nodes = this.nodes();
    const places = new Map(nodes.map((node, place) => [node, place]));
    const moves = nodes.slice(1).map((node) => {
      return { ...describe(node), parent: places.get(node.parent ?? root) ?? 0 };
    });
    const start = { fen: root.step.fen, plies_before: root.ply, introduction: root.notes };
    return { ...start, tags, result, moves };
  }

  /** Each node stands behind its parent, and behind those that it is a variation of. */
  nodes() {
    const nodes = [this.root];
    for (const node of nodes) nodes.push(...node.children);
    return nodes;
  }

  /** The last node of the game itself. */
  get end() {
    return lineFrom(this.root).at(-1) ?? this.root;
  }

  /** The side that the user is playing just now. */
  get side() {
    return this.result === null ? (this.match?.side ?? null) : null;
  }

  /** A position with the moves that led to it, on which repetitions depend. @param {GameNode} node */
  history(node) {
    return [this.root.step.fen, ...movesOf(pathTo(node))].join(" ");
  }

  /** The node behind a move, which is a new branch unless the tree has it. @param {GameNode} parent @param {Step} step */
  add(parent, step) {
    const known = parent.children.find((child) => child.step.move === step.move);
    return known ?? this.#append(parent, step);
  }

  /** Makes the way to a node the main line. @param {GameNode} node */
  promote(node) {
    for (let on = node; on.parent; on = on.parent) {
      on.parent.children = [on, ...on.parent.children.filter((child) => child !== on)];
      on.parent.notes.ends_line = false;
    }
  }

  /** Makes a node the last of the game. What was played beyond it stays as variations. @param {GameNode} node */
  endAt(node) {
    this.end.notes.ends_line = false;
    this.promote(node);
    node.notes.ends_line = true;
  }

  /**
   * A result ends the main line where it is, unless the game has no moves yet. None opens it again.
   * @param {Winner | null} result
   */
  setResult(result) {
    this.result = result;
    // The server writes the tag, since what it must say depends on the game.
    this.setTag("Result", "");
    const { end } = this;
    end.notes.ends_line = result !== null && (end !== this.root || end.children.length > 0);
  }

  /** @param {string} name */
  tag(name) {
    return tagOf(this.tags, name);
  }

  /** An empty value removes the tag. @param {string} name @param {string} value */
  setTag(name, value) {
    const isNamed = (/** @type {Tag} */ [own]) => own.toLowerCase() === name.toLowerCase();
    const old = this.tags.find(isNamed);
    if (!value) this.tags = this.tags.filter((tag) => !isNamed(tag));
    else if (old) old[1] = value;
    else this.tags.push([name, value]);
  }

  /** @param {GameNode} parent @param {Step} step */
  #append(parent, step) {
    const ply = parent.ply + 1;
    /** @type {GameNode} */
    const node = { id: this.#nextId++, parent, children: [], ply, step, notes: noNotes() };
    parent.children.push(node);
    return node;
  }
}

/** The value of a tag, unless it only stands in for one that is unknown. @param {Tag[]} tags @param {string} name */
export function tagOf(tags, name) {
  const value = tags.find(([own]) => own.toLowerCase() === name.toLowerCase())?.[1] ?? "";
  return /[^\s?*.-]/.test(value) ? value : "";
}
