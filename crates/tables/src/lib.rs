//! Probes crownhead's compressed checkers endgame tables.
