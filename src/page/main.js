// Starts the page, and keeps every part of it in step with the session.

import { isWriting } from "./address.js";
import * as api from "./api.js";
import { Audit } from "./audit.js";
import { drawBook } from "./book-card.js";
import { changed, differs, hasTasks, watchChanges } from "./changes.js";
import { drawControls, startControls } from "./controls.js";
import { drawDeletions } from "./deletions.js";
import { button, byId, html, ignoreStrayClicks, refill } from "./dom.js";
import { Editor } from "./editor.js";
import { Engine } from "./engine.js";
import { drawFileList, startFileList } from "./file-list.js";
import { Files } from "./files.js";
import { drawGameCard, startGameCard } from "./game-card.js";
import { GameSearch } from "./game-search.js";
import { drawHeader, startHeader } from "./header.js";
import { drawBestLine } from "./lines.js";
import { drawMoveList, startMoveList } from "./move-list.js";
import { drawNotes, startNotes } from "./notes.js";
import { failure, notice } from "./notices.js";
import { Opponent } from "./opponent.js";
import { drawPlay, startPlay } from "./play.js";
import { PositionView } from "./position.js";
import { startPrinting } from "./print.js";
import { drawProofs, prove, startProofList } from "./proof-list.js";
import { Prover } from "./prover.js";
import { isOffline } from "./requests.js";
import { Session } from "./session.js";
import { Stepper } from "./stepper.js";
import { Study } from "./study.js";
import { advanceTables } from "./tables.js";
import { drawTools, startTools } from "./tools.js";
import { drawValues } from "./values.js";
import { capitalised } from "./words.js";

const drawConnection = () => (byId("offline").hidden = !isOffline());

/** @param {About} server */
function start(server) {
  const session = new Session(server);
  const [study, editor, files] = [new Study(session), new Editor(session), new Files(session)];
  const [stepper, opponent] = [new Stepper(session, study), new Opponent(session, study)];
  const [engine, prover] = [new Engine(session, study), new Prover(session, study)];
  const [audit, position] = [new Audit(session), new PositionView(session, editor)];
  const search = new GameSearch(session, files);
  startHeader(session, editor, files);
  startControls(session, stepper);
  startTools(session, editor);
  startFileList(files, search);
  startGameCard(session);
  startMoveList();
  startNotes(session);
  startPlay(session);
  startPrinting(session);
  startProofList(prover, server);

  const advance = () => {
    // The study comes first, since the others ask what it knows of the position.
    for (const part of [study, opponent, engine, prover, files, audit, stepper]) part.advance();
    advanceTables(session);
  };
  const draw = () => {
    const isAsking = session.isOpening || study.stage !== "done" || opponent.isBusy;
    document.body.ariaBusy = String(isAsking || stepper.isWaiting || hasTasks() || isWriting());
    drawConnection();
    if (session.isOpening) return;
    drawHeader(session);
    drawTools(session);
    position.draw();
    editor.draw();
    drawControls(session, stepper);
    drawRemarks(session, study);
    drawDeletions(session);
    drawPlay(session, opponent);
    drawProofs(session, study, prover);
    drawGameCard(session);
    audit.draw();
    drawValues(session, study, position.board, (each_move) => prove(prover, { each_move }));
    drawBestLine(session, study);
    engine.draw();
    drawFileList(session, files, search);
    drawBook(session, files, search);
    drawNotes(session);
    // Last, since it scrolls within the room that the others leave it.
    drawMoveList(session);
  };
  watchChanges(advance, draw);
  document.addEventListener("visibilitychange", changed);
  session.start();
}

/** @param {Session} session @param {Study} study */
function drawRemarks({ remark, isKept }, study) {
  if (!differs("remarks", remark, isKept, ...study.failures)) return;
  const { what } = remark ?? {};
  const said = typeof what === "string" && html("p", {}, capitalised(what));
  const unkept = "The browser has no room to keep this game. Save it before you reload or leave.";
  const failed = study.failures.map((error) => failure(error));
  failed.at(-1)?.append(button({ class: "small" }, () => study.retry(), "Try again"));
  refill(
    byId("remarks"),
    remark && (said ? notice("remark", said) : failure(what)),
    !isKept && notice("warning", html("p", {}, unkept)),
    ...failed,
  );
}

ignoreStrayClicks();
watchChanges(() => {}, drawConnection);
api.about().then(start, (error) => refill(byId("page-error"), failure(error)));
