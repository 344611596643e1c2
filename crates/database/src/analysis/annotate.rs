//! Writes findings into a record. Those that it already holds are not repeated.

use std::fmt::Display;

use crownhead_pdn::{Item, Record};
use crownhead_play::Bounds;

use super::audit::{Audit, Ruling};
use super::report;

/// The standard glyph for `?`.
const POOR_MOVE: u32 = 2;

fn comment(text: &str) -> Item {
    Item::Comment(format!("crownhead: {text}"))
}

/// Adds the verdict, and behind each mistake a glyph, a comment and the better moves as variations.
pub fn findings(record: &mut Record, audit: &Audit) {
    mark_mistakes(record, audit);
    if audit.worth != Bounds::UNKNOWN {
        let verdict = match audit.verdict() {
            Ruling::Confirmed => "Confirmed. ",
            Ruling::Refuted => "Refuted. ",
            Ruling::Unknown => "",
        };
        let solutions = report::solutions(audit).unwrap_or_default();
        let text = format!("{verdict}{} {solutions}", report::comparison(audit));
        let place = if audit.is_problem {
            0
        } else {
            record.body.len()
        };
        insert_once(record, place, comment(text.trim_end()));
    }
    if record.variant() == Ok(None) {
        record.set_variant(audit.game.start.variant());
    }
}

fn mark_mistakes(record: &mut Record, audit: &Audit) {
    let items = std::mem::take(&mut record.body);
    let mut mistakes = audit.mistakes.iter().peekable();
    for (index, item) in items.iter().enumerate() {
        record.body.push(item.clone());
        let Some(mistake) = mistakes.next_if(|mistake| mistake.ply.item == index) else {
            continue;
        };
        let remark = comment(&format!("This {}", report::consequence(audit, mistake)));
        if items.get(index + 2) != Some(&remark) {
            let variation = |&better| {
                Item::Variation(vec![audit.game.notation.item(&mistake.ply.before, better)])
            };
            record.body.extend([Item::Glyph(POOR_MOVE), remark]);
            record.body.extend(mistake.better.iter().map(variation));
        }
    }
}

/// Says why the record is invalid. Line numbers are left out: the new file has others.
pub fn fault(record: &mut Record, ply: Option<u32>, cause: &dyn Display) {
    let place = ply.map(|ply| format!(" at ply {ply}")).unwrap_or_default();
    insert_once(record, 0, comment(&format!("Invalid{place}: {cause}.")));
}

fn insert_once(record: &mut Record, place: usize, remark: Item) {
    if !record.body.contains(&remark) {
        record.body.insert(place, remark);
    }
}
