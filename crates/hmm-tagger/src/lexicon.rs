//! Dictionaries of legal tags.

use std::io;

use markov_core::Alphabet;
use markov_core::io::{FileError, Input};
use markov_core::model_file::ModelReader;

use crate::model::Writer;
use crate::rows::{Rows, StoredRows};
use crate::tally::Weighted;
use crate::text::word_and_tag;
use crate::word_table::WordTable;
use crate::words::normalized;
use crate::{TagId, Tagset, TrainError, tags};

/// The tags that words may take. A word matches in its exact letter case, and one that is not
/// listed may take any tag.
///
/// ```
/// use hmm_tagger::{Input, Lexicon};
///
/// let lexicon = Lexicon::read(&mut Input::from_text("legal.tsv", "flies\tNOUN\tVERB\n"))?;
/// assert!(lexicon.tags_of("flies").eq(["NOUN", "VERB"]));
/// # Ok::<(), hmm_tagger::FileError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Lexicon {
    pub(crate) words: Alphabet,
    pub(crate) tags: Tagset,
    /// Each word's tags, of which there is at least one, in the order of first mention.
    pub(crate) legal: Vec<Vec<TagId>>,
}

impl Lexicon {
    /// Reads HunPos's layout: on each line a word and its tags, with tabs between them. A word
    /// that stands on several lines gets the tags of them all.
    ///
    /// # Errors
    ///
    /// The file cannot be read, is empty, or has a line without a word and a tag, or with a count.
    pub fn read(input: &mut Input<'_>) -> Result<Self, FileError> {
        let mut lexicon = Self::default();
        while let Some(line) = input.next_line()? {
            let (word, tags) = line.text.split_once('\t').unwrap_or((line.text, ""));
            let (word, tags) = (word.trim_ascii(), tags.split_ascii_whitespace());
            let [content, _] = word_and_tag([word, tags.clone().next().unwrap_or_default()]);
            let tags = tags.map(|tag| word_and_tag([word, tag])).map(|[_, tag]| tag);
            let word = &*content;
            match tags.clone().next().as_deref() {
                None if word.is_empty() => {}
                None => {
                    return Err(line.error("expected a word and its tags, with tabs between them"));
                }
                Some(_) if word.is_empty() => {
                    return Err(line.error("the tags have no word before them"));
                }
                Some(tag) if lexicon.is_empty() && is_header(word, tag) => {}
                Some(_) if tags.clone().any(|tag| tag == "_") => {
                    return Err(
                        line.error("\"_\" is no tag; expected a word and its tags, not CoNLL-U")
                    );
                }
                Some(tag) if !is_number(tag) && tags.clone().any(|tag| is_number(&tag)) => {
                    return Err(line.error(
                        "expected tags alone after the word, found a count or a probability",
                    ));
                }
                Some(_) => lexicon.insert(word, tags).map_err(|error| line.error(error))?,
            }
        }
        if lexicon.is_empty() {
            return Err(input.error("the lexicon has no words"));
        }
        if lexicon.looks_swapped() {
            return Err(input.error("the tags stand before the words; put each word first"));
        }
        Ok(lexicon)
    }

    /// Whether a few names in capitals have many tags, most of them in lower case.
    fn looks_swapped(&self) -> bool {
        let is_lower = |name: &&str| name.contains(char::is_lowercase);
        let lower_tags = self.tags.names().filter(is_lower).count();
        lower_tags > 2 * self.len().max(10) && !self.words.names().any(|word| is_lower(&word))
    }

    /// Makes `tags` legal for `word`, beside any that already are.
    ///
    /// # Errors
    ///
    /// The lexicon would have over [`MAX_TAGS`](crate::MAX_TAGS) tags.
    pub fn insert(
        &mut self,
        word: &str,
        tags: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<(), TrainError> {
        let word = normalized(word);
        for tag in tags {
            let tag = tags::intern(&mut self.tags, tag.as_ref())?;
            let word = self.words.intern(&word) as usize;
            self.legal.resize(self.words.len(), Vec::new());
            if !self.legal[word].contains(&tag) {
                self.legal[word].push(tag);
            }
        }
        Ok(())
    }

    /// The legal tags of `word`; none if it is not listed.
    pub fn tags_of(&self, word: &str) -> impl Iterator<Item = &str> {
        let legal = self.words.id(&normalized(word)).map(|word| &self.legal[word as usize]);
        legal.into_iter().flatten().map(|&tag| self.tags.name(tag))
    }

    /// Every tag that is legal for some word.
    pub fn tags(&self) -> &Tagset {
        &self.tags
    }

    /// Each word's n tags, at 1/n each.
    pub(crate) fn shares(&self) -> Rows<Weighted> {
        let share = |tags: &[TagId], tag| Weighted::new(tag, 1.0 / tags.len() as f32);
        self.legal.iter().map(|tags| tags.iter().map(move |&tag| share(tags, tag))).collect()
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether no word is listed.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}

fn is_number(cell: &str) -> bool {
    cell.starts_with(|first: char| first.is_ascii_digit())
        && cell.replace(',', ".").parse::<f64>().is_ok()
}

fn is_header(word: &str, tag: &str) -> bool {
    let is_any =
        |text: &str, names: &[&str]| names.iter().any(|name| text.eq_ignore_ascii_case(name));
    // POS in capitals is a Penn tag, but never of these words.
    is_any(word, &["word", "form", "token"])
        && is_any(tag, &["tag", "tags", "tag1", "pos", "upos", "xpos"])
}

/// A lexicon in a tagger's own numbers.
#[derive(Clone)]
pub(crate) struct Legal {
    pub(crate) words: WordTable,
    /// In rising order, and never empty.
    pub(crate) tags: StoredRows<TagId>,
}

impl Legal {
    /// Takes the entries of `lexicon`, then those of `older` for other words. Tags that `tags`
    /// lacks are added to it.
    pub(crate) fn new(
        lexicon: &Lexicon,
        older: Option<&Self>,
        tags: &mut Tagset,
    ) -> Result<Self, TrainError> {
        let ids = lexicon.tags.names().map(|name| tags::intern(tags, name));
        let ids = ids.collect::<Result<Vec<_>, _>>()?;
        let mut words: Vec<_> = lexicon.words.names().collect();
        let (mut rows, mut row) = (Rows::default(), Vec::new());
        for legal in &lexicon.legal {
            row.extend(legal.iter().map(|tag| ids[tag.index()]));
            row.sort_unstable();
            rows.push(row.drain(..));
        }
        if let Some(older) = older {
            for (number, legal) in (0..).zip(older.tags.iter()) {
                let word = older.words.word(number);
                if lexicon.words.id(word).is_none() {
                    words.push(word);
                    rows.push(legal.iter().copied());
                }
            }
        }
        Ok(Self { words: WordTable::new(words), tags: rows.stored() })
    }

    pub(crate) fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        self.words.write(writer)?;
        self.tags.write(writer)
    }

    pub(crate) fn read(reader: &mut ModelReader, tags: usize) -> Result<Self, FileError> {
        let words = WordTable::read(reader)?;
        let valid = |row: &[TagId]| {
            row.is_sorted_by(|a, b| a < b) && row.last().is_some_and(|last| last.index() < tags)
        };
        Ok(Self { tags: StoredRows::read(reader, words.len(), valid)?, words })
    }
}
