//! A trained tagger, and its file.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use hmm_convert::Form;
use markov_core::handwritten::Source;
use markov_core::io::{AtomicFile, FileError};
use markov_core::model_file::{Format, ModelReader, ModelWriter};

use crate::baseline::Baseline;
use crate::brill::Brill;
use crate::crf::Crf;
use crate::handwritten::Handwritten;
use crate::hmm::Hmm;
use crate::lexicon::Legal;
use crate::model::Model;
use crate::tags::look_alikes;
use crate::words::normalized;
use crate::{
    Column, Corpus, Explanation, Lexicon, MAX_TAGS, Method, TagError, Tagset, TrainError,
    TrainOptions, WordBuffer, Worker,
};

/// A part-of-speech tagger. It is immutable, so threads share it, each with its own [`Worker`].
#[derive(Clone)]
pub struct Tagger {
    method: Method,
    column: Column,
    tags: Tagset,
    /// How many of the tags the model knows. The rest come from the lexicon alone.
    pub(crate) learned_tags: usize,
    pub(crate) model: Arc<dyn Model>,
    pub(crate) legal: Option<Legal>,
}

/// A file's first section. The model's own follow, then the lexicon's.
#[derive(serde::Serialize, serde::Deserialize)]
struct Header {
    method: Method,
    column: Column,
    tags: Vec<String>,
    learned_tags: usize,
    has_lexicon: bool,
}

impl Tagger {
    /// What a tagger's file says that it is.
    #[doc(hidden)]
    pub const FORMAT: Format = Format { kind: "tagger", version: 2 };

    /// Learns from tagged sentences or, if there are none, from a lexicon and any untagged ones.
    ///
    /// # Errors
    ///
    /// There is nothing to learn from, or the options do not suit the method or the corpus.
    pub fn train(corpus: &Corpus, options: &TrainOptions<'_>) -> Result<Self, TrainError> {
        options.check()?;
        if corpus.token_count() == 0 {
            return crate::dictionary::train(corpus, options);
        }
        if options.passes.is_some() && options.method != Method::Crf {
            tracing::warn!("{} has no use for a number of passes", options.method);
        }
        let corpus = &corpus.ranked();
        if let Some([usual, rarer]) = look_alikes(&corpus.tags) {
            tracing::warn!("{usual:?} and {rarer:?} are learned as different tags");
        }
        let baseline = || -> Result<_, TrainError> {
            let unknown_tag = options.unknown_tag_in(&corpus.tags)?;
            Ok(Baseline::new(&corpus.words, &corpus.tag_counts(), corpus.tags.len(), unknown_tag))
        };
        let model: Arc<dyn Model> = match options.method {
            Method::Baseline => Arc::new(baseline()?),
            Method::Bigram => Arc::new(Hmm::train(corpus, 2, options)?),
            Method::Trigram => Arc::new(Hmm::train(corpus, 3, options)?),
            Method::Brill => Arc::new(Brill::train(baseline()?, corpus, options)),
            Method::Crf => Arc::new(Crf::train(corpus, options)),
            Method::Handwritten => unreachable!("the options were checked"),
        };
        let tagger = Self::new(options.method, corpus.column, corpus.tags.clone(), model);
        options.lexicon.into_iter().try_fold(tagger, Self::with_lexicon)
    }

    pub(crate) fn new(method: Method, column: Column, tags: Tagset, model: Arc<dyn Model>) -> Self {
        Self { method, column, learned_tags: tags.len(), tags, model, legal: None }
    }

    /// The same tagger, held to the lexicon's tags for the words that it lists. Entries of a
    /// lexicon that it already has stay, for other words.
    ///
    /// A tag that the model never learned is given only to words with no other legal tag.
    ///
    /// # Errors
    ///
    /// The model knows none of the lexicon's tags, or together they have too many.
    pub fn with_lexicon(mut self, lexicon: &Lexicon) -> Result<Self, TrainError> {
        let foreign: Vec<_> =
            lexicon.tags.names().filter(|name| self.tags.id(name).is_none()).collect();
        if let Some(&example) = foreign.first() {
            if foreign.len() == lexicon.tags.len() {
                return Err(TrainError::ForeignLexicon(example.into()));
            }
            tracing::warn!(
                "the model has not learned {} of the lexicon's tags, such as {example:?}",
                foreign.len()
            );
        }
        self.legal = Some(Legal::new(lexicon, self.legal.as_ref(), &mut self.tags)?);
        Ok(self)
    }

    /// Opens a trained model, or a hand-written HMM of any form, whose states become the tags.
    ///
    /// # Errors
    ///
    /// The file cannot be read, or holds no valid tagger.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_source(Source::open(path, None)?)
    }

    /// Like [`load`](Self::load), for a file that is already open.
    ///
    /// # Errors
    ///
    /// The file holds no valid tagger or HMM.
    pub fn from_source(source: Source) -> Result<Self, FileError> {
        match source {
            Source::Binary(reader) if Form::of_kind(reader.kind()).is_none() => Self::read(reader),
            source => {
                let name = source.error("").name().to_owned();
                let (model, tags) = Handwritten::new(&hmm_convert::Model::from_source(source)?)
                    .map_err(|cause| FileError::new(name, cause))?;
                Ok(Self::new(Method::Handwritten, Column::of(&tags), tags, Arc::new(model)))
            }
        }
    }

    /// Takes a tagger from an opened binary file.
    ///
    /// # Errors
    ///
    /// The file holds no valid tagger.
    pub fn read(mut reader: ModelReader) -> Result<Self, FileError> {
        reader.expect(Self::FORMAT)?;
        let Header { method, column, tags, learned_tags, has_lexicon } = reader.value()?;
        if tags.len() > MAX_TAGS || !(1..=tags.len()).contains(&learned_tags) {
            return Err(reader.invalid("its number of tags is out of range"));
        }
        let tags = Tagset::from_distinct(tags).map_err(|error| reader.invalid(error))?;
        let model: Arc<dyn Model> = match method {
            Method::Baseline => Arc::new(Baseline::read(&mut reader, learned_tags)?),
            Method::Bigram => Arc::new(Hmm::read(&mut reader, learned_tags, 2)?),
            Method::Trigram => Arc::new(Hmm::read(&mut reader, learned_tags, 3)?),
            Method::Brill => Arc::new(Brill::read(&mut reader, learned_tags)?),
            Method::Crf => Arc::new(Crf::read(&mut reader, learned_tags)?),
            Method::Handwritten => Arc::new(Handwritten::read(&mut reader, learned_tags)?),
        };
        let legal = has_lexicon.then(|| Legal::read(&mut reader, tags.len())).transpose()?;
        Ok(Self { method, column, tags, learned_tags, model, legal })
    }

    /// Saves the model. A failure leaves any older file as it was.
    ///
    /// # Errors
    ///
    /// The file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        AtomicFile::write_with(path, |file| self.write(file))
    }

    /// Writes the bytes of the model's file.
    ///
    /// # Errors
    ///
    /// The stream fails.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = ModelWriter::new(out, Self::FORMAT)?;
        let Self { method, column, learned_tags, .. } = *self;
        let (tags, has_lexicon) =
            (self.tags.names().map(String::from).collect(), self.legal.is_some());
        writer.value(&Header { method, column, tags, learned_tags, has_lexicon })?;
        self.model.write(&mut writer)?;
        self.legal.iter().try_for_each(|legal| legal.write(&mut writer))?;
        writer.finish().map(drop)
    }

    /// The best tag for each word of a sentence. For many sentences, a [`worker`](Self::worker)
    /// is faster.
    ///
    /// # Errors
    ///
    /// The model is unsmoothed, and gives the sentence probability 0.
    pub fn tag(&self, words: &[impl AsRef<str>]) -> Result<Vec<&str>, TagError> {
        let (mut worker, mut buffer) = (self.worker(), WordBuffer::default());
        Ok(worker.best(buffer.fill(words), &[])?.iter().map(|&tag| self.tags.name(tag)).collect())
    }

    /// The trellis of a sentence, with its `k` best taggings, of which there is at least one.
    ///
    /// # Errors
    ///
    /// As for [`Worker::k_best`].
    pub fn explain(&self, words: &[impl AsRef<str>], k: usize) -> Result<Explanation, TagError> {
        self.worker().explain(WordBuffer::default().fill(words), k)
    }

    /// Scratch space for one thread.
    pub fn worker(&self) -> Worker<'_> {
        Worker::new(self)
    }

    /// How the model was made.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The CoNLL-U column that the tags belong in.
    pub fn column(&self) -> Column {
        self.column
    }

    /// The tags that the tagger can give.
    pub fn tags(&self) -> &Tagset {
        &self.tags
    }

    /// Whether training met this word, in this letter case.
    pub fn knows(&self, word: &str) -> bool {
        self.model.knows(&normalized(word))
    }

    /// The model's sizes, such as its number of `words`, each under its name.
    #[doc(hidden)]
    pub fn facts(&self) -> Vec<(&'static str, usize)> {
        let lexicon = self.legal.as_ref().map(|legal| ("lexicon_words", legal.words.len()));
        self.model.facts().into_iter().chain(lexicon).collect()
    }

    /// The rules of a `brill` model in words, in the order in which they apply.
    pub fn rules(&self) -> Vec<String> {
        self.model.rules(&self.tags)
    }
}

impl fmt::Debug for Tagger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Tagger({}, {} {} tags)", self.method, self.tags.len(), self.column)
    }
}
