// The buttons, fields and keys around the board.

import * as api from "./api.js";
import { byId, onSubmit, typed } from "./dom.js";
import { attempt, copy } from "./notices.js";
import { along, currentPlace, go, placeOf } from "./place.js";
import { isEditing, openTool } from "./tools.js";

/** The button that each key presses. @type {Record<string, string | undefined>} */
const KEYS = {
  Home: "first",
  ArrowLeft: "previous",
  ArrowRight: "next",
  End: "last",
  f: "flip",
  F: "flip",
};

/** @param {import("./explorer.js").Explorer} explorer @param {() => string} variant */
export function startControls(explorer, variant) {
  const { board } = explorer;
  const onClick = (/** @type {string} */ id, /** @type {() => void} */ action) =>
    byId(id).addEventListener("click", action);
  const onStep = (/** @type {string} */ id, /** @type {(place: Place) => Place} */ step) =>
    onClick(id, () => explorer.scene && !isEditing() && go(step(explorer.scene.place)));

  onStep("first", (place) => ({ ...place, ply: 0 }));
  onStep("previous", (place) => ({ ...place, ply: Math.max(0, place.ply - 1) }));
  onStep("next", (place) => along(place, explorer.ahead().slice(0, 1)));
  onStep("last", (place) => along(place, explorer.ahead()));
  onClick("flip", () => board.setFlipped(!board.isFlipped));
  onClick("copy-link", () => void copy(byId("copy-link"), location.href));
  onClick("play-White", () => explorer.playAs("White"));
  onClick("play-Black", () => explorer.playAs("Black"));

  onField("fen-form", "fen", async ({ value }) => {
    const { fen } = await api.view(placeOf(variant(), value));
    go(placeOf(variant(), fen));
    if (isEditing()) openTool(null);
  });
  onField("move-form", "move-text", async (field) => {
    if (!explorer.scene || !field.value.trim()) return;
    const { place } = explorer.scene;
    const { played } = await api.view(along(place, [field.value.trim()]));
    field.value = "";
    go(along(place, [played[place.ply]]));
  });

  addEventListener("keydown", (event) => {
    const id = KEYS[event.key];
    const isTyping =
      event.target instanceof Element && event.target.matches("input, textarea, select");
    const isTaken = event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey;
    if (!id || isTyping || isTaken || currentPlace().page !== "explorer") return;
    event.preventDefault();
    byId(id).click();
  });
}

/** @param {string} form @param {string} id @param {(field: HTMLInputElement) => Promise<void>} action */
function onField(form, id, action) {
  onSubmit(form, () => void attempt("input-error", () => action(typed(id, HTMLInputElement))));
}
