//! Reading a corpus a sentence at a time.

use markov_core::io::{Block, Cause, FileError, Input};

use super::record::{LineCounter, ReadOptions, Reader};
use super::{Format, Tokenizer};
use crate::Column;

/// A sentence of a corpus.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sentence<'a> {
    /// The line of its first word.
    pub line: u64,
    /// Its words; at least one.
    pub words: &'a [&'a str],
    /// Each word's tag; `None` where the file has `_` or nothing.
    pub tags: &'a [Option<&'a str>],
    /// The same for CoNLL-U's other column, and empty in any other format.
    pub other: &'a [Option<&'a str>],
}

/// Calls `each` with every sentence of `input`. Without a `format`, the extension decides, then the
/// look of the first lines, and what has no tags is prose. `column` matters to CoNLL-U alone.
///
/// # Errors
///
/// The input is not in that format, or `each` fails, whose error gets the sentence's place.
///
/// ```
/// use hmm_tagger::{Column, Input, text::read_tagged};
///
/// let mut input = Input::from_text("corpus.txt", r"1\/2/CD cup/NN");
/// read_tagged(&mut input, None, Column::Xpos, |sentence| {
///     assert_eq!(sentence.words, ["1/2", "cup"]);
///     assert_eq!(sentence.tags, [Some("CD"), Some("NN")]);
///     Ok(())
/// })?;
/// # Ok::<(), hmm_tagger::FileError>(())
/// ```
pub fn read_tagged(
    input: &mut Input,
    format: Option<Format>,
    column: Column,
    mut each: impl FnMut(Sentence) -> Result<(), Cause>,
) -> Result<(), FileError> {
    let format = match format.or(Format::from_path(input.name())) {
        Some(format) => format,
        None => Format::of_corpus(input.peek()?).unwrap_or(Format::Text),
    };
    tracing::debug!("reading {} as {format}", input.name());
    let options =
        ReadOptions { format, tokenizer: Tokenizer::English, text_field: "text", gaps: false };
    let (mut reader, mut block) = (Reader::default(), Block::default());
    while format.syntax().framing.next_block(input, &mut block, usize::MAX)? {
        let mut lines = LineCounter::new(&block);
        reader.read(&block, options, |record, parsed| {
            parsed.map_err(|fault| fault.in_block(&mut lines))?;
            let text = record.text(&block.text);
            for sentence in record.sentences().filter(|sentence| !sentence.is_empty()) {
                let line = lines.at(record.offset(sentence.start));
                let tags_in = |column| -> Vec<_> {
                    sentence.clone().map(|word| record.tag(text, word, column)).collect()
                };
                let words = record.words[sentence.clone()].iter().map(|word| &text[word.range()]);
                let (words, tags) = (words.collect::<Vec<_>>(), tags_in(column));
                let other =
                    if format.has_both_columns() { tags_in(column.other()) } else { vec![] };
                each(Sentence { line, words: &words, tags: &tags, other: &other })
                    .map_err(|cause| FileError::at(&block.source, line, cause))?;
            }
            Ok(())
        })?;
    }
    Ok(())
}
