//! Certificates of checkers positions, and their checker.
