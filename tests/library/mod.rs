//! The `crownhead` library, as a program that embeds it calls it.

mod jobs;
