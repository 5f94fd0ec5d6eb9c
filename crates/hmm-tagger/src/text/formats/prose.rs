//! Raw text: running prose, or a sentence a line.

use super::{Syntax, conllu, jsonl};
use crate::Span;
use crate::text::MAX_TOKEN_BYTES;
use crate::text::framing::Framing;
use crate::text::record::{Fault, Record, Source};

pub(super) static TEXT: Syntax = Syntax::new("text", Framing::Passage, parse_passage);
pub(super) static LINES: Syntax = Syntax::new("lines", Framing::Line, parse_line);

fn parse_passage(source: &mut Source, start: usize, record: &mut Record) -> Result<usize, Fault> {
    let (block, tokenizer) = (source.block, source.options.tokenizer);
    let end = take_prose(source, Framing::Passage, start, record)?;
    if end - start > MAX_TOKEN_BYTES {
        let run = block.text[start..end].trim_ascii_end().rsplit([' ', '\t', '\n']).next();
        if run.is_some_and(|run| run.len() > MAX_TOKEN_BYTES) {
            let limit = MAX_TOKEN_BYTES >> 20;
            let cause = format!("text without white space is over the token limit of {limit} MiB");
            return Err(Fault::new(end - 1, cause));
        }
    }
    tokenizer.push_passage(block, start..end, &mut record.words, &mut record.ends);
    Ok(end)
}

fn parse_line(source: &mut Source, start: usize, record: &mut Record) -> Result<usize, Fault> {
    let end = take_prose(source, Framing::Line, start, record)?;
    source.options.tokenizer.push_tokens(source.block, start..end, &mut record.words);
    record.end_sentence();
    Ok(end)
}

/// Notes the record's text and gives its end, unless it is a treebank or JSON that would be read as
/// words.
#[inline]
pub(super) fn take_prose(
    source: &Source,
    framing: Framing,
    start: usize,
    record: &mut Record,
) -> Result<usize, Fault> {
    let text = source.block.text;
    let end = framing.end(text, start);
    if source.block.has_tabs
        && let Some(line) = text[start..end].lines().find(|line| conllu::is_word_line(line))
    {
        return Err(conllu::unexpected(line.as_ptr().addr() - text.as_ptr().addr()));
    }
    if start == 0
        && source.first_line == 1
        && jsonl::has_text(&text[..end], source.options.text_field)
    {
        return Err(Fault::new(0, "this is JSON Lines; use --from jsonl"));
    }
    record.prose = Some(Span::new(start, start + text[start..end].trim_ascii_end().len()));
    Ok(end)
}
