//! Makes a set of lemmas that come in any order, in bounded memory.

use rayon::prelude::*;

use super::key::LemmaKey;
use super::scratch::LemmaScratch;
use super::set::{Lemma, LemmaSet, Topic};
use super::writer::union;
use crate::Error;

/// Sorts as many lemmas as fit into a run, and merges the runs at the end.
pub struct LemmaSorter {
    topic: Topic,
    scratch: LemmaScratch,
    memory: usize,
    /// The bytes of the unsorted keys, one after another.
    keys: Vec<u8>,
    /// The first bytes of each, which nearly always decide the order, where it begins, and its rank.
    lemmas: Vec<(u128, usize, u64)>,
    runs: Vec<LemmaSet>,
}

impl LemmaSorter {
    /// A sorter that holds about `memory` bytes beside its scratch.
    pub fn new(topic: Topic, scratch: LemmaScratch, memory: usize) -> LemmaSorter {
        let (keys, lemmas, runs) = Default::default();
        LemmaSorter {
            topic,
            scratch,
            memory,
            keys,
            lemmas,
            runs,
        }
    }

    /// Adds a lemma, which may be there already.
    ///
    /// # Errors
    /// If the scratch cannot be written.
    pub fn add(&mut self, key: &LemmaKey, rank: u64) -> Result<(), Error> {
        let head = LemmaKey::head(&key.0).unwrap_or_default();
        self.lemmas.push((head, self.keys.len(), rank));
        self.keys.extend(key.bytes());
        if self.bytes() > self.memory {
            self.end_run()?;
        }
        Ok(())
    }

    /// The memory that its unsorted lemmas may take. A vector may have room for twice its length.
    pub fn bytes(&self) -> usize {
        2 * (self.keys.len() + size_of_val(&self.lemmas[..]))
    }

    /// The set.
    ///
    /// # Errors
    /// If the scratch cannot be written.
    pub fn finish(mut self) -> Result<LemmaSet, Error> {
        self.end_run()?;
        match &self.runs[..] {
            [only] => Ok(only.clone()),
            runs => LemmaSet::collect(
                self.topic,
                union(runs.iter().map(LemmaSet::iter)),
                &self.scratch,
            ),
        }
    }

    fn end_run(&mut self) -> Result<(), Error> {
        let bytes =
            |start: usize| LemmaKey::leading(&self.keys[start..]).expect("whole keys were added");
        self.lemmas.par_sort_unstable_by(|one, other| {
            let whole = |&(_, start, rank): &(u128, usize, u64)| (bytes(start), rank);
            (one.0.cmp(&other.0)).then_with(|| whole(one).cmp(&whole(other)))
        });
        (self.lemmas).dedup_by(|one, other| one.0 == other.0 && bytes(one.1) == bytes(other.1));
        let lemma = |(_, start, rank)| {
            let mut key = LemmaKey::EMPTY;
            key.0[..bytes(start).len()].copy_from_slice(bytes(start));
            Lemma { key, rank }
        };
        self.runs.push(LemmaSet::collect(
            self.topic,
            self.lemmas.drain(..).map(lemma),
            &self.scratch,
        )?);
        self.keys.clear();
        Ok(())
    }
}
