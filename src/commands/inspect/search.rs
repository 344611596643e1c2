//! How far a saved search is, for people.

use crownhead::{PlannedPiece, ProofPlan};

use crate::{output, units};

pub fn describe(plan: &ProofPlan) -> String {
    let (nodes, time) = (
        units::rough(plan.nodes as f64),
        units::duration(plan.cpu_seconds),
    );
    let mut text = format!(
        "Position     {} ({})\nDone         {nodes} nodes in {time} of CPU time",
        output::one_line(&plan.fen),
        output::one_line(&plan.variant)
    );
    if plan.rests_on_record {
        text += &format!(
            "\n{:13}resting on the record, which is not checked here",
            ""
        );
    }
    if let (Some(left @ 1..), Some(share), Some(seconds)) =
        (plan.nodes_left, plan.share_done, plan.seconds_left)
    {
        let (left, time) = (units::rough(left as f64), units::duration(seconds));
        let percent = (100.0 * share).floor();
        text += &format!(
            "\nForecast     {percent}% done, with {left} nodes and {time} left, as a rough guess"
        );
    }
    format!("{text}\n\n{}", table(&plan.pieces))
}

/// A row for each piece.
pub fn table<'a>(pieces: impl IntoIterator<Item = &'a PlannedPiece>) -> String {
    let row = |[claim, state, nodes, time, lemmas, left, moves]: [String; 7]| {
        let row =
            format!("{claim:11} {state:8} {nodes:>13} {time:>8} {lemmas:>11} {left:>13}  {moves}");
        output::one_line(row.trim_end()).to_string()
    };
    let heading = [
        "Claim",
        "State",
        "Nodes",
        "CPU time",
        "Lemmas",
        "Nodes left",
        "Moves",
    ];
    let cells = pieces.into_iter().map(|piece| {
        [
            piece.claim.clone(),
            format!("{:?}", piece.state).to_lowercase(),
            units::exact(piece.nodes),
            units::duration(piece.cpu_seconds),
            piece.lemmas.map(units::exact).unwrap_or_default(),
            (piece.nodes_left.map(|left| units::rough(left as f64))).unwrap_or_default(),
            piece.moves.clone(),
        ]
    });
    let rows = [heading.map(String::from)].into_iter().chain(cells);
    Vec::from_iter(rows.map(row)).join("\n")
}
