use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use crownhead_core::{Material, Variant};
use crownhead_generator::{Goal, Options, Recount, recount};
use crownhead_tables::internal::{
    PageBytes, ShardWriter, SideIndex, TableFile, table_path, write_table,
};
use crownhead_tables::{Counts, Metric, Tables};

use crate::built;

fn recounted(db: &Path, variant: Variant, metric: Metric) -> Vec<Recount> {
    recount(db, variant, metric, &Options::default(), &|_| {}).unwrap()
}

#[test]
fn sound_tables_recount_to_their_headers() {
    for variant in [Variant::English, Variant::Russian] {
        let db = built(
            &Goal::pieces(variant, 4, None)
                .unwrap()
                .with_metric(Metric::Dtw),
        );
        let tables = Tables::open(db.path(), variant).unwrap();
        for metric in [Metric::Wdl, Metric::Dtw] {
            let recounts = recounted(db.path(), variant, metric);
            assert_eq!(recounts.len(), 41);
            for found in recounts {
                let info = tables.info(found.material, metric).unwrap().unwrap();
                assert_eq!(found.census, info.census);
                assert!(found.fault.is_none(), "{:?}", found.fault);
            }
        }
    }
}

/// Replaces the values of king against king with draws, under the true header and valid checksums.
fn forge_draws(db: &Path, material: Material, metric: Metric, leaves_out_wins: bool) {
    let path = table_path(db, Variant::Russian, material, metric);
    let side = Arc::new(SideIndex::new(Variant::Russian, material.mover));
    let mut header = TableFile::open(&path, Variant::Russian, metric, [side.clone(), side])
        .unwrap()
        .header()
        .clone();
    header.leaves_out_wins = leaves_out_wins;
    let mut shard = ShardWriter::default();
    shard.push_page(
        &PageBytes::constant(32 * 32, u16::from(metric == Metric::Wdl)),
        false,
    );
    write_table(&mut File::create(path).unwrap(), &header, &[shard.finish()]).unwrap();
}

#[test]
fn wrong_values_under_valid_checksums_are_counted_and_reported() {
    let (variant, kings) = (Variant::Russian, "0101".parse().unwrap());
    for (metric, leaves_out_wins) in [
        (Metric::Wdl, false),
        (Metric::Dtw, false),
        (Metric::Dtw, true),
    ] {
        let db = built(&Goal::pieces(variant, 2, None).unwrap().with_metric(metric));
        let truth = Tables::open(db.path(), variant)
            .unwrap()
            .info(kings, metric)
            .unwrap()
            .unwrap();
        forge_draws(db.path(), kings, metric, leaves_out_wins);
        let quiet = truth.census.no_capture;
        let wins = if leaves_out_wins { quiet.wins } else { 0 };
        Tables::open(db.path(), variant)
            .unwrap()
            .verify(kings, metric)
            .unwrap();
        let recounts = recounted(db.path(), variant, metric);
        assert_eq!(
            recounts[0].census.no_capture,
            Counts {
                wins,
                draws: quiet.total() - wins,
                losses: 0,
                unknown: 0
            }
        );
        let wrong = quiet.wins - wins + quiet.losses;
        let fault = recounts[0].fault.as_ref().unwrap().to_string();
        assert!(
            fault.contains(&format!(
                "0101.{metric} holds wrong values for {wrong} positions; delete it"
            )),
            "{fault}"
        );
        assert!(recounts[1..].iter().all(|other| other.fault.is_none()));
    }
}
