//! Numbering the names in the blocks of an edge list, by first mention.

use std::fmt::Write;

use csv::StringRecord;
use prefetch_index::prefetch_index;

use super::packed::{Nodes, Packed};
use crate::chain::Links;
use crate::chain::rows::AHEAD;
use crate::huge_pages;

/// From these on, a name is kept packed, or as text. Below them, it is the number that it spells.
const PACKED: u32 = 1 << 30;
const TEXT: u32 = 1 << 31;

/// The table of numeric names may grow to this many entries for each node.
const TABLE_SPARSITY: usize = 32;

/// The links of one block.
#[derive(Default)]
pub(super) struct Parsed {
    /// The source and target of each link in turn: a number, `PACKED` plus a place in `packed`, or
    /// `TEXT` plus one in `texts`.
    pub(super) names: Vec<u32>,
    packed: Vec<Packed>,
    texts: StringRecord,
    pub(super) weights: Vec<f64>,
}

impl Parsed {
    /// The entry of `names` for a name that is no plain number.
    #[inline(always)]
    pub(super) fn keep(&mut self, name: &str) -> u32 {
        // Lists are often sorted by source, and then a source is looked up once.
        let last_source = self.names.len().checked_sub(2).map_or(0, |at| self.names[at]);
        if let Some(name) = Packed::new(name) {
            if self.packed.get(last_source.wrapping_sub(PACKED) as usize) == Some(&name) {
                return last_source;
            }
            self.packed.push(name);
            return PACKED | (self.packed.len() - 1) as u32;
        }
        if last_source >= TEXT && &self.texts[(last_source - TEXT) as usize] == name {
            return last_source;
        }
        self.texts.push_field(name);
        TEXT | (self.texts.len() - 1) as u32
    }
}

#[derive(Default)]
pub(super) struct Collector {
    pub(super) links: Links,
    /// For each numeric name, its node plus one, or 0. It only spares a look-up by text.
    by_number: Vec<u32>,
    /// The same for short names, and what it says of those in a block.
    by_packed: Nodes,
    packed_nodes: Vec<u32>,
    /// The names of a block that are to be looked up by text, and then their nodes.
    unknown: Vec<u32>,
    found: Vec<u32>,
    /// Each place in the block that waits for one of those, and for which.
    waiting: Vec<[u32; 2]>,
    /// The unknown names that were not kept as text.
    spelled: StringRecord,
}

impl Collector {
    pub(super) fn take(&mut self, parsed: &mut Parsed) {
        self.packed_nodes.clear();
        self.by_packed.find_all(&parsed.packed, &mut self.packed_nodes);
        self.replace_known(&mut parsed.names);
        self.look_up(parsed);
        for [at, place] in self.waiting.drain(..) {
            parsed.names[at as usize] = self.found[place as usize];
        }
        self.remember(&parsed.packed);
        let (ends, _) = parsed.names.as_chunks();
        huge_pages::reserve(&mut self.links.ends, ends.len());
        if parsed.weights.is_empty() {
            self.links.ends.extend_from_slice(ends);
        }
        ends.iter().zip(parsed.weights.drain(..)).for_each(|(&ends, x)| self.links.push(ends, x));
        parsed.names.clear();
        parsed.packed.clear();
        parsed.texts.clear();
    }

    /// Replaces the numbers and short names that earlier blocks had, and notes the other names.
    fn replace_known(&mut self, names: &mut [u32]) {
        // The last unknown source and target, each with its place in `unknown`.
        let mut last = [(u32::MAX, 0); 2];
        for at in 0..names.len() {
            if let Some(&later @ ..PACKED) = names.get(at + AHEAD) {
                prefetch_index(&self.by_number, later as usize);
            }
            let name = names[at];
            if let Some(&known @ 1..) = self.by_number.get(name as usize) {
                names[at] = known - 1;
                continue;
            }
            if let Some(&known @ 1..) = self.packed_nodes.get(name.wrapping_sub(PACKED) as usize) {
                names[at] = known - 1;
                continue;
            }
            if last[at % 2].0 != name {
                last[at % 2] = (name, self.unknown.len() as u32);
                self.unknown.push(name);
            }
            self.waiting.push([at as u32, last[at % 2].1]);
        }
    }

    fn look_up(&mut self, Parsed { packed, texts, .. }: &Parsed) {
        let mut letters = String::new();
        self.spelled.clear();
        for &name in self.unknown.iter().filter(|&&name| name < TEXT) {
            letters.clear();
            match name.checked_sub(PACKED) {
                Some(place) => packed[place as usize].spell(&mut letters),
                None => _ = write!(letters, "{name}"),
            }
            self.spelled.push_field(&letters);
        }
        let mut spelled = self.spelled.iter();
        let names = self.unknown.iter().map_while(|&name| match name.checked_sub(TEXT) {
            Some(place) => texts.get(place as usize),
            None => spelled.next(),
        });
        self.links.nodes.intern_all(names, &mut self.found);
    }

    fn remember(&mut self, packed: &[Packed]) {
        let limit = (TABLE_SPARSITY * self.links.nodes.len()).min(PACKED as usize);
        for (name, node) in self.unknown.drain(..).zip(self.found.drain(..)) {
            if let PACKED..TEXT = name {
                self.by_packed.insert(packed[(name - PACKED) as usize], node);
            }
            let number = name as usize;
            if number >= limit {
                continue;
            }
            if number >= self.by_number.len() {
                let missing = number + 1 - self.by_number.len();
                huge_pages::reserve(&mut self.by_number, missing);
                self.by_number.resize(number + 1, 0);
            }
            self.by_number[number] = node + 1;
        }
    }
}
