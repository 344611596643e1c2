//! The options that name a set of tables.

use clap::{ArgGroup, ValueEnum};
use crownhead_core::Material;
use crownhead_retro::Goal;
use crownhead_tables::Metric;

use crate::failure::Failure;
use crate::globals::Globals;

/// The tables that a build is to leave.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("goal").required(true))]
pub struct GoalArgs {
    /// Build all tables of up to N pieces
    #[arg(long, value_name = "N", group = "goal")]
    pieces: Option<u32>,
    /// With --pieces, leave out the tables in which a side has more than K pieces
    #[arg(long, value_name = "K", conflicts_with_all = ["material", "position"])]
    max_per_side: Option<u32>,
    /// Build only what these materials need: 1322 is one man and three kings against two of each
    #[arg(long, value_name = "M", group = "goal", value_delimiter = ',')]
    material: Vec<Material>,
    /// Build only what this position needs
    #[arg(long = "for", value_name = "POSITION", group = "goal")]
    position: Option<String>,
    /// What the tables hold
    #[arg(long, default_value = "wdl", ignore_case = true)]
    metric: MetricName,
}

#[derive(Clone, Copy, ValueEnum)]
enum MetricName {
    /// Win, draw or loss
    Wdl,
    /// Also the plies to the end of the game
    Dtw,
}

impl GoalArgs {
    /// The goal that they name.
    pub fn goal(&self, globals: &Globals) -> Result<Goal, Failure> {
        let goal = match (self.pieces, &self.position) {
            (Some(pieces), _) => Goal::pieces(globals.variant(), pieces, self.max_per_side),
            (_, Some(text)) => Goal::position(&globals.parse_position(text)?),
            _ => Goal::materials(globals.variant(), &self.material),
        };
        Ok(goal?.with_metric(self.metric()))
    }

    /// Arguments that name the same goal, none of which a shell needs quoted.
    pub fn words(&self, globals: &Globals) -> Result<Vec<String>, Failure> {
        let mut materials: Vec<_> = self.material.iter().map(Material::to_string).collect();
        if let Some(text) = &self.position {
            materials.push(globals.parse_position(text)?.material().to_string());
        }
        let options = [
            ("--variant", Some(globals.variant().to_string())),
            ("--pieces", self.pieces.map(|count| count.to_string())),
            (
                "--max-per-side",
                self.max_per_side.map(|count| count.to_string()),
            ),
            (
                "--material",
                (!materials.is_empty()).then(|| materials.join(",")),
            ),
            ("--metric", Some(self.metric().to_string())),
        ];
        let given = options
            .into_iter()
            .filter_map(|(name, value)| Some([name.to_owned(), value?]));
        Ok(given.flatten().collect())
    }

    fn metric(&self) -> Metric {
        match self.metric {
            MetricName::Wdl => Metric::Wdl,
            MetricName::Dtw => Metric::Dtw,
        }
    }
}
