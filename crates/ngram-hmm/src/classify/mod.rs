//! Classifying texts with one Markov model for each label.

mod examples;
mod predict;
mod report;

use std::path::Path;

use markov_core::Alphabet;
use markov_core::io::{AtomicFile, FileError, composed};
use markov_core::model_file::{Format, ModelReader, ModelWriter};

pub use self::examples::Examples;
pub use self::predict::{Prediction, Predictor};
pub use self::report::Report;
use crate::error::{Error, Result, within};
use crate::{Counter, Estimate, Model, Options, Smoothing, Unit};

/// The most labels that a classifier may have.
const MAX_LABELS: u64 = 10_000;

/// The most that the labels times the tokens of the vocabulary may come to, since each label's
/// model lists every token.
const MAX_UNIGRAMS: u64 = 50_000_000;

/// Gives a text the label whose model makes it likeliest, weighed by how common the label is.
///
/// ```
/// use ngram_hmm::{Classifier, Examples};
///
/// let mut examples = Examples::default();
/// examples.add("en", "the cat is in the house");
/// examples.add("de", "die Katze ist in dem Haus");
/// let classifier = Classifier::train(&examples, Classifier::options())?;
/// assert_eq!(classifier.predict("the mouse").label, "en");
/// # Ok::<(), ngram_hmm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier {
    /// Sorted by their bytes.
    labels: Alphabet,
    /// How many examples each label had.
    examples: Vec<u64>,
    /// One for each label, all sharing one vocabulary.
    models: Vec<Model>,
}

impl Classifier {
    /// The kind and version of the file format.
    #[doc(hidden)]
    pub const FORMAT: Format = Format { kind: "classifier", version: 1 };

    /// The options that suit spam filtering and language identification.
    pub fn options() -> Options {
        Options {
            order: 4,
            unit: Unit::Letters,
            smoothing: Smoothing::WittenBell,
            ..Options::default()
        }
    }

    /// Trains a model for each label. The vocabulary is always open.
    ///
    /// # Errors
    ///
    /// The options are out of range, or there are fewer than 2 labels or more than 10,000.
    pub fn train(examples: &Examples, options: Options) -> Result<Self> {
        let options = Options { closed: false, ..options };
        let groups = examples.by_label();
        if within(groups.len() as u64, MAX_LABELS, "labels")? < 2 {
            return Err(Error::Labels(groups.len()));
        }
        let mut tokens = Alphabet::<u32>::new();
        let mut number = |text: &str| {
            let mut numbers = Vec::new();
            options
                .unit
                .split_plain((&*composed(text)).into(), |token| numbers.push(tokens.intern(token)));
            numbers
        };
        let numbered: Vec<Vec<_>> =
            groups.values().map(|texts| texts.iter().map(|text| number(text)).collect()).collect();
        within((tokens.len() * groups.len()) as u64, MAX_UNIGRAMS, "pairs of a label and a token")?;
        let mut shared = None;
        let train = |texts: Vec<Vec<u32>>| {
            let mut counter = Counter::with_words(options.clone(), tokens.names())?;
            let ids =
                tokens.names().map(|name| counter.intern(name)).collect::<Result<Vec<_>>>()?;
            for text in texts {
                counter.add_ids(text.iter().map(|&token| ids[token as usize]))?;
            }
            let mut model = counter.train()?;
            model.vocabulary = shared.get_or_insert(model.vocabulary).clone();
            Ok(model)
        };
        Ok(Self {
            labels: groups.keys().collect(),
            examples: groups.values().map(|texts| texts.len() as u64).collect(),
            models: numbered.into_iter().map(train).collect::<Result<_>>()?,
        })
    }

    /// Each label, the number of its training examples, and its model.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = (&str, u64, &Model)> {
        let classes = self.labels.names().zip(&self.examples).zip(&self.models);
        classes.map(|((label, &examples), model)| (label, examples, model))
    }

    /// Saves the classifier.
    ///
    /// # Errors
    ///
    /// Writing fails, which leaves any old file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        AtomicFile::write_with(path, |file| {
            let mut writer = ModelWriter::new(file, Self::FORMAT)?;
            writer.value(&(&self.labels, &self.examples))?;
            self.models[0].write_sections(&mut writer)?;
            let mut others = self.models[1..].iter().map(Estimate::from);
            others.try_for_each(|model| model.write_levels(&mut writer))?;
            writer.finish().map(drop)
        })
    }

    /// Opens a saved classifier.
    ///
    /// # Errors
    ///
    /// The file cannot be read, or holds no valid classifier.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let mut reader = ModelReader::open(path)?;
        reader.expect(Self::FORMAT)?;
        let (labels, examples): (Alphabet, Vec<u64>) = reader.value()?;
        let first = Model::read_sections(&mut reader)?;
        let mut models = vec![first.clone()];
        for _ in 1..labels.len() {
            let (header, vocabulary) = (first.header.clone(), first.vocabulary.clone());
            models.push(Model::read_levels(header, vocabulary, &mut reader)?);
        }
        if labels.len() < 2 || examples.len() != labels.len() || examples.contains(&0) {
            return Err(reader.invalid("its labels and models do not fit together"));
        }
        Ok(Self { labels, examples, models })
    }
}
