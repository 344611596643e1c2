// Sends requests, and sends them again for as long as the server does not answer or is busy.

import { changed, pause } from "./changes.js";

const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 2000;
/** What a proxy says while the server behind it is away. */
const GATEWAY_STATUSES = [502, 503, 504];

/** A failure that the server reported. */
export class ApiError extends Error {
  /** @param {Failure} failure */
  constructor(failure) {
    super(failure.error);
    this.code = failure.code;
    this.command = failure.command;
  }
}

class NoAnswer extends Error {}

/** @returns {never} */
function lose() {
  throw new NoAnswer();
}

let isAway = false;

/** Whether the last request got no answer. */
export const isOffline = () => isAway;

/** @param {boolean} isLost */
function noteAnswer(isLost) {
  if (isLost === isAway) return;
  isAway = isLost;
  changed();
}

/** @param {string} path @param {RequestInit} options */
async function send(path, options) {
  const response = await fetch(path, options).catch(lose);
  if (response.ok) return response;
  const failure = await response.json().catch(() => null);
  if (failure?.code) throw new ApiError(failure);
  const { status, headers } = response;
  const isCutShort = headers.get("content-type") === "application/json";
  if (isCutShort || GATEWAY_STATUSES.includes(status)) lose();
  throw new ApiError({ error: `the server answered with status ${status}`, code: "internal" });
}

/**
 * @template T
 * @param {() => Promise<T>} attempt @param {AbortSignal | undefined} signal
 * @param {boolean} waitsForTurn
 */
async function persist(attempt, signal, waitsForTurn) {
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    try {
      const result = await attempt();
      noteAnswer(false);
      signal?.throwIfAborted();
      return result;
    } catch (error) {
      signal?.throwIfAborted();
      noteAnswer(error instanceof NoAnswer);
      const isBusy = error instanceof ApiError && error.code === "busy";
      if (!(error instanceof NoAnswer) && !(isBusy && waitsForTurn)) throw error;
    }
    await pause(wait, signal);
  }
}

/** @param {string} path @param {Record<string, string | number | null | undefined>} parameters */
export function address(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? null) !== null);
  return `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** @param {string} path @param {AbortSignal} [signal] */
export const get = (path, signal) =>
  persist(async () => (await send(path, { signal })).json().catch(lose), signal, true);

/** @param {string} path @param {BodyInit} body @param {AbortSignal} [signal] */
export function post(path, body, signal, waitsForTurn = true) {
  const options = { method: "POST", body, signal };
  return persist(async () => (await send(path, options)).json().catch(lose), signal, waitsForTurn);
}

/**
 * Hands on each object of a response that has one a line.
 * @template T
 * @param {string} path @param {AbortSignal} signal @param {(news: T) => void} onNews
 */
export function follow(path, signal, onNews) {
  const attempt = async () => {
    const { body } = await send(path, { signal });
    const reader = (body ?? lose()).pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; ;) {
      const { done, value } = await reader.read().catch(lose);
      signal.throwIfAborted();
      if (done) return;
      const lines = (rest + value).split("\n");
      rest = lines.pop() ?? "";
      const news = lines.map((line) => JSON.parse(line)).at(-1);
      if (news?.code) throw new ApiError(news);
      if (news) onNews(news);
    }
  };
  return persist(attempt, signal, true);
}
