//! Textbook retrograde analysis of an explicit graph.

use crate::position::Value;

/// A value and, unless it is a draw, how many plies it takes.
pub(crate) type ValueInPlies = (Value, u16);

/// Where a move leads.
pub(crate) enum Successor {
    /// To a node of the graph.
    Node(u32),
    /// To a position whose distance is known already.
    Known(ValueInPlies),
}

/// The distance of each node. `targets(node)` lists its moves; a node with none is lost.
///
/// Nodes are settled in order of distance, so the first lost successor gives the shortest win and
/// the last won successor the longest loss. Whatever is never settled is a draw.
pub(crate) fn settle<Moves: Iterator<Item = Successor>>(
    nodes: usize,
    targets: impl Fn(usize) -> Moves,
) -> Vec<ValueInPlies> {
    let predecessors = Predecessors::new(nodes, &targets);
    let mut moves_not_yet_lost = vec![0u32; nodes];
    let mut distances = vec![(Value::Draw, 0); nodes];
    let mut news = News::default();
    for (node, open) in moves_not_yet_lost.iter_mut().enumerate() {
        for target in targets(node) {
            *open += 1;
            if let Successor::Known(distance) = target {
                news.tell(node as u32, distance);
            }
        }
    }
    for node in (0..nodes).filter(|&node| moves_not_yet_lost[node] == 0) {
        distances[node] = (Value::Loss, 0);
        predecessors
            .of(node)
            .iter()
            .for_each(|&before| news.tell(before, (Value::Loss, 0)));
    }

    let mut plies = 0;
    while plies < news.0.len() {
        for (node, successor) in std::mem::take(&mut news.0[plies]) {
            let node = node as usize;
            moves_not_yet_lost[node] -= u32::from(successor == Value::Win);
            let value = match successor {
                Value::Loss => Value::Win,
                _ if moves_not_yet_lost[node] == 0 => Value::Loss,
                _ => continue,
            };
            if distances[node].0 == Value::Draw {
                distances[node] = (value, plies as u16 + 1);
                predecessors
                    .of(node)
                    .iter()
                    .for_each(|&before| news.tell(before, distances[node]));
            }
        }
        plies += 1;
    }
    distances
}

/// The moves within the graph, backwards, in one list that is ordered by where they lead.
struct Predecessors {
    starts: Vec<usize>,
    nodes: Vec<u32>,
}

impl Predecessors {
    fn new<Moves: Iterator<Item = Successor>>(
        count: usize,
        targets: impl Fn(usize) -> Moves,
    ) -> Self {
        let successors = |node| {
            targets(node).filter_map(|target| match target {
                Successor::Node(successor) => Some(successor as usize),
                Successor::Known(_) => None,
            })
        };
        let mut starts = vec![0; count + 1];
        (0..count)
            .flat_map(successors)
            .for_each(|successor| starts[successor] += 1);
        for node in 0..count {
            starts[node + 1] += starts[node];
        }
        // Each entry is now the end of its node's stretch, and filling that moves it to the start.
        let mut nodes = vec![0; starts[count]];
        for node in 0..count {
            for successor in successors(node) {
                starts[successor] -= 1;
                nodes[starts[successor]] = node as u32;
            }
        }
        Predecessors { starts, nodes }
    }

    fn of(&self, node: usize) -> &[u32] {
        &self.nodes[self.starts[node]..self.starts[node + 1]]
    }
}

/// For each distance, the nodes that have a successor won or lost in that many plies.
#[derive(Default)]
struct News(Vec<Vec<(u32, Value)>>);

impl News {
    fn tell(&mut self, node: u32, (successor, plies): ValueInPlies) {
        if successor != Value::Draw {
            let plies = usize::from(plies);
            self.0.resize_with(self.0.len().max(plies + 1), Vec::new);
            self.0[plies].push((node, successor));
        }
    }
}
