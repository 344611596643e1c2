// Starts and follows proofs, and lists those that the server keeps.

import * as api from "./api.js";
import { byId, button, html, onFile, refill, typed } from "./dom.js";
import { attempt, failure, notice } from "./notices.js";
import { go, link, placeOf } from "./place.js";
import { isEditing, openTool } from "./tools.js";
import { bytes, count, outcome, title, turnOf } from "./words.js";

const POLL_MS = 250;

const STOPS = {
  finished: "",
  time: "Out of time. ",
  memory: "Out of memory. ",
  cancelled: "Cancelled. ",
};

/** @param {Proof} proof */
const isRunning = ({ state }) => state === "searching" || state === "checking";

/** @param {Proof} proof @returns {Place} */
const rootOf = ({ variant, fen, id }) => ({ ...placeOf(variant, fen), proof: id });

export class Prover {
  /** @type {Proof[]} */
  #proofs = [];
  /** The proof or certificate that this page asked for, to be walked when it is ready. */
  #awaited = "";
  #timer = 0;
  #listed = "";
  #seconds = typed("prove-seconds", HTMLInputElement);
  #scene;

  /** @param {About} server @param {() => Scene | null} scene */
  constructor(server, scene) {
    this.#scene = scene;
    this.#seconds.max = String(server.limits.proof_seconds);
    this.#seconds.valueAsNumber = Math.min(
      this.#seconds.valueAsNumber,
      server.limits.proof_seconds,
    );
    byId("prove").addEventListener("click", () => this.prove());
    byId("open-prover").addEventListener("click", () => this.#poll());
    onFile("certificate-file", (file) => this.#start(() => api.upload(file, server)));
    this.#poll();
  }

  /** Proves the position on the board. */
  prove() {
    const scene = this.#scene();
    openTool("prover");
    if (!scene || !this.#seconds.reportValidity()) return;
    this.#start(() => api.prove(scene.place.variant, scene.view.fen, this.#seconds.valueAsNumber));
  }

  /** Says that a certificate is being walked. @param {Scene} scene */
  walkStatus({ place, answer }) {
    if (!place.proof) return null;
    const proof = this.#proofs.find(({ id }) => id === place.proof);
    const isOutside = answer?.in_certificate === false;
    const words = isOutside
      ? "This position is not in it."
      : "Each move shows what is proved of it.";
    return notice(
      "walking",
      html("p", {}, html("strong", {}, "Walking a checked certificate."), ` ${words}`),
      proof && button({ class: "small" }, () => go(rootOf(proof)), "To its start"),
      html(
        "a",
        { class: "button small", href: api.certificateLink(place.proof), download: "" },
        "Download",
      ),
      button({ class: "small" }, () => go({ ...place, proof: null }), "Leave"),
    );
  }

  /** @param {() => Promise<Proof>} request */
  #start(request) {
    void attempt("prover-error", async () => {
      this.#awaited = (await request()).id;
      this.#poll();
    });
  }

  #poll() {
    clearTimeout(this.#timer);
    api.proofs().then(
      ({ proofs }) => this.#update(proofs),
      (error) => refill(byId("prover-error"), failure(error)),
    );
  }

  /** @param {Proof[]} proofs */
  #update(proofs) {
    this.#proofs = proofs;
    const running = proofs.find(isRunning);
    // Rebuilding the list at every poll would take a button away in the middle of a click.
    const listed = proofs.map((proof) => `${proof.id} ${isRunning(proof)}`).join();
    if (listed !== this.#listed) refill(byId("proofs"), ...proofs.map((proof) => this.#row(proof)));
    this.#listed = listed;
    typed("prove", HTMLButtonElement).disabled = running !== undefined;
    byId("open-prover").classList.toggle("running", running !== undefined);
    clearTimeout(this.#timer);
    if (running) {
      showProgress(running);
      this.#timer = setTimeout(() => this.#poll(), POLL_MS);
    }
    const ended = proofs.find((proof) => proof.id === this.#awaited && !isRunning(proof));
    if (ended) this.#arrive(ended);
  }

  /** Walks a proof that has ended, unless the user has gone on to another position. @param {Proof} proof */
  #arrive(proof) {
    this.#awaited = "";
    const scene = this.#scene();
    if (!proof.certificate?.walkable || isEditing()) return;
    if (proof.seconds_allowed === null) go(rootOf(proof));
    else if (scene?.place.variant === proof.variant && scene.view.fen === proof.fen) {
      go({ ...scene.place, proof: proof.id });
    }
  }

  /** @param {Proof} proof */
  #row(proof) {
    const position = html(
      "a",
      { href: link(placeOf(proof.variant, proof.fen)), class: "fen" },
      proof.fen,
    );
    const cancel = () =>
      void attempt("prover-error", async () => void (await api.cancel(proof.id)));
    const progress = [
      html("progress", { id: "proof-progress", "aria-label": "Time used" }),
      button({ id: "cancel-proof", class: "small" }, cancel, "Cancel"),
      html("p", { id: "proof-news", class: "hint" }),
    ];
    return html(
      "li",
      { "data-state": isRunning(proof) ? "running" : proof.state },
      html("p", { class: "hint" }, `${title(proof.variant)} `, position),
      html("div", { class: "row" }, ...(isRunning(proof) ? progress : ending(proof))),
    );
  }
}

/** @param {Proof} proof */
function showProgress({ state, seconds, seconds_allowed: allowed, nodes, trying }) {
  const bar = typed("proof-progress", HTMLProgressElement);
  if (state === "searching" && allowed) bar.value = seconds / allowed;
  else bar.removeAttribute("value");
  const search = `${Math.floor(seconds)} of ${allowed} s, ${count(nodes, "node")}`;
  const goal = trying ? `; trying to show that ${trying}` : "";
  byId("proof-news").textContent =
    state === "searching" ? search + goal : "Checking the certificate…";
}

/** @param {Proof} proof */
function ending(proof) {
  const { id, fen, value, stop, certificate, seconds } = proof;
  if (proof.failure) return [failure(new api.ApiError(proof.failure))];
  const reason = STOPS[stop ?? "finished"];
  if (!certificate) return [html("p", {}, `${reason}Nothing is proved.`)];
  const size = `${count(certificate.positions, "position")}, ${bytes(certificate.bytes)}, ${seconds.toFixed(1)} s`;
  return [
    html(
      "p",
      {},
      reason,
      html("strong", {}, `Proved: ${outcome(value, turnOf(fen))}.`),
      ` ${size}`,
    ),
    certificate.walkable && button({ class: "small" }, () => go(rootOf(proof)), "Walk"),
    html("a", { class: "button small", href: api.certificateLink(id), download: "" }, "Download"),
  ];
}
