//! Taggers that start from a lexicon, with no tagged words.

use std::error::Error;
use std::sync::Arc;

use hmm_se::prelude::*;
use hmm_se::{Alphabet, Categorical, CategoricalHmm, FitOptions, Row, SymbolId, Transitions};

use crate::hmm::Hmm as Counted;
use crate::{Column, Corpus, Lexicon, MAX_K, Method, Tagger, TrainError, TrainOptions, WordBuffer};

/// Later steps still raise the likelihood, but hardly the accuracy.
const BAUM_WELCH_STEPS: usize = 30;

/// `text` has no tagged words.
pub(crate) fn train(text: &Corpus, options: &TrainOptions<'_>) -> Result<Tagger, TrainError> {
    let lexicon = options.lexicon.filter(|lexicon| !lexicon.is_empty()).ok_or(TrainError::Empty)?;
    if text.untagged_count() == 0 {
        if options.unsmoothed {
            let cause = "unsmoothed counting needs text; a lexicon alone has nothing to count";
            return Err(TrainError::Options(cause.into()));
        }
        if options.passes.is_some() {
            tracing::warn!("a lexicon alone has no use for a number of passes");
        }
        return without_text(lexicon, text.column, options);
    }
    let steps = options.passes.unwrap_or(BAUM_WELCH_STEPS);
    let corpus = tag_by_baum_welch(text, lexicon, steps)
        .map_err(|error| TrainError::Options(error.to_string()))?;
    Tagger::train(&corpus, &TrainOptions { passes: None, ..*options })
}

fn without_text(
    lexicon: &Lexicon,
    column: Column,
    options: &TrainOptions<'_>,
) -> Result<Tagger, TrainError> {
    let order = match options.method {
        Method::Bigram => 2,
        Method::Trigram => 3,
        other => {
            return Err(TrainError::Options(format!(
                "{other} needs text to learn from; a lexicon alone is for the method bigram or trigram"
            )));
        }
    };
    let model = Counted::from_lexicon(lexicon, order, options.tag_ngrams)?;
    Tagger::new(options.method, column, lexicon.tags.clone(), Arc::new(model)).with_lexicon(lexicon)
}

fn tag_by_baum_welch(
    text: &Corpus,
    lexicon: &Lexicon,
    steps: usize,
) -> Result<Corpus, Box<dyn Error>> {
    let sentences: Vec<&[SymbolId]> = text.untagged.iter().map(bytemuck::cast_slice).collect();
    let options = FitOptions { max_iterations: steps, restarts: Some(0), ..FitOptions::default() };
    let model = even_model(text, lexicon)?.fit(sentences.iter().copied(), &options)?.model;
    let (mut worker, mut corpus) = (model.worker(), Corpus::new(text.column));
    for sentence in sentences {
        let words = sentence.iter().map(|word| text.words.name(word.0));
        corpus.push(words.zip(
            worker.viterbi(sentence)?.states.iter().map(|&state| model.states().name(state)),
        ))?;
    }
    Ok(corpus)
}

/// The HMM in which each of a word's n tags has the probability 1/n, whatever the context. Words
/// that the lexicon lacks start from the guess of their spelling.
fn even_model(text: &Corpus, lexicon: &Lexicon) -> Result<CategoricalHmm, Box<dyn Error>> {
    let mut counts = vec![0.0; text.words.len()];
    text.untagged.items().iter().for_each(|&word| counts[word as usize] += 1.0);
    let even = without_text(lexicon, text.column, &TrainOptions::new(Method::Bigram))?;
    let (mut worker, mut buffer) = (even.worker(), WordBuffer::default());
    let mut rows: Vec<Row<SymbolId>> = vec![Vec::new(); lexicon.tags.len()];
    for ((word, name), count) in text.words.iter().zip(counts).filter(|&(_, count)| count > 0.0) {
        for tagging in worker.k_best(buffer.fill([name]), &[], MAX_K)? {
            rows[tagging.tags[0].index()].push((SymbolId(word), count * tagging.posterior.prob()));
        }
    }
    let (mut states, mut shares) = (Alphabet::new(), Vec::new());
    for (name, row) in lexicon.tags.names().zip(&mut rows).filter(|(_, row)| !row.is_empty()) {
        let total: f64 = row.iter().map(|entry| entry.1).sum();
        row.iter_mut().for_each(|entry| entry.1 /= total);
        shares.push((states.intern(name), total / text.untagged_count() as f64));
    }
    rows.retain(|row| !row.is_empty());
    let transitions = Transitions::from_rows(states, shares.clone(), vec![shares; rows.len()])?;
    let symbols: Alphabet<SymbolId> = text.words.names().collect();
    Ok(CategoricalHmm::new(transitions, Categorical::from_rows(symbols.into(), rows)?)?)
}
