//! Boards, rules, positions and moves of the checkers family.
