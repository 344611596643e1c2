//! Generates checkers endgame tables by retrograde analysis on bit matrices.
