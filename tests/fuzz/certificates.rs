use crownhead_certificate::lemmas::{Lemma, LemmaKey, LemmaScratch, LemmaSet, LemmaSorter, Topic};
use crownhead_certificate::{Certificate, Checker, Conclusion};
use crownhead_core::{Position, Variant, random};
use crownhead_generator::Goal;
use crownhead_prover::{Options, prove};
use crownhead_tables::Tables;
use fastrand::Rng;

use super::{fuzz, mutate};

const VARIANT: Variant = Variant::English;
/// The magic, the version, the variant's name, the root and the conclusion.
const HEADER_BYTES: usize = 8 + 2 + 1 + VARIANT.name().len() + 1 + 32 + 1;

/// A certificate's header and its strategies decompressed, where changes reach the checker.
#[derive(Clone)]
struct Strategies(Vec<Vec<u8>>);

impl Strategies {
    fn of(file: &[u8]) -> Strategies {
        let (header, mut rest) = file[..file.len() - 4].split_at(HEADER_BYTES);
        let mut parts = vec![header.to_vec()];
        while let Some((length, after)) = rest.split_first_chunk() {
            let frame;
            (frame, rest) = after.split_at(u64::from_le_bytes(*length) as usize);
            parts.push(zstd::decode_all(frame).unwrap());
        }
        Strategies(parts)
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

/// The file of a certificate in parts, with some bytes changed and every checksum mended.
fn resealed(certificate: &Certificate, random: &mut Rng) -> Vec<u8> {
    let mut file = certificate.to_bytes();
    let sizes = certificate.sets().iter().map(|set| set.bytes().len());
    let head = file.len() - sizes.sum::<usize>();
    match random.u8(..4) {
        0 => mutate::overwrite(&mut file[..head], random),
        _ => mutate::overwrite(&mut file[head..], random),
    }
    let mut seal = |covered: std::ops::Range<usize>, before: &[u8]| {
        let checksum = crc32fast::hash(&[before, &file[covered.clone()]].concat());
        file[covered.end..][..4].copy_from_slice(&checksum.to_le_bytes());
    };
    seal(0..head - 4, &[]);
    let mut start = head;
    for set in certificate.sets() {
        let (bytes, labels) = (
            set.bytes(),
            ["white-holds", "black-holds", "white-wins", "black-wins"],
        );
        let code = labels
            .iter()
            .position(|&it| it == set.topic().claim.label());
        let (mut from, list) = (10, &bytes[bytes.len() - 8 * (set.parts() as usize + 1)..]);
        for (end, number) in list.as_chunks().0.iter().zip(0..set.parts()) {
            let end = u64::from_le_bytes(*end) as usize;
            let topic = [
                VARIANT.name().as_bytes(),
                &[code.unwrap() as u8],
                &number.to_le_bytes(),
            ];
            seal(start + from..start + end - 4, &topic.concat());
            from = end;
        }
        start += bytes.len();
    }
    file
}

/// A well-formed file with another root, conclusion or lemmas, as a forger would write it.
fn forged(certificate: &Certificate, random: &mut Rng) -> Vec<u8> {
    let (mut root, mut conclusion) = (certificate.root(), certificate.conclusion());
    let wander = |mut position: Position, random: &mut Rng| {
        for _ in 0..random.usize(1..6) {
            let played = random.choice(position.moves().iter().copied());
            position = played.map_or(position, |played| position.play(played));
        }
        position
    };
    if random.bool() {
        root = wander(root, random);
    }
    if random.bool() {
        use Conclusion::*;
        conclusion = [Win, Draw, Loss, AtLeastDraw, AtMostDraw][random.usize(..5)];
    }
    let mut set_of = |claim: crownhead_certificate::Claim| {
        let topic = Topic {
            variant: VARIANT,
            claim,
        };
        let mut sorter = LemmaSorter::new(topic, LemmaScratch::default(), 1 << 20);
        let own = (certificate.sets().iter()).filter(|set| set.topic().claim.side == claim.side);
        let (drops, reranks) = (random.u8(..4) == 0, random.u8(..4) == 0);
        for Lemma { key, rank } in own.flat_map(LemmaSet::iter) {
            if !drops || random.u8(..) > 0 {
                sorter
                    .add(&key, if reranks { random.u64(..9) } else { rank })
                    .unwrap();
            }
        }
        // The root as its own lemma is the shortest false proof.
        let owners = [claim.side, !claim.side].repeat(2);
        let strewn = random::strewn(VARIANT, !claim.side, owners, 0.7, random);
        for lemma in [root, wander(root, random), strewn.unwrap()] {
            if lemma.turn() != claim.side && random.u8(..3) == 0 {
                sorter.add(&LemmaKey::of(&lemma), random.u64(..99)).unwrap();
            }
        }
        sorter.finish().unwrap()
    };
    let sets = conclusion.claims(root.turn()).into_iter().map(&mut set_of);
    Certificate::in_parts(root, conclusion, sets.collect()).to_bytes()
}

/// No mutant of either version may cause a panic, and whatever the checker accepts must be true.
#[test]
fn accepted_certificates_are_true() {
    let db = crownhead_fixtures::tables(&Goal::pieces(VARIANT, 4, None).unwrap());
    let open = || Tables::open(db.path(), VARIANT).unwrap();
    let (truth, tables) = (open(), open().with_piece_limit(3));
    let examine = |bytes: &[u8]| {
        let Ok(certificate) = Certificate::from_bytes(bytes) else {
            return false;
        };
        let is_accepted = Checker::new(&tables, 64 << 20).check(&certificate).is_ok();
        if is_accepted && let Some(value) = truth.probe(&certificate.root()).unwrap() {
            let (conclusion, root) = (certificate.conclusion(), certificate.root());
            assert!(conclusion.allows(value), "{root}");
        }
        is_accepted
    };
    let of_strategies: [&[u8]; 4] = [
        include_bytes!("../fixtures/strategies/1.cert"),
        include_bytes!("../fixtures/strategies/2.cert"),
        include_bytes!("../fixtures/strategies/3.cert"),
        include_bytes!("../fixtures/strategies/4.cert"),
    ];
    let unpacked = of_strategies.map(Strategies::of);
    let mutant = |random: &mut Rng| unpacked[random.usize(..4)].clone().mutant(random);
    fuzz(2000, mutant, examine);

    let in_parts = of_strategies.map(|bytes| {
        let mut options = Options::default();
        (options.threads, options.nodes) = (Some(1), Some(100_000));
        let root = Certificate::subject(bytes).unwrap().0;
        let outcome = prove(&root, &tables, &options, &mut |_| {}).unwrap();
        outcome.proof.unwrap().certificate
    });
    for mutate in [resealed, forged] {
        let mutant = |random: &mut Rng| mutate(&in_parts[random.usize(..4)], random);
        fuzz(1000, mutant, examine);
    }
}
