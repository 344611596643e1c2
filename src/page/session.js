// What the page shows: a game, and a place in it. The address and the shelf follow every change.

import { currentPlace, link, watchAddress, write } from "./address.js";
import * as api from "./api.js";
import { Latest, changed } from "./changes.js";
import { turnOf } from "./fen.js";
import { Game, lineFrom, movesOf, newId, pathTo } from "./game.js";
import { startMatch } from "./match.js";
import * as shelf from "./shelf.js";
import { choices } from "./storage.js";

/** @typedef {Partial<Pick<Session, "node" | "page" | "proof" | "draft">>} Change */

export class Session {
  /** @type {Place["page"]} */
  page = "explorer";
  /** The certificate being walked. @type {string | null} */
  proof = null;
  /** The FEN of a position that is being set up, and may not be legal yet. @type {string | null} */
  draft = null;
  /** Whether the server has yet to read the link. Until then, the game is not the one to show. */
  isOpening = true;
  /** What was wrong with the link. @type {unknown} */
  linkFault = null;
  /** What the user is told until the next step. @type {{what: unknown} | null} */
  remark = null;
  /** What can be undone, the latest last. @type {Deletion[]} */
  deletions = [];
  /** Whether the browser has kept the game. */
  isKept = true;
  #opening = new Latest();

  /** @param {About} server */
  constructor(server) {
    this.server = server;
    this.game = Game.atStart(this.#variantNamed(server.default_variant) ?? server.variants[0]);
    this.node = this.game.root;
  }

  start() {
    watchAddress(() => void this.#followAddress());
    watchOtherTabs(this);
    void this.#followAddress();
  }

  get variant() {
    return this.#variantNamed(this.game.variant) ?? this.server.variants[0];
  }

  /** The position on the board. */
  get fen() {
    return this.draft ?? this.node.step.fen;
  }

  get hidesValues() {
    return choices.hidesValues && this.game.side !== null;
  }

  /** Whether the user may choose the move on the board. */
  get mayMove() {
    return this.game.side === null || this.game.side === turnOf(this.node.step.fen);
  }

  /** The link of the board, with the line that it is on. */
  link(page = this.page) {
    const { game, node, draft, proof } = this;
    if (draft !== null) return link({ variant: game.variant, page, fen: draft });
    const [played, first] = [pathTo(node), game.root.step.fen];
    return link({
      variant: game.variant,
      page,
      fen: first === this.variant.start ? "start" : first,
      moves: movesOf([...played, ...lineFrom(node)]),
      ply: played.length,
      proof,
      play: game.side,
    });
  }

  /** @param {Change} change @param {boolean} [isNew] Whether Back returns to the present place. */
  go(change, isNew = true) {
    this.#opening.begin();
    Object.assign(this, change, { isOpening: false, linkFault: null });
    if (isNew) this.remark = null;
    this.#record(isNew);
  }

  /** Shows another game, at its end. @param {Game} game @param {Change} [change] */
  open(game, change = {}, isNew = true) {
    this.#take(game);
    this.go({ node: game.end, page: "explorer", proof: null, draft: null, ...change }, isNew);
  }

  /** Changes the game. @template T @param {(game: Game) => T} change */
  edit(change) {
    const result = change(this.game);
    this.game.revision += 1;
    this.game.isOwn = true;
    this.isKept = shelf.put(this.game);
    return result;
  }

  /** Changes the game, and stays where it is. @param {(game: Game) => void} change */
  amend(change) {
    this.edit(change);
    if (!this.isOpening) this.#record(false);
  }

  /** Makes moves from the board. Those that the game lacks become a branch. @param {Step[]} steps */
  play(steps, isNew = true) {
    const isMatch = this.game.side !== null;
    if (isMatch && (!this.mayMove || steps.length > 1)) {
      return this.tell("the program makes its own moves; Stop ends the game against it.");
    }
    const node = this.edit((game) => {
      const last = steps.reduce((node, step) => game.add(node, step), this.node);
      if (isMatch) game.endAt(last);
      return last;
    });
    this.go({ node }, isNew);
  }

  /** As `play`, for moves that the server has yet to draw. @param {string[]} moves */
  async playMoves(moves) {
    const { game, node } = this;
    const steps = await api.steps(game.variant, node.step.fen, moves);
    if (this.node === node) this.play(steps);
  }

  /**
   * Shows another move from a node as a variation, which leaves even a game in play as it is.
   * @param {GameNode} from @param {string} move
   */
  async tryMove(from, move) {
    const { game, node } = this;
    const [step] = await api.steps(game.variant, from.step.fen, [move]);
    if (this.node === node) this.go({ node: this.edit((game) => game.add(from, step)) });
  }

  /** @param {unknown} what Words, or an error. */
  tell(what) {
    this.remark = { what };
    changed();
  }

  /** A link may outlive its proof, and the tables still have their say. @param {unknown} reason */
  dropProof(reason) {
    [this.proof, this.remark] = [null, { what: reason }];
    this.#record(false);
  }

  /** @param {string} name */
  #variantNamed(name) {
    return this.server.variants.find(({ variant }) => variant === name);
  }

  /** @param {Game} game */
  #take(game) {
    this.game = game;
    this.isKept = shelf.put(game);
  }

  /** @param {boolean} isNew */
  #record(isNew) {
    write({ game: this.game.id, node: this.node.id, draft: this.draft }, this.link(), isNew);
    changed();
  }

  async #followAddress() {
    const [signal, place] = [this.#opening.begin(), currentPlace()];
    /** @type {Visit | null} */
    const visit = history.state;
    const { page, proof } = place;
    this.remark = null;
    const known = visit && shelf.find(visit.game);
    if (visit && known) {
      const node = known.nodes().find(({ id }) => id === visit.node) ?? known.root;
      return this.open(known, { node, page, proof, draft: visit.draft }, false);
    }
    this.isOpening = true;
    changed();
    const { game, fault } = await this.#read(place, visit?.game ?? newId(), signal);
    if (signal.aborted) return;
    const node = [game.root, ...lineFrom(game.root)][place.ply] ?? game.end;
    if (place.play && !fault) startMatch(game, place.play);
    const gone = "the browser no longer has this game, so only the line of its link is shown.";
    this.#take(game);
    Object.assign(this, { node, page, proof, draft: null, isOpening: false, linkFault: fault });
    if (visit && place.moves.length > 0) this.remark = { what: gone };
    // A faulty link stays in the address bar, where it can be put right.
    if (fault) changed();
    else this.#record(false);
  }

  /**
   * As much of a link as can be read.
   * @param {Place} place @param {string} id @param {AbortSignal} signal
   * @returns {Promise<{game: Game, fault: unknown}>}
   */
  async #read({ variant: name, fen, moves }, id, signal) {
    const variant = this.#variantNamed(name || this.server.default_variant);
    try {
      if (!variant) throw new Error(`it names no game of this program: ${name}`);
      const view = await api.view(variant.variant, { fen, moves }, signal);
      const fault =
        view.fault === null ? null : `it stops before ply ${view.steps.length + 1}: ${view.fault}`;
      return { game: Game.of(variant.variant, view, id), fault };
    } catch (fault) {
      return { game: Game.atStart(variant ?? this.variant), fault };
    }
  }
}

/** Takes over what another tab does to the same game, so that neither undoes the other. @param {Session} session */
function watchOtherTabs(session) {
  shelf.watchShelf((id) => {
    const game = id === session.game.id && shelf.find(id);
    if (!game) return;
    const wasAtEnd = session.game.match && session.node === session.game.end;
    const node = game.nodes().find((node) => node.id === session.node.id);
    session.game = game;
    session.go({ node: wasAtEnd || !node ? game.end : node }, false);
  });
}
