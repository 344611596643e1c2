// The panel of proofs, and the notice that one is being walked.

import { link } from "./address.js";
import * as api from "./api.js";
import { differs } from "./changes.js";
import { bringIntoView, button, byId, html, onClick, onFile, refill, typed } from "./dom.js";
import { turnOf } from "./fen.js";
import { attempt, failure, notice } from "./notices.js";
import { isRunning } from "./prover.js";
import { ApiError } from "./requests.js";
import { choices, choose } from "./storage.js";
import { bytes, count, duration, isExact, outcome, title } from "./words.js";

/** @typedef {import("./prover.js").Prover} Prover */

const STOPS = {
  finished: "",
  time: "Out of time. ",
  memory: "Out of memory. ",
  cancelled: "Cancelled. ",
};

const seconds = typed("prove-seconds", HTMLInputElement);
const claim = typed("prove-claim", HTMLSelectElement);

/** Proves the position on the board, in the time that the panel gives. @param {Prover} prover @param {Pick<ProofOrder, "claim" | "each_move">} question */
export function prove(prover, question) {
  choose({ tool: "prover" });
  if (seconds.reportValidity()) prover.prove({ seconds: seconds.valueAsNumber, ...question });
}

/** @param {Prover} prover @param {About} server */
export function startProofList(prover, { limits }) {
  seconds.max = String(limits.proof_seconds);
  seconds.valueAsNumber = Math.min(seconds.valueAsNumber, limits.proof_seconds);
  onClick("prove", () => prover.running || prove(prover, { claim: claim.value || undefined }));
  onFile("certificate-file", (file) => prover.check(file));
}

/**
 * @param {import("./session.js").Session} session @param {import("./study.js").Study} study
 * @param {Prover} prover
 */
export function drawProofs(session, study, prover) {
  const { proofs, running, fault, isStarting } = prover;
  byId("prove").ariaDisabled = String(isStarting || running !== undefined);
  byId("open-prover").classList.toggle("running", running !== undefined);
  if (differs("prover's fault", fault)) {
    refill(byId("prover-error"), fault && failure(fault.error, fault.name));
    if (fault) bringIntoView(byId("prover-error"));
  }
  if (differs("proofs", proofs.map((proof) => `${proof.id} ${isRunning(proof)}`).join())) {
    refill(byId("proofs"), ...proofs.map((proof) => row(prover, proof)));
  }
  if (running) drawProgress(running, prover.cancelled === running.id);

  if (differs("awaited proof", choices.awaited?.id) && choices.awaited) {
    bringIntoView(byId("proofs").firstElementChild);
  }

  const walked = prover.walkable(session.proof);
  const isOutside = study.answer(session.node)?.in_certificate === false;
  if (!differs("walk", session.proof, walked?.id, isOutside)) return;
  const words = isOutside ? "This position is not in it." : "Each move shows what is proved of it.";
  const walking =
    session.proof &&
    notice(
      "walking",
      html("p", {}, html("strong", {}, "Walking a checked certificate."), ` ${words}`),
      walked && button({ class: "small" }, () => void prover.walk(walked), "To its start"),
      download(session.proof),
      button({ class: "small" }, () => session.go({ proof: null }), "Leave"),
    );
  refill(byId("walk-status"), walking);
}

/** @param {string} id */
const download = (id) =>
  html("a", { class: "button small", href: api.certificateLink(id), download: "" }, "Download");

/** What a proof was asked. @param {Proof} proof */
function question({ claim: asked, each_move, seconds_allowed }) {
  if (seconds_allowed === null) return "A certificate";
  if (each_move) return "Each move";
  return [...claim.options].find(({ value }) => value === (asked ?? ""))?.text;
}

/** @param {Prover} prover @param {Proof} proof */
function row(prover, proof) {
  const { variant, fen } = proof;
  const walker = (/** @type {Proof["move_proofs"][number]} */ ofMove) => {
    const walk = () => void attempt("prover-error", () => prover.walkMove(proof, ofMove));
    return button({ class: "small walk-move" }, walk, `Walk ${ofMove.move}`);
  };
  const progress = [
    html("progress", { id: "proof-progress", "aria-label": "Time used" }),
    button({ id: "cancel-proof", class: "small" }, () => void prover.cancel(proof), "Cancel"),
    html("p", { id: "proof-news", class: "hint" }),
    html("p", { id: "proof-forecast", class: "hint" }),
  ];
  return html(
    "li",
    { "data-state": isRunning(proof) ? "running" : proof.state },
    html(
      "p",
      { class: "hint" },
      html("span", { class: "question" }, question(proof)),
      ` · ${title(variant)} `,
      html("a", { href: link({ variant, fen }), class: "fen" }, fen),
    ),
    html("div", { class: "row" }, ...(isRunning(proof) ? progress : ending(prover, proof))),
    proof.move_proofs.length > 0 && html("div", { class: "row" }, ...proof.move_proofs.map(walker)),
    !isRunning(proof) && proof.forecast && html("p", { class: "hint" }, outlook(proof)),
  );
}

/** @param {Proof} proof @param {boolean} isCancelled */
function drawProgress(proof, isCancelled) {
  const { state, seconds, seconds_allowed: allowed, nodes, trying } = proof;
  const bar = typed("proof-progress", HTMLProgressElement);
  if (state === "searching" && allowed) bar.value = seconds / allowed;
  else bar.removeAttribute("value");
  const search = `${Math.floor(seconds)} of ${allowed} s, ${count(nodes, "node")}`;
  const goal = trying ? `; trying to show that ${trying}` : "";
  const searching = isCancelled ? "Stopping…" : search + goal;
  byId("proof-news").textContent = state === "searching" ? searching : "Checking the certificate…";
  byId("proof-forecast").textContent = state === "searching" ? outlook(proof) : "";
}

/** @param {Proof} proof */
function outlook({ forecast }) {
  if (!forecast) return "";
  const [least, most] = forecast.cpu_seconds.map(duration);
  return `The whole proof may take ${least} to ${most} on one core.`;
}

/** @param {Prover} prover @param {Proof} proof */
function ending(prover, proof) {
  const { id, fen, value, stop, certificate, seconds, moves } = proof;
  if (proof.failure) return [failure(new ApiError(proof.failure), prover.names.get(id))];
  const reason = STOPS[stop ?? "finished"];
  const settled = moves?.filter(({ value }) => isExact(value)).length;
  const ofMoves = moves && ` ${settled} of its ${count(moves.length, "move")} are settled.`;
  if (!certificate) return [html("p", {}, reason, ofMoves || "Nothing is proved.")];
  if (!certificate.checked) {
    return [
      html("p", {}, `${reason}Its certificate is not checked, and proves nothing yet.`),
      download(id),
    ];
  }
  const { positions, parts } = certificate;
  const extent =
    parts > 0
      ? `${count(positions, "lemma")} in ${count(parts, "part")}`
      : count(positions, "position");
  const answer = proof.claim_is_true === null ? "" : ` The claim is ${proof.claim_is_true}.`;
  return [
    html(
      "p",
      {},
      reason,
      html("strong", {}, `Proved: ${outcome(value, turnOf(fen))}.`),
      answer,
      ofMoves,
      html(
        "span",
        { class: "hint" },
        ` ${extent}, ${bytes(certificate.bytes)}, ${seconds.toFixed(1)}\u00a0s`,
      ),
    ),
    certificate.walkable && button({ class: "small" }, () => void prover.walk(proof), "Walk"),
    download(id),
  ];
}
