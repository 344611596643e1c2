// The objects that the server sends.

type Color = "White" | "Black";
type Value = "win" | "draw" | "loss" | "at-least-draw" | "at-most-draw" | "unknown";
type Winner = Color | "draw";
type Tag = [name: string, value: string];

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
  size: number;
  squares: Square[];
}

interface About {
  default_variant: string;
  variants: Variant[];
  limits: {
    body_bytes: number;
    certificate_bytes: number;
    proof_seconds: number;
    search_seconds: number;
  };
}

interface Piece {
  square: string;
  color: Color;
  kind: "man" | "king" | "royal";
}

/** A move, and the position that it leads to. */
interface Step {
  move: string;
  fen: string;
  routes: string[][];
  captured: string[];
}

interface Ending {
  result: Winner;
  reason: "no_moves" | "one_against_one" | "repetition" | "move_limit" | "resignation";
  /** The reason as a sentence, where its name does not say enough. */
  detail?: string | null;
}

interface Opening {
  start: string;
  plies_before: number;
  steps: Step[];
}

interface View extends Opening {
  fault: string | null;
  legal: Step[];
  end: Ending | null;
  opening: string | null;
  /** What stands for the position in the opening book, and for the one after each legal move. */
  key: number;
  legal_keys: number[];
}

interface Notes {
  mark: string;
  glyphs: number[];
  preface: string[];
  comments: string[];
  /** Its line ends here, and whatever follows is a variation. */
  ends_line: boolean;
}

interface TreeMove<S> extends Partial<Pick<GameNode, "id" | "rating" | "finding">> {
  /** The place in the list, from 1, of the move before it, or 0. */
  parent: number;
  step: S;
  notes: Notes;
}

interface Tree<S> {
  fen: string;
  plies_before: number;
  tags: Tag[];
  result: Winner | null;
  introduction: Notes;
  moves: TreeMove<S>[];
}

type ValueSource = "tables" | "certificate" | "record" | null;

interface ValuedMove {
  move: string;
  value: Value;
  source: ValueSource;
  plies: number | null;
  only: boolean;
  replies?: number;
  holding_replies?: number;
}

interface Answer {
  fen: string;
  value: Value;
  source: ValueSource;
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
  source: "tables" | "proof" | "record" | "value" | "engine" | null;
}

interface Search {
  fen: string;
  seconds?: number;
  depth?: number;
  multipv?: number;
  proof?: string | null;
}

interface Best extends Reply {
  score: number | null;
  depth: number;
  moves: { move: string; score: number | null; line: string[] }[];
}

interface Rating {
  value: Value;
  score: number | null;
}

interface Mistake {
  before: Value;
  after: Value;
  better: string[];
  punishment?: string[];
}

interface Audited {
  ratings: Rating[];
  mistakes: (Mistake & { ply: number })[];
  likely_mistakes: { ply: number; score_before: number; score_after: number; line: string[] }[];
}

interface ProofOrder {
  fen: string;
  seconds: number;
  claim?: string;
  each_move?: boolean;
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
  forecast: { nodes: [number, number]; cpu_seconds: [number, number] } | null;
  stop: "finished" | "time" | "memory" | "cancelled" | null;
  claim: string | null;
  claim_is_true: boolean | null;
  each_move: boolean;
  move_proofs: { move: string; id: string; fen: string }[];
  moves: ValuedMove[] | null;
  certificate: {
    positions: number;
    parts: number;
    bytes: number;
    checked: boolean;
    walkable: boolean;
  } | null;
  failure: Failure | null;
}

interface ListedGame {
  number: number;
  tags: Tag[];
  result: Winner | null;
  /** Null if it cannot be replayed. */
  plies: number | null;
  opening: string;
  opening_name: string | null;
  /** Those of the positions of its main line. */
  keys: number[];
}

interface OpenedGame {
  variant?: string;
  tree?: Tree<Step>;
  fault?: string;
  other_variants: string[];
}

interface TableList {
  tables: TableRow[];
  command: string | null;
  distance_command: string | null;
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
