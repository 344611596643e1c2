// The state that the page's modules share.

/** All that a link holds. */
interface Place {
  page: "explorer" | "tables";
  /** Empty for the server's default. */
  variant: string;
  /** The position before the first of `moves`. */
  fen: string;
  moves: string[];
  /** How many of `moves` stand on the board. */
  ply: number;
  /** The certificate being walked. */
  proof: string | null;
  /** The user's side in a game against the program. */
  play: Color | null;
}

/** What an entry of the history holds besides its link. */
interface Visit {
  game: string;
  node: number;
  draft: string | null;
}

/** A proved line from some position. */
interface Line {
  steps: Step[];
  /** Which of them are only moves. */
  only: boolean[];
  isDrawn: boolean;
  /** Whether it needs longer than the move-count rule allows. */
  isSlow: boolean;
}

/** A mistake that is proved, or one that the engine suspects. */
type Finding = Mistake | { before: number; after: number; line: string[] };

interface GameNode {
  /** It stays the same while the tree changes. */
  id: number;
  parent: GameNode | null;
  /** The first goes on with the line. */
  children: GameNode[];
  /** The plies that the move numbers count up to here. */
  ply: number;
  /** The first node has a position, and no move. */
  step: Step;
  notes: Notes;
  rating?: Rating;
  finding?: Finding;
  // What follows is not stored, since the server gives it again.
  view?: View;
  line?: Line;
  guess?: { best: Best; proof: string | null; isFinal: boolean };
}

/** What the server has said of a position, however it was reached. */
interface Known {
  values: Answer | null;
  /** The same with its line, and so with distances. */
  ranked: Answer | null;
  line: Line | null;
  /** Both together. */
  answer: Answer | null;
}

interface Match {
  /** The user's. */
  side: Color;
  level: number;
  /** The node of the last mistake after which the user chose to play on. */
  accepted: number | null;
  /** The program's last move. It has no source if it was forced. */
  reply: { node: number; source: Reply["source"] } | null;
  reason: Ending["reason"] | null;
  detail?: Ending["detail"];
}

interface StoredGame {
  variant: string;
  tree: Tree<Step>;
  match: Match | null;
  isOwn: boolean;
  /** That of the first position. */
  rating?: Rating;
}

interface Shelved extends Pick<ListedGame, "tags" | "result" | "plies"> {
  id: string;
  variant: string;
  isOwn: boolean;
  time: number;
}

type Tool = "paste" | "notes" | "play" | "prover";

interface Choices {
  hasEngine: boolean;
  hidesValues: boolean;
  level: number;
  isFlipped: boolean;
  tool: Tool | null;
  /** Whether this tab has a file of games open. */
  hasFile: boolean;
  /** The proof or the check that this tab asked for, to be walked when it is ready. */
  awaited: { id: string; name?: string } | null;
}

/** A file, or a pasted text, which has no name. */
interface Source {
  id: string;
  name: string;
  content: Blob;
  /** That of the records that name none. */
  variant: string;
}

/** Some bytes of a file, with the records before them and the line on which they begin. */
interface FilePart {
  start: number;
  end: number;
  records: number;
  line: number;
}

interface FiledGame extends ListedGame {
  part: FilePart;
  /** All that a search looks at. */
  words: string;
}

/** Something that the user has deleted. */
interface Deletion {
  words: string;
  undo(): void;
}

/** The games of a file that have a position, or that go on from there by one move. */
interface BookEntry {
  games: FiledGame[];
  results: Record<Winner, number>;
}

interface Opened {
  id: string;
  number: number;
  fault: unknown;
  /** The other variants in which it replays. */
  others: string[];
}

interface Arrow {
  route: string[];
  /** Tells apart arrows that are shown together. */
  label?: { number: number; square: string };
}

/** Whatever takes the board's input: the picker of moves, or the editor. */
interface BoardUser {
  pick(square: string): void;
  canLift(square: string): boolean;
  lift(square: string): void;
  /** `to` is null off the board. */
  drop(from: string, to: string | null): void;
  cancel(): void;
}
