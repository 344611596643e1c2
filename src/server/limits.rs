//! The fixed limits on what requests may cost. `docs/api.md` states each of them.

use std::time::Duration;

/// Further connections wait in the system's queue.
pub const CONNECTIONS: usize = 512;
/// The request line and the headers together.
pub const HEADER_BYTES: usize = 64 << 10;
/// For the headers, for the body, for an idle connection, and for a response that is not read.
pub const CLIENT_TIME: Duration = Duration::from_secs(30);
pub const BODY_BYTES: usize = 1 << 20;
pub const CERTIFICATE_BYTES: usize = 32 << 20;
/// The certificates and games that are received at once.
pub const UPLOADS: usize = 2;
pub const BATCH_POSITIONS: usize = 1000;
/// The positions in the forced captures from a position and from its moves.
pub const CAPTURE_POSITIONS: usize = 500_000;
/// The lookups that run at once for each thread. They may be waiting for the disk.
pub const LOOKUPS_PER_THREAD: usize = 4;
/// The lines of best play, engine searches, audits, batches and pasted texts worked on at once.
pub const SEARCHES: usize = 2;
/// How long work waits for its turn before it is refused.
pub const QUEUE_TIME: Duration = Duration::from_secs(5);
pub const DEFAULT_PROOF_TIME: Duration = Duration::from_secs(60);
/// Of those with a checked certificate, and as many again of the others.
pub const STORED_PROOFS: usize = 16;
pub const STORED_PROOF_BYTES: u64 = 512 << 20;
/// The block cache of each game that has tables.
pub const CACHE_BYTES: u64 = 128 << 20;
/// The moves of one line on the board.
pub const GAME_PLIES: usize = 2000;
/// The moves of a game with all its variations, and the bytes in which the page sends it.
pub const TREE_MOVES: usize = 20_000;
pub const TREE_BYTES: usize = 8 << 20;
/// The moves that one request audits.
pub const AUDIT_PLIES: usize = 8;
