// Steps through the game, and past its end along the proved line. A step that has to wait for that line
// is owed, so that none is dropped.

import { changed } from "./changes.js";
import { lineFrom } from "./game.js";

export class Stepper {
  /** Steps forward, or back if it is negative. Infinity is the way to the end of the line. */
  #owed = 0;
  /** The node from which they are owed, or null while a link is being opened. @type {GameNode | null} */
  #from = null;
  /** Whether the next step is a new entry of the history, as that of a held key is not. */
  #isNew = true;
  #session;
  #study;

  /** @param {import("./session.js").Session} session @param {import("./study.js").Study} study */
  constructor(session, study) {
    this.#session = session;
    this.#study = study;
  }

  get isWaiting() {
    return this.#owed !== 0;
  }

  get canGoOn() {
    return this.#session.node.children.length > 0 || this.#study.ahead()?.length !== 0;
  }

  /** @param {number} steps 1 or -1, or Infinity either way for an end. */
  step(steps, isHeld = false) {
    const { draft, isOpening, node } = this.#session;
    if (draft !== null) return;
    this.#owed = Number.isFinite(this.#owed + steps) ? this.#owed + steps : steps;
    [this.#from, this.#isNew] = [isOpening ? null : node, !isHeld];
    changed();
  }

  /** Goes to another move from the same position. Tells whether there is any. @param {1 | -1} direction */
  sidestep(direction) {
    const { node, draft } = this.#session;
    const siblings = draft === null ? (node.parent?.children ?? []) : [];
    const next = siblings[siblings.indexOf(node) + direction];
    if (next) this.#session.go({ node: next });
    return siblings.length > 1;
  }

  /** Takes one of the steps that are owed, if it can. */
  advance() {
    const { node, game, isOpening } = this.#session;
    if (this.#owed === 0 || isOpening) return;
    const [owed, [child]] = [this.#from && this.#from !== node ? 0 : this.#owed, node.children];
    const ahead = owed > 0 && !child ? this.#study.ahead() : [];
    this.#from = node;
    if (!ahead) return;
    const isToEnd = !Number.isFinite(owed);
    const go = (/** @type {GameNode} */ node) => this.#session.go({ node }, this.#isNew);
    if (owed < 0 && node.parent) go(isToEnd ? game.root : node.parent);
    else if (owed > 0 && child) go(isToEnd ? (lineFrom(child).at(-1) ?? child) : child);
    else if (ahead.length > 0) this.#session.play(isToEnd ? ahead : [ahead[0]], this.#isNew);
    this.#from = this.#session.node;
    this.#owed = isToEnd || this.#from === node ? 0 : owed - Math.sign(owed);
    changed();
  }
}
