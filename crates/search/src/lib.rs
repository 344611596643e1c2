//! Proves checkers positions beyond the endgame tables.
