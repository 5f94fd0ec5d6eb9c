//! The trellis of one sentence, laid out for people to read.

use markov_core::trellis::{Decoder, Posteriors};

use crate::model::TagTrellis;
use crate::{TagId, Tagging};

/// Why a sentence got its tags; see [`Tagger::explain`](crate::Tagger::explain).
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// One for each word.
    pub columns: Vec<ExplainedWord>,
    /// The best ways to tag the sentence, best first.
    pub taggings: Vec<Tagging>,
    /// For each of those, the part of its score that is owed to the words.
    pub emissions: Vec<f64>,
    /// Whether the scores are an HMM's log-probabilities, rather than weights that only compare.
    pub generative: bool,
}

/// One column of the trellis.
#[derive(Clone, Debug, PartialEq)]
pub struct ExplainedWord {
    /// The word.
    pub word: String,
    /// Whether training met it.
    pub known: bool,
    /// The tags that some path reaches, in the order of their numbers.
    pub cells: Vec<Cell>,
    /// The tag on the best path.
    pub chosen: TagId,
    /// What else bore on the choice, such as a rule or the lexicon.
    pub notes: Vec<String>,
}

/// One tag of one word, with the best path that ends there. Scores are natural logarithms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The tag.
    pub tag: TagId,
    /// The score of that path.
    pub score: f64,
    /// The tag that it gives the word before.
    pub from: Option<TagId>,
    /// What the words add in its last step.
    pub emission: f64,
    /// What the tags add in its last step.
    pub transition: f64,
    /// The probability that the word has this tag, given the whole sentence.
    pub posterior: f64,
}

/// The cells of each word. Where several states stand for one tag, the best one is shown.
pub(crate) fn cells(
    words: usize,
    trellis: &impl TagTrellis,
    posteriors: &Posteriors<'_, f64>,
) -> Vec<Vec<Cell>> {
    let mut decoder = Decoder::new();
    if decoder.viterbi(trellis).is_err() {
        return Vec::new();
    }
    let (mut columns, mut previous, mut totals) = (Vec::new(), &[0.0][..], vec![0.0]);
    for (column, scores) in decoder.best_scores(trellis).take(words).enumerate() {
        let mut cells: Vec<Cell> = Vec::new();
        // A step may have taken an offset off `scores`, so whole paths are summed again.
        let mut reached = vec![f64::NEG_INFINITY; scores.len()];
        for state in (0..scores.len()).filter(|&state| scores[state].is_finite()) {
            let (source, mut step) = (trellis.best_source(column, previous, state), 0.0);
            trellis.arcs_into(column, state, |from, score| {
                step = if from == source { score } else { step }
            });
            reached[state] = totals[source] + step;
            let emission = trellis.emission(column, source, state);
            cells.push(Cell {
                tag: trellis.tag(column, state),
                score: reached[state],
                from: column.checked_sub(1).map(|before| trellis.tag(before, source)),
                emission,
                transition: step - emission,
                posterior: posteriors.column(column)[state],
            });
        }
        cells.sort_by(|a, b| a.tag.cmp(&b.tag).then(b.score.total_cmp(&a.score)));
        let merged = |same: &[Cell]| Cell {
            posterior: same.iter().map(|cell| cell.posterior).sum::<f64>().min(1.0),
            ..same[0]
        };
        columns.push(cells.chunk_by(|a, b| a.tag == b.tag).map(merged).collect());
        (previous, totals) = (scores, reached);
    }
    columns
}
