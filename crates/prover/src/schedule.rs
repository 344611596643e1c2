//! Divides the work between the four claims about a position.
//!
//! A value is two questions, "can White win?" and "can Black win?". Each has a claim for yes and a
//! claim for no, and is answered when either is proved or refuted.

use crownhead_certificate::{Aim, Claim, Conclusion};
use crownhead_core::{Color, Position};

use crate::graph::{Graph, GraphEntry, Key, Status};
use crate::proof_number::ProofNumber;
use crate::tuning::{HOLD_DIGIT, LEAST_SHARE, SHARPNESS};

pub(crate) const CLAIMS: [Claim; 4] = [
    Claim {
        side: Color::White,
        aim: Aim::Hold,
    },
    Claim {
        side: Color::Black,
        aim: Aim::Hold,
    },
    Claim {
        side: Color::White,
        aim: Aim::Win,
    },
    Claim {
        side: Color::Black,
        aim: Aim::Win,
    },
];

/// A claim's place in [`CLAIMS`]. Jobs store it, so the order is fixed.
pub(crate) fn index_of(claim: Claim) -> usize {
    CLAIMS.iter().take_while(|&&other| other != claim).count()
}

/// The entries that tell what is proved of a root, and so are always kept.
pub(crate) fn root_keys(root: &Position) -> [Key; CLAIMS.len()] {
    CLAIMS.map(|claim| Key::of_claim(root, claim))
}

/// What the graph says about the root.
#[derive(Clone, Copy)]
pub(crate) struct Standing<'a> {
    graph: &'a Graph,
    root: &'a Position,
    /// If set, only this claim and its opposite are of interest.
    question: Option<Claim>,
}

impl<'a> Standing<'a> {
    pub fn new(graph: &'a Graph, root: &'a Position) -> Standing<'a> {
        Standing {
            graph,
            root,
            question: None,
        }
    }

    pub fn asking(self, question: Option<Claim>) -> Standing<'a> {
        Standing { question, ..self }
    }

    pub fn is_asked(self, claim: Claim) -> bool {
        self.question
            .is_none_or(|asked| asked == claim || asked == claim.opposite())
    }

    /// The nodes of the claims asked about, in this run and those that it resumes.
    pub fn nodes(self) -> u64 {
        let asked = CLAIMS.into_iter().filter(|&claim| self.is_asked(claim));
        let entries = asked.filter_map(|claim| self.graph.get(Key::of_claim(self.root, claim)));
        entries.map(GraphEntry::nodes).sum()
    }

    /// Its own search may have shown that, or the search for its opposite.
    pub fn is_proved(self, claim: Claim) -> bool {
        let mut statuses = [claim, claim.opposite()]
            .map(|it| self.status(it))
            .into_iter();
        statuses.any(|status| match status {
            Status::Open(_) => false,
            settled => (settled == Status::Held) == (claim.aim == Aim::Hold),
        })
    }

    pub fn conclusion(self) -> Option<Conclusion> {
        Conclusion::strongest(self.root.turn(), |claim| self.is_proved(claim))
    }

    pub fn is_open(self, claim: Claim) -> bool {
        self.is_asked(claim) && !self.is_proved(claim) && !self.is_proved(claim.opposite())
    }

    pub fn is_settled(self) -> bool {
        match self.question {
            Some(claim) => !self.is_open(claim),
            None => self.conclusion().and_then(Conclusion::exact).is_some(),
        }
    }

    pub fn cost(self, claim: Claim) -> ProofNumber {
        match self.status(claim) {
            Status::Open(cost) => cost,
            _ => 1.0,
        }
    }

    /// The share of the work that an open claim deserves.
    pub fn share(self, claim: Claim) -> f64 {
        // A side's win would settle the value, and make the proof that it holds needless.
        let win = Claim {
            aim: Aim::Win,
            ..claim
        };
        let need = if claim.aim == Aim::Hold && self.is_open(win) {
            1.0 - self.likelihood(win)
        } else {
            1.0
        };
        (need * self.likelihood(claim)).max(LEAST_SHARE)
    }

    /// Whichever of an open claim and its opposite looks true.
    pub fn likelier(self, claim: Claim) -> Claim {
        match self.likelihood(claim) >= 0.5 {
            true => claim,
            false => claim.opposite(),
        }
    }

    fn likelihood(self, claim: Claim) -> f64 {
        let [own, other] = [claim, claim.opposite()].map(|claim| self.log2(claim).powi(SHARPNESS));
        other / (own + other)
    }

    /// The size of a claim's cost. A proof of n nodes has a cost of about n squared, so an estimate
    /// below the square of the work already done has been shown to be too low.
    fn log2(self, claim: Claim) -> f64 {
        let work = self
            .graph
            .get(Key::of_claim(self.root, claim))
            .map_or(0, |entry| entry.work());
        let digit = match claim.aim {
            Aim::Hold => HOLD_DIGIT,
            Aim::Win => 1.0,
        };
        1.0 + (digit * self.cost(claim).log2()).max(2.0 * f64::from(work))
    }

    fn status(self, claim: Claim) -> Status {
        self.graph
            .get(Key::of_claim(self.root, claim))
            .map_or(Status::Open(1.0), |entry| entry.status())
    }
}
