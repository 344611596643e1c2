// The row of tools, of which one is open at a time.

import { byId } from "./dom.js";

/** @typedef {"editor" | "paste" | "play" | "prover"} Tool */

/** @type {Tool[]} */
const TOOLS = ["editor", "paste", "play", "prover"];

/** @type {Tool | null} */
let open = null;
/** @type {(isEditing: boolean) => void} */
let onEditing = () => {};

export const isEditing = () => open === "editor";

/** @param {Tool | null} chosen */
export function openTool(chosen) {
  const wasEditing = isEditing();
  if (open && byId(open).contains(document.activeElement)) byId(`open-${open}`).focus();
  open = chosen;
  for (const tool of TOOLS) {
    byId(tool).hidden = tool !== open;
    byId(`open-${tool}`).ariaExpanded = String(tool === open);
  }
  if (wasEditing !== isEditing()) onEditing(isEditing());
}

/** @param {(isEditing: boolean) => void} listener */
export function startTools(listener) {
  onEditing = listener;
  for (const tool of TOOLS) {
    byId(`open-${tool}`).addEventListener("click", () => openTool(tool === open ? null : tool));
  }
}
