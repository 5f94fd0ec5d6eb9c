//! log P(tag given the tags before it), from a model of tag n-grams.

use std::cell::Cell;
use std::io;

use markov_core::io::FileError;
use markov_core::model_file::{Array, ModelReader};
use ngram_hmm::{Counter, Options, Smoothing, WordId};

use super::Symbol;
use crate::model::Writer;
use crate::{TagId, Tagset, TrainError};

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
    /// Counts the n-grams of sentences of tags.
    pub(super) fn count<'a>(
        tags: usize,
        sentences: impl Iterator<Item = &'a [TagId]>,
        order: usize,
        smoothing: Smoothing,
    ) -> Result<Self, TrainError> {
        let train = || {
            let mut counter = Counter::numbered(
                Options { order, smoothing, closed: true, ..Options::default() },
                tags,
            )?;
            for sentence in sentences {
                counter.add_ids(sentence.iter().map(|tag| WordId::nth(tag.index())))?;
            }
            counter.train()
        };
        let ngrams = train().map_err(|error| TrainError::Ngrams(error.to_string()))?;
        Ok(Self::new(ngrams, (0..tags).map(WordId::nth).collect(), order))
    }

    /// Every tag is as likely as any other, whatever came before.
    pub(super) fn uniform(tags: usize, order: usize) -> Result<Self, TrainError> {
        let each_once: Vec<_> = (0..tags as u16).map(TagId).collect();
        let Self { ngrams, ids, .. } =
            Self::count(tags, [&*each_once].into_iter(), 1, Smoothing::MaximumLikelihood)?;
        Ok(Self::new(ngrams, ids, order))
    }

    /// Takes a model whose words are the tags' names. Tags that it lacks are its unknown word.
    pub(super) fn named(
        ngrams: &ngram_hmm::Model,
        tags: &Tagset,
        order: usize,
    ) -> Result<Self, TrainError> {
        let ids: Vec<_> = tags.names().map(|tag| ngrams.word(tag)).collect();
        let missing: Vec<_> =
            tags.names().filter(|tag| ngrams.word(tag) == WordId::UNKNOWN).collect();
        if let Some(tag) =
            missing.first().filter(|_| ngrams.is_closed() || missing.len() == tags.len())
        {
            return Err(TrainError::Ngrams(format!("they lack the tag {tag:?}")));
        }
        Ok(Self::new(ngrams.clone(), ids, order))
    }

    fn new(ngrams: ngram_hmm::Model, ids: Vec<WordId>, order: usize) -> Self {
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
        ngrams.verify().map_err(|error| reader.invalid(error))?;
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
