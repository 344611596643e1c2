//! Solves a region of cycles as a fixed point, where a depth-first search would lap it again and again.
//!
//! The defender is presumed to hold every *member* of the region. Each member is examined once: every
//! move of the attacker gets one reply, into the region if it can, and otherwise to a new member.
//! A member that turns out lost is struck out, and only those that relied on it are examined again. Once
//! none is waiting, the rest are a closed set, and so all are held.

use std::collections::BinaryHeap;

use crownhead_core::{Position, Value};

use super::may_repeat;
use crate::Error;
use crate::facing::DEFENDER;
use crate::graph::{GraphEntry, Key, KeyMap, Rank, Status, mix};
use crate::leaf::{Appraiser, Successor};
use crate::proof_number::log2;
use crate::tuning::FORMATION_POWER;

/// The end of a list of links.
const NO_LINK: u32 = u32::MAX;

struct Member {
    at: Successor,
    /// The binary digits of its estimate. The more, the likelier it is lost.
    doubt: f32,
    /// The latest link to a member that relies on it.
    link: u32,
    is_waiting: bool,
    /// Set once it is found lost.
    rank: Option<Rank>,
}

#[derive(Default)]
pub(super) struct Region {
    /// The first is the root. A position in which the defender replies is examined with its parent.
    members: Vec<Member>,
    numbers: KeyMap<u32>,
    /// A member that relies on another, and the link before it in that one's list.
    links: Vec<(u32, u32)>,
    /// The most doubtful come first, so that little is built on what is lost.
    waiting: BinaryHeap<(u32, u32)>,
    /// How many members have each formation, or placement of the defender's pieces.
    formations: KeyMap<u32>,
    /// The positions examined since the last step.
    nodes: u64,
    /// What has been found lost, for the solver to take.
    pub lost: Vec<(Successor, Rank)>,
}

impl Region {
    pub fn around(root: Successor) -> Region {
        let mut region = Region::default();
        region.admit(root, 0.0);
        region
    }

    /// About how much memory it has touched. A map may be half empty, and keeps its old block while it grows.
    pub fn bytes(&self) -> usize {
        let maps = self.numbers.capacity() + self.formations.capacity();
        let lists = size_of_val(&self.links[..]) + 8 * self.waiting.len();
        size_of_val(&self.members[..]) + lists + 2 * maps * size_of::<(Key, u32)>()
    }

    pub fn root(&self) -> Key {
        self.members[0].at.key
    }

    pub fn is_refuted(&self) -> bool {
        self.members[0].rank.is_some()
    }

    pub fn is_closed(&self) -> bool {
        self.waiting.is_empty() && !self.is_refuted()
    }

    /// The members that are not lost, the root first.
    pub fn standing(&self) -> impl Iterator<Item = &Successor> {
        let standing = self.members.iter().filter(|member| member.rank.is_none());
        standing.map(|member| &member.at)
    }

    /// Examines the next member that is waiting, and tells how many positions that took.
    pub fn advance(&mut self, appraiser: &mut Appraiser<'_>) -> Result<u64, Error> {
        let Some((_, number)) = self.waiting.pop() else {
            return Ok(0);
        };
        self.members[number as usize].is_waiting = false;
        let at = self.members[number as usize].at;
        if let Some(rank) = self.examine(appraiser, &at, number)? {
            self.members[number as usize].rank = Some(rank);
            let mut link = self.members[number as usize].link;
            while let Some(&(reliant, earlier)) = self.links.get(link as usize) {
                self.enqueue(reliant, f32::INFINITY);
                link = earlier;
            }
        }
        Ok(std::mem::take(&mut self.nodes))
    }

    /// Makes the member `owner` rely on all that a position needs, or gives its rank if it is lost.
    fn examine(
        &mut self,
        appraiser: &mut Appraiser<'_>,
        at: &Successor,
        owner: u32,
    ) -> Result<Option<Rank>, Error> {
        self.nodes += 1;
        let successors = appraiser.successors(&at.position);
        let rank = match at.position.turn() == DEFENDER {
            _ if successors.is_empty() => {
                let is_lost = at.position.value_without_moves() == Value::Loss;
                (is_lost && at.position.turn() == DEFENDER).then_some(0)
            }
            true => (self.choose_reply(appraiser, &successors, owner)?)
                .map(|rank| rank.saturating_add(at.is_quiet.into())),
            false => self.meet_all(appraiser, &successors, owner)?,
        };
        self.lost.extend(rank.map(|rank| (*at, rank)));
        Ok(rank)
    }

    fn meet_all(
        &mut self,
        appraiser: &mut Appraiser<'_>,
        successors: &[Successor],
        owner: u32,
    ) -> Result<Option<Rank>, Error> {
        for next in successors {
            let lost = match self.settled(appraiser, next)? {
                Some(Status::Lost(rank)) => Some(rank),
                Some(_) => None,
                None if next.position.turn() == DEFENDER => self.examine(appraiser, next, owner)?,
                None => {
                    self.rely(owner, next, appraiser.estimator.log2(&next.position));
                    None
                }
            };
            if lost.is_some() {
                return Ok(lost);
            }
        }
        Ok(None)
    }

    fn choose_reply(
        &mut self,
        appraiser: &mut Appraiser<'_>,
        successors: &[Successor],
        owner: u32,
    ) -> Result<Option<Rank>, Error> {
        let members = successors.iter().filter_map(|next| self.member(next.key));
        let safest = members.min_by(|one, other| one.doubt.total_cmp(&other.doubt));
        if let Some(&Member { at, doubt, .. }) = safest {
            self.rely(owner, &at, doubt);
            return Ok(None);
        }
        let (mut most_rank, mut best) = (0, None);
        for next in successors {
            match self.settled(appraiser, next)? {
                Some(Status::Lost(rank)) => most_rank = most_rank.max(rank),
                Some(_) => return Ok(None),
                None => {
                    // The graph's cost of a position on a cycle tells more of laps than of danger.
                    let is_lapped = next.is_quiet && may_repeat(&next.position);
                    let doubt = match appraiser.entry(next)?.status() {
                        Status::Open(cost) if !is_lapped => log2(cost) as f32,
                        _ => appraiser.estimator.log2(&next.position),
                    };
                    let uses = self
                        .formations
                        .get(&formation(&next.position))
                        .unwrap_or(&0);
                    let score = doubt - FORMATION_POWER * log2(1.0 + f64::from(*uses)) as f32;
                    best = best
                        .filter(|&(least, _, _)| least <= score)
                        .or(Some((score, next, doubt)));
                }
            }
        }
        let Some((_, next, doubt)) = best else {
            return Ok(Some(most_rank));
        };
        self.rely(owner, next, doubt);
        Ok(None)
    }

    fn member(&self, key: Key) -> Option<&Member> {
        let member = &self.members[*self.numbers.get(&key)? as usize];
        member.rank.is_none().then_some(member)
    }

    /// What is known of a position for certain.
    fn settled(
        &self,
        appraiser: &mut Appraiser<'_>,
        at: &Successor,
    ) -> Result<Option<Status>, Error> {
        if let Some(rank) = self
            .numbers
            .get(&at.key)
            .and_then(|&it| self.members[it as usize].rank)
        {
            return Ok(Some(Status::Lost(rank)));
        }
        let status = match appraiser.recall(at) {
            None => appraiser.resolve(at)?,
            known => known.map(GraphEntry::status),
        };
        Ok(status.filter(|status| !matches!(status, Status::Open(_))))
    }

    fn rely(&mut self, owner: u32, on: &Successor, doubt: f32) {
        let known = self.numbers.get(&on.key).copied();
        let number = known.unwrap_or_else(|| self.admit(*on, doubt));
        let link = &mut self.members[number as usize].link;
        self.links
            .push((owner, std::mem::replace(link, self.links.len() as u32)));
    }

    fn admit(&mut self, at: Successor, doubt: f32) -> u32 {
        let number = self.members.len() as u32;
        self.numbers.insert(at.key, number);
        *self.formations.entry(formation(&at.position)).or_default() += 1;
        self.members.push(Member {
            at,
            doubt,
            link: NO_LINK,
            is_waiting: false,
            rank: None,
        });
        self.enqueue(number, doubt.max(0.0));
        number
    }

    fn enqueue(&mut self, number: u32, urgency: f32) {
        let member = &mut self.members[number as usize];
        if member.rank.is_none() && !std::mem::replace(&mut member.is_waiting, true) {
            // It is not negative, so its bits sort as it does.
            self.waiting.push((urgency.to_bits(), number));
        }
    }
}

/// A proof has about a lemma for each formation and each placement of the attacker, so it should have few.
fn formation(position: &Position) -> Key {
    let own = position.pieces(DEFENDER);
    Key(mix(mix((own & position.kings()).0) ^ own.0))
}
