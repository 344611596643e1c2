//! Makes a set of lemmas that come in any order, in bounded memory.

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
    /// Where each begins, with its rank.
    lemmas: Vec<(usize, u64)>,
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
        self.lemmas.push((self.keys.len(), rank));
        self.keys.extend(key.bytes());
        // A vector may have room for twice its length.
        if 2 * (self.keys.len() + size_of_val(&self.lemmas[..])) > self.memory {
            self.end_run()?;
        }
        Ok(())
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
        self.lemmas
            .sort_unstable_by_key(|&(start, rank)| (bytes(start), rank));
        self.lemmas.dedup_by_key(|&mut (start, _)| bytes(start));
        let lemma = |(start, rank)| {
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
