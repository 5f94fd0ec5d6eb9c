//! A hand-written HMM of any form as a tagger. A word's tag is the state that emits it, or that
//! its arc arrives in.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

use hmm_convert::hmm_nd::{Arc, ModelError};
use hmm_convert::{DEFAULT_BUDGET, Hmm, Nondeterministic};
use markov_core::handwritten::Symbols;
use markov_core::io::{Cause, FileError};
use markov_core::model_file::ModelReader;
use markov_core::trellis::{self, Trellis};
use markov_core::{Alphabet, Normalization, SymbolId};

use crate::allowed::Allowed;
use crate::model::{Decoder, Model, TagTrellis, Writer};
use crate::rows::{Rows, StoredRows};
use crate::search::{Search, best_tags};
use crate::words::normalized;
use crate::{MAX_TAGS, TagError, TagId, Tagset, Words};

/// The symbol that ends a sentence, in models that have it.
const END: &str = "</s>";

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Step {
    from: u32,
    to: u32,
    /// The logarithm of the arc's probability.
    score: f64,
    /// The part of that which is the symbol's, given the two states.
    emission: f64,
}

pub(crate) struct Handwritten {
    symbols: Symbols,
    /// Two rows for each symbol, by target and then source: its arcs as the first word, summed over
    /// the start states, and its arcs anywhere later.
    steps: StoredRows<Step>,
    tags: usize,
}

impl Handwritten {
    pub(crate) fn new(model: &hmm_convert::Model) -> Result<(Self, Tagset), Cause> {
        let tags = model.states().len();
        if tags > MAX_TAGS {
            return Err(format!("a tagger may have {MAX_TAGS} states, and this has {tags}").into());
        }
        let arcs = with_normalized_symbols(model.to_arcs(DEFAULT_BUDGET)?)?;
        let steps = steps(&arcs, (arcs.states().len() - tags) as u32);
        let steps = Rows::grouped(2 * arcs.symbols().len(), steps.iter().copied()).stored();
        Ok((
            Self { symbols: arcs.symbols().clone(), steps, tags },
            model.states().names().collect(),
        ))
    }

    pub(crate) fn read(reader: &mut ModelReader, tags: usize) -> Result<Self, FileError> {
        let symbols: Symbols = reader.value()?;
        let is_valid = |step: &Step| {
            (step.from.max(step.to) as usize) < tags && (-1e4..1.0).contains(&step.score)
        };
        let valid = |row: &[Step]| {
            row.iter().all(is_valid) && row.is_sorted_by(|a, b| (a.to, a.from) < (b.to, b.from))
        };
        let steps = StoredRows::read(reader, 2 * symbols.len(), valid)?;
        let has_one_source = steps.iter().step_by(2).flatten().all(|step| step.from == 0);
        if !has_one_source
            || symbols.unknown().is_some_and(|unknown| unknown.index() >= symbols.len())
        {
            return Err(reader.invalid("its arcs are misshapen"));
        }
        Ok(Self { symbols, steps, tags })
    }

    fn row(&self, symbol: Option<SymbolId>, column: usize) -> &[Step] {
        symbol.map_or(&[], |symbol| self.steps.row(2 * symbol.index() + column.min(1)))
    }
}

/// Words are normalized before they are looked up, so the symbols must be. Those that fall
/// together, such as `'s` and `’s`, pool their arcs.
fn with_normalized_symbols(
    model: Cow<'_, Nondeterministic>,
) -> Result<Cow<'_, Nondeterministic>, ModelError> {
    let (old, mut names) = (model.symbols(), Alphabet::new());
    if old.names().all(|name| normalized(name) == name) {
        return Ok(model);
    }
    let new = Vec::from_iter(old.names().map(|name| names.intern(&normalized(name))));
    let unknown = old.unknown().map(|symbol| new[symbol.index()]);
    let symbols = Symbols::from(names).with_lowercase(old.lowercase()).with_unknown(unknown);
    let arcs = model.arcs().iter().map(|&arc| Arc { symbol: new[arc.symbol.index()], ..arc });
    let (states, start) = (model.states().clone(), model.start().to_vec());
    Nondeterministic::new(states, symbols, start, arcs.collect(), Normalization::Probabilities)
        .map(Cow::Owned)
}

/// Each step with its row. The first `added` states only start paths, and are no tags.
fn steps(arcs: &Nondeterministic, added: u32) -> Vec<(u32, Step)> {
    let (mut first, mut entered, mut steps) =
        (BTreeMap::<_, f64>::new(), vec![0.0; arcs.states().len()], Vec::new());
    for from in arcs.states().ids() {
        let start: f64 =
            arcs.start().iter().filter(|start| start.0 == from).map(|start| start.1).sum();
        for transition in arcs.transitions_from(from) {
            let to = transition.to.0 - added;
            entered[to as usize] += start * transition.prob;
            for (symbol, share) in transition.emissions {
                if start * transition.prob * share > 0.0 {
                    *first.entry((symbol.0, to)).or_default() += start * transition.prob * share;
                }
                let (emission, later) = (share.ln(), from.0.checked_sub(added));
                steps.extend(later.map(|from| {
                    (
                        2 * symbol.0 + 1,
                        Step { from, to, score: transition.prob.ln() + emission, emission },
                    )
                }));
            }
        }
    }
    steps.extend(first.into_iter().map(|((symbol, to), prob)| {
        (
            2 * symbol,
            Step { from: 0, to, score: prob.ln(), emission: (prob / entered[to as usize]).ln() },
        )
    }));
    steps.sort_by_key(|(_, step)| step.to);
    steps
}

impl Model for Handwritten {
    fn decoder(&self) -> Box<dyn Decoder + '_> {
        Box::new(Scratch { model: self, columns: Vec::new(), decoder: trellis::Decoder::new() })
    }

    fn knows(&self, word: &str) -> bool {
        self.symbols.listed(word).is_some()
    }

    fn facts(&self) -> Vec<(&'static str, usize)> {
        vec![("words", self.symbols.len())]
    }

    fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        writer.value(&self.symbols)?;
        self.steps.write(writer)
    }
}

struct Scratch<'a> {
    model: &'a Handwritten,
    columns: Vec<&'a [Step]>,
    decoder: trellis::Decoder<f64>,
}

impl Scratch<'_> {
    fn look_up(&mut self, words: Words<'_>) {
        let (model, symbols) = (self.model, &self.model.symbols);
        let end = symbols.listed(END).filter(|_| words.get(words.len() - 1) != END);
        let found = words
            .iter()
            .map(|word| symbols.listed(word).or(symbols.unknown()))
            .chain(end.map(Some));
        self.columns.clear();
        self.columns.extend(found.enumerate().map(|(column, symbol)| model.row(symbol, column)));
    }
}

impl Decoder for Scratch<'_> {
    fn best(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        tags: &mut Vec<TagId>,
    ) -> Result<(), TagError> {
        self.look_up(words);
        let arcs = Arcs { columns: &self.columns, allowed, tags: self.model.tags };
        best_tags(&mut self.decoder, words, &arcs, tags)
    }

    fn search(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        search: &mut Search,
    ) -> Result<(), TagError> {
        self.look_up(words);
        search.run(words, &Arcs { columns: &self.columns, allowed, tags: self.model.tags })
    }
}

struct Arcs<'a> {
    columns: &'a [&'a [Step]],
    allowed: &'a Allowed,
    tags: usize,
}

impl Trellis for Arcs<'_> {
    type Score = f64;

    fn columns(&self) -> usize {
        self.columns.len()
    }

    fn width(&self, _column: usize) -> usize {
        self.tags
    }

    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        let legal = self.allowed.at(column);
        for step in self.columns[column]
            .iter()
            .filter(|step| legal.is_none_or(|legal| legal.contains(&step.to.into())))
        {
            visit(step.from as usize, step.to as usize, step.score);
        }
    }
}

impl TagTrellis for Arcs<'_> {
    fn tag(&self, _column: usize, state: usize) -> TagId {
        TagId(state as u16)
    }

    fn emission(&self, column: usize, from: usize, to: usize) -> f64 {
        let steps = self.columns[column];
        let place =
            steps.binary_search_by_key(&(to, from), |step| (step.to as usize, step.from as usize));
        place.map_or(f64::NEG_INFINITY, |place| steps[place].emission)
    }
}
