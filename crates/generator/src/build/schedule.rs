//! Runs a plan. A unit starts as soon as those that it reads are done and there is memory for it, so
//! threads wait for each other only at the end of a phase. Idle threads help the units at work.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::sync::{Arc, Mutex};

use crownhead_system::lock;
use crownhead_system::vector::{self, Cpu};
use crownhead_tables::Metric;
use rayon::prelude::*;

use super::budget::{self, Budget};
use super::inputs::inputs;
use super::plan::{Phase, Plan, positions_in, stepped_into, successors};
use super::scratch::{Saved, Store};
use crate::arena::Arena;
use crate::matrix::{MatrixShape, PackedRows, ShardId, SmallerMatrices};
use crate::options::Observer;
use crate::side::Catalogue;
use crate::solver::{Solved, Solver, Wanted};
use crate::unit::Unit;
use crate::{Error, Event, Options, VectorLevel};

/// Receives the values of a build.
pub(super) trait Sink: Sync {
    fn wanted(&self, shard: ShardId) -> Wanted<'_>;

    /// Takes a wanted shard. Unless it `is_resident`, it must be saved before this returns.
    fn accept(&self, solved: Solved<'_>, is_resident: bool) -> Result<(), Error>;
}

/// A plan, and all that running it needs.
pub(super) struct Run<'a> {
    pub(super) catalogue: &'a Catalogue,
    pub(super) metric: Metric,
    pub(super) plan: &'a Plan,
    pub(super) budget: Budget,
    pub(super) scratch: &'a dyn Store,
    pub(super) sink: &'a dyn Sink,
    pub(super) observer: Observer<'a>,
}

/// A solved shard, packed.
#[derive(Debug)]
enum Matrix {
    Resident(Vec<u64>),
    Saved(Saved),
}

impl Matrix {
    fn rows(&self, shape: MatrixShape) -> PackedRows<'_> {
        let words = match self {
            Matrix::Resident(words) => words,
            Matrix::Saved(file) => bytemuck::cast_slice(file.payload()),
        };
        PackedRows::new(words, shape)
    }
}

#[derive(Default)]
struct State {
    /// The matrices that are still to be read.
    matrices: HashMap<ShardId, Arc<Matrix>>,
    readers_left: HashMap<ShardId, u32>,
    /// For each unit of the phase, by its place: how many of the matrices it reads are unsolved.
    unsolved_inputs: Vec<u32>,
    /// Taking the earliest first keeps the wave of matrices thin.
    ready: BinaryHeap<Reverse<usize>>,
    running: usize,
    /// The memory of the units at work.
    running_bytes: u64,
    idle_arenas: Vec<Arena>,
    done: u64,
    total: u64,
    failure: Option<Error>,
}

struct PhaseRun<'a, C> {
    run: &'a Run<'a>,
    options: &'a Options,
    phase: &'a Phase<'a>,
    solver: Solver<'a, C>,
    /// For each matrix that the phase solves, the places of the units that read it.
    waiting: HashMap<ShardId, Vec<usize>>,
    /// Whether any matrix that it reads may be in a file.
    reads_files: bool,
    state: &'a Mutex<State>,
}

impl Run<'_> {
    pub(super) fn execute(&self, options: &Options) -> Result<(), Error> {
        if self.budget.threads < rayon::current_num_threads() {
            let fewer = rayon::ThreadPoolBuilder::new()
                .num_threads(self.budget.threads)
                .build();
            return fewer
                .map_err(|cause| Error::Threads(cause.to_string()))?
                .install(|| self.execute(options));
        }
        let level = options.vector_level.unwrap_or_else(VectorLevel::best);
        let result = match level {
            VectorLevel::Portable => Some(self.execute_on(vector::Portable, options)),
            #[cfg(target_arch = "x86_64")]
            VectorLevel::Avx2 => vector::Avx2::detect().map(|cpu| self.execute_on(cpu, options)),
            #[cfg(target_arch = "x86_64")]
            VectorLevel::Avx512 => {
                vector::Avx512::detect().map(|cpu| self.execute_on(cpu, options))
            }
            #[cfg(not(target_arch = "x86_64"))]
            _ => None,
        };
        result.ok_or(Error::UnavailableVectorLevel(level))?
    }

    fn execute_on<C: Cpu>(&self, cpu: C, options: &Options) -> Result<(), Error> {
        let total = self
            .plan
            .units()
            .map(|unit| positions_in(self.catalogue, unit).round() as u64)
            .sum();
        let load = |&shard: &ShardId| {
            let saved = self.scratch.load(self.catalogue, shard, self.metric)?;
            Ok((shard, Arc::new(Matrix::Saved(saved))))
        };
        let inherited = self.plan.inherited.par_iter().map(load);
        let state = State {
            matrices: inherited.collect::<Result<_, Error>>()?,
            readers_left: self.plan.readers.clone(),
            total,
            ..State::default()
        };
        (self.observer)(Event::Progress { done: 0, total });
        let state = Mutex::new(state);
        for phase in &self.plan.phases(self.catalogue) {
            self.execute_phase(cpu, options, phase, &state);
            let mut state = lock(&state);
            state.failure.take().map_or(Ok(()), Err)?;
            let is_spent =
                |&shard: &ShardId, _: &mut _| self.plan.is_passed(self.catalogue, shard, phase);
            state
                .matrices
                .extract_if(is_spent)
                .for_each(|(shard, matrix)| self.discard(shard, &matrix));
        }
        Ok(())
    }

    fn execute_phase<C: Cpu>(
        &self,
        cpu: C,
        options: &Options,
        phase: &Phase,
        state: &Mutex<State>,
    ) {
        let mut starting = lock(state);
        let pieces = phase.split.pieces();
        let smaller = starting.matrices.iter().filter(|(shard, _)| {
            let material = shard.material(self.catalogue);
            material.pieces() < pieces && self.catalogue.leads_into(pieces, material)
        });
        let smaller: Vec<_> = smaller
            .map(|(&shard, matrix)| (shard, Arc::clone(matrix)))
            .collect();
        let shape = |shard: ShardId| shard.shape(self.catalogue, self.metric);
        let rows = smaller.iter().map(|(id, it)| (*id, it.rows(shape(*id))));
        let smaller = SmallerMatrices::new(self.catalogue, pieces, rows);
        let mut waiting = HashMap::<_, Vec<_>>::new();
        starting.unsolved_inputs.clear();
        for (place, &unit) in phase.units.iter().enumerate() {
            let unsolved: Vec<_> = stepped_into(self.catalogue, unit)
                .filter(|input| !starting.matrices.contains_key(input))
                .collect();
            unsolved
                .iter()
                .for_each(|&input| waiting.entry(input).or_default().push(place));
            starting.unsolved_inputs.push(unsolved.len() as u32);
            starting
                .ready
                .extend(unsolved.is_empty().then_some(Reverse(place)));
        }
        let is_saved = |matrix: &Arc<Matrix>| matches!(**matrix, Matrix::Saved(_));
        let reads_files =
            !self.budget.is_resident(phase.split) || starting.matrices.values().any(is_saved);
        drop(starting);
        let solver = Solver::new(cpu, self.catalogue, self.metric, &smaller);
        let run = PhaseRun {
            run: self,
            options,
            phase,
            solver,
            waiting,
            reads_files,
            state,
        };
        rayon::scope(|scope| run.start_ready(scope, &mut lock(state)));
    }

    fn discard(&self, shard: ShardId, matrix: &Matrix) {
        if let Matrix::Saved(_) = matrix {
            self.scratch.release(self.catalogue, shard);
        }
    }
}

impl State {
    /// An arena for a unit, and the memory charged for both, if the `allowed` memory has room.
    fn admit(&mut self, arena_bytes: u64, side_bytes: u64, allowed: u64) -> Option<(Arena, u64)> {
        let room = allowed.saturating_sub(self.running_bytes + side_bytes);
        if self.running > 0 && arena_bytes > room {
            return None;
        }
        self.idle_arenas.sort_by_key(Arena::bytes);
        let fitting = self
            .idle_arenas
            .iter()
            .position(|arena| (arena_bytes..=room).contains(&arena.bytes()));
        let arena = match fitting {
            Some(place) => self.idle_arenas.remove(place),
            // The largest grows or makes way, so there are never more arenas than threads.
            None => self
                .idle_arenas
                .pop()
                .filter(|arena| arena.bytes() < arena_bytes)
                .unwrap_or_default(),
        };
        let arena_bytes = arena_bytes.max(arena.bytes());
        while self.idle_arenas.iter().map(Arena::bytes).sum::<u64>()
            > room.saturating_sub(arena_bytes)
        {
            self.idle_arenas.pop();
        }
        self.running += 1;
        self.running_bytes += arena_bytes + side_bytes;
        Some((arena, arena_bytes + side_bytes))
    }
}

impl<C: Cpu> PhaseRun<'_, C> {
    fn start_ready<'scope>(&'scope self, scope: &rayon::Scope<'scope>, state: &mut State) {
        let (catalogue, metric, budget) = (self.run.catalogue, self.run.metric, self.run.budget);
        while let Some(&Reverse(place)) = state.ready.peek()
            && state.failure.is_none()
            && state.running < rayon::current_num_threads()
        {
            let unit = self.phase.units[place];
            let arena_bytes = budget::arena_bytes(catalogue, unit, metric);
            let side_bytes = budget::side_bytes(catalogue, unit, metric);
            let admitted = state.admit(arena_bytes, side_bytes, budget.for_units());
            let Some((mut arena, charged)) = admitted else {
                break;
            };
            state.ready.pop();
            scope.spawn(move |scope| {
                let result = (self.options.go_on())
                    .and_then(|()| self.solve(unit, &mut arena))
                    .map(|matrices| self.complete(unit, matrices));
                let mut state = lock(self.state);
                state.failure = state.failure.take().or(result.err());
                state.running -= 1;
                state.running_bytes -= charged;
                state.idle_arenas.push(arena);
                self.start_ready(scope, &mut state);
            });
        }
    }

    /// Solves a unit and hands on its values. Returns those of its matrices that will be read.
    fn solve(&self, unit: Unit, arena: &mut Arena) -> Result<Vec<(ShardId, Arc<Matrix>)>, Error> {
        let (catalogue, scratch, sink) = (self.run.catalogue, self.run.scratch, self.run.sink);
        let fetch = |input: ShardId| {
            let shape = input.shape(catalogue, self.run.metric);
            (shape, Arc::clone(&lock(self.state).matrices[&input]))
        };
        let inputs: Vec<_> = unit
            .shards()
            .map(|shard| successors(catalogue, shard).map(|input| input.map(fetch)))
            .collect();
        let inputs: Vec<_> = inputs
            .iter()
            .map(|pair| {
                pair.each_ref()
                    .map(|input| input.as_ref().map(|(shape, matrix)| matrix.rows(*shape)))
            })
            .collect();
        let wanted: Vec<_> = unit.shards().map(|shard| sink.wanted(shard)).collect();
        let is_resident = self.run.budget.is_resident(self.phase.split);
        let hand_on = |(solved, wanted): (Solved<'_>, &Wanted<'_>)| {
            let matrix = match &solved.matrix {
                Some(packed) if is_resident => Some(Matrix::Resident(packed.to_words())),
                Some(packed) => Some(Matrix::Saved(scratch.keep(catalogue, solved.id, packed)?)),
                None => None,
            };
            let matrix = matrix.map(|matrix| (solved.id, Arc::new(matrix)));
            if !matches!(wanted, Wanted::Nothing) {
                sink.accept(solved, is_resident)?;
            }
            Ok(matrix)
        };
        let is_read = |shard| self.run.plan.is_read(catalogue, shard);
        let solved = self.solver.solve(unit, &inputs, &wanted, is_read, arena);
        self.require_whole_inputs(unit)?;
        let matrices = solved?.into_par_iter().zip(&wanted).map(hand_on);
        matrices.filter_map(Result::transpose).collect()
    }

    /// Values that were solved from the zeros of a file cut short must go nowhere.
    fn require_whole_inputs(&self, unit: Unit) -> Result<(), Error> {
        if !self.reads_files {
            return Ok(());
        }
        let read = inputs(self.run.catalogue, &[unit]);
        let state = lock(self.state);
        let read = Vec::from_iter(
            read.iter()
                .filter_map(|shard| state.matrices.get(shard).cloned()),
        );
        drop(state);
        read.iter().try_for_each(|matrix| match &**matrix {
            Matrix::Saved(saved) => saved.require_whole(),
            Matrix::Resident(_) => Ok(()),
        })
    }

    /// Offers a unit's matrices to their readers, and lets go of those that it was the last to read.
    /// Its own results are saved by now, so a kill at any point loses only the units at work.
    fn complete(&self, unit: Unit, matrices: Vec<(ShardId, Arc<Matrix>)>) {
        let (catalogue, plan, observer) = (self.run.catalogue, self.run.plan, self.run.observer);
        let (mut state, mut spent) = (lock(self.state), Vec::new());
        for (shard, matrix) in matrices {
            state.matrices.insert(shard, matrix);
            for &place in self.waiting.get(&shard).into_iter().flatten() {
                state.unsolved_inputs[place] -= 1;
                if state.unsolved_inputs[place] == 0 {
                    state.ready.push(Reverse(place));
                }
            }
        }
        for input in stepped_into(catalogue, unit) {
            let left = state.readers_left.entry(input).or_default();
            *left -= 1;
            if *left == 0 && plan.is_spent_after(catalogue, input, self.phase.split) {
                spent.extend(state.matrices.remove_entry(&input));
            }
        }
        state.done += positions_in(catalogue, unit).round() as u64;
        observer(Event::Progress {
            done: state.done,
            total: state.total,
        });
        drop(state);
        spent
            .into_iter()
            .for_each(|(shard, matrix)| self.run.discard(shard, &matrix));
    }
}
