//! The leads that settle a word. Each stands for the most that what is still uncounted is likely to
//! change.

use super::weights::nats;

/// The percentage that is added to the leads of a model of next to no words. With little to go on,
/// it leans more on its moves.
pub(super) const MOST_CAUTION: u8 = 40;

#[derive(Clone, Copy)]
pub(super) struct Leads {
    /// On the features of the words around it.
    pub(super) on_words: i16,
    /// With the moves from and to its neighbours, for each degree of sway.
    pub(super) with_moves: [i16; 3],
    /// What is added to that for each neighbour in doubt.
    pub(super) per_doubt: i16,
    /// With its links too, for each neighbour in doubt.
    pub(super) with_links: i16,
}

impl Leads {
    /// A given tag may be an unlikely one, which then says more about its neighbours than is usual.
    #[inline(always)]
    pub(super) fn new(caution: u8, has_given_tags: bool) -> Self {
        let widened = |lead: i16| (i32::from(lead) * (100 + i32::from(caution)) / 100) as i16;
        Self {
            on_words: widened(if has_given_tags { nats(8.0) } else { nats(5.25) }),
            with_moves: [widened(nats(0.75)), widened(nats(1.75)), widened(nats(3.0))],
            per_doubt: widened(nats(1.5)),
            with_links: widened(nats(3.5)),
        }
    }
}
