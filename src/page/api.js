// The server's routes.

import { ApiError, address, follow, get, post } from "./requests.js";

/** @param {string} id */
const proofPath = (id) => `api/proofs/${encodeURIComponent(id)}`;

/** @returns {Promise<About>} */
export const about = () => get("api");

/**
 * Plays a line. The view leaves out its first `known` moves. If it `unfolds`, it begins with any in `fen`.
 * @param {string} variant @param {{fen: string, moves?: string[], known?: number, unfolds?: boolean}} line
 * @param {AbortSignal} [signal] @returns {Promise<View>}
 */
export const view = (variant, { fen, moves = [], known = 0, unfolds = false }, signal) =>
  post(`page/board/${variant}`, JSON.stringify({ fen, moves, known, unfolds }), signal);

/**
 * The steps of a line, all of which must be legal.
 * @param {string} variant @param {string} fen @param {string[]} moves @param {AbortSignal} [signal]
 */
export async function steps(variant, fen, moves, signal) {
  const { steps, fault } = await view(variant, { fen, moves }, signal);
  if (fault) throw new Error(fault);
  return steps;
}

/**
 * The values of a position, with what a certificate adds to them.
 * @param {string} variant @param {string} fen @param {string | null} proof
 * @param {AbortSignal} signal @returns {Promise<Answer>}
 */
export async function query(variant, fen, proof, signal) {
  if (!proof) return get(address(`api/${variant}`, { fen }), signal);
  const answer = await get(address(`${proofPath(proof)}/query`, { fen }), signal);
  if (answer.variant === variant) return answer;
  throw new Error(`the link's proof is of another game: ${answer.variant}`);
}

/** @param {string} variant @param {string} fen @param {AbortSignal} signal @returns {Promise<Answer>} */
export const line = (variant, fen, signal) =>
  get(address(`api/${variant}`, { fen, line: 1 }), signal);

/** @param {string} variant @param {string} fen */
export const pdnLink = (variant, fen) => address(`api/${variant}/pdn`, { fen });

/** @param {string} variant @param {string} fen @param {boolean} isFlipped @param {string} [caption] */
export const diagramLink = (variant, fen, isFlipped, caption) =>
  address(`api/${variant}/diagram`, { fen, flip: isFlipped ? 1 : null, caption });

/**
 * @param {string} variant @param {string} fen @param {string | null} proof
 * @param {AbortSignal} signal @returns {Promise<Reply>}
 */
export const reply = (variant, fen, proof, signal) =>
  get(address(`api/${variant}/move`, { fen, proof }), signal);

/** @param {string} variant @param {Search} search @param {AbortSignal} signal @returns {Promise<Best>} */
export const best = (variant, search, signal) =>
  get(address(`api/${variant}/best`, { ...search }), signal);

/**
 * @param {string} variant @param {Search} search @param {AbortSignal} signal
 * @param {(best: Best) => void} onNews
 */
export const followBest = (variant, search, signal, onNews) =>
  follow(address(`api/${variant}/best`, { ...search, live: 1 }), signal, onNews);

/**
 * @param {string} variant @param {string} fen @param {string[]} moves @param {AbortSignal} signal
 * @returns {Promise<Audited>}
 */
export const audit = (variant, fen, moves, signal) =>
  post(`page/audit/${variant}`, JSON.stringify({ fen, moves }), signal);

/** @param {string} variant @param {Tree<string>} tree @returns {Promise<{pdn: string}>} */
export const save = (variant, tree) => post(`page/save/${variant}`, JSON.stringify(tree));

/** @param {string} variant @param {AbortSignal} signal @returns {Promise<TableList>} */
export const tables = (variant, signal) => get(`api/${variant}/tables`, signal);

/**
 * The file is read first, or else a fault of the disk would pass for one of the network.
 * @param {Blob} file @param {FilePart} part
 */
const bytesOf = (file, { start, end }) => file.slice(start, end).arrayBuffer();

/**
 * @param {string} variant @param {Blob} file @param {FilePart} part @param {AbortSignal} signal
 * @returns {Promise<{games: ListedGame[], bytes: number, line: number}>}
 */
export async function listGames(variant, file, part, signal) {
  const parameters = { records: part.records, line: part.line, more: Number(part.end < file.size) };
  return post(address(`page/games/${variant}`, parameters), await bytesOf(file, part), signal);
}

/**
 * @param {string} variant @param {Blob} file @param {FilePart} part @param {number} number
 * @param {AbortSignal} signal @returns {Promise<OpenedGame>}
 */
export async function openGame(variant, file, part, number, signal) {
  const parameters = { records: part.records, line: part.line, number };
  return post(address(`page/game/${variant}`, parameters), await bytesOf(file, part), signal);
}

/** @param {string} variant @param {ProofOrder} order @returns {Promise<Proof>} */
export const prove = (variant, order) =>
  post(`api/${variant}/prove`, JSON.stringify(order), undefined, false);

/** @param {Blob} file @param {About} server @returns {Promise<Proof>} */
export async function upload(file, { limits }) {
  // A browser cannot read a refusal that comes while it is still sending, so the page looks first.
  if (file.size > limits.certificate_bytes) {
    const error = `it has ${file.size} bytes, and the server's limit is ${limits.certificate_bytes}`;
    throw new ApiError({ error, code: "too_large" });
  }
  return post("api/proofs", await file.arrayBuffer(), undefined, false);
}

/** @param {AbortSignal} signal @returns {Promise<{proofs: Proof[]}>} */
export const proofs = (signal) => get("api/proofs", signal);

/** @param {string} id @returns {Promise<Proof>} */
export const cancel = (id) => post(`${proofPath(id)}/cancel`, "");

/** @param {string} id */
export const certificateLink = (id) => `${proofPath(id)}/certificate`;
