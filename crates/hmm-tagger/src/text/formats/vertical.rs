//! A token a line, then a tab and its tag, and a blank line after each sentence.

use super::writing::{copy, write_number, write_probability};
use super::{Syntax, Tagged, conllu};
use crate::text::framing::Framing;
use crate::text::record::{Fault, Record, Source, excerpt};
use crate::text::scan::trimmed;
use crate::text::{Format, word_and_tag};
use crate::{Column, Span};

pub(super) static SYNTAX: Syntax = Syntax {
    extensions: &["tsv"],
    resembles: |line| line.trim().split_once('\t').is_some_and(|(_, rest)| !rest.contains('/')),
    write: Some(write),
    label: |tag| format!("\t{tag}\n"),
    stand_in: |source, is_vertical, _| if is_vertical { source } else { "_\t_\n\n" }.into(),
    ..Syntax::new("vertical", Framing::Paragraph, parse)
};

/// A name such as "New York City" may be one token; more words than this are prose.
const MAX_WORDS_IN_TOKEN: usize = 4;

fn parse(source: &mut Source, start: usize, record: &mut Record) -> Result<usize, Fault> {
    let (text, mut fields) = (source.block.text, source.block.fields(start));
    let mut numbered = true;
    loop {
        let (line_start, mut row) = (fields.position(), [Span::default(); 2]);
        let columns = fields.line(&mut row);
        let line = || &text[line_start..fields.position()];
        let (mut word, mut tag) = (trimmed(text, row[0]), trimmed(text, row[1]));
        let is_quoted = |cell: Span| text.as_bytes()[cell.range()].first() == Some(&b'"');
        if is_quoted(word) || is_quoted(tag) {
            [word, tag] = contents(text, [word, tag]);
        }
        if word.start == word.end {
            if line().trim_ascii().is_empty() {
                break;
            }
            return Err(Fault::new(line_start, "the first column has no word"));
        }
        if columns >= conllu::COLUMNS && conllu::is_word_line(line()) {
            return Err(conllu::unexpected(line_start));
        }
        if source.block.has_space(word) || source.block.has_space(tag) {
            check_spaces(&text[word.range()], &text[tag.range()], line_start)?;
        }
        if start == 0 && source.first_line == 1 && record.words.len() < 2 {
            let [word, tag] = [word, tag].map(|at| &text[at.range()]);
            if line_start == 0 && word.starts_with("```") && tag.is_empty() {
                return Err(Fault::new(0, "expected a token, found a Markdown fence"));
            }
            // A word with no tag above the header is a title.
            if is_header(word, tag) && record.tag(text, 0, Column::Upos).is_none() {
                record.words.clear();
                record.tags.clear();
                continue;
            }
        }
        numbered =
            numbered && columns > 2 && text[word.range()].parse() == Ok(record.words.len() + 1);
        record.has_extras |= columns > 2;
        record.words.push(word);
        record.tags.push([tag; 2]);
    }
    if numbered && record.words.len() > 2 {
        let cause = "the first column numbers the lines; expected the word, a tab and the tag";
        return Err(Fault::new(start, cause));
    }
    check_separator(text, record)?;
    check_order(text, record)?;
    record.ends.extend((!record.words.is_empty()).then_some(record.words.len()));
    Ok(fields.position())
}

/// Where the contents of two cells stand. A doubled quote in mid-word has to stay doubled.
#[cold]
fn contents(text: &str, cells: [Span; 2]) -> [Span; 2] {
    let contents = word_and_tag(cells.map(|cell| &text[cell.range()]));
    [0, 1].map(|column| {
        let (cell, content) = (cells[column].range(), &*contents[column]);
        let (start, length) = match text[cell.clone()].find(content) {
            Some(at) => (cell.start + at, content.len()),
            None => (cell.start + 1, cell.len() - 2),
        };
        trimmed(text, Span::new(start, start + length))
    })
}

/// Catches a sentence whose every line joins word and tag with something other than a tab.
fn check_separator(text: &str, record: &Record) -> Result<(), Fault> {
    for separator in [';', ',', '/'] {
        let is_pair = |(word, [tag, _]): (&Span, &[Span; 2])| {
            let pair = || text[word.range()].rsplit_once(separator);
            tag.start == tag.end
                && pair().is_some_and(|(word, tag)| {
                    !word.is_empty() && tag.contains(|mark: char| !mark.is_ascii_digit())
                })
        };
        if record.words.len() > 1 && record.words.iter().zip(&record.tags).all(is_pair) {
            let cause = format!("expected a tab between word and tag, found {separator:?}");
            return Err(Fault::new(record.offset(0), cause));
        }
    }
    Ok(())
}

/// Catches a sentence with well-known tags where its words should be, and words in place of tags.
fn check_order(text: &str, record: &Record) -> Result<(), Fault> {
    const TAGS: &str = "ADJ ADP ADV AUX CCONJ DET NOUN NUM PART PRON PROPN PUNCT SCONJ VERB \
                        CC CD DT IN JJ MD NN NNP NNS PRP RB VB VBD VBG VBN VBP VBZ";
    let rows = record.words.iter().zip(&record.tags);
    let rows = rows.map(|(word, [tag, _])| (&text[word.range()], &text[tag.range()]));
    let is_lower = |cell: &str| cell.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_swapped =
        |(word, tag): &(&str, &str)| is_lower(tag) && TAGS.split(' ').any(|known| known == *word);
    if rows.clone().any(|(word, _)| is_lower(word))
        || 2 * rows.filter(is_swapped).count() <= record.words.len().max(4)
    {
        return Ok(());
    }
    Err(Fault::new(record.offset(0), "the tags stand before the words; swap the two columns"))
}

#[cold]
fn check_spaces(word: &str, tag: &str, offset: usize) -> Result<(), Fault> {
    let cause = if word.starts_with("# ") {
        "expected a token, found a comment; for CoNLL-U, use --from conllu".into()
    } else if word.contains('\r') || tag.contains('\r') {
        "a line ends with a lone carriage return; use LF or CRLF".into()
    } else if tag.contains(' ') {
        format!("expected a tag after the tab, found {}", excerpt(tag))
    } else if word.contains(char::is_alphabetic)
        && (tag.is_empty() || word.split(' ').count() > MAX_WORDS_IN_TOKEN)
    {
        format!(
            "expected one token a line, with a tab before its tag, found {}; is --from right?",
            excerpt(word)
        )
    } else {
        return Ok(());
    };
    Err(Fault::new(offset, cause))
}

fn is_header(word: &str, tag: &str) -> bool {
    let among =
        |name: &str, names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    among(word, "word words token tokens form text") && among(tag, "tag tags pos upos xpos label")
}

fn write(tagged: &Tagged, out: &mut Vec<u8>) {
    let labels = &tagged.analyses[0].labels;
    let has_confidences = !tagged.analyses[0].confidences.is_empty();
    for (index, words) in tagged.record.sentences().enumerate() {
        tagged.readings(index, words, |reading| {
            for (position, (word, tag)) in reading.words.iter().zip(reading.tags).enumerate() {
                copy(tagged.text, word.range(), out);
                labels[tag.index()].write(out);
                if has_confidences {
                    add_column(out, |out| match reading.confidences.get(position) {
                        Some(&confidence) => write_probability(confidence, out),
                        None => out.push(b'_'),
                    });
                }
                if let Some((rank, probability)) = reading.rank {
                    add_column(out, |out| write_number(rank, out));
                    add_column(out, |out| write_probability(probability, out));
                }
                if tagged.record.has_extras && tagged.from == Format::Vertical {
                    let line =
                        tagged.text[word.start as usize..].lines().next().unwrap_or_default();
                    if let Some(further) = line.trim_ascii_end().splitn(3, '\t').nth(2) {
                        add_column(out, |out| out.extend_from_slice(further.as_bytes()));
                    }
                }
            }
            out.push(b'\n');
        });
    }
}

fn add_column(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    out.pop();
    out.push(b'\t');
    write(out);
    out.push(b'\n');
}
