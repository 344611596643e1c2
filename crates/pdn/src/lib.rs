//! Reads and writes checkers game records in Portable Draughts Notation.
