//! The result of a proof, for people.

use crownhead::Proved;

use crate::commands::query::move_list;
use crate::{output, proving, units};

pub fn describe(proved: &Proved, row: Option<(u64, Option<&str>)>) -> String {
    let root = proved.position;
    let value = proving::sentence(proved.value, root.turn());
    let nodes = units::count(proved.nodes, "node");
    let time = units::duration(proved.search_seconds);
    let mut text = match row {
        Some((row, Some(label))) => format!("Row          {row}: {}\n", output::one_line(label)),
        Some((row, None)) => format!("Row          {row}\n"),
        None => String::new(),
    };
    text += &format!(
        "Position     {root}\nValue        {value}{}\nSearch       {nodes} in {time}",
        findings(proved)
    );
    if let Some(size) = proved.size {
        let extent = proving::extent(size.positions, Some(size.parts), size.bytes);
        text += &match proved.claimed {
            Some(claimed) => {
                format!("\nCertificate  unchecked: it claims \"{claimed}\" in {extent}")
            }
            None => format!(
                "\nCertificate  checked: {extent}{}",
                proving::reliance(&proved.tables)
            ),
        };
    }
    if let Some(file) = &proved.file {
        text += &format!(
            "\nFile         {}",
            output::one_line(&file.to_string_lossy())
        );
    }
    if let Some(forecast) = proved.forecast {
        let [nodes, seconds] = [
            forecast.nodes.map(units::rough),
            forecast.cpu_seconds.map(units::duration),
        ];
        let bytes = forecast.bytes.map(|bytes| units::bytes(bytes as u64));
        let [nodes, seconds, bytes] = [nodes, seconds, bytes].map(|range| range.join(" to "));
        text += &format!(
            "\nForecast     {nodes} nodes in all, as a rough guess\n{0:13}{seconds} of CPU time\n{0:13}a certificate of {bytes}",
            ""
        );
    }
    if let Some(score) = proved.score {
        text += &format!(
            "\nGuess        {score:+.2} for {}, from -1 to +1; not proved",
            root.turn()
        );
    }
    text
}

fn findings(proved: &Proved) -> String {
    let claim = proved.claim.map(|asked| {
        let truth = asked.is_true.map_or(
            "not settled",
            |is_true| if is_true { "proved" } else { "refuted" },
        );
        format!("{} is {truth}", asked.claim)
    });
    let moves = proved.moves.as_ref().map(move_list).unwrap_or_default();
    let moves = moves
        .lines()
        .zip(0..)
        .map(|(line, nth)| format!("\n{:11}{line}", if nth == 0 { "Moves" } else { "" }));
    let on_record = proved.value_on_record.map(|value| {
        let value = proving::sentence(value, proved.position.turn());
        format!(
            "\nOn record    {value}\n{:13}this rests on the record, is not checked here, and has no certificate",
            ""
        )
    });
    let rows = [
        on_record.unwrap_or_default(),
        proving::rows("Claim", claim),
        proving::rows("Move", &proved.best),
        proving::rows("Main line", &proved.line),
    ];
    rows.into_iter().chain(moves).collect()
}
