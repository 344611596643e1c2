//! The search's constants. Margins are in points, of which a man has about 256.

/// The clock is read after so many nodes, which take a fraction of a millisecond.
pub(super) const POLL_NODES: u64 = 1024;
/// Nearer the leaves, a bound is not worth its probe.
pub(super) const BOUND_PROBE_DEPTH: i32 = 2;
/// This near to a move-count rule, a stored score may be from a path with more time left.
pub(super) const MOVE_LIMIT_MARGIN: u32 = 16;

/// Each ply that counts towards a draw takes one part in 128 off an evaluation, up to a half.
#[inline]
pub(super) fn faded(evaluation: i32, counted_plies: u32) -> i32 {
    evaluation * (128 - counted_plies.min(64) as i32) / 128
}

/// From this depth on, an iteration starts with a narrow window around the last score.
pub(super) const ASPIRATION_DEPTH: i32 = 5;
pub(super) const ASPIRATION_WINDOW: i32 = 16;
/// A score that falls by this much from one iteration to the next earns the move more time.
pub(super) const WORRYING_FALL: i32 = 16;
/// A decided score is final once the search has gone so many plies beyond it.
pub(super) const CONFIRMING_PLIES: u32 = 6;

/// Up to this depth, a quiet node whose evaluation is far enough above beta is not searched.
pub(super) const STATIC_CUT_DEPTH: i32 = 4;
pub(super) const STATIC_CUT_MARGIN_A_PLY: i32 = 60;

/// From this depth on, a shallow search that misses the window by a margin stands for the deep one
/// (ProbCut). Checkers has too many zugzwangs for a null move.
pub(super) const PROBCUT_DEPTH: i32 = 4;

pub(super) fn probcut_margin(depth: i32) -> i32 {
    24 + 10 * depth
}

/// A failure takes a deeper look than a success, since a sacrifice may yet save the node.
pub(super) fn probcut_depth(depth: i32, is_success: bool) -> i32 {
    if is_success { depth / 3 } else { depth / 2 }
}

/// Up to this depth, a node far enough below alpha tries only the moves that offer or threaten a capture.
pub(super) const FUTILITY_DEPTH: i32 = 3;
pub(super) const FUTILITY_MARGIN_A_PLY: i32 = 80;

/// From this depth on, a node with no stored move is searched a ply less, which finds one.
pub(super) const UNHINTED_DEPTH: i32 = 5;

/// The plies by which a quiet move is first searched less, after so many others were tried.
#[inline]
pub(super) fn reduction(depth: i32, tried: usize, merit: i32, is_pv: bool) -> i32 {
    // Binary logarithms, in quarters.
    let log =
        |number: u32| 4 * number.ilog2() as i32 + ((number << 2 >> number.ilog2()) & 3) as i32;
    let sixty_fourths = 72 + log(depth as u32) * log(tried as u32 + 1) * 4 / 3 - merit / 192;
    (sixty_fourths / 64 - i32::from(is_pv)).clamp(0, depth - 1)
}
