//! `crownhead diagram`.

use std::path::PathBuf;

use crownhead::Diagram;
use crownhead_database::OutFile;

use crate::failure::{CommandResult, ExitStatus, bad_usage};
use crate::globals::Globals;
use crate::output;

/// The arguments of `diagram`.
#[derive(clap::Args)]
pub struct DiagramArgs {
    /// A FEN, "start", the name of an opening, or a line of moves from the start
    position: String,
    /// Write the picture to this SVG file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Put this text below the board
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    caption: String,
    /// Put Black at the bottom
    #[arg(long)]
    flip: bool,
    /// Leave out the numbers or coordinates of the squares
    #[arg(long)]
    bare: bool,
}

/// Draws a position as SVG.
pub fn run(args: &DiagramArgs, globals: &Globals) -> CommandResult {
    let mut diagram = Diagram::new(globals.parse_position(&args.position)?);
    (diagram.is_flipped, diagram.is_bare) = (args.flip, args.bare);
    diagram.caption.clone_from(&args.caption);
    let svg = diagram.to_string();
    if let Some(path) = &args.out {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ["png", "jpg", "jpeg", "gif", "pdf"]
            .iter()
            .any(|other| ending == *other)
        {
            return Err(bad_usage("a diagram is SVG; end its name in .svg").at(path.display()));
        }
        let mut out = OutFile::create(path, None)?;
        out.write(svg.as_bytes())?;
        out.finish()?;
    }
    match (&args.out, globals.json) {
        (_, true) => {
            output::print_json(&serde_json::json!({ "fen": diagram.position.fen(), "svg": svg }))?
        }
        (None, _) => output::print(svg.trim_end())?,
        _ => {}
    }
    Ok(ExitStatus::Done)
}
