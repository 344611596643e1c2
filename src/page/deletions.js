// Deleting moves and games, and undoing that. Every deletion can be undone until the user lets it stand.

import { changed, differs } from "./changes.js";
import { button, byId, html, refill } from "./dom.js";
import { notice } from "./notices.js";
import * as shelf from "./shelf.js";
import { count } from "./words.js";

/** @typedef {import("./session.js").Session} Session */

/** @param {Session} session @param {Deletion} deletion */
function offerUndo(session, deletion) {
  session.deletions = [...session.deletions, deletion];
  changed();
}

/** Puts a move back. If it was played again meanwhile, both go on from it. @param {GameNode} parent @param {GameNode} node @param {number} place */
function graft(parent, node, place) {
  const twin = parent.children.find(({ step }) => step.move === node.step.move);
  parent.children = parent.children.filter((child) => child !== twin);
  parent.children.splice(place, 0, node);
  node.parent = parent;
  if (!twin) return;
  const [own, later] = [node.notes, twin.notes];
  own.mark ||= later.mark;
  own.glyphs = [...new Set([...own.glyphs, ...later.glyphs])];
  own.preface.push(...later.preface);
  own.comments.push(...later.comments);
  for (const child of twin.children) {
    const same = node.children.findIndex(({ step }) => step.move === child.step.move);
    graft(node, child, same < 0 ? node.children.length : same);
  }
}

/** Deletes the move on the board, with all that follows it. @param {Session} session */
export function deleteMove(session) {
  const { game, node } = session;
  const { parent } = node;
  if (!parent) return;
  const [place, endsLine] = [parent.children.indexOf(node), parent.notes.ends_line];
  session.edit(() => parent.children.splice(place, 1));
  session.go({ node: parent });
  const undo = () => {
    // Another tab may have changed the game meanwhile, which makes it another object.
    const current = shelf.find(game.id) ?? game;
    node.parent = current.nodes().find(({ id }) => id === parent.id) ?? null;
    if (!node.parent) return session.tell(`the move before ${node.step.move} is deleted too.`);
    graft(node.parent, node, place);
    if (place === 0) node.parent.notes.ends_line = endsLine;
    if (session.game === current) session.go({ node });
    else session.open(current, { node });
    session.amend(() => {});
  };
  offerUndo(session, { words: `${node.step.move} is deleted, with what followed.`, undo });
}

/** @param {Session} session @param {Shelved} entry */
export function deleteGame(session, { id }) {
  const game = shelf.find(id);
  shelf.discard(id);
  const undo = () => void (game && (session.isKept = shelf.put(game)));
  offerUndo(session, { words: "The game is deleted.", undo });
}

/** @param {Session} session */
export function drawDeletions(session) {
  const { deletions } = session;
  if (!differs("deletions", deletions)) return;
  const last = deletions.at(-1);
  const leave = (/** @type {Deletion[]} */ rest) => ((session.deletions = rest), changed());
  const undo = () => (last?.undo(), leave(deletions.slice(0, -1)));
  const earlier = deletions.length > 1 && ` So can ${count(deletions.length - 1, "earlier one")}.`;
  refill(
    byId("deletions"),
    last &&
      notice(
        "remark",
        html("p", {}, last.words, earlier && ` That can be undone.${earlier}`),
        button({ id: "undo", class: "small", "data-once": "" }, undo, "Undo"),
        button({ id: "let-stand", class: "small" }, () => leave([]), "Dismiss"),
      ),
  );
}
