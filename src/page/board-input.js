// Turns clicks, drags and keys on the board into picks and drops.

/** A pointer that moves less than this is a click. */
const DRAG_PIXELS = 6;

/** @param {EventTarget | null} target */
function squareOf(target) {
  const cell = target instanceof Element ? target.closest("[data-square]") : null;
  return cell?.getAttribute("data-square") ?? null;
}

/** @param {import("./board.js").Board} board @param {() => BoardUser} user */
export function listen(board, user) {
  let hasDragged = false;
  board.element.addEventListener("click", (event) => {
    const square = squareOf(event.target);
    // A drag that ends where it began also ends in a click. A key's click has no count.
    if (hasDragged && event.detail > 0) return;
    if (square) user().pick(square);
    else user().cancel();
  });
  board.element.addEventListener("pointerdown", (event) => {
    const square = squareOf(event.target);
    hasDragged = false;
    if (!square || !event.isPrimary || event.button !== 0 || !user().canLift(square)) return;
    drag(board, user(), square, event, () => (hasDragged = true));
  });
  board.element.addEventListener("focusin", (event) => {
    for (const cell of board.cells.values()) cell.tabIndex = cell === event.target ? 0 : -1;
  });
  // After a click the focus leaves the board, so that the arrow keys step through the game.
  board.element.addEventListener("mousedown", (event) => {
    event.preventDefault();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  });
  board.element.addEventListener("keydown", (event) => {
    const square = squareOf(event.target);
    if (!square || event.altKey || event.metaKey || !event.key.startsWith("Arrow")) return;
    event.preventDefault();
    board.cells.get(neighbour(board, square, event.key))?.focus();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") user().cancel();
  });
}

/**
 * @param {import("./board.js").Board} board @param {BoardUser} user @param {string} from
 * @param {PointerEvent} down @param {() => void} onLift
 */
function drag(board, user, from, down, onLift) {
  const listening = new AbortController();
  /** @type {SVGElement | null | undefined} */
  let piece = null;
  const move = (/** @type {PointerEvent} */ event) => {
    const [x, y] = [event.clientX - down.clientX, event.clientY - down.clientY];
    if (!piece && Math.hypot(x, y) >= DRAG_PIXELS) {
      onLift();
      user.lift(from);
      piece = board.cells.get(from)?.querySelector("svg");
      piece?.classList.add("lifted");
    }
    piece?.style.setProperty("translate", `${x}px ${y}px`);
  };
  const end = (/** @type {PointerEvent} */ event) => {
    listening.abort();
    if (!piece) return;
    piece.classList.remove("lifted");
    piece.style.removeProperty("translate");
    const under = document.elementFromPoint(event.clientX, event.clientY);
    // On a square that is not played on, the piece goes back to its own.
    const to = board.element.contains(under) ? (squareOf(under) ?? from) : null;
    if (event.type === "pointerup") user.drop(from, to);
  };
  addEventListener("pointermove", move, { signal: listening.signal });
  addEventListener("pointerup", end, { signal: listening.signal });
  addEventListener("pointercancel", end, { signal: listening.signal });
}

/**
 * Up and down keep a square's place in its row, so that they undo each other on a chequered board.
 * @param {import("./board.js").Board} board @param {string} square @param {string} key
 */
function neighbour(board, square, key) {
  const row = (/** @type {number} */ y) =>
    [...board.cells.keys()]
      .filter((name) => board.locate(name).y === y)
      .sort((one, other) => board.locate(one).x - board.locate(other).x);
  const { y } = board.locate(square);
  const [right, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1] }[key] ?? [0, 1];
  const target = row(y + down);
  return target[Math.min(row(y).indexOf(square) + right, target.length - 1)] ?? square;
}
