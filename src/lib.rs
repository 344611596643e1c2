#![doc = include_str!("../README.md")]

#[doc(inline)]
pub use crownhead_database::*;
