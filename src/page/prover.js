// Starts proofs and follows them. The server's list is the one truth, so every tab shows the same.

import * as api from "./api.js";
import { Latest, busyWith, changed, differs, pause } from "./changes.js";
import { Game } from "./game.js";
import { ApiError } from "./requests.js";
import { choices, choose } from "./storage.js";

const RUNNING_POLL_MS = 250;
/** Another tab may start a proof, or the server may be restarted. */
const IDLE_POLL_MS = 2000;

/** @param {Proof} proof */
export const isRunning = ({ state }) => state === "searching" || state === "checking";

export class Prover {
  /** Newest first. @type {Proof[]} */
  proofs = [];
  /** What went wrong last, and the name of any file that it is about. @type {{error: unknown, name?: string} | null} */
  fault = null;
  /** The names of the files that this page has sent, by the ids of their checks. @type {Map<string, string>} */
  names = new Map();
  /** The proof that the user has asked to stop. */
  cancelled = "";
  isStarting = false;
  /** The proofs whose moves the study has been told of. @type {Set<string>} */
  #learned = new Set();
  #polling = new Latest();
  #session;
  #study;

  /** @param {import("./session.js").Session} session @param {import("./study.js").Study} study */
  constructor(session, study) {
    this.#session = session;
    this.#study = study;
    if (choices.awaited?.name) this.names.set(choices.awaited.id, choices.awaited.name);
  }

  get running() {
    return this.proofs.find(isRunning);
  }

  advance() {
    const { proof, isOpening } = this.#session;
    if (differs("prover", choices.tool === "prover", proof, isOpening, document.hidden))
      this.#poll();
  }

  /** Proves the position on the board. @param {Omit<ProofOrder, "fen">} order */
  prove(order) {
    const { game, node } = this.#session;
    const { fen } = node.step;
    void this.#start(async () => {
      try {
        return await api.prove(game.variant, { ...order, fen });
      } catch (error) {
        if (!(error instanceof ApiError && error.code === "busy")) throw error;
        // It may be this very proof: from another tab, or from a request whose answer was lost.
        const [newest] = (await api.proofs(new AbortController().signal)).proofs;
        if (newest?.variant === game.variant && newest.fen === fen) return newest;
        throw error;
      }
    });
  }

  /** @param {File} file */
  check(file) {
    void this.#start(() => api.upload(file, this.#session.server), file.name);
  }

  /** @param {Proof} proof */
  async cancel({ id }) {
    this.cancelled = id;
    // A proof that is gone cannot be cancelled, and the next poll says so.
    await busyWith(api.cancel(id).catch(() => {}));
    this.#poll();
  }

  /** Goes to the first position of a certificate, unless the game passes through it. @param {Pick<Proof, "id" | "variant" | "fen">} proof */
  async walk({ id, variant, fen }) {
    const [session, { game, node }] = [this.#session, this.#session];
    const isOwn = (/** @type {GameNode} */ { step }) =>
      game.variant === variant && step.fen === fen;
    const own = isOwn(node) ? node : game.nodes().find(isOwn);
    if (own) return session.go({ node: own, proof: id, draft: null, page: "explorer" });
    session.open(Game.of(variant, await busyWith(api.view(variant, { fen }))), { proof: id });
  }

  /** Walks the proof of one move, which it plays if the game has the position before it. @param {Proof} proof @param {Proof["move_proofs"][number]} ofMove */
  async walkMove({ variant, fen }, { id, move, fen: after }) {
    const [session, { game }] = [this.#session, this.#session];
    const before = game.variant === variant && game.nodes().find(({ step }) => step.fen === fen);
    const isInPlay = game.side !== null && before === game.end;
    if (before && !isInPlay) await busyWith(session.tryMove(before, move));
    await this.walk({ id, variant, fen: after });
  }

  /** The proof or the check with an id, or the proof of a move. @param {string | null} wanted */
  walkable(wanted) {
    const ofMoves = this.proofs.flatMap(({ variant, move_proofs }) =>
      move_proofs.map((proof) => ({ ...proof, variant })),
    );
    return [...this.proofs, ...ofMoves].find(({ id }) => id === wanted);
  }

  /** @param {() => Promise<Proof>} request @param {string} [name] */
  async #start(request, name) {
    if (this.isStarting) return;
    [this.isStarting, this.fault] = [true, null];
    try {
      const proof = await busyWith(request());
      if (name) this.names.set(proof.id, name);
      // A list that was asked for before the proof began would not have it.
      this.#polling.begin();
      this.proofs = [proof, ...this.proofs.filter(({ id }) => id !== proof.id)];
      choose({ awaited: { id: proof.id, name } });
    } catch (error) {
      this.fault = { error, name };
    }
    this.isStarting = false;
    this.#poll();
    changed();
  }

  #poll() {
    const signal = this.#polling.begin();
    const poll = async () => {
      do {
        const { proofs } = await api.proofs(signal);
        this.#update(proofs);
        await pause(this.running ? RUNNING_POLL_MS : IDLE_POLL_MS, signal);
      } while (this.running || !document.hidden);
    };
    if (this.#session.isOpening) return;
    poll().catch((error) => {
      if (!signal.aborted) this.fault = { error };
      changed();
    });
  }

  /** @param {Proof[]} proofs */
  #update(proofs) {
    const session = this.#session;
    const find = (/** @type {string | null | undefined} */ id) =>
      proofs.find((proof) => proof.id === id);
    const followed = this.running?.id ?? choices.awaited?.id;
    this.proofs = proofs;
    if (followed && !find(followed)) {
      this.fault = {
        error: "the proof that was running is gone, as happens when the server is restarted.",
      };
      if (choices.tool !== "prover") session.tell(this.fault.error);
      choose({ awaited: null });
    }
    for (const proof of proofs.filter(({ id, moves }) => moves && !this.#learned.has(id))) {
      this.#learned.add(proof.id);
      this.#study.learn(proof);
    }
    // The study finds out why, and says it.
    if (session.proof && !this.walkable(session.proof) && this.#study.stage === "done")
      this.#study.retry();
    const awaited = find(choices.awaited?.id);
    if (awaited && !isRunning(awaited)) this.#arrive(awaited);
    changed();
  }

  /** Walks a proof that has ended, unless the user has gone on to another position, or is in a game. @param {Proof} proof */
  #arrive(proof) {
    const { game, fen, draft, page } = this.#session;
    const isShown = page === "explorer" && game.variant === proof.variant && fen === proof.fen;
    const isWanted = proof.seconds_allowed === null || (isShown && !proof.moves);
    if (proof.certificate?.walkable && draft === null && isWanted) {
      if (isShown || game.side === null) void this.walk(proof);
      else this.#session.tell("the certificate has passed its check. Proofs has it, to be walked.");
    }
    choose({ awaited: null });
  }
}
