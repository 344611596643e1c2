//! A proof as a sparse table.
//!
//! A *lemma* is a position, with the claimant's opponent to move, of which a claim is true. A set of
//! them proves itself if it is *closed*: every move from a lemma has a reply that, once captures are
//! played out, leads to another lemma or into the tables. For a win each lemma also has a *rank*, and
//! may lead only to lower ones. The union of closed sets is closed, with the least of a lemma's ranks.

mod bytes;
mod index;
mod key;
mod scratch;
mod set;
mod sorter;
mod writer;

pub(crate) use self::bytes::SharedBytes;
pub use self::index::{Found, LemmaIndex};
pub use self::key::{LemmaKey, Placement};
pub use self::scratch::LemmaScratch;
pub(crate) use self::set::BLOCK_LEMMAS;
pub use self::set::{Lemma, LemmaSet, Topic};
pub use self::sorter::LemmaSorter;
pub use self::writer::{union, without, write_set};
