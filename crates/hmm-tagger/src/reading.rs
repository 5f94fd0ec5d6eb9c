//! Filling a corpus, or an evaluation, from a file.

use markov_core::io::{FileError, Input};

use crate::text::{Format, Sentence, read_tagged};
use crate::{Column, Corpus, Evaluator, tags};

/// How many words of a file have tags.
#[derive(Default)]
struct Coverage {
    words: usize,
    tagged: usize,
    tagged_in_other_column: bool,
    /// Whether each word has a line of its own.
    is_vertical: bool,
    /// The first word without a tag, and its line, except in CoNLL-U, which may have gaps.
    first_gap: Option<(u64, String)>,
}

impl Coverage {
    fn new(input: &Input<'_>, format: Option<Format>) -> Self {
        let is_vertical = format.or(Format::from_path(input.name())) == Some(Format::Vertical);
        Self { is_vertical, ..Self::default() }
    }

    fn add(&mut self, Sentence { line, words, tags, other, .. }: Sentence<'_>) {
        self.words += tags.len();
        self.tagged += tags.iter().flatten().count();
        self.tagged_in_other_column |= other.iter().any(Option::is_some);
        if other.is_empty() && self.first_gap.is_none() {
            let line_of = |gap: usize| if self.is_vertical { line + gap as u64 } else { line };
            self.first_gap =
                tags.iter().position(Option::is_none).map(|gap| (line_of(gap), words[gap].into()));
        }
    }

    /// Refuses a file whose tags are all in the other column, or that lacks some by mistake.
    fn check(&self, input: &Input<'_>, column: Column, advice: &str) -> Result<(), FileError> {
        let [name, other] = [column, column.other()].map(|column| column.name().to_uppercase());
        if self.tagged == 0 && self.tagged_in_other_column {
            return Err(input
                .error(format!("the {name} column is all \"_\", but {other} has tags; {advice}")));
        }
        if (1..self.words).contains(&self.tagged) {
            if let Some((line, word)) = &self.first_gap {
                return Err(FileError::at(
                    input.name(),
                    *line,
                    format!("the word {word:?} has no tag"),
                ));
            }
            let (file, gaps) = (input.name(), self.words - self.tagged);
            tracing::warn!(
                "{file}: left out {gaps} of {} words, whose {name} is \"_\"",
                self.words
            );
        }
        Ok(())
    }
}

impl Corpus {
    /// Adds a file's sentences. Without a `format`, the file's name or first line decides.
    ///
    /// A sentence with no tags is kept as [untagged text](Self::push_untagged). One in CoNLL-U
    /// with gaps is cut at each of them.
    ///
    /// # Errors
    ///
    /// The file is malformed, has too many tags, or has tags only in CoNLL-U's other column.
    pub fn read(&mut self, input: &mut Input<'_>, format: Option<Format>) -> Result<(), FileError> {
        let (mut coverage, column) = (Coverage::new(input, format), self.column);
        let mut others =
            if self.tokens.is_empty() { Some(Default::default()) } else { self.other.take() };
        let read = read_tagged(input, format, column, |sentence| {
            let (words, tags, other) = (sentence.words, sentence.tags, sentence.other);
            coverage.add(sentence);
            let mut start = 0;
            for run in tags.split(Option::is_none) {
                let places = start..start + run.len();
                start = places.end + 1;
                self.push(words[places.clone()].iter().zip(run.iter().flatten()))?;
                others = others.take().and_then(|(mut names, mut labels): (_, Vec<_>)| {
                    for place in places {
                        labels.push(tags::intern(&mut names, (*other.get(place)?)?).ok()?);
                    }
                    Some((names, labels))
                });
            }
            if tags.iter().all(Option::is_none) {
                self.push_untagged(words);
            }
            Ok(())
        });
        self.other =
            others.filter(|(_, labels)| !labels.is_empty() && labels.len() == self.tokens.len());
        read?;
        tracing::debug!(
            file = input.name(),
            words = coverage.words,
            tags = self.tags.len(),
            "read"
        );
        coverage.check(input, column, &format!("try --column {}", column.other()))
    }
}

impl Evaluator<'_> {
    /// Adds a file's sentences, on all threads. Without a `format`, the file's name or first line decides.
    ///
    /// # Errors
    ///
    /// The file is malformed, or has words but no tags for them in the tagger's column.
    pub fn read(&mut self, input: &mut Input<'_>, format: Option<Format>) -> Result<(), FileError> {
        let (mut coverage, column) = (Coverage::new(input, format), self.tagger().column());
        self.add_all(|add| {
            read_tagged(input, format, column, |sentence| {
                coverage.add(sentence);
                add(sentence);
                Ok(())
            })
        })?;
        coverage.check(
            input,
            column,
            &format!("use a model of {} tags, with --tagset or --model", column.other()),
        )?;
        if coverage.words > 0 && coverage.tagged == 0 {
            return Err(input.error("the words have no gold tags"));
        }
        Ok(())
    }
}
