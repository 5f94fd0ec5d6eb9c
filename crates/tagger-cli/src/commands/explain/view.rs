//! What is worth showing of an explanation, by name. Every rendering starts from this.

use hmm_tagger::{Explanation, TagId, Tagset};
use markov_core::LogProb;
use serde::Serialize;

use crate::draw::short;
use crate::output;

/// Scores are natural logarithms: of probabilities if the model is `generative`, else of weights.
#[derive(Serialize)]
pub(super) struct View<'a> {
    pub(super) generative: bool,
    pub(super) words: Vec<Word<'a>>,
    pub(super) paths: Vec<Path<'a>>,
    pub(super) why: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    pub(super) tag: &'a str,
    pub(super) known: bool,
    /// The chosen tag, then the others from the likeliest down.
    pub(super) cells: Vec<Cell<'a>>,
    pub(super) notes: &'a [String],
}

#[derive(Serialize)]
pub(super) struct Cell<'a> {
    pub(super) tag: &'a str,
    pub(super) from: Option<&'a str>,
    pub(super) transition: f64,
    pub(super) emission: f64,
    pub(super) score: f64,
    pub(super) posterior: f64,
}

#[derive(Serialize)]
pub(super) struct Path<'a> {
    pub(super) tags: Vec<&'a str>,
    pub(super) score: f64,
    pub(super) posterior: f64,
}

impl<'a> View<'a> {
    pub(super) fn new(explanation: &'a Explanation, tags: &'a Tagset, top: usize) -> Self {
        let name = |tag: TagId| tags.name(tag);
        let words = explanation.columns.iter().enumerate().map(|(position, column)| {
            let mut cells: Vec<_> = column.cells.iter().collect();
            cells.sort_by(|a, b| b.posterior.total_cmp(&a.posterior));
            cells.sort_by_key(|cell| cell.tag != column.chosen);
            let on_a_path =
                |tag| explanation.taggings.iter().take(2).any(|path| path.tags[position] == tag);
            let shown = cells
                .into_iter()
                .enumerate()
                .filter(|(rank, cell)| *rank < top || on_a_path(cell.tag));
            let cells = shown.map(|(_, cell)| Cell {
                tag: name(cell.tag),
                from: cell.from.map(name),
                transition: cell.transition,
                emission: cell.emission,
                score: cell.score,
                posterior: cell.posterior,
            });
            let (text, known, notes) = (&column.word, column.known, &column.notes);
            Word { text, tag: name(column.chosen), known, cells: cells.collect(), notes }
        });
        let paths = explanation.taggings.iter().map(|tagging| Path {
            tags: tagging.tags.iter().copied().map(name).collect(),
            score: tagging.score,
            posterior: tagging.posterior.prob(),
        });
        let (generative, why) = (explanation.generative, Vec::new());
        let view = Self { generative, words: words.collect(), paths: paths.collect(), why };
        Self { why: view.why(&explanation.emissions), ..view }
    }

    /// A score as people know it from textbooks: a probability if it is one.
    pub(super) fn score(&self, score: f64) -> String {
        if !self.generative {
            return format!("{:.2}", score + 0.0);
        }
        let exponent = LogProb::from_ln(score).log10().floor();
        if exponent > -300.0 || !exponent.is_finite() {
            return short(score.exp());
        }
        format!("{}e{exponent}", short(10_f64.powf(LogProb::from_ln(score).log10() - exponent)))
    }

    /// Sets the best path against the next, given what the words add to each.
    fn why(&self, emissions: &[f64]) -> Vec<String> {
        let ([best, next, ..], [best_words, next_words, ..]) = (&self.paths[..], emissions) else {
            return vec!["No other path is possible.".into()];
        };
        let pairs = self.words.iter().zip(best.tags.iter().zip(&next.tags));
        let changes = pairs.filter(|(_, (ours, theirs))| ours != theirs);
        let changes = changes.map(|(word, (ours, theirs))| {
            format!("\"{}\" as {theirs} instead of {ours}", word.text)
        });
        let (lead, by_words) = (best.score - next.score, best_words - next_words);
        let verdict = match factor(lead) {
            Some(factor) => format!("The best path is {factor} times as likely as the next"),
            None => "The best path is about as likely as the next".into(),
        };
        let side = |subject: &str, lead: f64| match factor(lead) {
            Some(factor) if lead > 0.0 => {
                format!("{subject} favour the best path by a factor of {factor}.")
            }
            Some(factor) => format!("{subject} favour the next path by a factor of {factor}."),
            None => format!("{subject} favour neither."),
        };
        let lines = [
            format!("{verdict}, which tags {}.", changes.collect::<Vec<_>>().join(" and ")),
            side("The words (emissions)", by_words),
            side("The neighbouring tags (transitions)", lead - by_words),
        ];
        lines.iter().map(|line| output::printable(line)).collect()
    }
}

/// The ratio that a difference of scores stands for, unless it rounds to 1.
fn factor(lead: f64) -> Option<String> {
    Some(short(lead.abs().exp())).filter(|factor| factor != "1")
}
