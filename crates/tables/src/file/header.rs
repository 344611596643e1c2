use crownhead_core::{Color, Force, Material, Setup, Variant};

use crate::codec::CellKind;
use crate::{BoundLimits, Census, Counts, Fault, Metric};

const MAGIC: [u8; 8] = *b"CROWNTBL";
/// A table is written in the first format that has all that it needs: 2 for bounds or fixed codes, and 3
/// for distances without their wins.
const BOUNDS_VERSION: u32 = 2;
const LOSSES_VERSION: u32 = 3;
/// The cell kind, in a bound table. The other kinds are the numbers of their metrics.
const BOUNDS_CODE: u8 = 2;
/// The bit of a shard's offset that marks fixed codes.
const CODED: u64 = 1 << 63;
const NAME_BYTES: usize = 21;
const FIXED_BYTES: usize = 144;
const ENTRY_BYTES: usize = 16;
/// Far more than any table has. It keeps a damaged count from causing a large read.
const MOST_SHARDS: u32 = 1 << 16;
const BAD_HEADER: Fault = Fault::Damaged("its header");

/// What a table says about itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The game.
    pub variant: Variant,
    /// The pieces.
    pub material: Material,
    /// What is stored.
    pub metric: Metric,
    /// Only in a bound table.
    pub limits: Option<BoundLimits>,
    /// Whether a distance table may have a win stored as a draw.
    pub leaves_out_wins: bool,
    /// What its positions come to.
    pub census: Census,
}

/// Where a shard lies. Its blocks follow its index.
#[derive(Clone, Copy, Debug)]
pub(super) struct ShardEntry {
    pub(super) offset: u64,
    pub(super) index_bytes: u32,
    pub(super) index_checksum: u32,
    /// Whether it is in fixed codes.
    pub(super) is_coded: bool,
}

/// Reads little-endian fields in order.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let (field, rest) = self.0.split_first_chunk().ok_or(Fault::Truncated)?;
        self.0 = rest;
        Ok(*field)
    }

    fn u32(&mut self) -> Result<u32, Fault> {
        self.array().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Result<u64, Fault> {
        self.array().map(u64::from_le_bytes)
    }

    fn counts(&mut self, unknown: u64) -> Result<Counts, Fault> {
        Ok(Counts {
            wins: self.u64()?,
            draws: self.u64()?,
            losses: self.u64()?,
            unknown,
        })
    }

    /// A bound table has its limits and its unknown positions in the place of a longest win.
    fn census(&mut self, variant: Variant, is_bounded: bool) -> Result<Census, Fault> {
        let plies = self.u32()?;
        let words = [self.u64()?, self.u64()?, self.u64()?, self.u64()?];
        let (mut longest_win, mut unknown) = (None, [0; 2]);
        if is_bounded {
            unknown = [words[0], words[1]];
        } else if plies > 0 {
            let position = Setup::from_bitboards(variant, Color::White, words).position();
            longest_win = Some((plies, position.map_err(|_| BAD_HEADER)?));
        }
        Ok(Census {
            longest_win,
            digest: self.u64()?,
            counts: self.counts(unknown[0])?,
            no_capture: self.counts(unknown[1])?,
        })
    }
}

impl Header {
    /// The first bytes of a file, which are enough for [`limits_in`](Self::limits_in).
    pub(crate) const LEAD_BYTES: usize = 56;

    /// The limits of a file that starts as a bound table. Nothing is checked, so this only sorts files.
    pub(crate) fn limits_in(lead: &[u8; Header::LEAD_BYTES]) -> Option<BoundLimits> {
        let is_ours = lead.starts_with(&MAGIC) && lead[8..12] == BOUNDS_VERSION.to_le_bytes();
        let pieces = lead[46..52].iter().map(|&count| u32::from(count)).sum();
        let limits = BoundLimits::from_bytes(*lead.last_chunk()?, pieces);
        (is_ours && lead[45] == BOUNDS_CODE).then_some(limits)
    }

    /// Which table it is.
    pub(super) fn table(&self) -> (Variant, Material, Metric) {
        (self.variant, self.material, self.metric)
    }

    /// What its cells mean.
    #[inline]
    pub fn cell_kind(&self) -> CellKind {
        CellKind::of(self.metric, self.limits)
    }

    /// The bytes before the first shard, in a file with this many shards.
    pub(super) fn size(shards: usize) -> usize {
        FIXED_BYTES + shards * ENTRY_BYTES + 4
    }

    /// The size of the header that starts with these bytes, if they can be trusted.
    pub(super) fn size_in(lead: &[u8]) -> usize {
        let shards = Fields(lead.get(12..).unwrap_or_default()).u32();
        Header::size(shards.unwrap_or(0).min(MOST_SHARDS) as usize)
    }

    pub(super) fn to_bytes(&self, directory: &[ShardEntry], file_bytes: u64) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        let version = if self.leaves_out_wins {
            LOSSES_VERSION
        } else if self.limits.is_some() || directory.iter().any(|entry| entry.is_coded) {
            BOUNDS_VERSION
        } else {
            1
        };
        bytes.extend(version.to_le_bytes());
        bytes.extend((directory.len() as u32).to_le_bytes());
        bytes.extend(file_bytes.to_le_bytes());
        bytes.extend(
            self.variant
                .name()
                .bytes()
                .chain([0; NAME_BYTES])
                .take(NAME_BYTES),
        );
        bytes.push(self.limits.map_or(self.metric as u8, |_| BOUNDS_CODE));
        for force in [self.material.mover, self.material.opponent] {
            bytes.extend([force.men, force.kings, force.royals]);
        }
        let counts = [self.census.counts, self.census.no_capture];
        let digest = self.census.digest;
        let (lead, words) = match (self.limits, self.census.longest_win) {
            (Some(limits), _) => (
                limits.to_bytes(self.material.pieces()),
                [counts[0].unknown, counts[1].unknown, 0, 0],
            ),
            (None, Some((plies, position))) => (plies.to_le_bytes(), position.setup().bitboards()),
            (None, None) => ([0; 4], [0; 4]),
        };
        bytes.extend(lead);
        let known = counts.map(|counts| [counts.wins, counts.draws, counts.losses]);
        for number in words.iter().chain([&digest]).chain(known.as_flattened()) {
            bytes.extend(number.to_le_bytes());
        }
        for entry in directory {
            bytes.extend((entry.offset | if entry.is_coded { CODED } else { 0 }).to_le_bytes());
            bytes.extend(entry.index_bytes.to_le_bytes());
            bytes.extend(entry.index_checksum.to_le_bytes());
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads and checks the header and the directory that start a file of `size` bytes.
    pub(super) fn parse(head: &[u8], size: u64) -> Result<(Header, Vec<ShardEntry>), Fault> {
        let (mut fields, shards) = checked_fields(head, size)?;
        let name: [u8; NAME_BYTES] = fields.array()?;
        let name = name.split(|&byte| byte == 0).next().unwrap_or_default();
        let known = Variant::ALL
            .iter()
            .find(|variant| variant.name().as_bytes() == name);
        let variant = *known
            .ok_or_else(|| Fault::Misplaced(format!("of the game {}", name.escape_ascii())))?;
        let [kind] = fields.array()?;
        let limits = head.first_chunk().and_then(Header::limits_in);
        let metric = match limits {
            Some(_) => Metric::Wdl,
            None => *Metric::ALL.get(usize::from(kind)).ok_or(BAD_HEADER)?,
        };
        let [mover, opponent] = [fields.array()?, fields.array()?]
            .map(|[men, kings, royals]| Force::new(men, kings).with_royal(royals != 0));
        let header = Header {
            variant,
            material: Material { mover, opponent },
            metric,
            limits,
            leaves_out_wins: head[8..12] == LOSSES_VERSION.to_le_bytes(),
            census: fields.census(variant, limits.is_some())?,
        };
        let entry = |_| {
            let offset = fields.u64()?;
            Ok(ShardEntry {
                offset: offset & !CODED,
                is_coded: offset & CODED != 0,
                index_bytes: fields.u32()?,
                index_checksum: fields.u32()?,
            })
        };
        Ok((
            header,
            (0..shards).map(entry).collect::<Result<_, Fault>>()?,
        ))
    }
}

/// Checks the magic, version, checksum and length. Returns the fields after those, and the number
/// of shards.
fn checked_fields(head: &[u8], size: u64) -> Result<(Fields<'_>, usize), Fault> {
    if !head.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic) {
        return Err(Fault::Foreign);
    }
    let mut fields = Fields(head);
    fields.array::<8>()?;
    match fields.u32()? {
        0 => return Err(BAD_HEADER),
        1..=LOSSES_VERSION => {}
        newer => return Err(Fault::NewerFormat(newer)),
    }
    let (shards, file_bytes) = (fields.u32()? as usize, fields.u64()?);
    let is_short = size < file_bytes;
    let whole = head
        .get(..Header::size(shards.min(head.len())))
        .and_then(<[u8]>::split_last_chunk);
    match whole {
        None if is_short => Err(Fault::Truncated),
        Some((covered, checksum)) if crc32fast::hash(covered) == u32::from_le_bytes(*checksum) => {
            if is_short {
                Err(Fault::Truncated)
            } else if size > file_bytes {
                Err(Fault::Damaged("its length, with bytes after its end"))
            } else {
                Ok((fields, shards))
            }
        }
        _ => Err(BAD_HEADER),
    }
}
