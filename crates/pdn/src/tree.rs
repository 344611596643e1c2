//! A game and its variations as one tree of legal moves, for programs that edit games.

mod reading;
mod writing;

use crownhead_core::{Move, Position, Value};
use serde::{Deserialize, Serialize};

use crate::MAX_NESTING;

/// A game whose moves, and those of every variation, are legal. It is [read](Self::read) from a
/// record and [written](Self::record) as one, with its tags, marks and comments.
///
/// ```
/// # use crownhead_core::Variant;
/// # use crownhead_pdn::{GameTree, Reader};
/// let record = Reader::new("1. 11-15! 23-19 *".as_bytes()).next().unwrap()?;
/// let mut tree = GameTree::read(&record, Variant::English)?;
/// let reply = tree.nodes()[1].position.parse_move("22-18")?;
/// tree.add(1, reply)?.comments.push("the Single Corner".to_owned());
/// assert!(tree.record()?.to_string().contains("1. 11-15! 23-19 (1... 22-18 {the Single Corner})"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameTree {
    /// The names and values of the tags, in order. On writing, those that give the game, the position
    /// and the result are made to agree with the tree.
    pub tags: Vec<(String, String)>,
    /// The result, for White.
    pub result: Option<Value>,
    /// The plies that the move numbers count before the first move: 0 for `1.`, and 1 for `1...`.
    pub plies_before: u32,
    nodes: Vec<TreeNode>,
}

/// A position of a [`GameTree`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TreeNode {
    /// The position.
    pub position: Position,
    /// The index of the node before it, and the move from there. The first node has neither.
    pub origin: Option<(usize, Move)>,
    /// The indices of the nodes after it. The first goes on with its line, and the rest are variations.
    pub children: Vec<usize>,
    /// What is said of its move, or in the first node of the game.
    pub notes: Annotations,
}

/// What a record says of one move.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Annotations {
    /// Such as `!?`, or nothing.
    pub mark: String,
    /// The numbers of glyphs such as `$7`.
    pub glyphs: Vec<u32>,
    /// The comments before the move, where it begins a variation.
    pub preface: Vec<String>,
    /// The comments behind it.
    pub comments: Vec<String>,
    /// Its line ends here, as at a resignation, and whatever follows is a variation.
    pub ends_line: bool,
}

/// Why a [`GameTree`] cannot take a move, or cannot be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TreeError {
    /// There is no such node, or the move is not legal there.
    #[error("the move cannot be played from node {0}")]
    Illegal(usize),
    /// A mark is more than `!` and `?`.
    #[error("{0:?} is no mark of a move, such as ! or ?!")]
    Mark(String),
    /// The record could not be read back.
    #[error("the variations are nested more than {MAX_NESTING} deep")]
    TooDeep,
}

impl GameTree {
    /// A game with no moves yet.
    pub fn new(start: Position) -> GameTree {
        GameTree {
            tags: Vec::new(),
            result: None,
            plies_before: u32::from(start.turn() != start.variant().first_player()),
            nodes: vec![TreeNode::new(start, None)],
        }
    }

    /// Every node, each behind the one before it. The first has the first position.
    pub fn nodes(&self) -> &[TreeNode] {
        &self.nodes
    }

    /// What is said before the first move.
    pub fn introduction(&mut self) -> &mut Annotations {
        &mut self.nodes[0].notes
    }

    /// Adds a move from a node as the last of all nodes, and lends its annotations.
    ///
    /// # Errors
    /// Unless the node is there, and the move is legal in it.
    pub fn add(&mut self, parent: usize, played: Move) -> Result<&mut Annotations, TreeError> {
        let is_legal = |node: &TreeNode| node.position.moves().contains(&played);
        if !self.nodes.get(parent).is_some_and(is_legal) {
            return Err(TreeError::Illegal(parent));
        }
        let added = self.push(parent, played);
        Ok(&mut self.nodes[added].notes)
    }

    /// The moves of the game itself.
    pub fn main_line(&self) -> impl Iterator<Item = Move> {
        let next = |node: &&TreeNode| {
            let child = node.children.first().filter(|_| !node.notes.ends_line);
            child.map(|&child| &self.nodes[child])
        };
        let nodes = std::iter::successors(self.nodes.first(), next);
        nodes.filter_map(|node| Some(node.origin?.1))
    }

    fn push(&mut self, parent: usize, played: Move) -> usize {
        let (added, position) = (self.nodes.len(), self.nodes[parent].position.play(played));
        self.nodes[parent].children.push(added);
        self.nodes
            .push(TreeNode::new(position, Some((parent, played))));
        added
    }
}

impl TreeNode {
    fn new(position: Position, origin: Option<(usize, Move)>) -> TreeNode {
        TreeNode {
            position,
            origin,
            children: Vec::new(),
            notes: Annotations::default(),
        }
    }
}
