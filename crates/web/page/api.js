// Requests to the server.

/** A failure that the server reported, or the lack of any response. */
export class ApiError extends Error {
  /** @param {Failure} failure */
  constructor(failure) {
    super(failure.error);
    this.code = failure.code;
    this.command = failure.command;
  }
}

/** @param {string} path @param {RequestInit} [options] */
async function send(path, options) {
  const response = await fetch(path, options).catch(() => {
    options?.signal?.throwIfAborted();
    const error = "the server does not answer; is crownhead serve still running?";
    throw new ApiError({ error, code: "no_answer" });
  });
  if (response.ok) return response;
  const bare = { error: `the server answered with status ${response.status}`, code: "internal" };
  throw new ApiError(await response.json().catch(() => bare));
}

/**
 * @param {string} path
 * @param {Record<string, string>} [parameters]
 * @param {AbortSignal} [signal]
 */
async function get(path, parameters, signal) {
  const query = parameters ? `?${new URLSearchParams(parameters)}` : "";
  return (await send(path + query, { signal })).json();
}

/** @param {string} path @param {BodyInit} body @param {AbortSignal} [signal] */
async function post(path, body, signal) {
  return (await send(path, { method: "POST", body, signal })).json();
}

/**
 * A browser cannot read a refusal that comes while it is still sending, so the page looks first.
 * @param {Blob} file @param {number} limit
 */
function within(file, limit) {
  if (file.size <= limit) return file;
  const error = `it has ${file.size} bytes, and the server's limit is ${limit}`;
  throw new ApiError({ error, code: "too_large" });
}

/** @param {string} id */
const proofPath = (id) => `api/proofs/${encodeURIComponent(id)}`;

/** @returns {Promise<About>} */
export const about = () => get("api");

/** @param {Place} place @param {AbortSignal} [signal] @returns {Promise<View>} */
export const view = ({ variant, fen, moves, ply }, signal) =>
  post(`page/board/${variant}`, JSON.stringify({ fen, moves, ply }), signal);

/**
 * The values of a position, with what the place's certificate adds to them.
 * @param {Place} place @param {string} fen @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
export async function query({ variant, proof }, fen, signal) {
  if (!proof) return get(`api/${variant}`, { fen }, signal);
  const answer = await get(`${proofPath(proof)}/query`, { fen }, signal);
  if (answer.variant === variant) return answer;
  throw new Error(`the link's proof is of another game: ${answer.variant}`);
}

/** @param {Place} place @param {string} fen @param {AbortSignal} signal @returns {Promise<Answer>} */
export const line = ({ variant }, fen, signal) => get(`api/${variant}`, { fen, line: "1" }, signal);

/** @param {Place} place @param {string} fen */
export const pdnLink = ({ variant }, fen) => `api/${variant}/pdn?${new URLSearchParams({ fen })}`;

/** @param {Place} place @param {string} fen @param {AbortSignal} signal @returns {Promise<Reply>} */
export const reply = ({ variant, proof }, fen, signal) =>
  get(`api/${variant}/move`, proof ? { fen, proof } : { fen }, signal);

/**
 * @param {string} variant @param {AbortSignal} signal
 * @returns {Promise<{tables: TableRow[], command: string | null}>}
 */
export const tables = (variant, signal) => get(`api/${variant}/tables`, undefined, signal);

/**
 * @param {string} variant @param {Blob} text @param {About} server
 * @returns {Promise<{games: PastedGame[], is_cut: boolean}>}
 */
export const paste = async (variant, text, server) =>
  post(`page/paste/${variant}`, within(text, server.limits.body_bytes));

/** @param {string} variant @param {string} fen @param {number} seconds @returns {Promise<Proof>} */
export const prove = (variant, fen, seconds) =>
  post(`api/${variant}/prove`, JSON.stringify({ fen, seconds }));

/** @param {Blob} file @param {About} server @returns {Promise<Proof>} */
export const upload = async (file, server) =>
  post("api/proofs", within(file, server.limits.certificate_bytes));

/** @returns {Promise<{proofs: Proof[]}>} */
export const proofs = () => get("api/proofs");

/** @param {string} id @returns {Promise<Proof>} */
export const cancel = (id) => post(`${proofPath(id)}/cancel`, "");

/** @param {string} id */
export const certificateLink = (id) => `${proofPath(id)}/certificate`;
