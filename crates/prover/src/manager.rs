//! Owns the proof graph, and hands out work in rounds.
//!
//! In a round, all solvers search one claim from one position: the root, or a position of the seed
//! line. They follow the same proof numbers, and part ways where the opponent has several replies.
//! Between rounds, the manager chooses the next claim, makes room, saves and reports.

mod certify;
mod delegation;
mod room;
mod saving;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use crownhead_certificate::{Aim, Claim};
use crownhead_core::Position;
use crownhead_tables::Tables;
use rayon::prelude::*;

use self::room::slots_for;
use crate::checkpoint::Checkpoints;
use crate::eval::ProofEvaluator;
use crate::graph::{Graph, Key, SLOT_BYTES};
use crate::leaf::{Context, LeafInitialiser};
use crate::schedule::{CLAIMS, Standing};
use crate::solver::{ClaimSolver, Habits};
use crate::store::LemmaStore;
use crate::tuning::{
    FILTERS_PART, FIRST_FORECAST_NODES, FIRST_SLOTS, FORECAST_PAUSE, GROWTH, LEAST_PATH_BYTES,
    NODES_A_SOLVER, ROUND_NODES, SEED_NODES, SLICE_NODES, SLICES_A_SYNC, SLOTS_A_SOLVER,
    SOLVERS_PART, Tuning,
};
use crate::{Error, Event, Options, Outcome, ProofForecast, Snapshot, Stop};

/// The search for one claim.
struct Team {
    claim: Claim,
    solvers: Vec<ClaimSolver>,
    /// The nodes searched, each weighed against the claim's share at the time.
    debt: f64,
    /// How many positions of the seed line are still to be searched.
    seeds_left: usize,
}

pub(crate) struct Manager<'a> {
    root: Position,
    tables: &'a Tables,
    options: &'a Options,
    evaluator: ProofEvaluator<'static>,
    graph: Graph,
    pub store: LemmaStore,
    max_slots: usize,
    teams: [Team; 4],
    /// If set, only this claim and its opposite are searched.
    question: Option<Claim>,
    checkpoints: Option<Checkpoints>,
    /// Where a long search may yet begin to save itself.
    spare_states: &'a [PathBuf],
    /// Why the last save failed.
    unsaved: Option<Error>,
    /// A position that a pruning missed in a proof, until that is reported.
    gap: Option<String>,
    repairs: u32,
    started: Instant,
    nodes: u64,
    solver_seconds: f64,
    prunings: u32,
    /// From the last forecast. Progress keeps the rest of that up to date.
    open_work: Option<f64>,
    forecast_due: Instant,
}

impl<'a> Manager<'a> {
    pub fn new(
        root: &Position,
        tables: &'a Tables,
        options: &'a Options,
    ) -> Result<Manager<'a>, Error> {
        if let Some(other) = options
            .seed
            .iter()
            .chain([root])
            .find(|position| position.variant() != tables.variant())
        {
            return Err(Error::WrongVariant {
                position: other.variant(),
                tables: tables.variant(),
            });
        }
        if options.memory < Options::MIN_MEMORY {
            return Err(Error::TooLittleMemory("a proof needs at least 16 MiB"));
        }
        let memory = usize::try_from(options.memory).unwrap_or(usize::MAX);
        let filter_memory = memory / FILTERS_PART;
        // While the graph grows for the last time, the old one is still there.
        let max_slots =
            (memory - memory / SOLVERS_PART - filter_memory) / (GROWTH + 1) * GROWTH / SLOT_BYTES;
        let max_slots = max_slots.min(
            options
                .graph_positions
                .unwrap_or(usize::MAX)
                .max(FIRST_SLOTS),
        );
        let team_memory = memory / SOLVERS_PART / CLAIMS.len() - Habits::BYTES;
        let threads = (options.threads.unwrap_or(usize::MAX))
            .min(team_memory / LEAST_PATH_BYTES)
            .clamp(1, rayon::current_num_threads());
        let path_memory = team_memory / threads;
        let solvers = |claim: Claim| {
            let tuning = Tuning::of(options, claim.aim);
            let has_habits = options.habits && claim.aim == Aim::Hold;
            let habits = has_habits.then(|| Arc::new(Habits::new(claim.side)));
            let solver =
                |_| ClaimSolver::new(claim, tuning, path_memory).with_habits(habits.clone());
            (0..threads).map(solver).collect()
        };
        let team = |claim| Team {
            claim,
            solvers: solvers(claim),
            debt: 0.0,
            seeds_left: options.seed.len(),
        };
        let variant = root.variant();
        let (checkpoints, store) = match options.state.as_deref() {
            Some(state) => (
                Some(Checkpoints::open(state, root, tables)?),
                LemmaStore::open(variant, state, filter_memory)?,
            ),
            None => (
                None,
                LemmaStore::new(variant, options.scratch.as_deref(), filter_memory),
            ),
        };
        Ok(Manager {
            store,
            root: *root,
            tables,
            options,
            evaluator: if options.learned {
                ProofEvaluator::shipped(tables)
            } else {
                ProofEvaluator::new(None, tables)
            },
            graph: Graph::with_capacity(slots_for(0, max_slots))?,
            max_slots,
            teams: CLAIMS.map(team),
            question: options.claim,
            checkpoints,
            spare_states: &options.spare_states,
            unsaved: None,
            gap: None,
            repairs: 0,
            started: Instant::now(),
            nodes: 0,
            solver_seconds: 0.0,
            prunings: 0,
            open_work: None,
            forecast_due: Instant::now(),
        })
    }

    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Fills in the work done, and what became of it.
    pub fn tally(&mut self, outcome: &mut Outcome) {
        (outcome.nodes, outcome.prunings) = (self.nodes, self.prunings);
        (outcome.store_bytes, outcome.cpu_seconds) = (self.store.size().1, self.solver_seconds);
        outcome.state = self.checkpoints.as_ref().map(|it| it.directory.clone());
        (outcome.unsaved, outcome.scratch_fault) = (self.unsaved.take(), self.scratch_fault());
        outcome.repairs = self.repairs;
    }

    /// None before this run has searched, since its speed is then unknown.
    pub fn forecast(&self) -> Option<ProofForecast> {
        (self.nodes > 0 && !self.is_settled()).then(|| {
            ProofForecast::new(
                self.context(),
                self.standing(),
                &self.root,
                self.seconds_a_node(),
            )
        })
    }

    fn seconds_a_node(&self) -> f64 {
        self.solver_seconds / self.nodes as f64
    }

    fn renew_forecast(&mut self) {
        let begun = Instant::now();
        if self.nodes >= FIRST_FORECAST_NODES && begun >= self.forecast_due {
            self.open_work = self.forecast().map(|forecast| forecast.open_work);
            self.forecast_due = begun + begun.elapsed() * FORECAST_PAUSE;
        }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn run(&mut self, report: &mut dyn FnMut(Event)) -> Result<Stop, Error> {
        if !self.options.given.is_empty() {
            self.join_lemmas()?;
        }
        let stop = loop {
            let has_room = self.make_room()?;
            if let Some(fen) = self.gap.take() {
                self.note_repair(format!("it has a gap at {fen}"), report);
            }
            if !has_room || self.is_stranded() {
                break Stop::Memory;
            }
            let Some(team) = self.next_team()? else {
                break Stop::Settled;
            };
            if self.options.cancel.is_cancelled() {
                break Stop::Cancelled;
            }
            let is_spent = self.options.nodes.is_some_and(|limit| self.nodes >= limit);
            if self.is_time_up() || is_spent {
                break Stop::Limit;
            }
            self.run_round(team)?;
            self.renew_forecast();
            report(Event::Searching(self.snapshot(self.teams[team].claim)));
            self.save(false, report);
        };
        self.save(true, report);
        Ok(if self.is_settled() {
            Stop::Settled
        } else {
            stop
        })
    }

    fn standing(&self) -> Standing<'_> {
        Standing::new(&self.graph, &self.root).asking(self.question)
    }

    fn context(&self) -> Context<'_> {
        Context {
            graph: &self.graph,
            tables: self.tables,
            store: &self.store,
            evaluator: &self.evaluator,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.standing().is_settled()
    }

    fn is_time_up(&self) -> bool {
        self.options
            .time
            .is_some_and(|limit| self.started.elapsed() >= limit)
    }

    fn snapshot(&self, claim: Claim) -> Snapshot {
        let (standing, elapsed) = (self.standing(), self.started.elapsed());
        let (stored_lemmas, store_bytes) = self.store.size();
        Snapshot {
            nodes: self.nodes,
            elapsed,
            bound: standing.conclusion(),
            claim,
            proof_number: standing.cost(claim),
            stored_lemmas,
            store_bytes,
            forecast: self.open_work.map(|work| {
                ProofForecast::of_open_work(work, standing.nodes(), self.seconds_a_node())
            }),
        }
    }

    /// The open claim that is furthest behind its share, unless the value is known.
    fn next_team(&self) -> Result<Option<usize>, Error> {
        for claim in CLAIMS {
            LeafInitialiser::new(self.context(), claim)
                .entry(&self.root, Key::new(&self.root, claim))?;
        }
        let standing = self.standing();
        let debt_after =
            |team: &Team| team.debt + self.round_nodes(team) as f64 / standing.share(team.claim);
        let open = self
            .teams
            .iter()
            .enumerate()
            .filter(|(_, team)| standing.is_open(team.claim));
        let next =
            open.min_by(|(_, one), (_, other)| debt_after(one).total_cmp(&debt_after(other)));
        Ok(next.map(|(index, _)| index).filter(|_| !self.is_settled()))
    }

    fn round_nodes(&self, team: &Team) -> u64 {
        // A round as long as the others' would keep a claim with a small share waiting.
        let due = self.nodes as f64 * self.standing().share(team.claim);
        let usual = (due as u64 / 16).clamp(SLICE_NODES, ROUND_NODES * team.solvers.len() as u64);
        let nodes = if team.seeds_left > 0 {
            SEED_NODES
        } else {
            usual
        };
        nodes.min(
            self.options
                .nodes
                .map_or(u64::MAX, |limit| limit.saturating_sub(self.nodes)),
        )
    }

    fn run_round(&mut self, index: usize) -> Result<(), Error> {
        let budget = self.round_nodes(&self.teams[index]);
        let share = self.standing().share(self.teams[index].claim);
        let deadline = self
            .options
            .time
            .and_then(|time| self.started.checked_add(time));
        let context = Context {
            graph: &self.graph,
            tables: self.tables,
            store: &self.store,
            evaluator: &self.evaluator,
        };
        let team = &mut self.teams[index];
        let from = team
            .seeds_left
            .checked_sub(1)
            .map_or(self.root, |last| self.options.seed[last]);

        let nodes = AtomicU64::new(0);
        let work = |solver: &mut ClaimSolver| {
            for slice in 1u64.. {
                let searched = solver.search(context, &from, SLICE_NODES)?;
                let is_spent = nodes.fetch_add(searched, Relaxed) + searched >= budget;
                let is_over = is_spent
                    || searched < SLICE_NODES
                    || deadline.is_some_and(|end| Instant::now() >= end);
                if is_over || slice % SLICES_A_SYNC == 0 {
                    solver.synchronise(context.graph);
                }
                if is_over {
                    break;
                }
            }
            Ok::<(), Error>(())
        };
        let count =
            ((budget / NODES_A_SOLVER) as usize).min(self.graph.capacity() / SLOTS_A_SOLVER);
        let count = count.clamp(1, team.solvers.len());
        let (working, idle) = team.solvers.split_at_mut(count);
        // An idle solver's path would keep the others away from it.
        idle.iter_mut()
            .for_each(|solver| solver.retreat(context.graph));
        let begun = Instant::now();
        match working {
            [only] => work(only)?,
            several => several.par_iter_mut().try_for_each(work)?,
        }

        let nodes = nodes.into_inner();
        self.nodes += nodes;
        self.solver_seconds += begun.elapsed().as_secs_f64() * count as f64;
        team.debt += nodes as f64 / share;
        if !self.graph.is_crowded() {
            team.seeds_left = team.seeds_left.saturating_sub(1);
        }
        Ok(())
    }
}
