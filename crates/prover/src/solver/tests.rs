//! The graph-history problem. With no tables, a lost king can repeat on most paths, so a solver that
//! kept a draw by repetition after its ancestor fell would leave false entries all over the graph.

use std::collections::HashSet;

use crownhead_core::Variant;
use crownhead_generator::Goal as TablesGoal;
use crownhead_tables::Tables;

use super::*;
use crate::eval::ProofEvaluator;
use crate::facing::facing;
use crate::recent::RecentAppraisals;
use crate::schedule::CLAIMS;
use crate::store::LemmaStore;

fn reachable(root: Position) -> Vec<Position> {
    let (mut found, mut seen, mut done) = (vec![root], HashSet::from([root]), 0);
    while let Some(&position) = found.get(done) {
        found.extend(
            position
                .moves()
                .iter()
                .map(|&chosen| position.play(chosen))
                .filter(|&next| seen.insert(next)),
        );
        done += 1;
    }
    found
}

/// Three solvers take turns, and are sent elsewhere in the middle of their cycles.
fn search_everywhere(context: &Context, aim: Aim, tuning: Tuning, roots: &[Position]) {
    let mut solvers = [0, 0, 1 << 24].map(|it| {
        ClaimSolver::new(aim, tuning, 1 << 20).with_regions(if aim == Aim::Hold { it } else { 0 })
    });
    for root in roots.iter().step_by(roots.len() / 25) {
        for turn in 0..30 {
            solvers[turn % 3].search(context, root, 50).unwrap();
            solvers[turn % 3].synchronise(context).unwrap();
        }
    }
}

#[test]
fn every_settled_entry_is_true_whatever_path_led_to_it() {
    let (variant, db) = (Variant::English6x6, tempfile::TempDir::new().unwrap());
    let none = Tables::open(db.path(), variant).unwrap();
    crownhead_generator::generate(
        db.path(),
        &TablesGoal::pieces(variant, 3, None).unwrap(),
        &Default::default(),
        &|_| {},
    )
    .unwrap();
    let truth = Tables::open(db.path(), variant).unwrap();
    let positions = reachable(Position::from_fen(variant, "W:WK8,17:BK1").unwrap());

    for (one_plus_epsilon, reply_slack, waiting_factor, explores) in [
        (4.0, 64.0, 4.0, false),
        (4.0, 64.0, 4.0, true),
        (1e9, ProofNumber::INFINITY, 1.0, false),
        (64.0, 8.0, 1.0, false),
    ] {
        let tuning = Tuning {
            one_plus_epsilon,
            reply_slack,
            reversible_reply_slack: ProofNumber::INFINITY,
            waiting_factor,
            withdrawn_factor: if explores { 0.0 } else { 2.0 },
            explores,
            looks_twice: explores,
        };
        let context = Context {
            graph: Graph::with_capacity(1 << 17).unwrap(),
            tables: &none,
            store: LemmaStore::new(variant, None, 0),
            recent: RecentAppraisals::with_capacity(1 << 10).unwrap(),
            evaluator: ProofEvaluator::new(None, &none),
        };
        let mut settled = [0; 3];
        for claim in CLAIMS {
            let roots = Vec::from_iter(positions.iter().map(|it| facing(it, claim)));
            search_everywhere(&context, claim.aim, tuning, &roots);
            for position in &roots {
                let entry = context.graph.get(Key::new(position, claim.aim));
                if let Some(entry) = entry.filter(|entry| entry.is_settled()) {
                    let value = truth.probe(position).unwrap().unwrap();
                    assert_eq!(
                        entry.status() == Status::Held,
                        searched(Aim::Hold).is_met_by(position.turn(), value),
                        "{claim} at {position}, {tuning:?}"
                    );
                    settled[value as usize] += 1;
                }
            }
        }
        assert!(
            settled.iter().all(|&count| count > 100),
            "{settled:?} {tuning:?}"
        );
    }
}
