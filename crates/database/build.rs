//! Finds the record, which is compiled in. Cargo would not see that its folder has gained a file.

use std::path::{Path, absolute};

fn main() -> std::io::Result<()> {
    // `record` is a link that packaging turns into a copy. A checkout on Windows may have no links.
    let copy = Path::new("record");
    let record = absolute(if copy.is_dir() {
        copy
    } else {
        Path::new("../../data/record")
    })?;
    println!("cargo::rerun-if-changed={}", record.display());
    println!(
        "cargo::rustc-env=CROWNHEAD_SHIPPED_RECORD={}",
        record.display()
    );
    Ok(())
}
