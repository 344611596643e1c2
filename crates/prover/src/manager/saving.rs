//! Keeps a search on the disk. A disk that fails is reported, and costs nothing that is proved.

use super::Manager;
use crate::checkpoint::Checkpoints;
use crate::tuning::{KEPT_PART, SAVED_ENTRIES, STRANDED_PART};
use crate::{Error, Event};

impl Manager<'_> {
    /// Saves the search if that is due, as it always is at its end.
    pub(super) fn save(&mut self, is_over: bool, report: &mut dyn FnMut(Event)) {
        if self.checkpoints.is_none() && self.started.elapsed() >= self.options.save_after {
            self.begin_saving(report);
        }
        let most = self.saved_entries();
        let Some(checkpoints) = self
            .checkpoints
            .as_mut()
            .filter(|it| is_over || it.is_due())
        else {
            return;
        };
        match checkpoints.save(&self.context.graph, most, &mut self.context.store) {
            Err(fault) if !is_over => self.go_on_unsaved(fault, report),
            saved => self.unsaved = saved.err(),
        }
    }

    pub fn saved_entries(&self) -> usize {
        SAVED_ENTRIES.min(self.max_slots / KEPT_PART)
    }

    /// Takes the first of the spare state directories that nobody has made yet. It is tried once.
    fn begin_saving(&mut self, report: &mut dyn FnMut(Event)) {
        let spare = std::mem::take(&mut self.spare_states);
        let create = |state: &std::path::PathBuf| {
            Checkpoints::create(state, &self.root, self.context.tables)
        };
        match spare.iter().map(create).find_map(Result::transpose) {
            Some(Ok(checkpoints)) => {
                self.context.store.move_to(&checkpoints.directory);
                report(Event::Saving(checkpoints.directory.clone()));
                self.checkpoints = Some(checkpoints);
            }
            Some(Err(fault)) => self.go_on_unsaved(fault, report),
            None => {
                if let Some(taken) = spare.last() {
                    let fault = Error::io(taken, std::io::ErrorKind::AlreadyExists.into());
                    self.go_on_unsaved(fault, report);
                }
            }
        }
    }

    pub(super) fn go_on_unsaved(&mut self, fault: Error, report: &mut dyn FnMut(Event)) {
        if self.unsaved.is_none() {
            report(Event::Unsaved(fault.to_string()));
        }
        self.unsaved = Some(fault);
    }

    /// Why the scratch has kept lemmas in memory, if it has.
    pub(super) fn scratch_fault(&self) -> Option<Error> {
        let scratch = self.context.store.scratch();
        let (directory, fault) = scratch.directory().zip(scratch.fault())?;
        Some(Error::io(
            directory,
            std::io::Error::other(fault.to_string()),
        ))
    }

    /// Whether the lemmas that have no disk to go to are too many to go on with.
    pub(super) fn is_stranded(&self) -> bool {
        let scratch = self.context.store.scratch();
        (scratch.fault().is_some() || scratch.directory().is_none())
            && self.context.store.bytes_in_memory() > self.options.memory / STRANDED_PART
    }
}

#[cfg(test)]
mod tests {
    use crownhead_certificate::Conclusion;
    use crownhead_core::{Color, Position, Variant, random};
    use crownhead_tables::Tables;

    use super::*;
    use crate::{Options, Outcome, Stop};

    /// The store has some 2 MB of lemmas, which are meant for the disk and of no use to the proof.
    #[test]
    fn a_missing_scratch_directory_is_named_and_stops_the_search_only_once_memory_is_short() {
        let (variant, mut rng) = (Variant::English, fastrand::Rng::with_seed(1));
        let (tables, mut options) = (Tables::open("none", variant).unwrap(), Options::default());
        let root = Position::from_fen(variant, "W:WK32:BK1").unwrap();
        let absent = Some("no-such-directory");
        for (scratch, memory, expected) in [
            (absent, 1 << 30, (Stop::Settled, Some(Conclusion::Draw))),
            (absent, Options::MIN_MEMORY, (Stop::Memory, None)),
            (None, Options::MIN_MEMORY, (Stop::Memory, None)),
        ] {
            (options.memory, options.scratch) = (memory, scratch.map(Into::into));
            let mut manager = Manager::new(&root, &tables, &options).unwrap();
            let crowded = (0..100_000).map(|_| {
                let owners = Color::ALL.repeat(12);
                let crowded = random::strewn(variant, Color::Black, owners, 0.5, &mut rng);
                (crowded.unwrap(), crate::graph::Status::Held)
            });
            manager.context.store.record(crowded).unwrap();
            manager.context.store.flush().unwrap();
            let mut outcome = Outcome {
                stop: manager.run(&mut |_| {}).unwrap(),
                ..Outcome::default()
            };
            manager.conclude(&mut outcome, &mut |_| {}).unwrap();
            manager.tally(&mut outcome);
            assert_eq!((outcome.stop, outcome.conclusion()), expected);
            let fault = outcome.scratch_fault.map(|fault| fault.to_string());
            assert_eq!(fault.as_deref().map(|it| &it[..17]), scratch);
        }
    }
}
