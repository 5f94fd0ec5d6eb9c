//! A shortcut to the symbols whose names fit in a word of memory.

use crate::{Alphabet, SymbolId, short_key};

/// The table stays within the first-level cache.
const SLOT_BITS: u32 = 10;

/// One name for each slot, so a look-up is a multiplication and a comparison. That takes half
/// the time of the alphabet's own, which matters where scoring a symbol takes hardly longer.
#[derive(Clone, Debug)]
pub(super) struct ShortNames {
    factor: u64,
    slots: Box<[(u64, SymbolId); 1 << SLOT_BITS]>,
}

impl ShortNames {
    /// Of a few factors, takes the one that finds slots for most of the first short names.
    pub(super) fn new(alphabet: &Alphabet<SymbolId>) -> Self {
        let keyed = alphabet
            .iter()
            .filter_map(|(symbol, name)| Some((short_key(name.as_bytes())?, symbol)));
        let keyed: Vec<_> = keyed.take(1 << SLOT_BITS).collect();
        let place = |attempt| {
            let factor = 0x9e37_79b9_7f4a_7c15_u64.wrapping_pow(attempt);
            let (mut table, mut lost) =
                (Self { factor, slots: Box::new([(0, SymbolId(0)); _]) }, 0);
            for &entry in keyed.iter().rev() {
                let slot = table.slot(entry.0);
                lost += usize::from(std::mem::replace(&mut table.slots[slot], entry).0 != 0);
            }
            (table, lost)
        };
        let better = |best: (Self, usize), attempt| match best.1 {
            0 => best,
            _ => std::cmp::min_by_key(best, place(attempt), |&(_, lost)| lost),
        };
        (2..=8).fold(place(1), better).0
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        (key.wrapping_mul(self.factor) >> (64 - SLOT_BITS)) as usize
    }

    /// `None` does not mean that the alphabet lacks the name.
    #[inline(always)]
    pub(super) fn get(&self, name: &str) -> Option<SymbolId> {
        let key = short_key(name.as_bytes())?;
        let (held, symbol) = self.slots[self.slot(key)];
        (held == key).then_some(symbol)
    }
}

#[test]
fn no_name_is_taken_for_another() {
    let spell = |len, bits: u32| (0..len).map(move |at| ['\0', 'a'][(bits >> at & 1) as usize]);
    let all = (0..10).flat_map(|len| (0..1 << len).map(move |bits| spell(len, bits).collect()));
    let names: Vec<String> = all.collect();
    let alphabet = names.iter().step_by(2).collect();
    let short = ShortNames::new(&alphabet);
    let found: Vec<_> = names.iter().filter_map(|name| Some((name, short.get(name)?))).collect();
    assert!(found.len() > 100 && found.iter().all(|&(name, id)| alphabet.name(id) == name));
}
