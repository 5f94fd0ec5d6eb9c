//! The `bigram` and `trigram` methods: hidden Markov models estimated by counting.

mod emissions;
mod guesser;
mod lattice;
mod neighbours;
mod transitions;

use std::io;

use markov_core::io::FileError;
use markov_core::model_file::ModelReader;
use markov_core::trellis;
use ngram_hmm::Smoothing;

use self::emissions::{Candidate, Emissions, Estimate, Lookup};
use self::lattice::Lattice;
use self::transitions::{Memo, Transitions};
use crate::allowed::Allowed;
use crate::model::{Decoder, Model, Writer};
use crate::rows::Rows;
use crate::search::{Search, best_tags};
use crate::{Corpus, Lexicon, TagError, TagId, TrainError, TrainOptions, Words};

/// A tag or the edge of the sentence. Frequent tags have low numbers, and the edge the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Symbol(u32);

impl Symbol {
    const BOUNDARY: Self = Self(0);

    #[inline]
    fn of(tag: TagId) -> Self {
        Self(u32::from(tag) + 1)
    }

    #[inline]
    fn tag(self) -> TagId {
        self.0.wrapping_sub(1).into()
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Hmm {
    transitions: Transitions,
    emissions: Emissions,
}

impl Hmm {
    /// `order` is 2 or 3.
    pub(crate) fn train(
        corpus: &Corpus,
        order: usize,
        options: &TrainOptions<'_>,
    ) -> Result<Self, TrainError> {
        let (smoothing, estimate) = match options.unsmoothed {
            true => (Smoothing::MaximumLikelihood, Estimate::Counted),
            false => (Smoothing::DeletedInterpolation, Estimate::Smoothed(corpus)),
        };
        let (transitions, emissions) = rayon::join(
            || match options.tag_ngrams {
                Some(ngrams) => Transitions::named(ngrams, &corpus.tags, order),
                None => Transitions::count(
                    corpus.tags.len(),
                    corpus.ranges().map(|range| &corpus.labels[range]),
                    order,
                    smoothing,
                ),
            },
            || Emissions::new(&corpus.words, &corpus.tag_counts(), corpus.tags.len(), estimate),
        );
        Ok(Self { transitions: transitions?, emissions })
    }

    /// Weighs all of a word's legal tags alike, so that only `ngrams` can choose among them.
    pub(crate) fn from_lexicon(
        lexicon: &Lexicon,
        order: usize,
        ngrams: Option<&ngram_hmm::Model>,
    ) -> Result<Self, TrainError> {
        let Lexicon { words, tags, .. } = lexicon;
        let transitions = ngrams.map_or_else(
            || Transitions::uniform(tags.len(), order),
            |ngrams| Transitions::named(ngrams, tags, order),
        )?;
        Ok(Self {
            transitions,
            emissions: Emissions::new(words, &lexicon.shares(), tags.len(), Estimate::Flat),
        })
    }

    pub(crate) fn read(
        reader: &mut ModelReader,
        tags: usize,
        order: usize,
    ) -> Result<Self, FileError> {
        Ok(Self {
            transitions: Transitions::read(reader, tags, order)?,
            emissions: Emissions::read(reader, tags)?,
        })
    }

    fn scratch<const ORDER: usize>(&self) -> Scratch<'_, ORDER> {
        let (rows, decoder) = Default::default();
        Scratch {
            model: self,
            lookup: self.emissions.lookup(),
            memo: self.transitions.memo(),
            rows,
            decoder,
        }
    }
}

impl Model for Hmm {
    fn decoder(&self) -> Box<dyn Decoder + '_> {
        if self.transitions.order == 2 {
            Box::new(self.scratch::<2>())
        } else {
            Box::new(self.scratch::<3>())
        }
    }

    fn knows(&self, word: &str) -> bool {
        self.emissions.words.get_str(word).is_some()
    }

    fn facts(&self) -> Vec<(&'static str, usize)> {
        vec![("words", self.emissions.words.len())]
    }

    fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        self.transitions.write(writer)?;
        self.emissions.write(writer)
    }
}

struct Scratch<'a, const ORDER: usize> {
    model: &'a Hmm,
    lookup: Lookup<'a>,
    memo: Memo,
    rows: Rows<Candidate>,
    decoder: trellis::Decoder<f64>,
}

impl<const ORDER: usize> Scratch<'_, ORDER> {
    #[inline]
    fn lattice(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
    ) -> (Lattice<'_, ORDER>, &mut trellis::Decoder<f64>) {
        let Self { model, lookup, memo, rows, decoder } = self;
        rows.clear();
        rows.push([Candidate::BOUNDARY]);
        rows.push([Candidate::BOUNDARY]);
        lookup.extend(words, allowed, rows);
        rows.push([Candidate::BOUNDARY]);
        let (table, ratios) = (model.transitions.view(memo), model.emissions.neighbours.view());
        (Lattice { rows: rows.view(), table, ratios }, decoder)
    }
}

impl<const ORDER: usize> Decoder for Scratch<'_, ORDER> {
    fn best(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        tags: &mut Vec<TagId>,
    ) -> Result<(), TagError> {
        let (lattice, decoder) = self.lattice(words, allowed);
        best_tags(decoder, words, &lattice, tags)
    }

    fn search(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        search: &mut Search,
    ) -> Result<(), TagError> {
        search.run(words, &self.lattice(words, allowed).0)
    }
}
