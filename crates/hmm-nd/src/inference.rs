//! What the shared algorithms need to know of this form.

use markov_core::handwritten::Symbols;
use markov_core::hmm::{
    ArcMatrices, Discrete, END, Emitter, Generative, Hmm, HmmError, Job, Outcome, check_symbols,
};
use markov_core::trellis::{Entry, Matrix};
use markov_core::{Alphabet, Distribution, StateId, SymbolId};
use rand::Rng;

use crate::Nondeterministic;

impl Nondeterministic {
    pub(crate) fn matrices(&self) -> &ArcMatrices {
        self.matrices.get(|| {
            let (states, mut by_symbol) =
                (self.states().len(), vec![Vec::new(); self.symbols().len()]);
            let (mut moves, mut sums) = (Vec::new(), vec![0.0_f64; states]);
            for arcs in self.arcs().chunk_by(|a, b| a.from == b.from) {
                for arc in arcs {
                    by_symbol[arc.symbol.index()].push(Entry::new(arc.from.0, arc.to.0, arc.prob));
                    sums[arc.to.index()] += arc.prob;
                }
                for arc in arcs {
                    let sum = std::mem::take(&mut sums[arc.to.index()]);
                    moves.extend((sum > 0.0).then(|| (arc.from.0, arc.to.0, sum.min(1.0))));
                }
            }
            let start = self.start().iter().copied();
            ArcMatrices::new(states, start, by_symbol, Matrix::new(states, moves))
        })
    }
}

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
        self.matrices().run(symbols, job)
    }
}

impl Discrete for Nondeterministic {
    #[inline]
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
