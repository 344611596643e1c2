//! Slow, obvious checkers rules and solver: the oracle for crownhead.
