//! Short names as numbers, and a cache that finds each one's node with one read from memory. The
//! alphabet takes four reads, each of which waits for the last.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use foldhash::quality::RandomState;
use prefetch_index::prefetch_index;

use crate::chain::rows::AHEAD;
use crate::huge_pages;

/// A name of 1 to 12 bytes, inverted. UTF-8 has no byte of all ones, so zeros mark its end.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Packed {
    head: u64,
    tail: u32,
}

impl Packed {
    #[inline(always)]
    pub(super) fn new(name: &str) -> Option<Self> {
        let (bytes, len) = (name.as_bytes(), name.len());
        let one = |at: usize| u64::from(!bytes[at]) << (8 * at);
        // The parts may overlap.
        let (head, tail) = match len {
            1..4 => (one(0) | one(len / 2) | one(len - 1), 0),
            4..8 => (four(bytes, 0) | four(bytes, len - 4) << (8 * (len - 4)), 0),
            8..=12 => {
                (four(bytes, 0) | four(bytes, 4) << 32, four(bytes, len - 4) >> (8 * (12 - len)))
            }
            _ => return None,
        };
        Some(Self { head, tail: tail as u32 })
    }

    #[inline]
    fn bits(self) -> u128 {
        u128::from(self.tail) << 64 | u128::from(self.head)
    }

    /// Appends the name.
    pub(super) fn spell(self, text: &mut String) {
        let (bytes, len) = ((!self.bits()).to_le_bytes(), 16 - self.bits().leading_zeros() / 8);
        text.push_str(str::from_utf8(&bytes[..len as usize]).unwrap_or_default());
    }
}

/// Four bytes, inverted.
#[inline(always)]
fn four(bytes: &[u8], at: usize) -> u64 {
    bytes[at..].first_chunk().map_or(0, |&part| u64::from(!u32::from_le_bytes(part)))
}

const WAYS: usize = 4;

/// The names that share a hash, on one cache line. An empty place is all zeros.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line {
    heads: [u64; WAYS],
    tails: [u32; WAYS],
    /// Each node plus one.
    nodes: [u32; WAYS],
}

impl Line {
    #[inline]
    fn find(&self, name: Packed) -> u32 {
        (0..WAYS).fold(0, |found, way| {
            let difference = (self.heads[way] ^ name.head) | u64::from(self.tails[way] ^ name.tail);
            select_unpredictable(difference == 0, self.nodes[way], found)
        })
    }

    /// Gives whether the name was new and there was room for it.
    #[inline]
    fn add(&mut self, name: Packed, node: u32) -> bool {
        let way = self.nodes.iter().filter(|&&node| node != 0).count();
        let adds = way < WAYS && self.find(name) == 0;
        if adds {
            (self.heads[way], self.tails[way], self.nodes[way]) = (name.head, name.tail, node);
        }
        adds
    }
}

/// A cache that is at most half full, and leaves out the few names whose line is full.
pub(super) struct Nodes {
    /// Their number is a power of two.
    lines: Vec<Line>,
    len: usize,
    hasher: RandomState,
}

impl Default for Nodes {
    fn default() -> Self {
        Self { lines: vec![Line::default(); 16], len: 0, hasher: RandomState::default() }
    }
}

impl Nodes {
    /// The hash's top bits, which keep the names in order when the cache grows.
    #[inline]
    fn home(&self, name: Packed) -> usize {
        (self.hasher.hash_one(name.bits()) >> (64 - self.lines.len().trailing_zeros())) as usize
    }

    /// Appends each name's node plus one, or 0.
    pub(super) fn find_all(&self, names: &[Packed], nodes: &mut Vec<u32>) {
        let first = nodes.len();
        nodes.extend(names.iter().map(|&name| self.home(name) as u32));
        let nodes = &mut nodes[first..];
        for (at, &name) in names.iter().enumerate() {
            if let Some(&later) = nodes.get(at + AHEAD) {
                prefetch_index(&self.lines, later as usize);
            }
            nodes[at] = self.lines[nodes[at] as usize].find(name);
        }
    }

    pub(super) fn insert(&mut self, name: Packed, node: u32) {
        if 2 * self.len == WAYS * self.lines.len() {
            self.grow();
        }
        let home = self.home(name);
        self.len += usize::from(self.lines[home].add(name, node + 1));
    }

    #[cold]
    fn grow(&mut self) {
        let larger = huge_pages::filled(Line::default(), 2 * self.lines.len());
        for Line { heads, tails, nodes } in std::mem::replace(&mut self.lines, larger) {
            for way in (0..WAYS).filter(|&way| nodes[way] != 0) {
                let name = Packed { head: heads[way], tail: tails[way] };
                let home = self.home(name);
                self.lines[home].add(name, nodes[way]);
            }
        }
    }
}

#[test]
fn names_keep_their_letters_and_their_nodes() {
    let spell = |len, bits: u32| (0..len).map(move |at| ['\0', 'a'][(bits >> at & 1) as usize]);
    let all = (1..=12).flat_map(|len| (0..1 << len).map(move |bits| spell(len, bits).collect()));
    let names: Vec<String> = all.chain(["é".into(), "\u{10ffff}ß日本".into()]).collect();
    let packed: Vec<_> = names.iter().map(|name| Packed::new(name).unwrap()).collect();
    let (mut nodes, mut found) = (Nodes::default(), Vec::new());
    packed.iter().zip(0..).step_by(2).for_each(|(&name, node)| nodes.insert(name, node));
    nodes.find_all(&packed, &mut found);
    for (at, name) in names.iter().enumerate() {
        let mut text = String::new();
        packed[at].spell(&mut text);
        assert_eq!(&text, name);
        assert!(found[at] == 0 || (at % 2 == 0 && found[at] == at as u32 + 1));
    }
    assert!(found.iter().filter(|&&node| node != 0).count() > names.len() * 2 / 5);
    assert!(Packed::new("").is_none() && Packed::new("thirteen long").is_none());
}
