//! A game with its variations, as the page gets it and gives it back. The nodes are a flat list, so
//! that no length of game is too deep for a parser.

use crownhead::{Color, Position, Variant};
use crownhead_pdn::{Annotations, GameTree, TreeNode};
use serde::{Deserialize, Serialize};

use crate::server::error::{Code, Result};
use crate::server::limits;
use crate::server::step::{Step, Winner};

/// `S` is what stands for a move: all that is drawn of it, or on the way back its text.
#[derive(Serialize, Deserialize)]
pub struct Tree<S> {
    fen: String,
    plies_before: u32,
    tags: Vec<(String, String)>,
    result: Option<Winner>,
    /// What is said before the first move.
    introduction: Annotations,
    /// Each stands behind its parent, and behind the moves that it is a variation of.
    moves: Vec<TreeMove<S>>,
}

#[derive(Serialize, Deserialize)]
struct TreeMove<S> {
    /// The place in the list, from 1, of the move before it, or 0.
    parent: usize,
    step: S,
    notes: Annotations,
}

fn admit(moves: usize) -> Result<()> {
    match moves <= limits::TREE_MOVES {
        true => Ok(()),
        false => Err(Code::TooLarge.because(format!(
            "the game has {moves} moves with its variations, and the limit is {}",
            limits::TREE_MOVES
        ))),
    }
}

impl Tree<Step> {
    pub fn of(tree: &GameTree) -> Result<Tree<Step>> {
        let nodes = tree.nodes();
        admit(nodes.len() - 1)?;
        let draw = |node: &TreeNode| {
            let (parent, played) = node.origin?;
            Some(TreeMove {
                parent,
                step: Step::new(&nodes[parent].position, played),
                notes: node.notes.clone(),
            })
        };
        Ok(Tree {
            fen: nodes[0].position.fen(),
            plies_before: tree.plies_before,
            tags: tree.tags.clone(),
            result: tree.result.map(|value| Winner::of(Color::White, value)),
            introduction: nodes[0].notes.clone(),
            moves: nodes.iter().filter_map(draw).collect(),
        })
    }
}

impl Tree<String> {
    pub fn replay(self, variant: Variant) -> Result<GameTree> {
        admit(self.moves.len())?;
        let mut tree = GameTree::new(Position::parse(variant, &self.fen)?);
        (tree.tags, tree.plies_before) = (self.tags, self.plies_before);
        tree.result = self.result.map(Winner::for_white);
        *tree.introduction() = self.introduction;
        for sent in self.moves {
            let parent = sent.parent;
            let before = tree.nodes().get(parent).ok_or_else(|| {
                Code::BadRequest.because(format!("a move stands before its parent, {parent}"))
            })?;
            let played = before.position.parse_move(&sent.step)?;
            *tree.add(parent, played)? = sent.notes;
        }
        Ok(tree)
    }
}
