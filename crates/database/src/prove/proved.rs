//! How a proof ended.

use std::cmp::Reverse;
use std::path::PathBuf;

use crate::play::Answer;
use crownhead_certificate::Claim;
use crownhead_core::{Bounds, Move, Position, Value};
use crownhead_prover::{ProofForecast, ProofJob, Stop};
use serde::{Serialize, Serializer};

use super::filing::Filed;
use super::search::Searched;
use crate::json::{as_path, as_text};
use crate::{Certificate, Error, Remedy, TableUsed};

/// The extent of a certificate.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct CertificateSize {
    /// The number of its lemmas.
    pub positions: u64,
    /// The size of its file.
    pub bytes: u64,
    /// The number of its parts.
    pub parts: u64,
    /// Whether it has passed the checker. Until then it proves nothing.
    pub checked: bool,
}

/// The one claim that was asked about.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct ClaimResult {
    /// Its label, such as `black-holds`.
    pub claim: &'static str,
    /// Whether it is true, if it is proved or refuted.
    #[serde(rename = "claim_is_true")]
    pub is_true: Option<bool>,
}

/// How a proof ended.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proved {
    /// The position.
    #[serde(rename = "fen", serialize_with = "as_text")]
    pub position: Position,
    /// What a checked certificate shows, for the side to move.
    pub value: Bounds,
    /// What follows if the record is right. That has not been checked here, and has no certificate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_on_record: Option<Bounds>,
    /// What an unchecked certificate says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimed: Option<Bounds>,
    /// What that means for the claim that was asked about.
    #[serde(flatten)]
    pub claim: Option<ClaimResult>,
    /// A move that achieves the value. There is none for `at-most-draw`, or if the game is over.
    #[serde(rename = "move")]
    pub best: Option<String>,
    /// The main line of the certificate, up to the tables.
    pub line: Vec<String>,
    /// What is proved of each move, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_moves")]
    pub moves: Option<Answer>,
    /// The checked certificate of each move that was searched, whose root is the position after it.
    #[serde(skip)]
    pub move_certificates: Vec<(Move, Certificate)>,
    /// The nodes of this run.
    pub nodes: u64,
    /// The time taken.
    pub seconds: f64,
    /// The same without the check.
    pub search_seconds: f64,
    /// The extent of the [certificate](Self::certificate).
    #[serde(rename = "certificate")]
    pub size: Option<CertificateSize>,
    /// The size of what was settled and left the memory.
    pub store_bytes: u64,
    /// The engine's guess from -1 to 1, given only where the search stopped short.
    pub score: Option<f32>,
    /// The file that holds a certificate of the position: [`out`](crate::ProveOptions::out), one beside
    /// that, or else the one in the database directory.
    #[serde(serialize_with = "as_path")]
    pub file: Option<PathBuf>,
    /// What that file proves, if it is more than this search did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_value: Option<Bounds>,
    /// The directory in which the search is saved.
    #[serde(serialize_with = "as_path")]
    pub state: Option<PathBuf>,
    /// How often a part of the proof did not follow, and was searched again.
    pub repairs: u32,
    /// What could not be written. The result stands.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Error>,
    /// Why the search stopped.
    #[serde(skip)]
    pub stop: Stop,
    /// The tables that the check relied on.
    #[serde(skip)]
    pub tables: Vec<TableUsed>,
    /// What the whole proof may cost, if this run has searched and not finished it.
    #[serde(skip)]
    pub forecast: Option<ProofForecast>,
    /// The jobs that the proof waits for.
    #[serde(skip)]
    pub jobs: Vec<ProofJob>,
    /// The time of all its solvers together.
    #[serde(skip)]
    pub cpu_seconds: f64,
    #[serde(skip)]
    certificate: Option<Certificate>,
}

fn as_moves<S: Serializer>(answer: &Option<Answer>, serializer: S) -> Result<S::Ok, S::Error> {
    answer
        .as_ref()
        .map(Answer::moves_to_json)
        .serialize(serializer)
}

impl Proved {
    /// `filed` tells what became of the file that was asked for, if one was.
    pub(super) fn new(
        position: &Position,
        claim: Option<Claim>,
        searched: Searched,
        filed: Option<Result<Option<Filed>, Error>>,
        line: Vec<String>,
    ) -> Proved {
        let (value, outcome, mut faults) = (searched.value(), searched.outcome, searched.faults);
        let filed = filed.transpose().unwrap_or_else(|fault| {
            faults.push(fault.with([Remedy::RoomForOutput]));
            None
        });
        let (filed, proof) = (filed.flatten().or(searched.kept), outcome.proof.as_ref());
        let tables = proof.iter().flat_map(|proof| {
            let read = proof.report.tables.iter();
            read.map(|table| TableUsed::read(table, proof.certificate.tables()))
        });
        let mut proved = Proved {
            position: *position,
            value,
            value_on_record: outcome.on_record.map(Bounds::from),
            claimed: outcome.unchecked.as_ref().map(|it| it.conclusion().into()),
            claim: claim.map(|claim| ClaimResult {
                claim: claim.label(),
                is_true: claim.truth(value, position.turn()),
            }),
            best: None,
            line,
            moves: None,
            move_certificates: Vec::new(),
            nodes: outcome.nodes,
            seconds: 0.0,
            search_seconds: outcome.search_time.as_secs_f64(),
            size: outcome.certificate().map(|certificate| CertificateSize {
                positions: certificate.lemmas(),
                bytes: certificate.size(),
                parts: certificate.parts(),
                checked: proof.is_some(),
            }),
            store_bytes: outcome.store_bytes,
            score: None,
            file_value: filed.as_ref().and_then(|filed| filed.proves_more),
            file: filed.map(|filed| filed.path),
            repairs: outcome.repairs,
            faults,
            stop: outcome.stop,
            tables: tables.collect(),
            forecast: outcome.forecast,
            cpu_seconds: outcome.cpu_seconds,
            certificate: outcome.certificate().cloned().map(Certificate),
            state: outcome.state,
            jobs: outcome.jobs,
        };
        proved.best = proved.line.first().filter(|_| proved.has_a_move()).cloned();
        proved
    }

    /// Whether the value is one that a move achieves.
    pub(super) fn has_a_move(&self) -> bool {
        self.value.least > Value::Loss || self.value.exact().is_some()
    }

    /// No move is better than the position, and the move that is named is as good.
    pub(super) fn narrow_moves(&mut self) -> Result<(), Error> {
        let Some(answer) = &mut self.moves else {
            return Ok(());
        };
        for rated in &mut answer.moves {
            let mut implied = self.value;
            if self.best != Some(self.position.move_text(rated.played)) {
                implied.least = Value::Loss;
            }
            let narrowed = rated.worth.bounds.both(implied);
            rated.worth.bounds = narrowed.ok_or_else(|| Error::contradiction(&self.position))?;
        }
        answer.moves.sort_by_key(|rated| Reverse(rated.worth));
        Ok(())
    }

    /// The certificate, checked or not.
    pub fn certificate(&self) -> Option<&Certificate> {
        self.certificate.as_ref()
    }

    /// Whether all that was asked is answered, if need be by the record.
    pub fn is_settled(&self) -> bool {
        let (value, turn) = (
            self.value_on_record.unwrap_or(self.value),
            self.position.turn(),
        );
        let is_answered = match self.claim.and_then(|asked| Claim::named(asked.claim)) {
            Some(claim) => claim.truth(value, turn).is_some(),
            None => value.exact().is_some(),
        };
        is_answered
            && self
                .moves
                .as_ref()
                .is_none_or(|moves| self.claim.is_some() || moves.is_complete())
    }
}
