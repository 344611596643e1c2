//! Writes and joins sorted sets of lemmas, a part at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io::{self, Write};

use super::index::LemmaIndex;
use super::scratch::LemmaScratch;
use super::set::{BLOCK_LEMMAS, Lemma, LemmaSet, MAGIC_AND_VERSION, PART_LEMMAS, Topic};
use super::sorter::LemmaSorter;
use crate::{Aim, Error};

/// Writes lemmas that come in rising order, each once.
///
/// # Errors
/// If writing fails.
pub fn write_set(
    topic: Topic,
    lemmas: impl Iterator<Item = Lemma>,
    out: &mut dyn Write,
) -> io::Result<()> {
    out.write_all(MAGIC_AND_VERSION)?;
    let (mut lemmas, mut end, mut len) = (lemmas.peekable(), MAGIC_AND_VERSION.len() as u64, 0);
    let mut directory = Vec::new();
    while lemmas.peek().is_some() {
        let own = Vec::from_iter(lemmas.by_ref().take(PART_LEMMAS as usize));
        let mut part = encode(&own, topic.claim.aim);
        part.extend(topic.checksum(len / PART_LEMMAS, &part).to_le_bytes());
        out.write_all(&part)?;
        (end, len) = (end + part.len() as u64, len + own.len() as u64);
        directory.extend(end.to_le_bytes());
    }
    directory.extend(len.to_le_bytes());
    out.write_all(&directory)
}

fn encode(lemmas: &[Lemma], aim: Aim) -> Vec<u8> {
    let blocks = lemmas.chunks(BLOCK_LEMMAS as usize);
    let mut part = vec![0; 4 * blocks.len()];
    for (number, block) in blocks.enumerate() {
        let offset = part.len() as u32;
        part[4 * number..][..4].copy_from_slice(&offset.to_le_bytes());
        let mut last: &[u8] = &[];
        for lemma in block {
            let key = lemma.key.bytes();
            let shared = key
                .iter()
                .zip(last)
                .take_while(|(new, old)| new == old)
                .count();
            part.push(shared as u8);
            part.extend(&key[shared..]);
            let mut rank = Some(lemma.rank).filter(|_| aim == Aim::Win);
            while let Some(left) = rank {
                rank = Some(left >> 7).filter(|&more| more > 0);
                part.push(left as u8 & 0x7f | u8::from(rank.is_some()) << 7);
            }
            last = key;
        }
    }
    part
}

/// The lemmas of several sorted streams in order, each once and with its least rank.
pub fn union<I: Iterator<Item = Lemma>>(
    streams: impl IntoIterator<Item = I>,
) -> impl Iterator<Item = Lemma> {
    let mut streams = Vec::from_iter(streams);
    let head = |lemma: Lemma, stream| Reverse((lemma.key, lemma.rank, stream));
    let firsts = (streams.iter_mut().zip(0..)).filter_map(|(it, nth)| Some(head(it.next()?, nth)));
    let mut heads: BinaryHeap<Reverse<(_, u64, usize)>> = firsts.collect();
    std::iter::from_fn(move || {
        let &Reverse((key, rank, _)) = heads.peek()?;
        while let Some(mut least) = heads.peek_mut().filter(|least| least.0.0 == key) {
            let stream = least.0.2;
            match streams[stream].next() {
                Some(next) => *least = head(next, stream),
                None => drop(PeekMut::pop(least)),
            }
        }
        Some(Lemma { key, rank })
    })
}

/// The lemmas of one sorted stream that another does not have.
pub fn without(
    lemmas: impl Iterator<Item = Lemma>,
    others: impl Iterator<Item = Lemma>,
) -> impl Iterator<Item = Lemma> {
    let mut others = others.peekable();
    lemmas.filter(move |lemma| {
        while others.next_if(|other| other.key < lemma.key).is_some() {}
        others.peek().is_none_or(|other| other.key != lemma.key)
    })
}

impl LemmaSet {
    /// The set of lemmas that come in rising order, each once.
    ///
    /// # Errors
    /// If the scratch cannot be written, or they are not in order.
    pub fn collect(
        topic: Topic,
        lemmas: impl Iterator<Item = Lemma>,
        scratch: &LemmaScratch,
    ) -> Result<LemmaSet, Error> {
        let bytes = scratch.keep(|out| write_set(topic, lemmas, out));
        LemmaSet::parse(bytes.map_err(Error::Io)?, topic)
    }
}

impl LemmaIndex {
    /// The lemmas at some places, as one set of the index's own topic. Those of the other colour are
    /// sorted again, in about `memory` bytes.
    ///
    /// # Errors
    /// If the scratch cannot be written.
    pub fn unite(
        &self,
        is_wanted: impl Fn(u64) -> bool,
        (scratch, memory): (&LemmaScratch, u64),
    ) -> Result<LemmaSet, Error> {
        let (topic, is_wanted) = (self.topic(), &is_wanted);
        let mut sorter = LemmaSorter::new(topic, scratch.clone(), memory as usize);
        let (mut streams, mut earlier) = (Vec::<Box<dyn Iterator<Item = Lemma>>>::new(), 0);
        for set in self.sets() {
            let placed = set.iter().zip(earlier..);
            let wanted = placed.filter_map(|(lemma, place)| is_wanted(place).then_some(lemma));
            earlier += set.len();
            if set.topic() == topic {
                streams.push(Box::new(wanted));
                continue;
            }
            for lemma in wanted {
                sorter.add(&self.facing(set, lemma.key.placement()).key(), lemma.rank)?;
            }
        }
        let turned = sorter.finish()?;
        if streams.is_empty() {
            return Ok(turned);
        }
        let own = union(streams);
        let both: [Box<dyn Iterator<Item = Lemma>>; 2] = [Box::new(own), Box::new(turned.iter())];
        LemmaSet::collect(topic, union(both), scratch)
    }
}
