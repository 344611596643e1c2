//! What is settled and no longer in the graph: for each claim, a few sorted sets of lemmas, keyed by
//! whole positions. Each set is closed together with the older ones, so any that has its name is of use.

mod filter;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crownhead_certificate::lemmas::{
    Lemma, LemmaKey, LemmaScratch, LemmaSet, LemmaSorter, Topic, union,
};
use crownhead_certificate::{Aim, Claim};
use crownhead_core::{Position, Variant};
use crownhead_system::Draft;

use self::filter::{Fingerprint, LemmaFilter};
use crate::Error;
use crate::schedule::{CLAIMS, index_of};
use crate::tuning::MERGE_RATIO;
use crate::used_tables::UsedTables;

pub(crate) const FOLDER: &str = "lemmas";
const EXTENSION: &str = "lemmas";

/// The sets of one claim, oldest first.
#[derive(Default)]
struct Pile {
    sets: Vec<LemmaSet>,
    filters: Vec<LemmaFilter>,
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
    /// For the filters of all sets together.
    filter_memory: usize,
    last_number: u64,
    /// Whether it may have positions that are open in the graph.
    pub is_ahead_of_graph: bool,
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

impl LemmaStore {
    /// An empty store whose sets last only as long as it does.
    pub fn new(variant: Variant, scratch: Option<&Path>, filter_memory: usize) -> LemmaStore {
        LemmaStore {
            variant,
            folder: None,
            scratch: scratch.map(LemmaScratch::at).unwrap_or_default(),
            piles: Default::default(),
            filter_memory,
            last_number: 0,
            is_ahead_of_graph: false,
            used_tables: UsedTables::none(),
        }
    }

    /// The store of a state directory that the caller has locked.
    pub fn open(variant: Variant, state: &Path, filter_memory: usize) -> Result<LemmaStore, Error> {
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

    /// The sets that a manager has now, for a job to add its own to. A job is too short for filters to pay.
    pub fn borrow(
        variant: Variant,
        state: &Path,
        scratch: Option<&Path>,
    ) -> Result<LemmaStore, Error> {
        let mut store = LemmaStore::new(variant, scratch.or(Some(state)), 0);
        store.load(&state.join(FOLDER))?;
        for pile in &mut store.piles {
            pile.borrowed = pile.sets.len();
        }
        Ok(store)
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
            self.push(set);
            self.piles[index_of(claim)].files.push(path);
            (self.last_number, self.is_ahead_of_graph) = (number, true);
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

    pub fn is_on_disk(&self) -> bool {
        self.scratch.directory().is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.piles.iter().all(|pile| pile.sets.is_empty())
    }

    pub fn sets(&self, claim: Claim) -> &[LemmaSet] {
        &self.piles[index_of(claim)].sets
    }

    /// The sets of a claim that are a manager's, and then this store's own.
    pub fn borrowed_and_own(&self, claim: Claim) -> (&[LemmaSet], &[LemmaSet]) {
        self.sets(claim)
            .split_at(self.piles[index_of(claim)].borrowed)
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

    /// Whether a claim is true of a quiet position, if a lemma says.
    #[inline]
    pub fn truth(&self, position: &Position, claim: Claim) -> Option<bool> {
        let is_true = position.turn() != claim.side;
        let pile = &self.piles[index_of(if is_true { claim } else { claim.opposite() })];
        let key = (!pile.sets.is_empty()).then(|| LemmaKey::of(position))?;
        let print = Fingerprint::of(&key);
        (pile.sets.iter().zip(&pile.filters))
            .any(|(set, filter)| filter.may_have(print) && set.find(&key).is_some())
            .then_some(is_true)
    }

    /// New lemmas of a win get greater ranks than this, since they may rest on any that are here.
    pub fn most_rank(&self) -> u64 {
        let wins = CLAIMS.into_iter().filter(|claim| claim.aim == Aim::Win);
        wins.flat_map(|claim| self.sets(claim))
            .map(LemmaSet::most_rank)
            .max()
            .unwrap_or(0)
    }

    pub fn sorter(&self, claim: Claim, memory: usize) -> LemmaSorter {
        LemmaSorter::new(self.topic(claim), self.scratch.clone(), memory)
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
        let (claim, mut total) = (set.topic().claim, set.len());
        let pile = &self.piles[index_of(claim)];
        let mut kept = pile.sets.len();
        while kept > pile.borrowed && pile.sets[kept - 1].len() <= MERGE_RATIO * total {
            (kept, total) = (kept - 1, total + pile.sets[kept - 1].len());
        }
        let merged = [&pile.sets[kept..], std::slice::from_ref(set)].concat();
        match set.is_empty() {
            true => Ok(()),
            false => self.replace(claim, kept, union(merged.iter().map(LemmaSet::iter))),
        }
    }

    /// All the lemmas of a claim, as one set that is not a part of the store.
    pub fn united(&self, claim: Claim) -> Result<LemmaSet, Error> {
        self.collect(claim, union(self.sets(claim).iter().map(LemmaSet::iter)))
    }

    /// Takes back all the lemmas of a claim but these.
    pub fn keep_only(
        &mut self,
        claim: Claim,
        lemmas: impl Iterator<Item = Lemma>,
    ) -> Result<(), Error> {
        self.replace(claim, 0, lemmas)
    }

    /// Puts one set in the place of all but the first `kept`. Their files go only once it has its own.
    fn replace(
        &mut self,
        claim: Claim,
        kept: usize,
        lemmas: impl Iterator<Item = Lemma>,
    ) -> Result<(), Error> {
        let set = self.collect(claim, lemmas)?;
        let pile = &mut self.piles[index_of(claim)];
        pile.sets.truncate(kept);
        pile.filters.truncate(kept);
        let replaced = pile.files.drain(kept.min(pile.files.len())..);
        pile.superseded.extend(replaced);
        self.push(set);
        // The next checkpoint tries again, and reports a fault.
        self.save().ok();
        Ok(())
    }

    fn push(&mut self, set: LemmaSet) {
        let filters = self.piles.iter().flat_map(|pile| &pile.filters);
        let free = self.filter_memory - filters.map(LemmaFilter::bytes).sum::<usize>();
        let pile = &mut self.piles[index_of(set.topic().claim)];
        // Some room is left for later sets, which are smaller.
        pile.filters.push(LemmaFilter::new(&set, free / 4 * 3));
        pile.sets.push(set);
    }
}
