//! Links in the order that makes a sweep cheap.
//!
//! The targets are cut into bands whose sums fit the cache, and each band's links are in the order
//! of their sources. A sweep then reads the sources' values from front to back, in one loop that has
//! no branch to guess, however the degrees vary.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::Zeroable;
use prefetch_index::prefetch_index;

use super::rows::{Lists, foresee_stream, pairwise_sum};

/// The most nodes in a band. Their sums share the first-level cache with what is fetched ahead.
const MAX_WIDTH: usize = 1 << 10;

/// A small graph is still cut into about this many bands.
pub(super) const MIN_BANDS: usize = 32;

/// The most links that are added up one after another.
const SLOT_LINKS: usize = 32;

/// How many links ahead a source's value is asked for.
const AHEAD: usize = 64;

/// The share of what its source sends that a link carries.
pub(super) trait Weight: Copy + Zeroable + Sync {
    fn of(self, sent: f64) -> f64;
}

impl Weight for () {
    #[inline]
    fn of(self, sent: f64) -> f64 {
        sent
    }
}

impl Weight for f64 {
    #[inline]
    fn of(self, sent: f64) -> f64 {
        self * sent
    }
}

#[derive(Clone, Copy, Debug, Zeroable)]
struct Link<W> {
    from: u32,
    /// The sum that it adds to: its target's place in the band, or one of a hub's own.
    slot: u32,
    weight: W,
}

/// A node with more links than one slot may take.
#[derive(Clone, Debug)]
struct Hub {
    place: usize,
    slots: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Bands<W> {
    /// The nodes in each band, but perhaps the last.
    pub(super) width: usize,
    links: Lists<Link<W>>,
    hubs: Lists<Hub>,
}

impl<W: Weight> Bands<W> {
    /// Takes the number of nodes, and each one's targets.
    pub(super) fn new<Targets>(len: usize, targets: impl Fn(usize) -> Targets + Copy) -> Self
    where
        Targets: Iterator<Item = (u32, W)> + Clone,
    {
        let width = len.div_ceil(MIN_BANDS).next_power_of_two().min(MAX_WIDTH);
        let keyed = (0..len).flat_map(move |from| {
            targets(from).map(move |(to, weight)| {
                let link = Link { from: from as u32, slot: to & (width as u32 - 1), weight };
                (to >> width.trailing_zeros(), link)
            })
        });
        let (mut links, mut hubs) = (Lists::grouped(len.div_ceil(width), keyed), Lists::default());
        for band in 0..links.len() {
            hubs.push(spread_hubs(links.get_mut(band), width));
        }
        Self { width, links, hubs }
    }

    /// What each node of `band` receives when each node of the graph sends `sent`.
    pub(super) fn inflows<'a>(
        &self,
        band: usize,
        sent: &[f64],
        sums: &'a mut Vec<f64>,
    ) -> &'a mut [f64] {
        let (links, hubs) = (self.links.get(band), self.hubs.get(band));
        sums.clear();
        sums.resize(hubs.last().map_or(self.width, |hub| hub.slots.end), 0.0);
        let sums = &mut sums[..];
        let carried =
            |link: &Link<W>| (link.slot as usize, link.weight.of(sent[link.from as usize]));
        let (fours, _) = links.as_chunks::<4>();
        // What is asked for runs on into the next band.
        let later =
            self.links.items.get(self.links.range(band).start + AHEAD..).unwrap_or_default();
        let (later, _) = later[..later.len().min(links.len())].as_chunks::<4>();
        for (four, later) in fours.iter().zip(later) {
            foresee_stream(later, 0);
            later.iter().for_each(|link| prefetch_index(sent, link.from as usize));
            four.each_ref().map(carried).into_iter().for_each(|(slot, flow)| sums[slot] += flow);
        }
        links[4 * later.len()..].iter().map(carried).for_each(|(slot, flow)| sums[slot] += flow);
        for hub in hubs {
            sums[hub.place] = pairwise_sum(&sums[hub.slots.clone()], |&sum| sum);
        }
        sums
    }
}

/// Moves the links into each hub of a band to slots of its own.
fn spread_hubs<W>(links: &mut [Link<W>], width: usize) -> Vec<Hub> {
    let mut counts = vec![0_usize; width];
    links.iter().for_each(|link| counts[link.slot as usize] += 1);
    let mut hubs = Vec::<Hub>::new();
    // Each node's slots and the next to use. Taking them in turn, no sum waits for the last.
    let turns = counts.into_iter().enumerate().map(|(place, count)| {
        let mut slots = place..place + 1;
        if count > SLOT_LINKS {
            let first = hubs.last().map_or(width, |hub| hub.slots.end);
            slots = first..first + count.div_ceil(SLOT_LINKS);
            hubs.push(Hub { place, slots: slots.clone() });
        }
        [slots.start, slots.end, slots.start].map(|slot| slot as u32)
    });
    let mut turns: Vec<_> = turns.collect();
    if hubs.is_empty() {
        return hubs;
    }
    for link in links {
        let [start, end, next] = &mut turns[link.slot as usize];
        link.slot = *next;
        *next = select_unpredictable(*next + 1 == *end, *start, *next + 1);
    }
    hubs
}
