//! `serve` end to end: its API over HTTP, and its page in headless Chromium.

mod agreement;
mod answers;
mod best;
mod book;
mod chromium;
mod explorer;
mod games;
mod guards;
mod keeping;
mod layout;
mod matches;
mod page;
mod paste;
mod proofs;
mod proving;
mod released;
mod server;
mod state;
mod stepping;

/// White wins in 61 plies.
const FIRST_POSITION: &str = "W:WK19,K23:B12,K28";
/// First Position without the opposition, which tables of 3 pieces do not reach.
const SMALL_DRAW: &str = "B:WK19,K23:B12,K28";
