//! Owns the proof graph, and hands out work in rounds.
//!
//! In a round, all solvers search one claim from one position: the root, a branch of the plan, or a
//! position of the seed line. They follow the same proof numbers, and part ways where the opponent has several replies.
//! Between rounds, the manager chooses the next claim, makes room, saves and reports.

mod certify;
mod delegation;
mod pieces;
mod planning;
mod room;
mod saving;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crownhead_certificate::{Aim, CheckedPiece, Claim};
use crownhead_core::Position;
use crownhead_tables::Tables;
use rayon::prelude::*;

use self::room::first_graph;
use crate::checkpoint::Checkpoints;
use crate::eval::ProofEvaluator;
use crate::facing::facing;
use crate::graph::{Key, KeyMap, SLOT_BYTES};
use crate::leaf::{Appraiser, Context, Successor};
use crate::plan::{Effort, Planner};
use crate::recent::RecentAppraisals;
use crate::schedule::{CLAIMS, Standing};
use crate::solver::ClaimSolver;
use crate::store::LemmaStore;
use crate::tuning::{
    FILTERS_PART, FIRST_FORECAST_NODES, FIRST_SLOTS, FORECAST_PAUSE, GRAPH_PART, LEAST_PATH_BYTES,
    MOST_RECENT, NODES_A_SOLVER, RECENT_PART, REGION_PART, ROUND_NODES, SEED_NODES, SLICE_NODES,
    SLICES_A_SYNC, SLOTS_A_SOLVER, SOLVERS_PART, Tuning,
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
    options: &'a Options,
    pub context: Context<'a>,
    max_slots: usize,
    teams: [Team; 4],
    /// If set, only this claim and its opposite are searched.
    question: Option<Claim>,
    /// The position and the question in hand.
    focus: (Position, Option<Claim>),
    /// The nodes at which their slice ends.
    slice_end: u64,
    planner: Option<Planner>,
    /// Once the proof is cut: the nodes that are forecast, and those that are done.
    planned: Option<(f64, u64)>,
    /// The finished pieces, oldest first.
    pieces: Vec<CheckedPiece>,
    /// What the last jobs have searched below each position on their lines.
    job_nodes: KeyMap<u64>,
    checkpoints: Option<Checkpoints>,
    /// Where a long search may yet begin to save itself.
    spare_states: &'a [PathBuf],
    /// Why the last save failed.
    unsaved: Option<Error>,
    repairs: u32,
    started: Instant,
    nodes: u64,
    solver_seconds: f64,
    /// The nodes of those seconds, among them those that count towards no limit.
    timed_nodes: u64,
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
        let given = options.given.iter().map(|proof| proof.certificate.root());
        let pieces = options
            .pieces
            .iter()
            .map(|piece| &**piece)
            .chain(&options.record);
        let given = given.chain(pieces.map(|piece| piece.root()));
        let mut positions = options.seed.iter().copied().chain(given).chain([*root]);
        if let Some(other) = positions.find(|position| position.variant() != tables.variant()) {
            return Err(Error::WrongVariant {
                position: other.variant(),
                tables: tables.variant(),
            });
        }
        if options.memory < Options::MIN_MEMORY {
            return Err(Error::TooLittleMemory("a proof needs at least 16 MiB"));
        }
        let memory = usize::try_from(options.memory).unwrap_or(usize::MAX);
        let filter_memory = options.memory / FILTERS_PART;
        let max_slots = memory / GRAPH_PART / SLOT_BYTES;
        let max_slots = max_slots.min(
            options
                .graph_positions
                .unwrap_or(usize::MAX)
                .max(FIRST_SLOTS),
        );
        let team_memory = memory / SOLVERS_PART / CLAIMS.len();
        let threads = (options.threads.unwrap_or(usize::MAX))
            .min(team_memory / LEAST_PATH_BYTES)
            .clamp(1, rayon::current_num_threads());
        let path_memory = team_memory / threads;
        let solvers = |claim: Claim| {
            let tuning = Tuning::of(options, claim.aim);
            let solver = |nth| {
                // Two solvers would close the same region twice.
                let has_regions = nth == 0 && claim.aim == Aim::Hold;
                let region_memory = usize::from(has_regions) * (memory / REGION_PART);
                ClaimSolver::new(claim.aim, tuning, path_memory).with_regions(region_memory)
            };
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
            root: *root,
            options,
            context: Context {
                graph: first_graph(max_slots)?,
                tables,
                store,
                recent: RecentAppraisals::with_capacity(MOST_RECENT.min(memory / RECENT_PART / 8))?,
                evaluator: match options.learned {
                    true => ProofEvaluator::shipped(tables),
                    false => ProofEvaluator::new(None, tables),
                },
            },
            max_slots,
            teams: CLAIMS.map(team),
            question: options.claim,
            focus: (*root, options.claim),
            slice_end: u64::MAX,
            planner: None,
            planned: None,
            pieces: Vec::new(),
            job_nodes: KeyMap::default(),
            checkpoints,
            spare_states: &options.spare_states,
            unsaved: None,
            repairs: 0,
            started: Instant::now(),
            nodes: 0,
            solver_seconds: 0.0,
            timed_nodes: 0,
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
        (outcome.store_bytes, outcome.cpu_seconds) =
            (self.context.store.size().1, self.solver_seconds);
        outcome.state = self.checkpoints.as_ref().map(|it| it.directory.clone());
        (outcome.unsaved, outcome.scratch_fault) = (self.unsaved.take(), self.scratch_fault());
        outcome.repairs = self.repairs;
    }

    /// None before this run has searched, since its speed is then unknown.
    pub fn forecast(&self) -> Option<ProofForecast> {
        let of_graph = || {
            let standing = self.standing();
            ProofForecast::new(&self.context, standing, &self.root, self.seconds_a_node())
        };
        (self.nodes > 0 && !self.is_settled())
            .then(|| self.forecast_of_plan().unwrap_or_else(of_graph))
    }

    fn forecast_of_plan(&self) -> Option<ProofForecast> {
        let (left, done) = self.planned?;
        Some(ProofForecast::of_nodes_left(
            left,
            done,
            self.seconds_a_node(),
        ))
    }

    fn seconds_a_node(&self) -> f64 {
        self.solver_seconds / self.timed_nodes.max(1) as f64
    }

    fn effort(&self) -> Effort {
        Effort {
            nodes: self.nodes,
            cpu_seconds: self.solver_seconds,
        }
    }

    fn renew_forecast(&mut self) {
        let begun = Instant::now();
        if self.nodes >= FIRST_FORECAST_NODES && begun >= self.forecast_due {
            self.open_work = self.forecast().map(|forecast| forecast.open_work);
            self.forecast_due = begun + begun.elapsed() * FORECAST_PAUSE;
        }
    }

    pub fn run(&mut self, report: &mut dyn FnMut(Event)) -> Result<Stop, Error> {
        self.appraise(self.root)?;
        if !self.options.given.is_empty() || self.context.store.has_premises() {
            self.join_lemmas()?;
        }
        let stop = match self.planner.take() {
            Some(mut planner) => {
                let stop = self.follow_plan(&mut planner, report);
                self.planner = Some(planner);
                stop?
            }
            None => {
                (self.search((self.root, self.question), u64::MAX, report)?).unwrap_or(Stop::Limit)
            }
        };
        self.save(true, report);
        Ok(if self.is_settled() {
            Stop::Settled
        } else {
            stop
        })
    }

    /// Searches a question in a position for a slice of so many nodes, or else gives the reason to stop.
    fn search(
        &mut self,
        focus: (Position, Option<Claim>),
        nodes: u64,
        report: &mut dyn FnMut(Event),
    ) -> Result<Option<Stop>, Error> {
        if std::mem::replace(&mut self.focus, focus) != focus {
            self.retreat()?;
            for team in &mut self.teams {
                let tuning = Tuning::of(self.options, team.claim.aim);
                team.solvers.iter_mut().for_each(|it| it.retune(tuning));
                team.debt = 0.0;
            }
        }
        self.appraise(focus.0)?;
        self.slice_end = self.nodes.saturating_add(nodes);
        loop {
            self.make_room()?;
            if !self.widen_paths()? || self.is_stranded() {
                return Ok(Some(Stop::Memory));
            }
            let Some(team) = self.next_team() else {
                return Ok(Some(Stop::Settled));
            };
            if self.options.cancel.is_cancelled() {
                return Ok(Some(Stop::Cancelled));
            }
            let is_spent = self.options.nodes.is_some_and(|limit| self.nodes >= limit);
            if self.time_left() == Some(Duration::ZERO) || is_spent {
                return Ok(Some(Stop::Limit));
            }
            if self.nodes >= self.slice_end {
                return Ok(None);
            }
            self.run_round(team)?;
            self.renew_forecast();
            report(Event::Searching(self.snapshot(self.teams[team].claim)));
            self.save(false, report);
        }
    }

    fn standing(&self) -> Standing<'_> {
        Standing::new(&self.context.graph, &self.root).asking(self.question)
    }

    fn standing_in_hand(&self) -> Standing<'_> {
        Standing::new(&self.context.graph, &self.focus.0).asking(self.focus.1)
    }

    pub fn is_settled(&self) -> bool {
        self.standing().is_settled()
    }

    fn time_left(&self) -> Option<Duration> {
        (self.options.time).map(|limit| limit.saturating_sub(self.started.elapsed()))
    }

    fn snapshot(&self, claim: Claim) -> Snapshot {
        let (standing, elapsed) = (self.standing(), self.started.elapsed());
        let (stored_lemmas, store_bytes) = self.context.store.size();
        Snapshot {
            nodes: self.nodes,
            elapsed,
            bound: standing.conclusion(),
            claim,
            proof_number: self.standing_in_hand().cost(claim),
            stored_lemmas,
            store_bytes,
            forecast: self.forecast_of_plan().or_else(|| {
                let (work, nodes) = (self.open_work?, standing.nodes());
                Some(ProofForecast::of_open_work(
                    work,
                    nodes,
                    self.seconds_a_node(),
                ))
            }),
        }
    }

    /// Gives a position an entry for each claim.
    fn appraise(&mut self, position: Position) -> Result<(), Error> {
        for claim in CLAIMS {
            let root = Successor::at(&facing(&position, claim), claim.aim);
            let status = Appraiser::new(&self.context, claim.aim)
                .entry(&root)?
                .status();
            self.insert(Key::of_claim(&position, claim), |it| it.with_status(status))?;
        }
        Ok(())
    }

    /// The open claim that is furthest behind its share, unless the value is known.
    fn next_team(&self) -> Option<usize> {
        let standing = self.standing_in_hand();
        let debt_after =
            |team: &Team| team.debt + self.round_nodes(team) as f64 / standing.share(team.claim);
        let open = self
            .teams
            .iter()
            .enumerate()
            .filter(|(_, team)| standing.is_open(team.claim));
        let next =
            open.min_by(|(_, one), (_, other)| debt_after(one).total_cmp(&debt_after(other)));
        next.map(|(index, _)| index)
            .filter(|_| !standing.is_settled())
    }

    fn round_nodes(&self, team: &Team) -> u64 {
        // A round as long as the others' would keep a claim with a small share waiting.
        let due = self.nodes as f64 * self.standing_in_hand().share(team.claim);
        let usual = (due as u64 / 16).clamp(SLICE_NODES, ROUND_NODES * team.solvers.len() as u64);
        let nodes = if team.seeds_left > 0 {
            SEED_NODES
        } else {
            usual
        };
        let end = self.slice_end.min(self.options.nodes.unwrap_or(u64::MAX));
        nodes.min(end.saturating_sub(self.nodes))
    }

    fn run_round(&mut self, index: usize) -> Result<(), Error> {
        let budget = self.round_nodes(&self.teams[index]);
        let share = self.standing_in_hand().share(self.teams[index].claim);
        let deadline = self
            .options
            .time
            .and_then(|time| self.started.checked_add(time));
        let (context, team) = (&self.context, &mut self.teams[index]);
        let from = team
            .seeds_left
            .checked_sub(1)
            .map_or(self.focus.0, |last| self.options.seed[last]);
        let from = facing(&from, team.claim);

        let nodes = AtomicU64::new(0);
        let work = |solver: &mut ClaimSolver| {
            for slice in 1u64.. {
                let searched = solver.search(context, &from, SLICE_NODES)?;
                let is_spent = nodes.fetch_add(searched, Relaxed) + searched >= budget;
                let is_over = is_spent
                    || searched < SLICE_NODES
                    || deadline.is_some_and(|end| Instant::now() >= end);
                if is_over || slice % SLICES_A_SYNC == 0 {
                    solver.synchronise(context)?;
                }
                if is_over {
                    break;
                }
            }
            Ok::<(), Error>(())
        };
        let count = ((budget / NODES_A_SOLVER) as usize)
            .min(self.context.graph.capacity() / SLOTS_A_SOLVER);
        let count = count.clamp(1, team.solvers.len());
        let (working, idle) = team.solvers.split_at_mut(count);
        // An idle solver's path would keep the others away from it.
        idle.iter_mut()
            .try_for_each(|solver| solver.retreat(context))?;
        let timed = |solver: &mut ClaimSolver| {
            let (result, time) = crownhead_system::with_cpu_time(|| work(solver));
            result.map(|()| time.as_secs_f64())
        };
        self.solver_seconds += match working {
            [only] => timed(only)?,
            several => several.par_iter_mut().map(timed).sum::<Result<_, _>>()?,
        };

        let nodes = nodes.into_inner();
        (self.nodes, self.timed_nodes) = (self.nodes + nodes, self.timed_nodes + nodes);
        team.debt += nodes as f64 / share;
        if !self.context.graph.is_crowded() {
            team.seeds_left = team.seeds_left.saturating_sub(1);
        }
        Ok(())
    }
}
