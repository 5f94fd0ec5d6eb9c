//! What the lexicon holds of a word: in which states training met it, and how often.

/// A word's commonest states with their rough shares, and its rough count, in one number.
///
/// From the low end: two bits for the count, then three times eight bits for a state and two for
/// its share, which is 0 where there is no state.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Profile(pub(super) u32);

const STATES: usize = 3;

impl Profile {
    /// Takes each state with its count, and reorders them.
    pub(super) fn new(counts: &mut [(u8, u32)]) -> Self {
        counts.sort_unstable_by_key(|&(state, count)| (!count, state));
        let total: u32 = counts.iter().map(|&(_, count)| count).sum();
        let mut bits = [1, 3, 10].iter().filter(|&&step| total > step).count() as u32;
        for (rank, &(state, count)) in counts.iter().take(STATES).enumerate() {
            let share = f64::from(count) / f64::from(total);
            let steps = if rank == 0 { [0.0, 0.7, 0.95] } else { [0.02, 0.1, 0.3] };
            let level = steps.iter().filter(|&&step| share > step).count() as u32;
            if level > 0 {
                bits |= (level << 8 | u32::from(state)) << (2 + 10 * rank);
            }
        }
        Self(bits)
    }

    #[inline]
    pub(super) fn is_known(self) -> bool {
        self.0 != 0
    }

    /// From 0 for an unknown word to 4 for a frequent one.
    #[inline]
    pub(super) fn familiarity(self) -> u8 {
        u8::from(self.is_known()) + (self.0 & 3) as u8
    }

    /// Whether the word is frequent, and all but always in one state.
    #[inline]
    pub(super) fn is_settled(self) -> bool {
        self.is_frequent() & (self.fields()[1] == 0)
    }

    #[inline]
    pub(super) fn is_frequent(self) -> bool {
        self.familiarity() == 4
    }

    #[inline]
    fn fields(self) -> [u16; STATES] {
        std::array::from_fn(|rank| (self.0 >> (2 + 10 * rank) & 0x3ff) as u16)
    }

    /// A number for each state with its share, or 0. An unknown word has a first number too.
    #[inline]
    pub(super) fn shares(self) -> [u16; STATES] {
        let [first, second, third] = self.fields();
        [first | 1 << 10, second, third]
    }

    /// A number for the commonest state, or 0.
    #[inline]
    pub(super) fn top(self) -> u16 {
        state_number(self.fields()[0])
    }

    /// A number for the set of states, or 0.
    #[inline]
    pub(super) fn class(self) -> u32 {
        let scatter = |field| u32::from(state_number(field)).wrapping_mul(0x9e37_79b9);
        self.fields().map(scatter).iter().fold(0, |sum, &bits| sum.wrapping_add(bits ^ bits >> 15))
    }
}

#[inline]
fn state_number(field: u16) -> u16 {
    (field & 0xff) + u16::from(field != 0)
}
