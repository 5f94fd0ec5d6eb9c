//! Running a model forwards at random.

use rand::Rng;

use super::Hmm;
use crate::StateId;

/// One random run of a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample<O> {
    /// What was emitted; vectors lie end to end.
    pub observations: Vec<O>,
    /// The states passed through.
    pub states: Vec<StateId>,
}

/// A model that can be run at random.
pub trait Generative: Hmm {
    /// Draws the state after `from`, or a start state, and appends whatever that step emits.
    /// Gives `None` if nothing leaves `from`.
    fn draw(
        &self,
        from: Option<StateId>,
        rng: &mut impl Rng,
        emitted: &mut Vec<Self::Observation>,
    ) -> Option<StateId>;

    /// The observation that ends a sequence: [`END`](super::END), if the model has that symbol.
    fn end(&self) -> Option<Self::Observation>;

    /// Draws `length` observations, or fewer if the sequence ends: after [`end`](Self::end), or in
    /// a state with no way out.
    fn sample(&self, length: usize, rng: &mut impl Rng) -> Sample<Self::Observation> {
        let (mut observations, mut states, end) = (Vec::new(), Vec::new(), self.end());
        while states.len() < length.saturating_add(self.emitter().silent_states()) {
            let Some(state) = self.draw(states.last().copied(), rng, &mut observations) else {
                break;
            };
            states.push(state);
            if end.is_some() && observations.last() == end.as_ref() {
                break;
            }
        }
        Sample { observations, states }
    }
}
