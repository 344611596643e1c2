//! Gives a part of the work to the successors that costs alone would neglect.
//!
//! A problem is often won by a sacrifice, which the evaluation misjudges by many binary digits. To the
//! side that is to win it looks too dear to try, and to the side that is to hold too cheap to fear.

use super::survey::Child;
use crate::proof_number::{ProofNumber, log2};
use crate::tuning::{
    EXPLORATION_FALL, EXPLORATION_SHARE, HOPELESS_FALL, HOPELESS_LOG2, LEAST_VISIT_NODES,
    LOG2_OFFSET, REPLY_PART,
};

/// The share for a position where the opponent's hold is estimated at so many binary digits.
pub(super) fn share(defence_log2: f32) -> f64 {
    let size = f64::from(defence_log2).max(HOPELESS_LOG2);
    EXPLORATION_SHARE * (HOPELESS_LOG2 / size).powi(HOPELESS_FALL)
}

/// The successor to search next.
#[derive(Debug, PartialEq)]
pub(super) struct Visit {
    pub index: usize,
    /// How many nodes it may take.
    pub nodes: u64,
}

impl Visit {
    pub fn unlimited(index: usize) -> Visit {
        Visit {
            index,
            nodes: u64::MAX,
        }
    }
}

/// The move that is furthest behind its due, or else the cheapest. A visit grows with those before
/// it, so that walking down again stays a small part of the work. Moves below `floor` are postponed.
pub(super) fn next_visit(
    children: &[Child],
    cheapest: usize,
    share: f64,
    floor: ProofNumber,
) -> Visit {
    let (least_cost, lead) = children[cheapest]
        .if_open()
        .expect("the cheapest move is open");
    let most_due = share * lead as f64;
    // The cheapest is not interrupted before another could be due a visit.
    let mut visit = Visit {
        index: cheapest,
        nodes: lead.max((2.0 * LEAST_VISIT_NODES as f64 / share) as u64),
    };
    let mut arrears = 1.0;
    for (index, child) in children.iter().enumerate() {
        let Some((cost, nodes)) = child.if_open() else {
            continue;
        };
        let after = nodes.saturating_add(LEAST_VISIT_NODES) as f64;
        if most_due <= after || cost < floor {
            continue;
        }
        let behind = most_due * (size(least_cost) / size(cost)).powi(EXPLORATION_FALL) / after;
        if behind > arrears {
            let nodes = nodes / 2 + LEAST_VISIT_NODES;
            (arrears, visit) = (behind, Visit { index, nodes });
        }
    }
    visit
}

/// The reply that has had too small a part of the nodes, or else the dearest. None if only
/// one is open. Every reply must be met, so this work is wasted only if the position is given up.
pub(super) fn next_reply(children: &[Child], dearest: usize) -> Option<Visit> {
    let (mut lead, mut neglected) = (0, None);
    for (index, child) in children.iter().enumerate() {
        if let Some((_, nodes)) = child.if_open() {
            lead = lead.max(nodes);
            if index != dearest && neglected.is_none_or(|(fewest, _)| nodes < fewest) {
                neglected = Some((nodes, index));
            }
        }
    }
    let (fewest, index) = neglected?;
    let due = fewest
        .saturating_add(LEAST_VISIT_NODES)
        .saturating_mul(REPLY_PART);
    Some(match due < lead {
        true => Visit {
            index,
            nodes: lead / REPLY_PART,
        },
        false => Visit {
            index: dearest,
            nodes: due.saturating_mul(2) - lead,
        },
    })
}

fn size(cost: ProofNumber) -> f64 {
    log2(cost.max(1.0)) + LOG2_OFFSET
}

#[cfg(test)]
mod tests {
    use crownhead_certificate::Aim;
    use crownhead_core::{Position, Variant};

    use super::*;
    use crate::leaf::Successor;
    use crate::solver::survey::ChildState;

    /// Each is the binary digits of its cost, and its nodes so far.
    fn children(moves: &[(i32, u64)]) -> Vec<Child> {
        let position = Position::start(Variant::English);
        let child = |&(log2, nodes): &(i32, u64)| Child {
            at: Successor::at(&position, Aim::Win),
            state: ChildState::Open {
                cost: ProofNumber::from(log2).exp2(),
                visitors: 0,
                nodes,
            },
        };
        moves.iter().map(child).collect()
    }

    /// The first move is the favourite.
    fn chosen(moves: &[(i32, u64)]) -> usize {
        next_visit(&children(moves), 0, EXPLORATION_SHARE, 1024.0).index
    }

    #[test]
    fn a_cheap_reply_is_tried_once_the_dearest_has_had_many_nodes() {
        let reply = |replies| next_reply(&children(replies), 0).map(|visit| visit.index);
        assert_eq!(reply(&[(60, 100), (10, 0), (20, 0)]), Some(0));
        assert_eq!(reply(&[(60, 1000), (10, 200), (20, 0)]), Some(2));
        assert_eq!(reply(&[(60, 1000), (10, 200), (20, 100)]), Some(0));
        assert_eq!(reply(&[(60, 1000)]), None);
    }

    #[test]
    fn a_dear_move_waits_longer_but_not_for_ever() {
        assert_eq!(chosen(&[(20, 10), (21, 0), (200, 0)]), 0);
        assert_eq!(chosen(&[(20, 1000), (21, 0), (200, 0)]), 1);
        assert_eq!(chosen(&[(20, 1000), (21, 400), (200, 0)]), 0);
        assert_eq!(chosen(&[(20, 10_000), (21, 4000), (200, 0)]), 2);
    }

    #[test]
    fn a_postponed_move_is_not_visited() {
        assert_eq!(chosen(&[(12, 1000), (11, 0)]), 1);
        assert_eq!(chosen(&[(12, 1000), (9, 0)]), 0);
    }
}
