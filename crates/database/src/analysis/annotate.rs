//! Writes findings into a record. Those that it already holds are not repeated.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::ops::RangeInclusive;

use crownhead_core::{Bounds, Move, Position};
use crownhead_pdn::{Item, Ply, Record};

use super::audit::{Audit, Ruling};
use super::findings::{Dual, LikelyMistake, Mistake};
use super::wording::Wording;

const SIGNATURE: &str = "crownhead: ";
/// The standard glyph for `?`.
const POOR_MOVE: u32 = 2;
/// The standard glyph for `?!`.
const QUESTIONABLE_MOVE: u32 = 6;
/// The glyphs that rate a move, of which it can have only one.
const MOVE_MARKS: RangeInclusive<u32> = 1..=9;

/// What is written behind a move.
struct MoveRemark<'a> {
    ply: Ply,
    glyph: Option<u32>,
    remark: String,
    punishment: Option<String>,
    better: &'a [Move],
}

impl<'a> MoveRemark<'a> {
    fn proved(mistake: &'a Mistake, wording: Wording) -> MoveRemark<'a> {
        MoveRemark {
            ply: mistake.ply,
            glyph: Some(POOR_MOVE),
            remark: wording.consequence(mistake),
            punishment: wording.punishment(mistake),
            better: &mistake.better,
        }
    }

    fn dual(dual: &'a Dual, wording: Wording) -> MoveRemark<'a> {
        MoveRemark {
            ply: dual.ply,
            glyph: None,
            remark: wording.dual(dual),
            punishment: None,
            better: &dual.others,
        }
    }

    fn likely(suspect: &'a LikelyMistake, wording: Wording) -> MoveRemark<'a> {
        MoveRemark {
            ply: suspect.ply,
            glyph: Some(QUESTIONABLE_MOVE),
            remark: wording.suspicion(suspect),
            punishment: None,
            better: &suspect.line[..1],
        }
    }
}

fn comment(text: &str) -> Item {
    Item::Comment(format!("{SIGNATURE}{text}"))
}

/// Adds the verdict, and behind each mistake a glyph, a comment and the better moves as variations.
/// The record is then in the form of the standard.
pub fn findings(record: &mut Record, audit: &Audit) {
    let variant = audit.game.start.variant();
    if record.variant() == Ok(None) && audit.possible_variants.is_empty() {
        record.set_variant(variant);
    }
    let wording = Wording {
        audit,
        notation: record.standard_notation(variant),
    };
    let mut printed = HashMap::<_, HashSet<_>>::new();
    for variation in audit.variations.iter().map(|line| &line.variation) {
        let parent = &variation.path[..variation.path.len() - 1];
        let first = variation.plies.first();
        printed
            .entry(parent)
            .or_default()
            .extend(first.map(|ply| (ply.before, ply.played)));
    }
    let mark = |items: &mut Vec<Item>, path: &[usize], mistakes: &[Mistake]| {
        let mut marks = Vec::from_iter(mistakes.iter().map(|it| MoveRemark::proved(it, wording)));
        if path.is_empty() {
            marks.extend(audit.duals.iter().map(|it| MoveRemark::dual(it, wording)));
            marks.extend(
                audit
                    .likely_mistakes
                    .iter()
                    .map(|it| MoveRemark::likely(it, wording)),
            );
        }
        marks.sort_by_key(|mark| mark.ply.item);
        marks.dedup_by_key(|mark| mark.ply.item);
        mark_mistakes(
            items,
            &marks,
            wording,
            printed.get(path).unwrap_or(&HashSet::new()),
        );
    };
    // From the last to the first, so that no addition moves an item that is yet to be found.
    for line in audit.variations.iter().rev() {
        let path = &line.variation.path;
        let items = variation_at(&mut record.body, path);
        mark(items, path, &line.mistakes);
        if let Some(fault) = &line.fault {
            note_fault(items, &format!("Invalid variation: {fault}."));
        }
    }
    mark(&mut record.body, &[], &audit.mistakes);
    if audit.worth != Bounds::UNKNOWN {
        let verdict = match audit.verdict {
            Ruling::Confirmed => "Confirmed. ",
            Ruling::Refuted => "Refuted. ",
            Ruling::Unknown => "",
        };
        let sentences = [vec![wording.comparison()], wording.solutions()].concat();
        let remark = comment(&format!("{verdict}{}", sentences.join(" ")));
        if !record.body.contains(&remark) {
            let place = if audit.is_problem {
                0
            } else {
                record.body.len()
            };
            record.body.insert(place, remark);
        }
    }
    record.standardize(variant);
}

fn variation_at<'a>(items: &'a mut Vec<Item>, path: &[usize]) -> &'a mut Vec<Item> {
    path.iter()
        .fold(items, |items, &index| match &mut items[index] {
            Item::Variation(items) => items,
            _ => unreachable!("a variation's path leads to it"),
        })
}

/// `printed` has the first move of each variation that the line already has.
fn mark_mistakes(
    items: &mut Vec<Item>,
    mistakes: &[MoveRemark],
    wording: Wording,
    printed: &HashSet<(Position, Move)>,
) {
    if mistakes.is_empty() {
        return;
    }
    let (old, mut copied) = (std::mem::take(items), 0);
    for mistake in mistakes {
        let (index, before) = (mistake.ply.item, &mistake.ply.before);
        let is_annotation = |item: &&Item| !matches!(item, Item::Move(_) | Item::Setup { .. });
        let end = index + 1 + old[index + 1..].iter().take_while(is_annotation).count();
        items.extend_from_slice(&old[copied..end]);
        copied = end;
        let remark = comment(&format!("This {}", mistake.remark));
        if old[index..end].contains(&remark) {
            continue;
        }
        let is_mark = |item: &Item| match item {
            Item::Move(written) => !written.strength().is_empty(),
            Item::Glyph(glyph) => MOVE_MARKS.contains(glyph),
            _ => false,
        };
        items.extend(
            mistake
                .glyph
                .filter(|_| !old[index..end].iter().any(is_mark))
                .map(Item::Glyph),
        );
        items.push(remark);
        items.extend(mistake.punishment.as_deref().map(comment));
        let new = mistake
            .better
            .iter()
            .filter(|&&better| !printed.contains(&(*before, better)));
        let notation = wording.audit.game.notation;
        items.extend(new.map(|&better| Item::Variation(vec![notation.item(before, better)])));
    }
    items.extend_from_slice(&old[copied..]);
}

/// Says why the record is invalid. Line numbers are left out: the new file has others.
pub fn fault(record: &mut Record, ply: Option<u32>, cause: &dyn Display) {
    let place = ply.map(|ply| format!(" at ply {ply}")).unwrap_or_default();
    note_fault(&mut record.body, &format!("Invalid{place}: {cause}."));
}

/// An earlier note of the fault may quote its move in another spelling.
fn note_fault(items: &mut Vec<Item>, text: &str) {
    let start = format!("{SIGNATURE}Invalid");
    let is_note = |item: &Item| matches!(item, Item::Comment(text) if text.starts_with(&start));
    if !items.iter().any(is_note) {
        items.insert(0, comment(text));
    }
}
