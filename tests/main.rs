//! Every test of the library and the program, in one binary, since each further binary costs a link
//! and leaves cores idle while its last test ends. `cargo test --test main web::` runs one module.

mod analysis;
mod cli;
mod common;
mod fuzz;
mod library;
mod web;
