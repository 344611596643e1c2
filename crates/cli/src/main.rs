//! The `crownhead` command.

fn main() {}
