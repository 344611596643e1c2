// The choice of the game, and the links between the pages.

import { link } from "./address.js";
import { differs } from "./changes.js";
import { byId, html, refill, typed } from "./dom.js";
import { Game } from "./game.js";
import { failure } from "./notices.js";
import { title } from "./words.js";

/** @typedef {import("./session.js").Session} Session */

/** @type {Place["page"][]} */
const PAGES = ["explorer", "tables"];

const chooser = typed("variant", HTMLSelectElement);

/**
 * @param {Session} session @param {import("./editor.js").Editor} editor
 * @param {import("./files.js").Files} files
 */
export function startHeader(session, editor, files) {
  const { variants } = session.server;
  refill(
    chooser,
    ...variants.map(({ variant }) => html("option", { value: variant }, title(variant))),
  );
  chooser.addEventListener("change", () => {
    const variant = variants[chooser.selectedIndex];
    const isAdvised = session.page === "explorer" && files.mayBe(variant.variant);
    session.open(Game.atStart(variant), { page: session.page });
    if (isAdvised) files.readAs(variant.variant);
  });
  // A link holds one line of the game. Within this tab, the pages share all of it.
  const onLink = (/** @type {string} */ id, /** @type {() => void} */ action) =>
    byId(id).addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      action();
    });
  onLink("home", () => session.open(Game.atStart(session.variant)));
  for (const page of PAGES) onLink(`to-${page}`, () => editor.finish(() => session.go({ page })));
}

/** @param {Session} session */
export function drawHeader(session) {
  const { game, node, fen, page, proof, linkFault } = session;
  if (differs("link's fault", linkFault)) {
    refill(byId("page-error"), linkFault !== null && failure(linkFault, "The link"));
  }
  if (!differs("header", node, fen, page, proof, game.revision)) return;
  chooser.value = game.variant;
  const subject = page === "tables" ? "Tables" : node.step.move || fen;
  document.title = `${subject} · ${title(game.variant)} · crownhead`;
  byId("home").setAttribute("href", link({ variant: game.variant }));
  for (const other of PAGES) {
    byId(other).hidden = other !== page;
    byId(`to-${other}`).setAttribute("href", session.link(other));
    byId(`to-${other}`).ariaCurrent = other === page ? "page" : null;
  }
}
