//! Settles the positions that the tables leave out, by a small search of their successors.

use crownhead_core::{Bounds, Color, MoveList, Position, Value};

use crate::cache::Question;
use crate::{Distance, Error, Metric, Tables};

/// What a position's value takes to find.
#[derive(Clone, Copy)]
enum Lookup {
    /// A cell of the table with this number.
    Stored(usize),
    /// The mover captures, so every successor has fewer pieces.
    Capture,
    /// Only the opponent could capture, in the table with this number. Successors have as many
    /// pieces, and may be threats again.
    Threat(usize),
    /// No table has these pieces.
    Outside,
}

/// The threats that led to a position, latest first.
struct Path<'a> {
    position: &'a Position,
    earlier: Option<&'a Path<'a>>,
}

impl Path<'_> {
    fn contains(&self, position: &Position) -> bool {
        self.position == position || self.earlier.is_some_and(|path| path.contains(position))
    }
}

/// A search that settles every doubt against one colour, so it finds what that colour is sure of.
struct Resolver<'a> {
    tables: &'a Tables,
    uses_bounds: bool,
    against: Color,
    /// Whether the result might be another with the doubts settled the other way.
    met_doubt: bool,
    /// Set if only the cache may be read: whether it has lacked a cell.
    has_missed: Option<bool>,
}

impl Resolver<'_> {
    #[inline]
    fn kind(&self, position: &Position) -> Lookup {
        if position.can_capture(position.turn()) {
            return Lookup::Capture;
        }
        let tables = self.tables;
        match tables.any_table_of(position) {
            Some(number) if !self.uses_bounds && tables.holds_bounds(number) => Lookup::Outside,
            Some(number) if tables.is_left_out_as_threat(position) => Lookup::Threat(number),
            Some(number) => Lookup::Stored(number),
            None => Lookup::Outside,
        }
    }

    /// What is known of a position whose successors are not searched.
    #[inline]
    fn leaf(&mut self, position: &Position, table: Option<usize>) -> Result<Bounds, Error> {
        let mut bounds = Bounds::UNKNOWN;
        if let Some(number) = table {
            bounds = match &mut self.has_missed {
                None => self.tables.stored_bounds(number, position)?,
                Some(has_missed) => {
                    let cached = self.tables.cached_bounds(number, position);
                    *has_missed |= cached.is_none();
                    cached.unwrap_or(bounds)
                }
            };
        }
        if bounds.least == Value::Loss && bounds.most != Value::Loss {
            bounds = value_at_end(position).map_or(bounds, Bounds::from);
        }
        Ok(bounds)
    }

    #[inline]
    fn settle(&mut self, position: &Position, bounds: Bounds) -> Value {
        self.met_doubt |= bounds.exact().is_none();
        if position.turn() == self.against {
            bounds.least
        } else {
            bounds.most
        }
    }

    #[inline]
    fn bounds(&mut self, position: &Position) -> Result<Bounds, Error> {
        let (answers, question) = (
            &self.tables.answers,
            Question::new(position, self.uses_bounds),
        );
        if let Some(bounds) = answers.get(question) {
            return Ok(bounds);
        }
        let bounds = match self.kind(position) {
            Lookup::Outside => return self.leaf(position, None),
            Lookup::Stored(number) => self.leaf(position, Some(number))?,
            kind => self.searched_bounds(position, kind)?,
        };
        if self.has_missed != Some(true) {
            answers.keep(question, bounds);
        }
        Ok(bounds)
    }

    fn searched_bounds(&mut self, position: &Position, kind: Lookup) -> Result<Bounds, Error> {
        let least = self.search(position, kind, [Value::Loss, Value::Win], None)?;
        if self.has_missed == Some(true) {
            return Ok(Bounds::UNKNOWN);
        }
        if !self.met_doubt || least == Value::Win {
            return Ok(least.into());
        }
        self.against = !self.against;
        let most = self.search(position, kind, [least, Value::Win], None)?;
        Ok(match self.has_missed {
            Some(true) => Bounds::UNKNOWN,
            _ => Bounds {
                least,
                most: most.max(least),
            },
        })
    }

    /// Alpha-beta: a result at or beyond `floor` or `ceiling` is only a bound on that side.
    ///
    /// Threats can answer each other for ever, so a repetition counts as a draw. That is exact at
    /// the root, because a forced win never needs one and nothing found on one path is kept.
    fn search(
        &mut self,
        position: &Position,
        kind: Lookup,
        [mut floor, mut ceiling]: [Value; 2],
        path: Option<&Path<'_>>,
    ) -> Result<Value, Error> {
        let here = Path {
            position,
            earlier: path,
        };
        let path = match kind {
            Lookup::Stored(number) => {
                let bounds = self.leaf(position, Some(number))?;
                return Ok(self.settle(position, bounds));
            }
            Lookup::Outside => {
                let bounds = self.leaf(position, None)?;
                return Ok(self.settle(position, bounds));
            }
            Lookup::Threat(_) if path.is_some_and(|path| path.contains(position)) => {
                return Ok(Value::Draw);
            }
            Lookup::Threat(_) => Some(&here),
            Lookup::Capture => None,
        };
        let mut moves = MoveList::default();
        position.fill_moves(&mut moves);
        // A bound table proves no win, and to look for one among its holes would cut nothing off.
        if matches!(kind, Lookup::Threat(number) if self.tables.holds_bounds(number))
            && !moves.is_empty()
        {
            self.met_doubt = true;
            if position.turn() == self.against {
                ceiling = ceiling.min(Value::Draw);
            } else {
                floor = floor.max(Value::Draw);
            }
            if floor >= ceiling {
                return Ok(Value::Draw);
            }
        }
        // Further threats are searched last, when a cheaper move may have made them needless.
        for threats in [false, true] {
            let mut postponed = false;
            for next in moves.iter().map(|&chosen| position.play(chosen)) {
                let kind = self.kind(&next);
                if matches!(kind, Lookup::Threat(_)) != threats {
                    postponed = true;
                    continue;
                }
                floor = floor.max(-self.search(&next, kind, [-ceiling, -floor], path)?);
                if floor >= ceiling || self.has_missed == Some(true) {
                    return Ok(ceiling);
                }
            }
            if !postponed {
                break;
            }
        }
        Ok(floor)
    }
}

impl Tables {
    #[inline]
    fn resolver(&self, uses_bounds: bool, against: Color) -> Resolver<'_> {
        Resolver {
            tables: self,
            uses_bounds,
            against,
            met_doubt: false,
            has_missed: None,
        }
    }

    /// The value of any position for its side to move, or `None` if the exact tables do not settle it.
    ///
    /// Captures are played out even from a material with no table. A finished game needs none.
    ///
    /// # Errors
    /// If a part of a file that it reads is damaged.
    pub fn probe(&self, position: &Position) -> Result<Option<Value>, Error> {
        let bounds = self.resolver(false, position.turn()).bounds(position)?;
        Ok(bounds.exact())
    }

    /// What the exact tables and the bound tables together prove of any position, for its side to
    /// move. Where [`probe`](Self::probe) gives a value, this gives the same.
    ///
    /// # Errors
    /// If a part of a file that it reads is damaged.
    pub fn probe_bounds(&self, position: &Position) -> Result<Bounds, Error> {
        self.resolver(true, position.turn()).bounds(position)
    }

    /// What [`probe_bounds`](Self::probe_bounds) gave for this very position, if that was recent. It
    /// reads one line of memory.
    #[inline]
    pub fn recall(&self, position: &Position) -> Option<Bounds> {
        self.answers.get(Question::new(position, true))
    }

    /// As [`probe_bounds`](Self::probe_bounds), but it never waits for the disk: `None` if it would
    /// have to open or read a file.
    ///
    /// # Errors
    /// None so far, since damage is found only by reading.
    pub fn probe_cached(&self, position: &Position) -> Result<Option<Bounds>, Error> {
        let mut resolver = self.resolver(true, position.turn());
        resolver.has_missed = Some(false);
        let bounds = resolver.bounds(position)?;
        Ok((resolver.has_missed == Some(false)).then_some(bounds))
    }

    /// Whether the exact tables and the bound tables prove that a colour does not lose. It is one
    /// half of [`probe_bounds`](Self::probe_bounds), for less work.
    ///
    /// # Errors
    /// If a part of a file that it reads is damaged.
    pub fn holds(&self, position: &Position, color: Color) -> Result<bool, Error> {
        Ok(self.probe_hold(position, color)? == Some(true))
    }

    /// As [`holds`](Self::holds), but `None` where the colour is not proved to lose either.
    ///
    /// # Errors
    /// If a part of a file that it reads is damaged.
    pub fn probe_hold(&self, position: &Position, color: Color) -> Result<Option<bool>, Error> {
        let mut resolver = self.resolver(true, color);
        let kind = resolver.kind(position);
        let is_held = if position.turn() == color {
            resolver.search(position, kind, [Value::Loss, Value::Draw], None)? >= Value::Draw
        } else {
            resolver.search(position, kind, [Value::Draw, Value::Win], None)? <= Value::Draw
        };
        Ok((is_held || !resolver.met_doubt).then_some(is_held))
    }

    /// The value of any position with the plies to the end of the game, or `None` if the distance
    /// tables do not settle it.
    ///
    /// # Errors
    /// If a part of a file that it reads is damaged.
    pub fn probe_distance(&self, position: &Position) -> Result<Option<Distance>, Error> {
        self.distance(position, true)
    }

    /// Unless `finds_wins`, a win that its table leaves out is given as a draw.
    fn distance(&self, position: &Position, finds_wins: bool) -> Result<Option<Distance>, Error> {
        let captures = position.can_capture(position.turn());
        let mut best = Distance::Loss(0);
        match self.table_of(position, Metric::Dtw) {
            _ if captures => {}
            Some(number) => {
                best = Distance::from_cell(self.stored_cell(number, position)?);
                let may_win = best == Distance::Draw && self.file(number)?.header().leaves_out_wins;
                if !(may_win && finds_wins) {
                    return Ok(Some(best));
                }
            }
            None => {
                let plies = u32::from(!position.moves().is_empty());
                return Ok(value_at_end(position).map(|value| match value {
                    Value::Win => Distance::Win(plies),
                    Value::Draw => Distance::Draw,
                    Value::Loss => Distance::Loss(plies),
                }));
            }
        }
        // Once the mover is known not to lose, only the replies that lose can matter.
        for played in &position.moves() {
            let Some(reply) = self.distance(&position.play(played), best < Distance::Draw)? else {
                return Ok(None);
            };
            best = best.max(reply.one_ply_earlier());
        }
        Ok(Some(best))
    }
}

/// The value of a position in which the game is over, or ends with any move.
fn value_at_end(position: &Position) -> Option<Value> {
    if position.moves().is_empty() {
        Some(position.value_without_moves())
    } else {
        position
            .pieces(!position.turn())
            .is_empty()
            .then_some(Value::Win)
    }
}
