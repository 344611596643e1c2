//! The `crownhead` library, as a program that embeds it calls it.

mod front_door;
mod jobs;
