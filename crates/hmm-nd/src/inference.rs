//! What the shared algorithms need to know of this form.

use fearless_simd::dispatch;
use markov_core::handwritten::Symbols;
use markov_core::hmm::{
    Discrete, END, Emitter, Generative, Hmm, HmmError, Job, Outcome, check_symbols,
};
use markov_core::{Alphabet, Distribution, StateId, SymbolId};
use rand::Rng;

use crate::Nondeterministic;
use crate::steps::Walk;

impl Hmm for Nondeterministic {
    type Observation = SymbolId;
    type Scratch = ();

    fn states(&self) -> &Alphabet<StateId> {
        self.states()
    }

    fn emitter(&self) -> Emitter {
        Emitter::Arcs
    }

    fn check(&self, symbols: &[SymbolId]) -> Result<(), HmmError> {
        check_symbols(symbols, self.symbols().len())
    }

    fn run(&self, symbols: &[SymbolId], (): &mut (), job: &mut Job) -> Outcome {
        let steps = self.steps();
        // A constant width unrolls the loops that take most of a small model's time.
        match steps.width() {
            4 => dispatch!(job.level(), simd => job.run(&Walk::<_, 4> { simd, steps, symbols })),
            _ => dispatch!(job.level(), simd => job.run(&Walk::<_, 0> { simd, steps, symbols })),
        }
    }
}

impl Discrete for Nondeterministic {
    fn symbols(&self) -> &Symbols {
        self.symbols()
    }

    fn is_end(&self, state: StateId) -> bool {
        self.arcs_from(state).is_empty()
    }

    fn successors(
        &self,
        from: Option<&[(StateId, f64)]>,
        mut visit: impl FnMut(SymbolId, StateId, f64),
    ) {
        for &(state, weight) in from.unwrap_or(self.start()) {
            self.arcs_from(state)
                .iter()
                .for_each(|arc| visit(arc.symbol, arc.to, weight * arc.prob));
        }
    }
}

impl Generative for Nondeterministic {
    fn draw(
        &self,
        from: Option<StateId>,
        rng: &mut impl Rng,
        emitted: &mut Vec<SymbolId>,
    ) -> Option<StateId> {
        let Some(from) = from else { return Distribution::draw(self.start().iter().copied(), rng) };
        let arc = Distribution::draw(self.arcs_from(from).iter().map(|arc| (arc, arc.prob)), rng)?;
        emitted.push(arc.symbol);
        Some(arc.to)
    }

    fn end(&self) -> Option<SymbolId> {
        self.symbols().id(END)
    }
}
