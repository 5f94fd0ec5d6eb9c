//! log P(tag given the tags before it), from a model of tag n-grams.

use std::cell::Cell;
use std::io;

use markov_core::io::FileError;
use markov_core::model_file::{Array, ModelReader};
use ngram_hmm::{Counter, Options, Smoothing, WordId};

use super::Symbol;
use crate::Corpus;
use crate::model::Writer;

/// This many symbols, the most frequent, have their transitions written out in a table.
const MAX_TABLED: usize = 64;

/// A worker remembers 2 to the power of this many other transitions.
const MEMO_BITS: u32 = 16;

/// Transitions outside the table that were lately asked of the n-gram model. Each is the two
/// earlier symbols, the next one, and the score's bits; three boundaries are never outside.
pub(super) struct Memo(Vec<[u32; 3]>);

pub(super) struct Transitions {
    ngrams: ngram_hmm::Model,
    /// Each tag's number in `ngrams`.
    ids: Vec<WordId>,
    /// 2 or 3.
    pub(super) order: usize,
    /// By symbol, then by the one before, then, in order 3, by the one before that.
    table: Array<f32>,
}

impl Transitions {
    /// Counts a corpus's tag n-grams.
    pub(super) fn count(
        corpus: &Corpus,
        order: usize,
        smoothing: Smoothing,
    ) -> Result<Self, ngram_hmm::Error> {
        let options = Options { order, smoothing, closed: true, ..Options::default() };
        let mut counter = Counter::numbered(options, corpus.tags.len())?;
        for sentence in corpus.ranges() {
            counter.add_ids(corpus.labels[sentence].iter().map(|tag| WordId::nth(tag.index())))?;
        }
        Ok(Self::new(counter.train()?, (0..corpus.tags.len()).map(WordId::nth).collect(), order))
    }

    pub(super) fn new(ngrams: ngram_hmm::Model, ids: Vec<WordId>, order: usize) -> Self {
        let mut transitions = Self { ngrams, ids, order, table: Array::default() };
        let tabled = transitions.tabled();
        let histories = tabled.pow(order as u32 - 1);
        let mut table = vec![0.0; histories * tabled];
        for history in 0..histories {
            let [first, second] =
                if order == 2 { [0, history] } else { [history % tabled, history / tabled] };
            let context = transitions.context(Symbol(first as u32), Symbol(second as u32));
            for next in 0..tabled {
                table[next * histories + history] = transitions.step(context, Symbol(next as u32));
            }
        }
        transitions.table = table.into();
        transitions
    }

    fn tabled(&self) -> usize {
        MAX_TABLED.min(self.ids.len() + 1)
    }

    /// The state of the n-gram model's first-order expansion that two symbols lead to.
    fn context(&self, first: Symbol, second: Symbol) -> ngram_hmm::Context {
        let id = |symbol: Symbol| self.id(symbol).unwrap_or(WordId::START);
        let skipped = usize::from(self.order == 2 || second == Symbol::BOUNDARY);
        self.ngrams.context(&[id(first), id(second)][skipped..])
    }

    fn step(&self, context: ngram_hmm::Context, next: Symbol) -> f32 {
        self.ngrams.step(context, self.id(next).unwrap_or(WordId::END)).0.ln() as f32
    }

    fn id(&self, symbol: Symbol) -> Option<WordId> {
        (symbol != Symbol::BOUNDARY).then(|| self.ids[symbol.tag().index()])
    }

    pub(super) fn memo(&self) -> Memo {
        Memo(vec![[0; 3]; if self.ids.len() < MAX_TABLED { 0 } else { 1 << MEMO_BITS }])
    }

    pub(super) fn view<'a>(&'a self, memo: &'a mut Memo) -> Table<'a> {
        let memo = Cell::from_mut(&mut memo.0[..]).as_slice_of_cells();
        Table { transitions: self, table: &self.table, tabled: self.tabled(), memo }
    }

    pub(super) fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        self.ngrams.write_sections(writer)?;
        writer.array(&self.ids)?;
        writer.array(&self.table)
    }

    pub(super) fn read(
        reader: &mut ModelReader,
        tags: usize,
        order: usize,
    ) -> Result<Self, FileError> {
        let ngrams = ngram_hmm::Model::read_sections(reader)?;
        let read = Self { ngrams, ids: reader.array()?.to_vec(), order, table: reader.array()? };
        let Self { ngrams, ids, table, .. } = &read;
        let is_whole = ids.len() == tags && table.len() == read.tabled().pow(order as u32);
        if is_whole
            && ids.iter().all(|id| id.index() < ngrams.vocabulary().len())
            && table.iter().all(|&score| score < 1.0)
        {
            Ok(read)
        } else {
            Err(reader.invalid("the table of transitions is misshapen"))
        }
    }
}

/// Borrowed [`Transitions`].
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    transitions: &'a Transitions,
    table: &'a [f32],
    tabled: usize,
    memo: &'a [Cell<[u32; 3]>],
}

impl Table<'_> {
    /// The score of `next` after `second`, as a function of the symbol before that.
    #[inline(always)]
    pub(super) fn after<const ORDER: usize>(
        &self,
        second: Symbol,
        next: Symbol,
    ) -> impl Fn(Symbol) -> f64 {
        let width = if ORDER == 2 { 1 } else { self.tabled };
        let row = if second.index().max(next.index()) < self.tabled {
            &self.table[(next.index() * self.tabled + second.index()) * width..][..width]
        } else {
            &[]
        };
        move |first| match row.get(if ORDER == 2 { 0 } else { first.index() }) {
            Some(&score) => score.into(),
            None => self.untabled(first, second, next),
        }
    }

    #[inline(never)]
    fn untabled(&self, first: Symbol, second: Symbol, next: Symbol) -> f64 {
        let key = [first.0 << 16 | second.0, next.0];
        let hash = bytemuck::cast::<_, u64>(key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let entry = &self.memo[(hash >> (u64::BITS - MEMO_BITS)) as usize];
        if entry.get()[..2] != key {
            let score = self.transitions.step(self.transitions.context(first, second), next);
            entry.set([key[0], key[1], score.to_bits()]);
        }
        f32::from_bits(entry.get()[2]).into()
    }
}
