//! Describes each job: what it waits for, and what it takes.

use std::collections::{BTreeSet, HashMap};

use crownhead_core::Material;
use crownhead_tables::Metric;

use super::JobGraph;
use super::id::Task;
use super::solve;
use crate::build::budget::BASE_BYTES;
use crate::build::estimate::table_bytes;
use crate::build::inputs::inputs;
use crate::build::plan::{positions_in, shards_of, stepped_into};
use crate::build::split::Split;
use crate::matrix::ShardId;
use crate::unit::Unit;

/// Checking or joining a table holds the index of its shards, and no job that does so takes less.
const LEAST_UPKEEP_BYTES: u64 = 64 << 20;
/// A generous bound on a shard's index, as a share of its table.
const TABLE_BYTES_PER_INDEX_BYTE: u64 = 64;

/// One job of a build that is spread over many machines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlannedJob {
    /// The name by which it is run.
    pub id: String,
    /// The jobs that must end before it starts.
    pub needs: Vec<String>,
    /// The memory ceiling under which it uses all its threads.
    pub memory_bytes: u64,
    /// About how many positions it solves.
    pub positions: u64,
    /// About the size of the scratch files that it reads.
    pub read_bytes: u64,
    /// A bound on the size of the matrices that it leaves for other jobs.
    pub scratch_bytes: u64,
    /// The jobs by whose end those matrices are gone.
    pub scratch_until: Vec<String>,
    /// A rough size of the tables that it publishes.
    pub table_bytes: u64,
}

struct Lister<'a> {
    graph: &'a JobGraph,
    metric: Metric,
    threads: usize,
    splits: BTreeSet<Split>,
}

/// The jobs of one metric. Only one split is laid out at a time.
pub(super) fn jobs(
    graph: &JobGraph,
    metric: Metric,
    threads: usize,
) -> impl Iterator<Item = PlannedJob> {
    let materials = graph.goal.materials_with(metric).iter();
    let lister = Lister {
        graph,
        metric,
        threads,
        splits: materials.copied().map(Split::of).collect(),
    };
    let mut splits = Vec::from_iter(lister.splits.iter().copied());
    splits.sort_by_key(|split| split.pieces());
    let (start, finish) = (lister.start(), lister.finish());
    let middle = splits
        .into_iter()
        .flat_map(move |split| lister.split(split));
    [start].into_iter().chain(middle).chain([finish])
}

impl Lister<'_> {
    fn names(&self, tasks: impl IntoIterator<Item = Task>) -> Vec<String> {
        let tasks = tasks.into_iter();
        tasks.map(|task| task.name(self.metric)).collect()
    }

    fn upkeep(&self, task: Task, needs: Vec<String>) -> PlannedJob {
        PlannedJob {
            id: task.name(self.metric),
            needs,
            memory_bytes: LEAST_UPKEEP_BYTES,
            ..PlannedJob::default()
        }
    }

    fn table_bytes(&self, material: Material) -> u64 {
        table_bytes(&self.graph.catalogue, material, self.metric) as u64
    }

    fn checking_bytes(&self, materials: &[Material], at_once: usize) -> u64 {
        let largest = materials
            .iter()
            .map(|&material| self.table_bytes(material))
            .max();
        let index = largest.unwrap_or(0) / TABLE_BYTES_PER_INDEX_BYTE;
        LEAST_UPKEEP_BYTES.max(BASE_BYTES.saturating_add(index.saturating_mul(at_once as u64)))
    }

    /// Distance tables come after the others, as they do on one machine.
    fn start(&self) -> PlannedJob {
        let needs = (self.metric != Metric::Wdl).then(|| Task::Finish.name(Metric::Wdl));
        PlannedJob {
            memory_bytes: self
                .checking_bytes(self.graph.goal.materials_with(self.metric), self.threads),
            ..self.upkeep(Task::Start, Vec::from_iter(needs))
        }
    }

    fn finish(&self) -> PlannedJob {
        let last_tasks = self.splits.iter().flat_map(|&split| {
            let places = 0..self.graph.layout(split).tables.len();
            let publishing = places.map(move |place| Task::Publish(split, place));
            publishing.chain([Task::Close(split)])
        });
        self.upkeep(Task::Finish, self.names(last_tasks))
    }

    fn split(&self, split: Split) -> Vec<PlannedJob> {
        let (catalogue, layout) = (&self.graph.catalogue, self.graph.layout(split));
        let solvers = layout.solvers();
        let solving = |places: &BTreeSet<usize>| {
            self.names(places.iter().map(|&place| Task::Solve(split, place)))
        };
        let closing = |is_chosen: &dyn Fn(Split) -> bool| {
            let chosen = self
                .splits
                .iter()
                .copied()
                .filter(|&other| is_chosen(other));
            self.names(chosen.map(Task::Close))
        };
        // The splits with one piece fewer stand for all that captures lead to.
        let mut earlier =
            closing(&|other| split.captures_into(other) && other.pieces() + 1 == split.pieces());
        if earlier.is_empty() {
            earlier = self.names([Task::Start]);
        }
        let capturing = closing(&|other| other.captures_into(split));

        let mut needs = vec![BTreeSet::new(); layout.batches.len()];
        let mut readers = needs.clone();
        for (&unit, &place) in &solvers {
            let makers = stepped_into(catalogue, unit).map(|shard| solvers[&Unit::of(shard)]);
            for maker in makers.filter(|&maker| maker != place) {
                needs[place].insert(maker);
                readers[maker].insert(place);
            }
        }
        let mut jobs = Vec::new();
        for (place, units) in layout.batches.iter().enumerate() {
            let mut job = self.solving(units);
            job.id = Task::Solve(split, place).name(self.metric);
            job.needs = match needs[place].is_empty() {
                true => earlier.clone(),
                false => solving(&needs[place]),
            };
            job.scratch_until = match capturing.is_empty() {
                true => solving(&readers[place]),
                false => capturing.clone(),
            };
            if job.scratch_until.is_empty() {
                job.scratch_bytes = 0;
            }
            jobs.push(job);
        }
        let unread = (0..readers.len()).filter(|&place| readers[place].is_empty());
        jobs.push(self.upkeep(Task::Close(split), solving(&unread.collect())));
        for (place, materials) in layout.tables.iter().enumerate() {
            let needs = solving(&self.makers(materials, &solvers));
            let sizes = materials.iter().map(|&material| self.table_bytes(material));
            let table_bytes = sizes.fold(0, u64::saturating_add);
            jobs.push(PlannedJob {
                memory_bytes: self.checking_bytes(materials, 1),
                read_bytes: table_bytes,
                table_bytes,
                ..self.upkeep(Task::Publish(split, place), needs)
            });
        }
        jobs
    }

    fn makers(&self, materials: &[Material], solvers: &HashMap<Unit, usize>) -> BTreeSet<usize> {
        let shards = |&material: &Material| shards_of(&self.graph.catalogue, material);
        let shards = materials.iter().flat_map(shards);
        shards.map(|shard| solvers[&Unit::of(shard)]).collect()
    }

    /// What solving some units takes.
    fn solving(&self, units: &[Unit]) -> PlannedJob {
        let (catalogue, metric) = (&self.graph.catalogue, self.metric);
        let add =
            |sum: u64, shard: ShardId| sum.saturating_add(shard.expected_bytes(catalogue, metric));
        let shards = units.iter().flat_map(|unit| unit.shards());
        let most = shards.map(|shard| shard.shape(catalogue, metric).packed_bytes(100));
        let budget = solve::budget(catalogue, units, metric, (u64::MAX, self.threads));
        let positions = units.iter().map(|&unit| positions_in(catalogue, unit));
        PlannedJob {
            memory_bytes: budget.peak(catalogue, units.iter().copied(), metric),
            positions: positions.sum::<f64>().round() as u64,
            read_bytes: inputs(catalogue, units).into_iter().fold(0, add),
            scratch_bytes: most.fold(0, u64::saturating_add),
            ..PlannedJob::default()
        }
    }
}
