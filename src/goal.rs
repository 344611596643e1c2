//! The options that name a set of tables.

use clap::{ArgGroup, ValueEnum};
use crownhead::{Error, Goal, Material, Metric};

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
    /// Build the tables that the whole game is proved with
    #[arg(long, group = "goal", conflicts_with_all = [
        "max_per_side", "max_kings", "exact_pieces", "two_sided_pieces", "one_sided_pieces",
    ])]
    for_proofs: bool,
    /// Above --exact-pieces, build tables of bounds, and only where neither side has more than K kings
    #[arg(long, value_name = "K")]
    max_kings: Option<u8>,
    /// With --max-kings, build exact tables of up to E pieces [default: 8]
    #[arg(long, value_name = "E", requires = "max_kings")]
    exact_pieces: Option<u8>,
    /// With --max-kings, allow kings on only one side above N pieces
    #[arg(long, value_name = "N", requires = "max_kings")]
    two_sided_pieces: Option<u8>,
    /// With --max-kings, allow only men above N pieces
    #[arg(long, value_name = "N", requires = "max_kings")]
    one_sided_pieces: Option<u8>,
    /// What the exact tables hold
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
    pub fn goal(&self, globals: &Globals) -> Result<Goal, Error> {
        let goal = match (self.pieces, &self.position) {
            (Some(pieces), _) => Goal::pieces(globals.variant(), pieces, self.max_per_side),
            (_, Some(text)) => Goal::position(&globals.parse_position(text)?),
            _ if self.for_proofs => Goal::for_proofs(globals.variant()),
            _ => Goal::materials(globals.variant(), &self.material),
        };
        let goal = goal?.with_metric(self.metric());
        let ends = [
            self.exact_pieces,
            self.two_sided_pieces,
            self.one_sided_pieces,
        ];
        match self.max_kings {
            Some(kings) => goal.with_layers(kings, ends),
            None => Ok(goal),
        }
    }

    /// Arguments that name the same goal, none of which a shell needs quoted.
    pub fn words(&self, globals: &Globals) -> Result<Vec<String>, Error> {
        let goal = self.goal(globals)?;
        let materials: Vec<_> = goal
            .named_materials()
            .iter()
            .map(Material::to_string)
            .collect();
        let number = |limit: Option<u8>| limit.map(|it| it.to_string());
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
            ("--max-kings", number(self.max_kings)),
            ("--exact-pieces", number(self.exact_pieces)),
            ("--two-sided-pieces", number(self.two_sided_pieces)),
            ("--one-sided-pieces", number(self.one_sided_pieces)),
        ];
        let given = options
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name} {}", value?)))
            .chain(self.for_proofs.then(|| "--for-proofs".to_owned()));
        let given = Vec::from_iter(given).join(" ");
        Ok(given.split(' ').map(str::to_owned).collect())
    }

    fn metric(&self) -> Metric {
        match self.metric {
            MetricName::Wdl => Metric::Wdl,
            MetricName::Dtw => Metric::Dtw,
        }
    }
}
