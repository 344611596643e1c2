//! `crownhead openings`.

use crownhead::{Bounds, ListedOpening, Settings, Value};
use crownhead_database::wording::source_words;

use crate::failure::{CommandResult, ExitStatus};
use crate::globals::Globals;
use crate::output;
use crate::resources::UseArgs;
use crate::screen::Screen;

/// The arguments of `openings`.
#[derive(clap::Args)]
pub struct OpeningsArgs {
    /// A name, a number of the deck, or moves [default: the whole three-move deck]
    name: Vec<String>,
    /// List every opening that has a name, the classical ones included
    #[arg(long, conflicts_with = "name")]
    names: bool,
    #[command(flatten)]
    proofs: UseArgs,
}

/// Lists openings. A list is what was asked for, so it exits 0 whatever is proved.
pub fn run(args: &OpeningsArgs, globals: &Globals) -> CommandResult {
    let db = args.proofs.open(Settings::default(), globals)?;
    let wanted = (!args.name.is_empty()).then(|| args.name.join(" "));
    let screen = Screen::new(globals, "Checking");
    let openings = match args.names {
        true => db.named_openings(&screen.monitor())?,
        false => db.openings(wanted.as_deref(), &screen.monitor())?,
    };
    drop(screen);
    if globals.json {
        openings.iter().try_for_each(output::print_json)?;
        return Ok(ExitStatus::Done);
    }
    let rows = openings.iter().map(cells);
    let rows = Vec::from_iter(
        [["No.", "Moves", "Name", "Proved"].map(String::from)]
            .into_iter()
            .chain(rows),
    );
    let [moves_width, name_width] =
        [1, 2].map(|at| rows.iter().map(|row| row[at].len()).fold(0, usize::max));
    for [number, moves, name, proved] in rows {
        output::print(format!(
            "{number:>3}  {moves:<moves_width$}  {name:<name_width$}  {proved}"
        ))?;
    }
    Ok(ExitStatus::Done)
}

fn cells(opening: &ListedOpening) -> [String; 4] {
    let (turn, Bounds { least, most }) = (opening.position.turn(), opening.value);
    let proved = match (least, most) {
        (Value::Win, _) => format!("{turn} wins"),
        (_, Value::Loss) => format!("{} wins", !turn),
        (Value::Draw, Value::Draw) => "draw".to_owned(),
        (Value::Draw, _) => format!("{turn} cannot lose"),
        (_, Value::Draw) => format!("{} cannot lose", !turn),
        _ => "unknown".to_owned(),
    };
    let barred = if opening.barred { " (barred)" } else { "" };
    [
        opening.number.map(|it| it.to_string()).unwrap_or_default(),
        opening.moves.to_owned(),
        format!("{}{barred}", opening.name.unwrap_or_default()),
        proved + source_words(opening.source),
    ]
}
