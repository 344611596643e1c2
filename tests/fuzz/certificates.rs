use crownhead_core::{Position, Variant};
use crownhead_proof::{Certificate, check};
use crownhead_retro::{Goal, generate};
use crownhead_search::{Options, prove};
use crownhead_tables::Tables;
use fastrand::Rng;
use tempfile::TempDir;

use crate::{fuzz, mutate};

const VARIANT: Variant = Variant::English;
/// The magic, the version, the variant's name, the root and the conclusion.
const HEADER_BYTES: usize = 8 + 2 + 1 + VARIANT.name().len() + 1 + 32 + 1;

/// A certificate's header and its strategies decompressed, where changes reach the checker.
#[derive(Clone)]
struct Parts(Vec<Vec<u8>>);

impl Parts {
    fn of(file: &[u8]) -> Parts {
        let (header, mut rest) = file[..file.len() - 4].split_at(HEADER_BYTES);
        let mut parts = vec![header.to_vec()];
        while let Some((length, after)) = rest.split_first_chunk() {
            let frame;
            (frame, rest) = after.split_at(u64::from_le_bytes(*length) as usize);
            parts.push(zstd::decode_all(frame).unwrap());
        }
        Parts(parts)
    }

    /// The file, with a valid checksum.
    fn join(&self) -> Vec<u8> {
        let mut file = self.0[0].clone();
        for strategy in &self.0[1..] {
            let frame = zstd::bulk::compress(strategy, 1).unwrap();
            file.extend((frame.len() as u64).to_le_bytes());
            file.extend(frame);
        }
        file.extend(crc32fast::hash(&file).to_le_bytes());
        file
    }

    fn mutant(mut self, random: &mut Rng) -> Vec<u8> {
        let part = random.usize(..self.0.len());
        match random.u8(..8) {
            0 => return mutate::edit(&self.join(), &[], random),
            1 => {
                let mut file = self.join();
                let covered = file.len() - 4;
                mutate::overwrite(&mut file[..covered], random);
                let checksum = crc32fast::hash(&file[..covered]);
                file[covered..].copy_from_slice(&checksum.to_le_bytes());
                return file;
            }
            2 => self.0[0][HEADER_BYTES - 1] = random.u8(..5),
            3 | 4 => {
                self.0[part] =
                    mutate::edit(&self.0[part], &["\0", "\u{1}", "\u{2}", "\u{11}"], random)
            }
            _ => mutate::overwrite(&mut self.0[part], random),
        }
        self.join()
    }
}

/// No mutant may cause a panic, and whatever the checker accepts must be true.
#[test]
fn accepted_certificates_are_true() {
    let db = TempDir::new().unwrap();
    let goal = Goal::pieces(VARIANT, 4, None).unwrap();
    generate(db.path(), &goal, &Default::default(), &|_| {}).unwrap();
    let open = || Tables::open(db.path(), VARIANT).unwrap();
    let (truth, tables) = (open(), open().with_piece_limit(3));
    let certificate = |fen| {
        let mut options = Options::default();
        options.threads = Some(1);
        options.nodes = Some(100_000);
        let root = Position::from_fen(VARIANT, fen).unwrap();
        let outcome = prove(&root, &tables, &options, &mut |_| {}).unwrap();
        Parts::of(&outcome.proof.unwrap().certificate.to_bytes())
    };
    let samples = [
        "W:WK26,K27:B21,K25",
        "B:WK26,K27:B21,K25",
        "W:WK6,K23:BK15",
        "B:WK19,K23:B12,K28",
    ]
    .map(certificate);
    let mutant = |random: &mut Rng| {
        samples[random.usize(..samples.len())]
            .clone()
            .mutant(random)
    };
    fuzz(2000, mutant, |bytes| {
        let Ok(certificate) = Certificate::from_bytes(bytes) else {
            return false;
        };
        let is_accepted = check(&certificate, &tables, 64 << 20).is_ok();
        if is_accepted && let Some(value) = truth.probe(&certificate.root()).unwrap() {
            assert!(
                certificate.conclusion().allows(value),
                "{}",
                certificate.root()
            );
        }
        is_accepted
    });
}
