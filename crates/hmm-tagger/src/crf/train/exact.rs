//! Decoding with every weight in floating point, to measure what the compiled model loses.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use markov_core::trellis::{Decoder, Trellis};

use super::Trained;
use super::examples::Examples;
use super::floats::sum_rows;
use crate::crf::features::Spelling;
use crate::{Corpus, Method, TagId, Tagger, TrainError, TrainOptions};

struct Plain<'a> {
    model: &'a Trained<'a>,
    scores: &'a [f32],
}

impl Trellis for Plain<'_> {
    type Score = f32;

    fn columns(&self) -> usize {
        self.scores.len() / self.model.states.width()
    }

    fn width(&self, _column: usize) -> usize {
        self.model.states.len()
    }

    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f32)) {
        let width = self.model.states.width();
        let scores = &self.scores[column * width..][..self.width(column)];
        for (from, moves) in self.model.moves.chunks(width).take(self.sources(column)).enumerate() {
            for (to, (score, moved)) in scores.iter().zip(moves).enumerate() {
                visit(from, to, if column == 0 { *score } else { score + moved });
            }
        }
    }
}

impl Tagger {
    /// Trains `crf`, and also gives the tag of each token of `text` under the same weights before
    /// they are pruned and rounded, by an exhaustive search. For the project's own measurements.
    #[doc(hidden)]
    pub fn train_beside_exact(
        corpus: &Corpus,
        text: &Corpus,
    ) -> Result<(Self, Vec<TagId>), TrainError> {
        if corpus.token_count() == 0 {
            return Err(TrainError::Empty);
        }
        let corpus = corpus.ranked();
        let mut model = Trained::new(&corpus, &TrainOptions::default());
        let examples = Examples::new(text, &model.profiles, &mut model.features);
        let (crf, width) = (model.compile(), model.states.width());
        let (mut decoder, mut spelling, mut tags) =
            (Decoder::new(), Spelling::default(), Vec::new());
        for sentence in text.ranges() {
            let mut scores = vec![0.0; sentence.len() * width];
            for (at, scores) in sentence.clone().zip(scores.chunks_mut(width)) {
                let rows = examples.rows(&sentence, at).concat();
                dispatch!(Level::new(), simd => sum_rows(simd, scores, &model.weights, &rows));
            }
            let path = decoder.viterbi(&Plain { model: &model, scores: &scores });
            for (&word, &state) in
                text.tokens[sentence].iter().zip(path.map_or(&[][..], |path| path.states))
            {
                spelling.read(text.words.name(word));
                tags.push(crf.tag_of(spelling.exact, state as usize));
            }
        }
        Ok((Self::new(Method::Crf, corpus.column, corpus.tags.clone(), Arc::new(crf)), tags))
    }
}
