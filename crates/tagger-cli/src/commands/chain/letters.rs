//! Chains whose states are runs of letters.

use markov_core::StateId;
use markov_core::chain::Chain;

/// N for a chain whose states are runs of N letters that move on by one at a step; else 1.
pub(super) fn letters_per_state(chain: &Chain) -> usize {
    let letters = |state| chain.states().name(state).chars();
    let length = letters(StateId(0)).count();
    let overlap = |from, to| from == to || letters(from).skip(1).eq(letters(to).take(length - 1));
    let slides = |from| {
        letters(from).count() == length && chain.transitions(from).all(|(to, _)| overlap(from, to))
    };
    if length > 1 && chain.states().ids().all(slides) { length } else { 1 }
}
