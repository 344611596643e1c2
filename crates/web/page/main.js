// Starts the page, and shows whatever place the address names.

import * as api from "./api.js";
import { startControls } from "./controls.js";
import { byId, html, refill, typed } from "./dom.js";
import { Explorer } from "./explorer.js";
import { failure } from "./notices.js";
import { startPaste } from "./paste.js";
import { currentPlace, go, link, placeOf, watchPlace } from "./place.js";
import { showTables } from "./tables.js";
import { title } from "./words.js";

/** @param {About} server */
function start(server) {
  const chooser = typed("variant", HTMLSelectElement);
  const explorer = new Explorer(server, refresh);
  let showing = new AbortController();

  /** Requests for the last place are dropped, which stops the server's work on them. */
  async function refresh() {
    showing.abort();
    showing = new AbortController();
    const { signal } = showing;
    const place = currentPlace();
    place.variant ||= server.default_variant;
    const variant = server.variants.find((known) => known.variant === place.variant);
    chooser.value = variant ? place.variant : server.default_variant;
    showHeader({ ...place, variant: chooser.value });
    document.body.ariaBusy = "true";
    refill(byId("page-error"));
    try {
      if (!variant) throw new Error(`the link names no game of this program: ${place.variant}`);
      await (place.page === "tables"
        ? showTables(variant, signal)
        : explorer.show(place, variant, signal));
    } catch (error) {
      if (!signal.aborted) showFailure(error, place, chooser.value);
    }
    if (!signal.aborted) document.body.ariaBusy = "false";
  }

  refill(
    chooser,
    ...server.variants.map(({ variant }) => html("option", { value: variant }, title(variant))),
  );
  chooser.addEventListener("change", () =>
    go({ ...placeOf(chooser.value), page: currentPlace().page }),
  );
  startControls(explorer, () => chooser.value);
  startPaste(server, () => chooser.value);
  watchPlace(refresh);
  void refresh();
}

/** @param {Place} place */
function showHeader(place) {
  const subject = place.page === "tables" ? "Tables" : (place.moves[place.ply - 1] ?? place.fen);
  document.title = `${subject} · ${title(place.variant)} · crownhead`;
  byId("home").setAttribute("href", link(placeOf(place.variant)));
  for (const page of /** @type {Place["page"][]} */ (["explorer", "tables"])) {
    byId(page).hidden = page !== place.page;
    byId(`to-${page}`).setAttribute("href", link({ ...place, page }));
    byId(`to-${page}`).ariaCurrent = page === place.page ? "page" : null;
  }
}

/**
 * Takes the page away, since what it shows belongs to another place.
 * @param {unknown} error @param {Place} place @param {string} variant
 */
function showFailure(error, place, variant) {
  const notice = failure(error);
  notice.append(html("a", { href: link(placeOf(variant)) }, "Go to the starting position"));
  byId(place.page).hidden = true;
  refill(byId("page-error"), notice);
}

api.about().then(start, (error) => refill(byId("page-error"), failure(error)));
