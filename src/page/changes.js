// Whatever changes the state says so here, and the whole page is then brought up to date with it.

let advance = () => {};
let draw = () => {};
let isUpdating = false;
let isStale = false;
let isPressed = false;
let tasks = 0;
/** @type {Map<string, unknown[]>} */
const drawnFrom = new Map();

/**
 * @param {() => void} onAdvance Starts the work that the state calls for. It may change the state.
 * @param {() => void} onDraw
 */
export function watchChanges(onAdvance, onDraw) {
  [advance, draw] = [onAdvance, onDraw];
  // A button that is redrawn between its press and its release would get no click.
  addEventListener("pointerdown", ({ target, button }) => {
    const control = target instanceof Element && target.closest("button:not(.square)");
    isPressed = button === 0 && Boolean(control);
  });
  for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
    addEventListener(type, () => {
      if (isPressed) setTimeout(changed);
      isPressed = false;
    });
  }
}

export function changed() {
  isStale = true;
  if (isUpdating) return;
  isUpdating = true;
  try {
    while (isStale) {
      isStale = false;
      advance();
      if (!isStale && !isPressed) draw();
    }
  } finally {
    isUpdating = false;
  }
}

/**
 * Whether any of the things that a part of the page rests on is another than when it last asked.
 * @param {string} part @param {unknown[]} things
 */
export function differs(part, ...things) {
  const old = drawnFrom.get(part);
  drawnFrom.set(part, things);
  return old?.length !== things.length || things.some((thing, index) => thing !== old[index]);
}

/** Counts the page as busy until the work is done. @template T @param {Promise<T>} work */
export async function busyWith(work) {
  tasks += 1;
  changed();
  try {
    return await work;
  } finally {
    tasks -= 1;
    changed();
  }
}

export const hasTasks = () => tasks > 0;

/** Work of which only the latest counts. */
export class Latest {
  #controller = new AbortController();

  /** Drops the earlier work, which also stops the server's part in it. */
  begin() {
    this.#controller.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }
}

/** @param {number} milliseconds @param {AbortSignal} [signal] */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}
