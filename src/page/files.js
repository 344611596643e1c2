// Reads a pasted text or a file, a part at a time, and opens its games.

import * as api from "./api.js";
import { restoreAudit } from "./audit-notes.js";
import { Book } from "./book.js";
import { Latest, busyWith, changed } from "./changes.js";
import { Game, lineFrom, newId } from "./game.js";
import * as shelf from "./shelf.js";
import { choices, choose, keepFile, loadFile } from "./storage.js";
import { resultWords } from "./words.js";

export class Files {
  /** @type {Source | null} */
  source = null;
  /** The text that was read or opened last. One of a single game leaves `source` as it was. @type {Source | null} */
  latest = null;
  /** The games of `source`, as far as it has been read. @type {FiledGame[]} */
  games = [];
  book = new Book();
  isReading = false;
  /** What became of the last game that was asked for. @type {Opened | null} */
  opened = null;
  /** Why the file cannot be read to its end. @type {unknown} */
  fault = null;
  #hasLookedBack = false;
  #reading = new Latest();
  #opening = new Latest();
  #session;

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.#session = session;
  }

  /** Takes up the file of the last visit, once its list or its book is wanted. */
  advance() {
    if (this.#hasLookedBack || (choices.tool !== "paste" && !choices.hasFile)) return;
    this.#hasLookedBack = true;
    void busyWith(
      loadFile().then((source) => (source && !this.source ? this.#read(source, null) : undefined)),
    );
  }

  /** Reads a text, and opens its first game. @param {Blob} content @param {string} name */
  load(content, name) {
    void busyWith(
      this.#read({ id: newId(), name, content, variant: this.#session.game.variant }, 1),
    );
  }

  /** Whether the text could not be read, or may as well be of this variant. @param {string} variant */
  mayBe(variant) {
    const { fault, others = [], id } = this.opened ?? {};
    const isInDoubt = id === this.#session.game.id && others.includes(variant);
    return choices.tool === "paste" && (Boolean(this.fault ?? fault) || isInDoubt);
  }

  /** Reads the text again by other rules. @param {string} variant */
  readAs(variant) {
    if (this.latest)
      void busyWith(this.#read({ ...this.latest, variant }, this.opened?.number ?? 1));
  }

  /** The id under which a game is kept, with whatever the user does to it. @param {FiledGame} game */
  idOf({ number }) {
    return `${this.source?.id}-${this.source?.variant}-${number}`;
  }

  /** Opens a game at its end, or at a position of it. @param {FiledGame} listed @param {number | null} [key] */
  async open(listed, key = null) {
    const [source, signal, id] = [this.source, this.#opening.begin(), this.idOf(listed)];
    const { number, part } = listed;
    if (!source) return;
    this.latest = source;
    try {
      const kept = shelf.find(id);
      const read = kept
        ? null
        : await busyWith(api.openGame(source.variant, source.content, part, number, signal));
      signal.throwIfAborted();
      this.opened = { id, number, fault: read?.fault, others: read?.other_variants ?? [] };
      const game = kept ?? (read?.tree && read.variant && new Game(id, read.variant, read.tree));
      if (game) {
        // A file can be opened again, but what was pasted may be nowhere else.
        game.isOwn ||= source.name === "" && game.root.children.length > 0;
        if (!kept) game.nodes().forEach(restoreAudit);
        const node = [game.root, ...lineFrom(game.root)][listed.keys.indexOf(key ?? -1)];
        this.#session.open(game, node && { node });
      }
    } catch (fault) {
      if (!signal.aborted) this.opened = { id, number, fault, others: [] };
    }
    changed();
  }

  /** @param {Source} source @param {number | null} wanted The game to open when it is reached. */
  async #read(source, wanted) {
    const signal = this.#reading.begin();
    const size = this.#session.server.limits.body_bytes;
    this.#opening.begin();
    const earlier = { source: this.source, games: this.games, book: this.book };
    const hasFile = this.games.length > 1 && !this.isReading;
    Object.assign(this, {
      source,
      latest: source,
      games: [],
      book: new Book(),
      isReading: true,
      opened: null,
      fault: null,
    });
    try {
      const content = (source.content = await inUtf8(source.content));
      let [start, line] = [0, 1];
      do {
        const part = { start, end: start + size, line, records: this.games.length };
        const listed = await api.listGames(source.variant, content, part, signal);
        // The part now ends where its last whole game does.
        [start, line] = [(part.end = start + listed.bytes), listed.line];
        const games = listed.games.map((game) => ({ ...game, part, words: wordsOf(game) }));
        this.games = this.games.concat(games);
        for (const game of games) this.book.add(game);
        const game = games.find(({ number }) => number === wanted);
        if (game) await this.open(game);
        signal.throwIfAborted();
        if (wanted && part.start === 0 && this.games.length > 1) await keepFile(source);
        if (this.games.length > 1) choose({ hasFile: true });
      } while (start < content.size);
    } catch (fault) {
      if (!signal.aborted) this.fault = fault;
    }
    if (!signal.aborted && hasFile && this.games.length < 2) Object.assign(this, earlier);
    this.isReading &&= signal.aborted;
  }
}

/** Only the first part of a file in UTF-16 would have the mark that says so. @param {Blob} file */
async function inUtf8(file) {
  const mark = new Uint8Array(await file.slice(0, 2).arrayBuffer()).join();
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[mark];
  return encoding ? new Blob([new TextDecoder(encoding).decode(await file.arrayBuffer())]) : file;
}

/** All that a search looks at. @param {ListedGame} game */
function wordsOf({ number, tags, result, opening_name }) {
  const values = tags.filter(([name]) => !/^(fen|gametype)$/i.test(name)).map(([, value]) => value);
  return [`${number}.`, ...values, result ? resultWords(result) : "", opening_name ?? ""]
    .join(" ")
    .toLowerCase();
}
