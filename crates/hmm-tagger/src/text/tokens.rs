//! Raw text in, tagged tokens out.

use std::ops::Range;

use super::Tokenizer;
use super::tokenizer::Splitter;
use crate::{TagError, Tagger, Words, Worker};

/// A tagged piece of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Token<'a> {
    /// The token as the text has it.
    pub text: &'a str,
    /// Its part of speech.
    pub tag: &'a str,
    /// Its bytes in the text.
    pub range: Range<usize>,
}

impl Tagger {
    /// Splits raw text with the model's [`tokenizer`](Self::tokenizer), and tags each sentence.
    ///
    /// # Errors
    ///
    /// The model is unsmoothed, and gives a sentence probability 0.
    ///
    /// ```
    /// use hmm_tagger::{Column, Tagger};
    ///
    /// let tagger = Tagger::english(Column::Upos);
    /// let sentences = tagger.tag_text("It works. We're glad.")?;
    /// let token = &sentences[1][1];
    /// assert_eq!((token.text, token.tag, token.range.clone()), ("'re", "AUX", 12..15));
    /// # Ok::<(), hmm_tagger::TagError>(())
    /// ```
    pub fn tag_text<'a>(&'a self, text: &'a str) -> Result<Vec<Vec<Token<'a>>>, TagError> {
        self.worker().tag_text(text, self.tokenizer())
    }

    /// The rules that suit the model's language: English, unless it has learned thousands of words
    /// and some of the commonest English ones are not among them.
    pub fn tokenizer(&self) -> Tokenizer {
        let is_large =
            || self.facts().iter().any(|&(name, count)| name == "words" && count >= 2000);
        let is_english = ["which", "would", "have", "they"].iter().all(|word| self.knows(word));
        if !is_english && is_large() { Tokenizer::Unicode } else { Tokenizer::English }
    }
}

impl<'a> Worker<'a> {
    /// As [`Tagger::tag_text`], with a choice of rules.
    ///
    /// # Errors
    ///
    /// The model is unsmoothed, and gives a sentence probability 0.
    pub fn tag_text<'t>(
        &mut self,
        text: &'t str,
        tokenizer: Tokenizer,
    ) -> Result<Vec<Vec<Token<'t>>>, TagError>
    where
        'a: 't,
    {
        let (names, mut sentences) = (self.tagger().tags(), Vec::new());
        let (mut splitter, mut tags) = (Splitter::new(tokenizer, text), Vec::new());
        while let Some(offset) = splitter.next_passage() {
            self.best_each(
                Words::new(&text[offset..], &splitter.tokens),
                &splitter.ends,
                &mut tags,
            )?;
            let mut tags = tags.drain(..);
            for spans in splitter.sentences() {
                let tokens = spans.iter().zip(&mut tags).map(|(span, tag)| {
                    let range = offset + span.start as usize..offset + span.end as usize;
                    Token { text: &text[range.clone()], tag: names.name(tag), range }
                });
                sentences.push(tokens.collect());
            }
        }
        Ok(sentences)
    }
}
