//! The lemmas that are proved: for each claim, a few sorted sets, keyed by whole positions. The graph is
//! saved only after every lemma that it rests on. New lemmas are all of the two
//! [searched] claims, and those of the other colour count too.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crownhead_certificate::lemmas::{
    Lemma, LemmaIndex, LemmaKey, LemmaScratch, LemmaSet, LemmaSorter, Placement, Topic, union,
};
use crownhead_certificate::{Aim, Claim};
use crownhead_core::{Position, Variant};
use crownhead_system::Draft;
use rayon::prelude::*;

use crate::Error;
use crate::facing::{DEFENDER, searched};
use crate::graph::{Rank, Status};
use crate::schedule::{CLAIMS, index_of};
use crate::tuning::MERGE_RATIO;
use crate::used_tables::UsedTables;

pub(crate) const FOLDER: &str = "lemmas";
const EXTENSION: &str = "lemmas";
/// The aims of the lemmas in which the attacker is to move, and the defender.
const AIMS: [Aim; 2] = [Aim::Hold, Aim::Win];
/// A lemma of a greater rank is passed over, so that those above it have room.
const MOST_RANK: Rank = Rank::MAX / 2;

/// The sets of one claim, oldest first.
#[derive(Default)]
struct Pile {
    sets: Vec<LemmaSet>,
    /// The files of the first sets. The others are not saved yet.
    files: Vec<PathBuf>,
    /// The files of sets that were replaced, which go once all the others are saved.
    superseded: Vec<PathBuf>,
    /// So many of the first belong to a manager, and are only read.
    borrowed: usize,
}

pub(crate) struct LemmaStore {
    variant: Variant,
    /// Where the sets have names, so that a later run finds them.
    folder: Option<PathBuf>,
    scratch: LemmaScratch,
    piles: [Pile; 4],
    /// Holds that need no check: those of finished pieces, and of a record that is trusted. They are
    /// not saved with the others.
    premises: Vec<LemmaSet>,
    /// For each of [`AIMS`], the lemmas that are in no set yet.
    pending: Mutex<[LemmaSorter; 2]>,
    /// For each of [`AIMS`], once the sets may have what the graph has not.
    indexes: Option<[LemmaIndex; 2]>,
    /// For the filter of each index.
    filter_memory: u64,
    last_number: u64,
    /// What its lemmas and the graph's results rest on.
    pub used_tables: UsedTables,
}

/// Says which file or directory a fault of lemmas is in.
pub(crate) fn fault_in(path: &Path) -> impl Fn(crownhead_certificate::Error) -> Error {
    move |error| match error {
        crownhead_certificate::Error::Io(source) => Error::io(path, source),
        other => Error::DamagedState {
            path: path.to_owned(),
            reason: other.to_string(),
        },
    }
}

/// Writes a set under the name `draft`, and renames it once it is whole and on the disk.
pub(crate) fn publish(set: &LemmaSet, draft: &Path, path: &Path) -> Result<(), Error> {
    let write = |draft: Draft| {
        draft.file().write_all(set.bytes())?;
        draft.publish(path)
    };
    Draft::named(draft)
        .and_then(write)
        .map_err(|source| Error::io(path, source))
}

/// They sort nothing until they are finished, so a solver only appends to them.
fn sorters(variant: Variant, scratch: &LemmaScratch) -> [LemmaSorter; 2] {
    let claims = AIMS.map(searched);
    claims.map(|claim| LemmaSorter::new(Topic { variant, claim }, scratch.clone(), usize::MAX))
}

impl LemmaStore {
    /// An empty store whose sets last only as long as it does.
    pub fn new(variant: Variant, scratch: Option<&Path>, filter_memory: u64) -> LemmaStore {
        let scratch = scratch.map(LemmaScratch::at).unwrap_or_default();
        LemmaStore {
            variant,
            pending: Mutex::new(sorters(variant, &scratch)),
            indexes: None,
            folder: None,
            scratch,
            piles: Default::default(),
            premises: Vec::new(),
            filter_memory,
            last_number: 0,
            used_tables: UsedTables::none(),
        }
    }

    /// The store of a state directory that the caller has locked.
    pub fn open(variant: Variant, state: &Path, filter_memory: u64) -> Result<LemmaStore, Error> {
        let mut store = LemmaStore::new(variant, None, filter_memory);
        store.load(&state.join(FOLDER))?;
        store.move_to(state);
        Ok(store)
    }

    /// From now on it is saved in a state directory that the caller has locked.
    pub fn move_to(&mut self, state: &Path) {
        (self.folder, self.scratch) = (Some(state.join(FOLDER)), LemmaScratch::at(state));
    }

    /// Gives each set its file, oldest first.
    pub fn save(&mut self) -> Result<(), Error> {
        let Some(folder) = &self.folder else {
            return Ok(());
        };
        for pile in &mut self.piles {
            for set in &mut pile.sets[pile.files.len()..] {
                self.last_number += 1;
                let (topic, number) = (set.topic(), self.last_number);
                let path = folder.join(format!("{}-{number}.{EXTENSION}", topic.claim.label()));
                fs::create_dir_all(folder).map_err(|source| Error::io(folder, source))?;
                // Under the lock one draft name will do, and a kill leaves no litter.
                publish(set, &folder.join("draft"), &path)?;
                *set = LemmaSet::open(&path, topic).map_err(fault_in(&path))?;
                pile.files.push(path);
            }
            // A file that cannot be removed only repeats what a newer one has.
            for old in pile.superseded.drain(..) {
                fs::remove_file(old).ok();
            }
        }
        Ok(())
    }

    /// Takes the sets that a manager has now, for a job to add its own to. A job is too short for a
    /// filter to pay.
    pub fn borrow(&mut self, state: &Path) -> Result<(), Error> {
        self.scratch = LemmaScratch::at(self.scratch.directory().unwrap_or(state));
        self.filter_memory = 0;
        self.load(&state.join(FOLDER))?;
        for pile in &mut self.piles {
            pile.borrowed = pile.sets.len();
        }
        Ok(())
    }

    fn load(&mut self, folder: &Path) -> Result<(), Error> {
        let names = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            listing => listing.and_then(|listing| {
                listing
                    .map(|file| Ok(file?.path()))
                    .collect::<io::Result<Vec<_>>>()
            }),
        };
        let parse = |path: PathBuf| {
            let (claim, number) = path.file_stem()?.to_str()?.rsplit_once('-')?;
            let claim = Claim::named(claim)?;
            (path.extension()? == EXTENSION).then_some((number.parse::<u64>().ok()?, claim, path))
        };
        let mut files = Vec::from_iter(
            names
                .map_err(|source| Error::io(folder, source))?
                .into_iter()
                .filter_map(parse),
        );
        files.sort_by_key(|file| file.0);
        for (number, claim, path) in files {
            let set = LemmaSet::open(&path, self.topic(claim)).map_err(fault_in(&path))?;
            let pile = &mut self.piles[index_of(claim)];
            pile.sets.push(set);
            pile.files.push(path);
            self.last_number = number;
        }
        if self.last_number > 0 {
            self.consult();
        }
        Ok(())
    }

    pub fn topic(&self, claim: Claim) -> Topic {
        Topic {
            variant: self.variant,
            claim,
        }
    }

    pub fn scratch(&self) -> &LemmaScratch {
        &self.scratch
    }

    /// The sets of all claims.
    pub fn sets(&self) -> Vec<LemmaSet> {
        Vec::from_iter(self.piles.iter().flat_map(|pile| &pile.sets).cloned())
    }

    /// Those of a claim that are not a manager's.
    pub fn own_sets(&self, claim: Claim) -> &[LemmaSet] {
        let pile = &self.piles[index_of(claim)];
        &pile.sets[pile.borrowed..]
    }

    /// The lemmas in all, and their bytes.
    pub fn size(&self) -> (u64, u64) {
        let sets = self.piles.iter().flat_map(|pile| &pile.sets);
        sets.fold((0, 0), |(lemmas, bytes), set| {
            (lemmas + set.len(), bytes + set.bytes().len() as u64)
        })
    }

    pub fn bytes_in_memory(&self) -> u64 {
        let sets = self.piles.iter().flat_map(|pile| &pile.sets);
        let held = sets.filter(|set| !set.is_mapped());
        held.map(|set| set.bytes().len() as u64).sum()
    }

    /// From now on it answers for what the graph may lack.
    pub fn consult(&mut self) {
        let sets = [self.premises.clone(), self.sets()].concat();
        let index = |aim| LemmaIndex::new(self.topic(searched(aim)), &sets, self.filter_memory);
        if self.indexes.is_none() {
            self.indexes = Some(AIMS.map(index));
        }
    }

    #[inline]
    fn index_for(&self, position: &Position) -> Option<&LemmaIndex> {
        Some(&self.indexes.as_ref()?[usize::from(position.turn() == DEFENDER)])
    }

    /// Starts to fetch what [`status`](Self::status) reads first.
    #[inline]
    pub fn touch(&self, position: &Position) {
        if let Some(index) = self.index_for(position) {
            index.touch(Placement::of(position));
        }
    }

    /// What a lemma says of a position.
    #[inline]
    pub fn status(&self, position: &Position) -> Option<Status> {
        let found = (self.index_for(position)?).find(Placement::of(position), MOST_RANK.into())?;
        Some(match position.turn() == DEFENDER {
            true => Status::Lost(found.rank as Rank),
            false => Status::Held,
        })
    }

    /// Notes settled quiet positions. Those in which the side that fails is to move are lemmas.
    pub fn record(
        &self,
        settled: impl IntoIterator<Item = (Position, Status)>,
    ) -> Result<(), Error> {
        let [holds, wins] = &mut *self.pending.lock().expect("no solver panics");
        for (position, status) in settled {
            let (sorter, rank) = match (status, position.turn() == DEFENDER) {
                (Status::Held, false) => (&mut *holds, 0),
                (Status::Lost(rank), true) => (&mut *wins, rank.into()),
                _ => continue,
            };
            (sorter.add(&LemmaKey::of(&position), rank)).map_err(self.scratch_fault())?;
        }
        Ok(())
    }

    pub fn pending_bytes(&mut self) -> usize {
        let pending = self.pending.get_mut().expect("no solver panics");
        pending.iter().map(LemmaSorter::bytes).sum()
    }

    /// The recorded lemmas, as sets that are not a part of the store.
    pub fn take_pending(&mut self) -> Result<Vec<LemmaSet>, Error> {
        let pending = self.pending.get_mut().expect("no solver panics");
        let taken = std::mem::replace(pending, sorters(self.variant, &self.scratch));
        let sets = taken.into_par_iter().map(LemmaSorter::finish);
        sets.collect::<Result<_, _>>().map_err(self.scratch_fault())
    }

    /// Adds the recorded lemmas to the sets.
    pub fn flush(&mut self) -> Result<(), Error> {
        (self.take_pending()?.iter()).try_for_each(|set| self.add(set))
    }

    /// A set that is not a part of the store.
    pub fn collect(
        &self,
        claim: Claim,
        lemmas: impl Iterator<Item = Lemma>,
    ) -> Result<LemmaSet, Error> {
        LemmaSet::collect(self.topic(claim), lemmas, &self.scratch).map_err(self.scratch_fault())
    }

    pub fn scratch_fault(&self) -> impl Fn(crownhead_certificate::Error) -> Error {
        fault_in(self.scratch.directory().unwrap_or(Path::new("memory")))
    }

    /// Adds a set, and merges it with the latest ones that are not much larger, so that few are searched.
    pub fn add(&mut self, set: &LemmaSet) -> Result<(), Error> {
        let pile = &self.piles[index_of(set.topic().claim)];
        if let Some((kept, merged)) = self.merged(&pile.sets[pile.borrowed..], set)? {
            self.replace(set.topic().claim, pile.borrowed + kept, Some(merged));
            self.update_indexes(set);
        }
        Ok(())
    }

    /// Adds sets of holds that need no check.
    pub fn add_premises(&mut self, sets: &[&LemmaSet]) -> Result<(), Error> {
        let set = match sets {
            [] => return Ok(()),
            [only] => LemmaSet::clone(only),
            _ => self.collect(searched(Aim::Hold), union(sets.iter().map(|it| it.iter())))?,
        };
        if let Some((kept, merged)) = self.merged(&self.premises, &set)? {
            self.premises.splice(kept.., [merged]);
            self.update_indexes(&set);
        }
        self.consult();
        Ok(())
    }

    /// How many of some sets stay as they are when one is added, and what takes the place of the rest.
    fn merged(
        &self,
        sets: &[LemmaSet],
        set: &LemmaSet,
    ) -> Result<Option<(usize, LemmaSet)>, Error> {
        let (mut kept, mut total) = (sets.len(), set.len());
        while kept > 0 && sets[kept - 1].len() <= MERGE_RATIO * total {
            (kept, total) = (kept - 1, total + sets[kept - 1].len());
        }
        let all = union(sets[kept..].iter().chain([set]).map(LemmaSet::iter));
        Ok(match kept == sets.len() {
            _ if set.is_empty() => None,
            true => Some((kept, set.clone())),
            false => Some((kept, self.collect(set.topic().claim, all)?)),
        })
    }

    fn update_indexes(&mut self, added: &LemmaSet) {
        let sets = [self.premises.clone(), self.sets()].concat();
        for index in self.indexes.iter_mut().flatten() {
            index.update(&sets, std::slice::from_ref(added), self.filter_memory);
        }
    }

    /// The index of its holds, and how many of the first sets there need no check.
    ///
    /// # Panics
    /// Unless it is [consulted](Self::consult).
    pub fn holds(&self) -> (&LemmaIndex, usize) {
        let indexes = self.indexes.as_ref().expect("the store is consulted");
        (&indexes[0], self.premises.len())
    }

    pub fn has_premises(&self) -> bool {
        !self.premises.is_empty()
    }

    /// Whether its own lemmas leave the filter under a byte each, so that it stops too few look-ups.
    pub fn has_outgrown_its_filter(&self) -> bool {
        self.size().0 > self.filter_memory
    }

    /// Takes back every lemma that needs a check.
    pub fn keep_only_premises(&mut self) -> Result<(), Error> {
        self.take_pending()?;
        CLAIMS
            .into_iter()
            .for_each(|claim| self.replace(claim, 0, None));
        self.indexes = None;
        self.consult();
        Ok(())
    }

    /// Takes back all the lemmas of an aim but these.
    pub fn keep_only(&mut self, set: LemmaSet) {
        let claim = set.topic().claim;
        self.replace(claim, 0, Some(set).filter(|set| !set.is_empty()));
        self.replace(
            Claim {
                side: !claim.side,
                ..claim
            },
            0,
            None,
        );
        self.indexes = None;
        self.consult();
    }

    /// Puts a set in the place of all but the first `kept`. Their files go only once it has its own.
    fn replace(&mut self, claim: Claim, kept: usize, set: Option<LemmaSet>) {
        let pile = &mut self.piles[index_of(claim)];
        pile.sets.splice(kept.., set);
        let replaced = pile.files.drain(kept.min(pile.files.len())..);
        pile.superseded.extend(replaced);
        // The next checkpoint tries again, and reports a fault.
        self.save().ok();
    }
}
