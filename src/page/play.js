// Begins games against the program, and says how each stands.

import { differs } from "./changes.js";
import { bringIntoView, button, html, onClick, refill, byId, typed } from "./dom.js";
import { turnOf } from "./fen.js";
import { Game, pathTo } from "./game.js";
import { LEVELS, endMatch, leaveMatch, setLevel, startMatch } from "./match.js";
import { failure, notice } from "./notices.js";
import { choices, choose } from "./storage.js";
import { COLORS, ending, lapse, other } from "./words.js";

/** @typedef {import("./session.js").Session} Session */
/** @typedef {import("./opponent.js").Opponent} Opponent */

const SOURCES = {
  tables: "best play by the tables",
  proof: "the certificate’s move",
  record: "the record’s move",
  value: "which keeps the value, though it may not be best",
  engine: "the engine’s guess",
};

/** @param {Session} session */
export function startPlay(session) {
  const [level, hide] = [typed("level", HTMLSelectElement), typed("hide-values", HTMLInputElement)];
  refill(level, ...LEVELS.map(({ name }, index) => html("option", {}, `${index + 1}: ${name}`)));
  hide.checked = choices.hidesValues;
  level.addEventListener("change", () => {
    choose({ level: level.selectedIndex + 1 });
    if (session.game.side) session.amend((game) => setLevel(game, choices.level));
  });
  hide.addEventListener("change", () => choose({ hidesValues: hide.checked }));
  for (const side of COLORS) {
    onClick(`new-${side}`, () => begin(session, Game.atStart(session.variant), side));
    onClick(`play-${side}`, () => begin(session, continuation(session), side));
  }
}

/**
 * A new game with the moves up to the board. Where those end the game, it begins again.
 * @param {Session} session
 */
function continuation({ game, node, variant }) {
  const reason = node === game.end ? game.match?.reason : null;
  const isOver = Boolean(node.view?.end) || (reason && reason !== "resignation");
  if (game.root.view?.end) return Game.atStart(variant);
  const steps = isOver ? [] : pathTo(node).map(({ step }) => step);
  return Game.of(game.variant, { start: game.root.step.fen, plies_before: game.root.ply, steps });
}

/** @param {Session} session @param {Game} game @param {Color} side */
function begin(session, game, side) {
  startMatch(game, side);
  session.open(game, { proof: session.proof });
  choose({ tool: null });
  bringIntoView(byId("board"));
}

/** The last position in which the user chose a move. @param {Game} game */
function lastChoice({ end, side }) {
  const before = end.parent;
  return before && turnOf(before.step.fen) !== side ? before.parent : before;
}

/** @param {Session} session */
function takeBack(session) {
  const node = lastChoice(session.game);
  if (!node) return;
  session.edit((game) => game.endAt(node));
  session.go({ node });
}

/** @param {Session} session @param {Opponent} opponent */
export function drawPlay(session, opponent) {
  const { game, node } = session;
  const level = game.side ? game.match?.level : choices.level;
  if (level && differs("level", level)) typed("level", HTMLSelectElement).selectedIndex = level - 1;
  const [mistake, { isWaiting, fault }] = [opponent.mistake(node), opponent];
  const facts = [game, game.revision, node, isWaiting, fault, JSON.stringify(mistake)];
  if (!differs("play", ...facts, session.hidesValues)) return;
  const isAsked = isWaiting && node === game.end;
  const accept = () => session.amend(({ match }) => match && (match.accepted = node.id));
  // An audit has already said it in the list of moves.
  const isListed = node.finding && "better" in node.finding;
  const warning =
    mistake &&
    (isAsked || !(session.hidesValues || isListed)) &&
    notice(
      "warning",
      html("p", {}, html("strong", {}, node.step.move), ` ${lapse(mistake)}`),
      isAsked &&
        button({ id: "retract", class: "small primary" }, () => takeBack(session), "Take it back"),
      isAsked && button({ id: "play-on", class: "small" }, accept, "Play on"),
    );
  const trouble = fault !== null && failure(fault);
  if (trouble) trouble.append(button({ class: "small" }, () => opponent.retry(), "Try again"));
  refill(byId("play-status"), !isAsked && status(session, opponent), warning, trouble);
  // On a phone the warning lies below the board, and the program waits for an answer to it.
  bringIntoView(document.getElementById("retract"));
}

/** @param {Session} session @param {Opponent} opponent */
function status(session, opponent) {
  const { game, node, variant } = session;
  const { match, end, result } = game;
  if (!match) return null;
  const action = (
    /** @type {string} */ id,
    /** @type {string} */ label,
    /** @type {() => void} */ act,
  ) => button({ id, class: "small" }, act, label);
  if (result) {
    const words = { [match.side]: "You have won.", draw: "The game is drawn." }[result];
    const reason = match.reason && ending({ result, reason: match.reason, detail: match.detail });
    const again = () => begin(session, Game.atStart(variant), other(match.side));
    return notice(
      "playing",
      html("p", {}, html("strong", {}, words ?? "The program has won."), reason && ` ${reason}`),
      action("new-game", `New game as ${other(match.side)}`, again),
    );
  }
  let words = "Your move.";
  if (node !== end) words = session.mayMove ? "A move here takes the later ones back." : "";
  else if (opponent.hasTurn) words = "The program is thinking…";
  else if (match.reply?.node === end.id) {
    const { source } = match.reply;
    words = `The program played ${end.step.move}, ${source ? SOURCES[source] : "which was forced"}.`;
  }
  const resign = () => {
    session.edit(() => endMatch(game, { result: other(match.side), reason: "resignation" }));
    session.go({ node: end }, node !== end);
  };
  const back = action("take-back", "Take back", () => takeBack(session));
  back.ariaDisabled = String(!lastChoice(game));
  return notice(
    "playing",
    html("p", {}, html("strong", {}, `You play ${match.side}.`), ` ${words}`),
    node === end ? back : action("resume", "To the last move", () => session.go({ node: end })),
    action("resign", "Resign", resign),
    action("stop-play", "Stop", () => session.amend(leaveMatch)),
  );
}
