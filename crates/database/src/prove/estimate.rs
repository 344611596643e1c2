//! Forecasts a proof by beginning it.

use std::path::PathBuf;
use std::time::Duration;

use crownhead_core::{Bounds, Position};
use crownhead_prover::ProofForecast;
use serde::Serialize;

use super::{ProveOptions, Proved};
use crate::json::{as_path, as_text};
use crate::{Database, Error, ErrorKind, Monitor};

const DEFAULT_TIME: Duration = Duration::from_secs(60);

/// What a proof is likely to cost.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProofEstimate {
    /// The position.
    #[serde(rename = "fen", serialize_with = "as_text")]
    pub position: Position,
    /// The guess; or the real cost, if the proof was finished meanwhile.
    #[serde(flatten)]
    pub forecast: ProofForecast,
    /// What was proved meanwhile.
    pub value: Bounds,
    /// As in [`Proved`].
    #[serde(serialize_with = "as_path")]
    pub file: Option<PathBuf>,
    /// As in [`Proved`].
    #[serde(serialize_with = "as_path")]
    pub state: Option<PathBuf>,
    /// As in [`Proved`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Error>,
    /// The search that the guess rests on.
    #[serde(skip)]
    pub proved: Proved,
}

impl Database {
    /// Begins a [proof](Self::prove), and forecasts the whole. With no limit it searches for a minute.
    /// With a [`state`](ProveOptions::state), the proof can go on from there.
    ///
    /// # Errors
    /// As for a proof, and if the options ask for each move or for jobs, or allow no search.
    pub fn estimate(
        &self,
        position: &Position,
        options: &ProveOptions,
        monitor: &Monitor,
    ) -> Result<ProofEstimate, Error> {
        if options.each_move || options.hand_out.is_some() {
            let cause = "a forecast is of one proof on one machine, not of each move or of jobs";
            return Err(ErrorKind::BadRequest.because(cause));
        }
        let mut options = options.clone();
        if options.nodes.is_none() {
            options.time.get_or_insert(DEFAULT_TIME);
        }
        let proved = self.prove(position, &options, monitor)?;
        let finished = proved
            .size
            .filter(|_| proved.is_settled())
            .map(|size| ProofForecast::of_finished(proved.nodes, proved.cpu_seconds, size.bytes));
        let forecast = finished.or(proved.forecast).ok_or_else(|| {
            ErrorKind::BadRequest.because("the search was too short for a forecast")
        })?;
        Ok(ProofEstimate {
            position: *position,
            forecast,
            value: proved.value,
            file: proved.file.clone(),
            state: proved.state.clone(),
            faults: proved.faults.clone(),
            proved,
        })
    }
}
