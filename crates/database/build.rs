//! The record is compiled in, and Cargo does not see that a folder has gained a file.

fn main() {
    println!("cargo::rerun-if-changed=../../data/record");
}
