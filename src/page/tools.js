// The row of tools, of which one is open at a time.

import { bringIntoView, byId, onClick } from "./dom.js";
import { choices, choose } from "./storage.js";

/** @type {(Tool | "editor")[]} */
const TOOLS = ["editor", "paste", "notes", "play", "prover"];

/** @param {import("./session.js").Session} session @param {import("./editor.js").Editor} editor */
export function startTools(session, editor) {
  for (const tool of TOOLS) {
    onClick(`open-${tool}`, () => {
      const isEditing = session.draft !== null;
      if (tool === "editor" && !isEditing) return editor.begin();
      const closes = tool === "editor" || (tool === choices.tool && !isEditing);
      editor.finish(() => {
        choose({ tool: closes ? null : tool });
        if (!closes) bringIntoView(byId(tool));
        else if (isEditing) bringIntoView(byId("verdict"));
      });
    });
  }
}

/** @param {import("./session.js").Session} session */
export function drawTools({ draft }) {
  const open = draft === null ? choices.tool : "editor";
  byId("explorer").classList.toggle("has-tool", open !== null);
  for (const tool of TOOLS) {
    const [panel, opener] = [byId(tool), byId(`open-${tool}`)];
    if (tool !== open && panel.contains(document.activeElement))
      opener.focus({ preventScroll: true });
    panel.hidden = tool !== open;
    opener.ariaExpanded = String(tool === open);
  }
}
