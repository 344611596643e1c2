use crownhead_core::{Material, Position};

/// Why play cannot be followed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A table cannot be read.
    #[error(transparent)]
    Table(#[from] crownhead_tables::Error),
    /// Play reaches this material, which the tables do not settle.
    #[error("best play leads through material {0}, and a table that it leads to is missing")]
    Missing(Material),
    /// The tables give this position a value that its moves do not bear out.
    #[error("the tables contradict themselves at {0}")]
    Inconsistent(Position),
    /// The search was [cancelled](crate::play::Player::with_cancel).
    #[error("the search for best play was stopped")]
    Stopped,
}
