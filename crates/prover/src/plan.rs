//! How a large proof is cut up, and which part is next. None of it bears on what is true.
//!
//! Each hold is a tree of *branches*. A branch that is forecast to be large is *split*: the side that
//! holds chooses its move there by a [race], and each reply of the attacker is a branch.

mod file;
mod planner;
mod preferences;
mod race;

use crownhead_certificate::{Aim, Claim};
use crownhead_core::{Color, Move, Position};
use serde::{Deserialize, Serialize};

pub(crate) use self::file::{DRAFT, FILE};
pub use self::file::{PieceState, PlannedPiece, ProofPlan};
pub(crate) use self::planner::{Budget, Planner};
use self::preferences::Preferences;
use crate::tuning::DEAR_FACTOR;

/// Where a branch is: its place among those of the plan, and then among those of each branch.
pub(crate) type BranchPath = Vec<usize>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BranchState {
    #[default]
    Open,
    Split,
    Proved,
    False,
}

/// What some search has taken.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Effort {
    pub nodes: u64,
    pub cpu_seconds: f64,
}

impl std::ops::AddAssign for Effort {
    fn add_assign(&mut self, more: Effort) {
        self.nodes = self.nodes.saturating_add(more.nodes);
        self.cpu_seconds += more.cpu_seconds;
    }
}

/// The hold of one position.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Branch {
    /// The moves from the root.
    pub moves: String,
    pub state: BranchState,
    /// What it has taken that is in no finished piece, and in none of its branches.
    pub effort: Effort,
    /// The forecast of its own search. None until it has been scouted.
    pub nodes_left: Option<f64>,
    /// Whether it has had its turn, and so is finished before another beside it.
    pub is_begun: bool,
    /// While its moves race, the nodes of its effort at which one is chosen.
    pub race_end: Option<u64>,
    /// The move that the side that holds has chosen, if it is to move.
    pub choice: Option<String>,
    /// The forecast when that was chosen.
    pub expected: f64,
    pub branches: Vec<Branch>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// Until it is, all claims are searched together, from the root.
    pub is_cut: bool,
    /// Whether the saved search may rest on lemmas that were taken on trust.
    pub rests_on_record: bool,
    /// The FEN at the end of the last line that the user gave. Only another line overrules a choice.
    line_end: Option<String>,
    /// The hold of each colour, in the order of [`Color::ALL`].
    pub holds: [Branch; 2],
}

impl Branch {
    /// Its moves. Those of a file were tried when it was read.
    pub fn line(&self, root: &Position) -> Vec<Move> {
        root.parse_line(&self.moves).unwrap_or_default()
    }

    /// The root, and the position after each of its moves.
    pub fn positions(&self, root: &Position) -> Vec<Position> {
        let mut positions = vec![*root];
        for played in self.line(root) {
            positions.push(positions[positions.len() - 1].play(played));
        }
        positions
    }

    pub fn position(&self, root: &Position) -> Position {
        self.positions(root).pop().unwrap_or(*root)
    }

    fn is_settled(&self) -> bool {
        matches!(self.state, BranchState::Proved | BranchState::False)
    }

    /// What is forecast for it and all its branches.
    pub fn all_nodes_left(&self) -> f64 {
        let below = self.branches.iter().map(Branch::all_nodes_left);
        let is_scouted = |branch: &Branch| branch.is_settled() || branch.nodes_left.is_some();
        let own = self.nodes_left.unwrap_or(0.0);
        match self.state {
            BranchState::Open => own,
            BranchState::Split if self.branches.iter().all(is_scouted) => below.sum(),
            BranchState::Split => own.max(below.sum()),
            _ => 0.0,
        }
    }

    /// Its effort with that of its branches.
    pub fn all_effort(&self) -> Effort {
        let mut effort = self.effort;
        (self.branches.iter()).for_each(|branch| effort += branch.all_effort());
        effort
    }

    /// Gives up its branches, and takes over their effort.
    pub fn fold(&mut self) {
        (self.effort, self.choice, self.race_end) = (self.all_effort(), None, None);
        self.branches.clear();
    }

    /// Splits it, with a move if the side that holds has one to choose. If that is the move that it
    /// had, its branches stay, unless they settle it: the graph has then forgotten what they say.
    pub fn split(&mut self, position: &Position, chosen: Option<Move>) {
        let choice = chosen.map(|played| position.move_text(played));
        if choice != self.choice || self.is_settled_by_its_branches() {
            self.fold();
            let after = chosen.map_or(*position, |played| position.play(played));
            let branch = |&reply: &Move| {
                let words = [
                    Some(&self.moves),
                    choice.as_ref(),
                    Some(&after.move_text(reply)),
                ];
                let moves = Vec::from_iter(words.into_iter().flatten().cloned()).join(" ");
                Branch {
                    moves: moves.trim_start().to_owned(),
                    ..Branch::default()
                }
            };
            self.branches = after.moves().iter().map(branch).collect();
        }
        (self.state, self.choice, self.race_end) = (BranchState::Split, choice, None);
        self.expected = self.all_nodes_left().max(self.nodes_left.unwrap_or(0.0));
    }

    /// Lets its moves race, unless they do already.
    pub fn start_race(&mut self, nodes: u64) {
        (self.race_end).get_or_insert(self.effort.nodes.saturating_add(nodes));
    }

    /// A split branch is searched as one again. Its move has to race anew, unless that is proved to hold.
    pub fn reopen(&mut self, budget: Budget) {
        let is_held = |branch: &Branch| branch.state == BranchState::Proved;
        if self.choice.is_some() && !self.branches.iter().all(is_held) {
            // A false branch has a huge forecast, and is no reason for a long race.
            self.start_race(budget.race(self.all_nodes_left().min(DEAR_FACTOR * self.expected)));
        }
        self.state = BranchState::Open;
    }

    fn is_dear(&self) -> bool {
        self.choice.is_some() && self.all_nodes_left() > DEAR_FACTOR * self.expected
    }

    /// Whether its move, or one below it, is to be chosen again.
    fn has_doubt(&self) -> bool {
        match self.state {
            BranchState::Open => !self.branches.is_empty(),
            BranchState::Split => self.is_dear() || self.branches.iter().any(Branch::has_doubt),
            _ => false,
        }
    }

    /// Whether it is split, and its branches have settled it or put its move in doubt. One bad move makes
    /// all those before it look dear too, so the last is doubted first.
    pub fn is_due_again(&self) -> bool {
        let is_dear = self.is_dear() && !self.branches.iter().any(Branch::has_doubt);
        self.state == BranchState::Split && (is_dear || self.is_settled_by_its_branches())
    }

    fn is_settled_by_its_branches(&self) -> bool {
        let is_false = |branch: &Branch| branch.state == BranchState::False;
        self.branches.iter().all(Branch::is_settled) || self.branches.iter().any(is_false)
    }

    /// Gives up each move that is not the one on the user's line.
    fn leave_for_line(&mut self, root: &Position, preferences: &Preferences) {
        let position = self.position(root);
        let wanted = (preferences.move_on_line(&position)).map(|played| position.move_text(played));
        if self.choice.is_some() && wanted.is_some() && self.choice != wanted {
            self.fold();
            self.state = BranchState::Open;
        }
        (self.branches.iter_mut()).for_each(|below| below.leave_for_line(root, preferences));
    }

    /// Opens every proved branch that is in no finished piece, since its lemmas are gone.
    pub fn reopen_unfiled(&mut self) {
        if self.state == BranchState::Proved && self.effort.nodes > 0 {
            (self.state, self.nodes_left) = (BranchState::Open, None);
        }
        self.branches.iter_mut().for_each(Branch::reopen_unfiled);
    }
}

impl Plan {
    pub fn new() -> Plan {
        Plan {
            is_cut: false,
            rests_on_record: false,
            line_end: None,
            holds: Default::default(),
        }
    }

    pub fn claim_of(path: &[usize]) -> Claim {
        let (side, aim) = (Color::ALL[path[0]], Aim::Hold);
        Claim { side, aim }
    }

    pub fn hold(&mut self, side: Color) -> &mut Branch {
        &mut self.holds[usize::from(side != Color::ALL[0])]
    }

    pub fn branch(&mut self, path: &[usize]) -> &mut Branch {
        let below = path[1..].iter();
        below.fold(&mut self.holds[path[0]], |it, &nth| &mut it.branches[nth])
    }

    /// Every branch that has work of its own to do, the most urgent first.
    fn agenda(&self, root: &Position, preferences: &Preferences) -> Vec<BranchPath> {
        let mut agenda = Vec::new();
        list(&self.holds, (root, preferences), (&[], false), &mut agenda);
        agenda
    }
}

/// Branches are scouted first, and then finished one at a time. Below a choice of the side that holds
/// the dearest goes first, so that a bad move is found out before its other replies are paid for.
fn list(
    branches: &[Branch],
    (root, preferences): (&Position, &Preferences),
    (above, is_below_choice): (&[usize], bool),
    agenda: &mut Vec<BranchPath>,
) {
    let path_of = |nth: usize| [above, &[nth]].concat();
    let mut open = Vec::from_iter((0..branches.len()).filter(|&nth| !branches[nth].is_settled()));
    open.sort_by_cached_key(|&nth| {
        let (branch, claim) = (&branches[nth], Plan::claim_of(&path_of(nth)));
        let left = branch.all_nodes_left() as i64;
        (
            branch.nodes_left.is_some(),
            !preferences.is_on_line(&branch.position(root)),
            !branch.is_begun,
            !preferences.has_pieces_below(&branch.position(root), claim),
            if is_below_choice { -left } else { left },
        )
    });
    for nth in open {
        let branch = &branches[nth];
        if branch.state == BranchState::Open || branch.is_due_again() {
            agenda.push(path_of(nth));
        } else {
            let above = (
                &path_of(nth)[..],
                is_below_choice || branch.choice.is_some(),
            );
            list(&branch.branches, (root, preferences), above, agenda);
        }
    }
}

#[cfg(test)]
mod tests {
    use crownhead_core::Variant;

    use super::*;
    use crate::Options;

    #[test]
    fn branches_are_opened_again_if_they_settle_a_position_that_is_still_open() {
        let root = Position::start(Variant::English);
        for (first, rest) in [
            (BranchState::Proved, BranchState::Proved),
            (BranchState::False, BranchState::Open),
        ] {
            let mut hold = Branch::default();
            hold.split(&root, None);
            (hold.branches.iter_mut()).for_each(|below| below.state = rest);
            hold.branches[0].state = first;
            assert!(hold.is_due_again());
            hold.split(&root, None);
            assert!(!hold.is_due_again());
        }
    }

    #[test]
    fn the_last_move_before_a_dear_branch_is_doubted_first() {
        let (root, mut plan) = (Position::start(Variant::English), Plan::new());
        let mut path = vec![0; 4];
        plan.holds[1].state = BranchState::Proved;
        for depth in 1..path.len() {
            let branch = plan.branch(&path[..depth]);
            let position = branch.position(&root);
            (branch.nodes_left, branch.is_begun) = (Some(100.0), true);
            branch.split(&position, Some(position.moves()[0]));
            (branch.branches.iter_mut()).for_each(|below| below.nodes_left = Some(1.0));
        }
        plan.branch(&path).nodes_left = Some(1e6);
        let preferences = Preferences::new(&root, &Options::default());
        while path.len() > 1 {
            path.pop();
            assert_eq!(plan.agenda(&root, &preferences)[0], path);
            // The move stays, so the one before it is next.
            plan.branch(&path).expected = 1e6;
        }
    }
}
