// The objects that the server sends, and the state that the page's modules share.

type Color = "White" | "Black";
type Value = "win" | "draw" | "loss" | "at-least-draw" | "at-most-draw" | "unknown";

interface Square {
  name: string;
  row: number;
  column: number;
}

interface Variant {
  variant: string;
  start: string;
  first: Color;
  royal: boolean;
  move_limit: number | null;
  size: number;
  squares: Square[];
}

interface About {
  default_variant: string;
  variants: Variant[];
  limits: { body_bytes: number; certificate_bytes: number; proof_seconds: number };
}

interface Piece {
  square: string;
  color: Color;
  kind: "man" | "king" | "royal";
}

interface DrawnMove {
  move: string;
  routes: string[][];
  captured: string[];
}

interface View {
  start: string;
  starts_second: boolean;
  played: string[];
  fen: string;
  turn: Color;
  pieces: Piece[];
  moves: DrawnMove[];
  last: (DrawnMove & { before: string }) | null;
  result: Value | null;
  occurrences: number;
}

interface ValuedMove {
  move: string;
  value: Value;
  plies: number | null;
  only: boolean;
}

interface Answer {
  fen: string;
  value: Value;
  plies: number | null;
  metric: "dtw" | "dtc" | null;
  moves: ValuedMove[];
  settle_with?: string[];
  line?: string[];
  only_plies?: number[];
  exceeds_move_limit?: boolean;
  in_certificate?: boolean;
  choice?: string | null;
  covered?: string[];
}

interface Reply {
  move: string | null;
  source: "tables" | "proof" | "value" | "engine" | null;
}

interface Failure {
  error: string;
  code: string;
  command?: string;
}

interface Proof {
  id: string;
  variant: string;
  fen: string;
  state: "searching" | "checking" | "done" | "failed";
  value: Value;
  nodes: number;
  seconds: number;
  seconds_allowed: number | null;
  trying: string | null;
  stop: "finished" | "time" | "memory" | "cancelled" | null;
  certificate: { positions: number; bytes: number; walkable: boolean } | null;
  failure: Failure | null;
}

interface PastedGame {
  tags: [string, string][];
  error: string | null;
  variant: string;
  fen: string;
  moves: string[];
  comments: Record<number, string[] | undefined>;
}

interface TableRow {
  material: string;
  pieces: number;
  men: number;
  kings: number;
  royals: number;
  opponent_men: number;
  opponent_kings: number;
  opponent_royals: number;
  error?: string;
  positions: number;
  wins: number;
  draws: number;
  losses: number;
  /** In a bound table, in the place of the three counts above. */
  bounds?: { unknown: number };
  bytes: number;
  dtw: { bytes: number } | null;
  longest_win: { plies: number; fen: string } | null;
}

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

/** A place, and what the server has said of it so far. */
interface Scene {
  place: Place;
  variant: Variant;
  view: View;
  answer: Answer | null;
  /** The answer for the position before the last move. */
  earlier: Answer | null;
  isSeekingLine: boolean;
  failures: unknown[];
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
  /** `to` is null off the board's squares. */
  drop(from: string, to: string | null): void;
  cancel(): void;
}
