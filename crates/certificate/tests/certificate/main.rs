//! The checker and the certificate formats, through the public API.

mod parts;
mod rejections;
