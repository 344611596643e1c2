// The buttons, fields and keys around the board.

import * as api from "./api.js";
import { differs } from "./changes.js";
import { byId, onClick, onSubmit, refill, typed } from "./dom.js";
import { Game } from "./game.js";
import { attempt, copy } from "./notices.js";
import { choices, choose } from "./storage.js";

/** @typedef {import("./session.js").Session} Session */
/** @typedef {import("./stepper.js").Stepper} Stepper */

const STEPS = [
  { id: "first", key: "Home", steps: -Infinity },
  { id: "previous", key: "ArrowLeft", steps: -1 },
  { id: "next", key: "ArrowRight", steps: 1 },
  { id: "last", key: "End", steps: Infinity },
];

const flip = () => choose({ isFlipped: !choices.isFlipped });

/** Whether a key belongs to the element that has the focus. @param {KeyboardEvent} event */
function isTyping({ target, key }) {
  const isSideways = key === "ArrowLeft" || key === "ArrowRight";
  // Up and down still choose in a menu.
  if (target instanceof HTMLSelectElement) return !isSideways;
  if (target instanceof HTMLTextAreaElement) return true;
  if (!(target instanceof HTMLInputElement) || /checkbox|file/.test(target.type)) return false;
  return target.value !== "" || !STEPS.some((step) => step.key === key);
}

/** @param {Session} session @param {Stepper} stepper */
export function startControls(session, stepper) {
  for (const { id, steps } of STEPS) onClick(id, () => stepper.step(steps));
  onClick("flip", flip);
  onClick(
    "copy-link",
    () => void copy(byId("copy-link"), new URL(session.link(), location.href).href),
  );

  onField("fen-form", "fen", async (field) => {
    const { variant } = session.game;
    session.open(Game.of(variant, await api.view(variant, { fen: field.value, unfolds: true })));
    field.value = session.fen;
    field.blur();
  });
  onField("move-form", "move-text", async (field) => {
    const move = field.value.trim();
    if (move) await session.playMoves([move]);
    if (field.value.trim() === move) field.value = "";
  });

  addEventListener("keydown", (event) => {
    const { key, repeat, altKey, ctrlKey, metaKey } = event;
    const isTaken = event.defaultPrevented || altKey || ctrlKey || metaKey || isTyping(event);
    if (isTaken || session.page !== "explorer") return;
    const step = STEPS.find((step) => step.key === key);
    if (step) stepper.step(step.steps, repeat);
    else if (key === "f" || key === "F") flip();
    else if (key !== "ArrowUp" && key !== "ArrowDown") return;
    else if (!stepper.sidestep(key === "ArrowUp" ? -1 : 1)) return;
    event.preventDefault();
  });
}

/** @param {Session} session @param {Stepper} stepper */
export function drawControls({ node, fen }, stepper) {
  for (const { id, steps } of STEPS) {
    byId(id).ariaDisabled = String(steps < 0 ? !node.parent : !stepper.canGoOn);
  }
  if (!differs("fen", node, fen)) return;
  typed("fen", HTMLInputElement).value = fen;
  refill(byId("input-error"));
}

/** @param {string} form @param {string} id @param {(field: HTMLInputElement) => Promise<void>} action */
function onField(form, id, action) {
  onSubmit(form, () => void attempt("input-error", () => action(typed(id, HTMLInputElement))));
}
