//! A strategy as bytes: its graph in depth-first order, compressed with zstd.

use std::io::{self, BufReader, BufWriter, Read, Write};

use crownhead_core::{Move, SquareSet};
use zstd::stream::{read::Decoder, write::Encoder};

const COMPRESSION_LEVEL: i32 = 7;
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

const IN_MEMORY: &str = "writing to memory cannot fail";

/// What a strategy says about the position that it has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Node {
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
pub struct StrategyMove {
    /// The square that the piece leaves.
    pub from: u8,
    /// The square on which it ends.
    pub to: u8,
    /// The pieces that it takes.
    pub captured: SquareSet,
    /// Whether a man becomes a king.
    pub crowns: bool,
}

impl From<Move> for StrategyMove {
    fn from(chosen: Move) -> StrategyMove {
        let [from, to] = [chosen.from(), chosen.to()].map(|square| square.index() as u8);
        StrategyMove {
            from,
            to,
            captured: chosen.captured(),
            crowns: chosen.crowns(),
        }
    }
}

/// The compressed graph of one claim. Nothing says that it is right until it is checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strategy(pub(crate) Vec<u8>);

/// Builds a [`Strategy`] from its nodes and steps, given in depth-first order.
pub struct StrategyWriter(BufWriter<Encoder<'static, Vec<u8>>>);

impl StrategyWriter {
    /// Starts at the root.
    pub fn new() -> StrategyWriter {
        let encoder = Encoder::new(Vec::new(), COMPRESSION_LEVEL).expect("the level is valid");
        StrategyWriter(BufWriter::new(encoder))
    }

    /// Describes the position reached.
    pub fn node(&mut self, node: Node) {
        match node {
            Node::End => self.put(&[END]),
            Node::Table => self.put(&[TABLE]),
            Node::Seen => self.put(&[SEEN]),
            Node::Moves(count) if count <= u32::from(u8::MAX - FEW_MOVES) => {
                self.put(&[FEW_MOVES + count as u8])
            }
            Node::Moves(count) => {
                self.put(&[MANY_MOVES]);
                self.put(&count.to_le_bytes());
            }
        }
    }

    /// Plays the next move of the innermost [`Node::Moves`] that has one left.
    pub fn step(&mut self, step: StrategyMove) {
        let flag = |set: bool| if set { FLAG } else { 0 };
        self.put(&[
            step.from | flag(!step.captured.is_empty()),
            step.to | flag(step.crowns),
        ]);
        for (victim, left) in step
            .captured
            .into_iter()
            .zip((0..step.captured.len()).rev())
        {
            self.put(&[victim.index() as u8 | flag(left > 0)]);
        }
    }

    /// Ends the strategy.
    pub fn finish(self) -> Strategy {
        let encoder = self.0.into_inner().ok().expect(IN_MEMORY);
        Strategy(encoder.finish().expect(IN_MEMORY))
    }

    fn put(&mut self, bytes: &[u8]) {
        self.0.write_all(bytes).expect(IN_MEMORY);
    }
}

impl Default for StrategyWriter {
    fn default() -> StrategyWriter {
        StrategyWriter::new()
    }
}

/// Decodes a strategy as it goes, so that its length costs no memory.
pub(crate) struct StrategyReader<'a>(io::Bytes<BufReader<Decoder<'static, &'a [u8]>>>);

impl<'a> StrategyReader<'a> {
    pub fn new(strategy: &'a Strategy) -> io::Result<StrategyReader<'a>> {
        let mut decoder = Decoder::with_buffer(strategy.0.as_slice())?;
        decoder.window_log_max(WINDOW_LOG)?;
        Ok(StrategyReader(BufReader::new(decoder).bytes()))
    }

    pub fn node(&mut self) -> io::Result<Node> {
        match self.byte()? {
            END => Ok(Node::End),
            TABLE => Ok(Node::Table),
            SEEN => Ok(Node::Seen),
            MANY_MOVES => Ok(Node::Moves(u32::from_le_bytes([
                self.byte()?,
                self.byte()?,
                self.byte()?,
                self.byte()?,
            ]))),
            tag @ FEW_MOVES.. => Ok(Node::Moves(u32::from(tag - FEW_MOVES))),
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
