//! A plan in the state directory, where anyone may read how far its proof is.

use std::io::{ErrorKind, Write};
use std::path::Path;

use crownhead_certificate::Piece;
use crownhead_core::{Position, Variant};
use crownhead_system::Draft;
use serde::{Deserialize, Serialize};

use super::{Branch, BranchState, Plan};
use crate::Error;

pub(crate) const FILE: &str = "plan.json";
pub(crate) const DRAFT: &str = "plan.json.new";
const VERSION: u32 = 1;

/// How far a piece of a proof is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PieceState {
    /// It is finished, and has passed its check here.
    Checked,
    /// It is finished, and has passed its check here if the record is right.
    Assuming,
    /// It is taken from the record on trust.
    Recorded,
    /// The search has proved it. It is checked with the piece above it.
    Proved,
    /// The search has refuted it.
    False,
    /// It is cut into smaller pieces.
    Split,
    /// It is still to be proved.
    Open,
}

/// One piece of a proof, finished or not.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlannedPiece {
    /// The moves from the position of the whole proof. A piece of another proof has that one's FEN first.
    pub moves: String,
    /// Its position.
    pub fen: String,
    /// The hold that it is to prove, such as `black-holds`.
    pub claim: String,
    /// How far it is.
    pub state: PieceState,
    /// The nodes that it has taken.
    pub nodes: u64,
    /// Their time.
    pub cpu_seconds: f64,
    /// Its own lemmas, once it is finished.
    pub lemmas: Option<u64>,
    /// The forecast for it and its smaller pieces, once it has been scouted.
    pub nodes_left: Option<u64>,
}

/// How far a saved search is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProofPlan {
    /// Its game.
    pub variant: String,
    /// Its position.
    pub fen: String,
    /// The nodes of all its pieces so far.
    pub nodes: u64,
    /// Their time.
    pub cpu_seconds: f64,
    /// The forecast for the rest, once there is one. It is a guess.
    pub nodes_left: Option<u64>,
    /// The nodes so far, as a share of those and the rest.
    pub share_done: Option<f64>,
    /// The time for the rest, on as many threads as the last run had.
    pub seconds_left: Option<f64>,
    /// Whether any of it was taken from the record on trust.
    pub rests_on_record: bool,
    /// The finished pieces, oldest first, and then the others, each before its smaller ones.
    pub pieces: Vec<PlannedPiece>,
}

#[derive(Serialize, Deserialize)]
struct PlanFile<P> {
    version: u32,
    progress: ProofPlan,
    plan: P,
}

impl PlannedPiece {
    /// A finished piece or the top of one, in a proof of `root` that may rest on the record.
    pub fn of_finished(piece: &Piece, root: &Position, rests_on_record: bool) -> PlannedPiece {
        let entry = piece.entry();
        let (state, lemmas) = match &entry.whole {
            Some(whole) => (PieceState::Recorded, whole.lemmas),
            None if rests_on_record && !piece.premises().is_empty() => {
                (PieceState::Assuming, piece.lemmas().len())
            }
            None => (PieceState::Checked, piece.lemmas().len()),
        };
        PlannedPiece {
            moves: match entry.start == *root {
                true => entry.moves(),
                false => format!("{} {}", entry.start, entry.moves()).trim().into(),
            },
            fen: entry.position().fen(),
            claim: entry.claim().label().to_owned(),
            state,
            nodes: entry.nodes,
            cpu_seconds: entry.cpu_seconds,
            lemmas: Some(lemmas),
            nodes_left: None,
        }
    }
}

impl ProofPlan {
    /// What the search that is saved in a directory last wrote of itself. It may be running.
    ///
    /// # Errors
    /// If its plan cannot be read. A directory that has none gives `None`.
    pub fn read(state: &Path) -> Result<Option<ProofPlan>, Error> {
        Ok(read(state)?.map(|file| file.progress))
    }
}

fn read(state: &Path) -> Result<Option<PlanFile<Plan>>, Error> {
    let path = state.join(FILE);
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(|source| Error::io(&path, source))?,
    };
    let parse = || -> Result<_, Box<dyn std::error::Error>> {
        let file: PlanFile<Plan> = serde_json::from_slice(&bytes)?;
        if file.version != VERSION {
            return Err(format!("this release cannot read version {}", file.version).into());
        }
        let root = Position::from_fen(
            file.progress.variant.parse::<Variant>()?,
            &file.progress.fen,
        )?;
        let mut unread = Vec::from_iter(&file.plan.holds);
        while let Some(branch) = unread.pop() {
            if !branch.moves.is_empty() {
                root.parse_line(&branch.moves)?;
            }
            unread.extend(&branch.branches);
        }
        Ok(file)
    };
    parse().map(Some).map_err(|error| Error::DamagedState {
        reason: error.to_string(),
        path,
    })
}

fn add_rows(branch: &Branch, (root, claim): (&Position, &str), rows: &mut Vec<PlannedPiece>) {
    let state = match branch.state {
        BranchState::Proved if branch.effort.nodes == 0 => return,
        BranchState::Proved => PieceState::Proved,
        BranchState::False => PieceState::False,
        BranchState::Split => PieceState::Split,
        BranchState::Open => PieceState::Open,
    };
    rows.push(PlannedPiece {
        moves: branch.moves.clone(),
        fen: branch.position(root).fen(),
        claim: claim.to_owned(),
        state,
        nodes: branch.effort.nodes,
        cpu_seconds: branch.effort.cpu_seconds,
        lemmas: None,
        nodes_left: (branch.nodes_left.filter(|_| !branch.is_settled()))
            .map(|_| branch.all_nodes_left() as u64),
    });
    (branch.branches.iter()).for_each(|below| add_rows(below, (root, claim), rows));
}

impl Plan {
    /// The plan that is saved for a root with the pieces that it lists, or else a new one.
    pub fn load(state: &Path, root: &Position) -> Result<(Plan, Vec<PlannedPiece>), Error> {
        match read(state)? {
            None => Ok((Plan::new(), Vec::new())),
            Some(file) if file.progress.fen == root.fen() => Ok((file.plan, file.progress.pieces)),
            Some(file) => Err(Error::ForeignState {
                path: state.join(FILE),
                reason: format!(
                    "this is the plan of another position, {}",
                    file.progress.fen
                ),
            }),
        }
    }

    /// How far the holds at some places of [`holds`](Self::holds) are, after some finished pieces.
    pub fn progress(
        &self,
        root: &Position,
        asked: &[usize],
        mut pieces: Vec<PlannedPiece>,
        threads: usize,
    ) -> ProofPlan {
        for &nth in asked {
            add_rows(
                &self.holds[nth],
                (root, Plan::claim_of(&[nth]).label()),
                &mut pieces,
            );
        }
        let nodes = (pieces.iter()).fold(0u64, |sum, piece| sum.saturating_add(piece.nodes));
        let cpu_seconds: f64 = pieces.iter().map(|piece| piece.cpu_seconds).sum();
        let left_of = |hold: &Branch| {
            (hold.is_settled() || hold.nodes_left.is_some()).then(|| hold.all_nodes_left())
        };
        let left: Option<f64> = asked.iter().map(|&nth| left_of(&self.holds[nth])).sum();
        let done = nodes.max(1) as f64;
        ProofPlan {
            variant: root.variant().to_string(),
            fen: root.fen(),
            nodes,
            cpu_seconds,
            nodes_left: left.map(|left| left as u64),
            share_done: left.map(|left| done / (done + left)),
            seconds_left: left.map(|left| left * cpu_seconds / done / threads as f64),
            rests_on_record: self.rests_on_record,
            pieces,
        }
    }

    /// The caller has locked the directory.
    pub fn save(&self, state: &Path, progress: ProofPlan) -> Result<(), Error> {
        let (path, version, plan) = (state.join(FILE), VERSION, self);
        let write = |draft: Draft| {
            let file = PlanFile {
                version,
                progress,
                plan,
            };
            draft.file().write_all(&serde_json::to_vec(&file)?)?;
            draft.publish(&path)
        };
        (Draft::named(&state.join(DRAFT)).and_then(write))
            .map_err(|source| Error::io(&path, source))
    }
}
