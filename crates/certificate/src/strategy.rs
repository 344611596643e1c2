//! Reads a strategy, the proof of a claim in a certificate of version 1. It is a graph in depth-first
//! order, compressed with zstd.

use std::io::{self, BufReader, Read};

use crownhead_core::SquareSet;
use zstd::stream::read::Decoder;

/// A frame may ask the reader for a window of at most 2^23 bytes.
const WINDOW_LOG: u32 = 23;
/// What a reader may allocate, whatever the frame says.
pub(crate) const READER_BYTES: u64 = (1 << WINDOW_LOG) + (1 << 20);

const END: u8 = 0;
const TABLE: u8 = 1;
const SEEN: u8 = 2;
/// Tags between `SEEN` and this are kept for further kinds of leaf.
const MANY_MOVES: u8 = 15;
const FEW_MOVES: u8 = 16;
/// On the first square of a step it marks a capture, on the second a crowning.
const FLAG: u8 = 0x80;

/// What a strategy says about the position that it has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StrategyNode {
    /// The game is over, with a result that meets the claim.
    End,
    /// The tables show the claim.
    Table,
    /// An earlier node deals with this position.
    Seen,
    /// This many moves follow, each a [`StrategyMove`] and then the node that it leads to.
    Moves(u32),
}

/// A move as a certificate writes it. Squares are indices in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StrategyMove {
    /// The square that the piece leaves.
    pub from: u8,
    /// The square on which it ends.
    pub to: u8,
    /// The pieces that it takes.
    pub captured: SquareSet,
    /// Whether a man becomes a king.
    pub crowns: bool,
}

/// Decodes a strategy as it goes, so that its length costs no memory.
pub(crate) struct StrategyReader<'a>(io::Bytes<BufReader<Decoder<'static, &'a [u8]>>>);

impl<'a> StrategyReader<'a> {
    pub fn new(strategy: &'a [u8]) -> io::Result<StrategyReader<'a>> {
        let mut decoder = Decoder::with_buffer(strategy)?;
        decoder.window_log_max(WINDOW_LOG)?;
        Ok(StrategyReader(BufReader::new(decoder).bytes()))
    }

    pub fn node(&mut self) -> io::Result<StrategyNode> {
        match self.byte()? {
            END => Ok(StrategyNode::End),
            TABLE => Ok(StrategyNode::Table),
            SEEN => Ok(StrategyNode::Seen),
            MANY_MOVES => Ok(StrategyNode::Moves(u32::from_le_bytes([
                self.byte()?,
                self.byte()?,
                self.byte()?,
                self.byte()?,
            ]))),
            tag @ FEW_MOVES.. => Ok(StrategyNode::Moves(u32::from(tag - FEW_MOVES))),
            tag => Err(io::Error::other(format!(
                "leaf kind {tag} is unknown to this release"
            ))),
        }
    }

    pub fn step(&mut self) -> io::Result<StrategyMove> {
        let ((from, mut more), (to, crowns)) = (self.square()?, self.square()?);
        let mut captured = 0u64;
        while more {
            let victim;
            (victim, more) = self.square()?;
            if captured >> victim != 0 {
                return Err(io::Error::other("captured squares are out of order"));
            }
            captured |= 1 << victim;
        }
        Ok(StrategyMove {
            from,
            to,
            captured: SquareSet(captured),
            crowns,
        })
    }

    pub fn finish(&mut self) -> io::Result<()> {
        match self.0.next().transpose()? {
            None => Ok(()),
            Some(_) => Err(io::Error::other("it goes on after its last node")),
        }
    }

    fn square(&mut self) -> io::Result<(u8, bool)> {
        let byte = self.byte()?;
        match byte & !FLAG {
            square @ ..64 => Ok((square, byte & FLAG != 0)),
            square => Err(io::Error::other(format!(
                "no board has a square with index {square}"
            ))),
        }
    }

    fn byte(&mut self) -> io::Result<u8> {
        self.0
            .next()
            .unwrap_or_else(|| Err(io::Error::other("it ends too soon")))
    }
}
