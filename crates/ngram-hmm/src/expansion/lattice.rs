//! The lazy expansion: only the histories that some choices of words can reach.

use foldhash::HashMap;
use markov_core::LogProb;
use markov_core::trellis::{Decoder, Summer, Trellis};

use crate::error::{Result, within};
use crate::{Context, Model, WordId};

/// The model's hidden Markov model over one sentence, where each position offers some words with
/// the likelihood of what was observed there, as in speech recognition or spelling correction.
///
/// Its size goes by the choices and not by the vocabulary. It is a [`Trellis`], with a column for
/// each position and one for `</s>`, so k-best paths and posteriors run on it too.
///
/// ```
/// use ngram_hmm::{Counter, LogProb};
///
/// let mut counter = Counter::new(Default::default())?;
/// counter.add_line("their cat is there")?;
/// let model = counter.train()?;
/// let heard = ["there their", "cat", "is", "there their"]
///     .map(|words| words.split(' ').map(|word| (model.word(word), LogProb::CERTAIN)));
/// let (best, _) = model.lattice(heard, 1000)?.best().unwrap();
/// assert_eq!(best, ["their", "cat", "is", "there"].map(|word| model.word(word)));
/// # Ok::<(), ngram_hmm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lattice {
    columns: Vec<Column>,
}

#[derive(Clone, Debug, Default)]
struct Column {
    /// Each state's last word and history.
    states: Vec<(WordId, Context)>,
    /// From a state of the column before, to one of this, with a natural logarithm.
    arcs: Vec<(u32, u32, f64)>,
}

impl Model {
    /// Expands the histories that the choices at each position reach. A word that is offered
    /// twice at one position, as `<unk>` may be, gets the sum of its likelihoods.
    ///
    /// # Errors
    ///
    /// There are more than `max_arcs` arcs.
    pub fn lattice(
        &self,
        positions: impl IntoIterator<Item: IntoIterator<Item = (WordId, LogProb)>>,
        max_arcs: usize,
    ) -> Result<Lattice> {
        let (start, end) = ([(WordId::START, self.start())], vec![(WordId::END, LogProb::CERTAIN)]);
        let (mut columns, mut numbers, mut arcs) = (Vec::<Column>::new(), HashMap::default(), 0);
        for mut choices in positions.into_iter().map(Vec::from_iter).chain([end]) {
            choices.sort_by_key(|&(word, _)| word);
            choices.dedup_by(|twin, kept| {
                kept.1 = if twin.0 == kept.0 { kept.1.plus(twin.1) } else { kept.1 };
                twin.0 == kept.0
            });
            let sources = columns.last().map_or(&start[..], |column| &column.states);
            let more = sources.len() as u64 * choices.len() as u64;
            arcs = within(arcs + more, max_arcs.min(u32::MAX as usize) as u64, "arcs")?;
            let mut column = Column::default();
            for (&(_, context), from) in sources.iter().zip(0..) {
                for &(word, likelihood) in &choices {
                    let (log_prob, next) = self.step(context, word);
                    let to = *numbers.entry((word, next)).or_insert_with(|| {
                        column.states.push((word, next));
                        column.states.len() as u32 - 1
                    });
                    column.arcs.push((from, to, (log_prob * likelihood).ln()));
                }
            }
            numbers.clear();
            columns.push(column);
        }
        Ok(Lattice { columns })
    }
}

impl Lattice {
    /// The word on the arcs into a state of a column, and the context after it.
    pub fn state(&self, column: usize, state: usize) -> Option<(WordId, Context)> {
        self.columns.get(column)?.states.get(state).copied()
    }

    /// The probability of the observations, summed over all the choices.
    pub fn total(&self) -> LogProb {
        Summer::new().forward(self).map_or(LogProb::IMPOSSIBLE, LogProb::from_ln)
    }

    /// The likeliest word for each position, and the probability of those words and the
    /// observations together; `None` if no choice is possible.
    pub fn best(&self) -> Option<(Vec<WordId>, LogProb)> {
        let mut decoder = Decoder::new();
        let path = decoder.viterbi(self).ok()?;
        let words = self
            .columns
            .iter()
            .zip(path.states)
            .map(|(column, &state)| column.states[state as usize].0);
        Some((words.take(self.columns.len() - 1).collect(), LogProb::from_ln(path.score)))
    }
}

impl Trellis for Lattice {
    type Score = f64;

    fn columns(&self) -> usize {
        self.columns.len()
    }

    fn width(&self, column: usize) -> usize {
        self.columns[column].states.len()
    }

    #[inline]
    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        for &(from, to, score) in &self.columns[column].arcs {
            visit(from as usize, to as usize, score);
        }
    }
}
