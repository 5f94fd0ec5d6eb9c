//! CoNLL-U, the format of Universal Dependencies.

use std::ops::Range;

use super::writing::{copy, write_number, write_probability};
use super::{Syntax, Tagged};
use crate::text::Format;
use crate::text::framing::Framing;
use crate::text::record::{Fault, Record, Source, excerpt};
use crate::text::scan::trimmed;
use crate::{Column, Span};

pub(super) static SYNTAX: Syntax = Syntax {
    extensions: &["conllu"],
    has_both_columns: true,
    resembles: |line| {
        line.starts_with(|first: char| first.is_ascii_digit()) && line.split('\t').count() > 6
    },
    write: Some(write),
    stand_in: |source, is_conllu, cause| match is_conllu {
        true => source.into(),
        false => format!("# error = {cause}\n1{}\n\n", "\t_".repeat(COLUMNS - 1)),
    },
    ..Syntax::new("conllu", Framing::Paragraph, parse)
};

pub(super) const COLUMNS: usize = 10;

/// Whether another format's reader has met a word of a treebank.
pub(super) fn is_word_line(line: &str) -> bool {
    let is_number = |field: &str| field.parse::<u32>().is_ok();
    let mut fields = line.trim_end().split('\t');
    fields.next().is_some_and(is_number)
        && fields.nth(5).is_some_and(|head| head == "_" || is_number(head))
        && fields.count() == 3
}

pub(super) fn unexpected(offset: usize) -> Fault {
    Fault::new(offset, "this is CoNLL-U; use --from conllu")
}

fn parse(source: &mut Source, start: usize, record: &mut Record) -> Result<usize, Fault> {
    let (text, mut fields) = (source.block.text, source.block.fields(start));
    loop {
        let (line_start, mut row) = (fields.position(), [Span::default(); COLUMNS]);
        let mut columns = fields.line(&mut row);
        let line = &text.as_bytes()[line_start..fields.position()];
        let fault = |cause: String| Err(Fault::new(line_start, cause));
        if columns != COLUMNS || !line[0].is_ascii_digit() {
            match line.trim_ascii() {
                [] => break,
                [b'#', comment @ ..] if !comment.contains(&b'\r') => continue,
                line if line.contains(&b'\r') => {
                    return fault("a line ends with a lone carriage return; use LF or CRLF".into());
                }
                line => columns = line.split(|&byte| byte == b'\t').count(),
            }
        }
        if columns != COLUMNS {
            return fault(format!("expected {COLUMNS} tab-separated columns, found {columns}"));
        }
        let (id, word) = (&text[trimmed(text, row[0]).range()], trimmed(text, row[1]));
        if !is_digits(id) {
            // Ranges and empty nodes are no words.
            if id.split_once(['-', '.']).is_some_and(|(from, to)| is_digits(from) && is_digits(to))
            {
                continue;
            }
            return fault(format!("expected an ID such as 1, 1-2 or 1.1, found {}", excerpt(id)));
        }
        if id == "1" && !record.words.is_empty() {
            return fault("a new sentence starts with no blank line before it".into());
        }
        if word.start == word.end {
            return fault("the FORM column is empty".into());
        }
        record.words.push(word);
        record.tags.push([trimmed(text, row[3]), trimmed(text, row[4])]);
    }
    record.ends.extend((!record.words.is_empty()).then_some(record.words.len()));
    Ok(fields.position())
}

#[inline]
fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn write(tagged: &Tagged, out: &mut Vec<u8>) {
    if tagged.from == Format::Conllu {
        return fill_in(tagged, out);
    }
    for (index, words) in tagged.record.sentences().enumerate() {
        if !words.is_empty() {
            write_sentence(tagged, index, words, out);
        }
    }
}

/// Copies the input with new tags.
fn fill_in(tagged: &Tagged, out: &mut Vec<u8>) {
    let (text, record, first) = (tagged.block, tagged.record, &tagged.analyses[0]);
    let mut done = record.extent.start;
    if !first.taggings.is_empty() {
        for comment in text[record.extent.clone()].split_inclusive('\n') {
            if !comment.starts_with('#') {
                break;
            }
            out.extend(comment.bytes().filter(|_| !comment.starts_with("# nbest_")));
            done += comment.len();
        }
        write_taggings(tagged, 0, out);
    }
    let analyses = Column::ALL.map(|column| tagged.analyses.iter().find(|it| it.column == column));
    for (word, fields) in record.tags.iter().enumerate() {
        for (field, analysis) in fields.iter().zip(analyses) {
            let Some(analysis) = analysis else { continue };
            copy(text, done..field.start as usize, out);
            analysis.labels[analysis.tags[word].index()].write(out);
            done = field.end as usize;
        }
        if !first.confidences.is_empty() {
            let rest = text[done..].lines().next().unwrap_or_default().trim_ascii_end();
            let (kept, misc) = rest.split_at(rest.rfind('\t').map_or(0, |at| at + 1));
            out.extend_from_slice(kept.as_bytes());
            let is_stale = |item: &str| {
                tagged.analyses.iter().any(|it| item.starts_with(confidence_key(it.column)))
            };
            write_misc(tagged, word, misc.split('|').filter(|&it| it != "_" && !is_stale(it)), out);
            done += rest.len();
        }
    }
    copy(text, done..record.extent.end, out);
}

fn write_sentence(tagged: &Tagged, index: usize, words: Range<usize>, out: &mut Vec<u8>) {
    let (text, spans) = (tagged.text, &tagged.record.words);
    let is_joined = |word: usize| {
        let next = spans.get(word + 1).filter(|_| tagged.record.prose.is_some());
        next.is_some_and(|next| next.start == spans[word].end)
    };
    out.extend_from_slice(b"# text = ");
    for word in words.clone() {
        copy(text, spans[word].range(), out);
        out.extend((word + 1 < words.end && !is_joined(word)).then_some(b' '));
    }
    out.push(b'\n');
    write_taggings(tagged, index, out);
    let analyses = Column::ALL.map(|column| tagged.analyses.iter().find(|it| it.column == column));
    for (id, word) in (1..).zip(words) {
        write_number(id, out);
        out.push(b'\t');
        copy(text, spans[word].range(), out);
        out.extend_from_slice(b"\t_");
        for analysis in analyses {
            out.push(b'\t');
            match analysis {
                Some(analysis) => analysis.labels[analysis.tags[word].index()].write(out),
                None => out.push(b'_'),
            }
        }
        out.extend_from_slice(b"\t_\t_\t_\t_\t");
        write_misc(tagged, word, is_joined(word).then_some("SpaceAfter=No").into_iter(), out);
        out.push(b'\n');
    }
    out.push(b'\n');
}

/// The MISC column: `items`, then any confidences.
fn write_misc<'a>(
    tagged: &Tagged,
    word: usize,
    items: impl Iterator<Item = &'a str>,
    out: &mut Vec<u8>,
) {
    let start = out.len();
    for item in items.filter(|item| !item.is_empty()) {
        out.extend_from_slice(item.as_bytes());
        out.push(b'|');
    }
    for analysis in tagged.analyses {
        if let Some(&confidence) = analysis.confidences.get(word) {
            out.extend_from_slice(confidence_key(analysis.column).as_bytes());
            write_probability(confidence, out);
            out.push(b'|');
        }
    }
    if out.len() == start { out.push(b'_') } else { out.truncate(out.len() - 1) }
}

fn confidence_key(column: Column) -> &'static str {
    match column {
        Column::Upos => "UposConfidence=",
        Column::Xpos => "XposConfidence=",
    }
}

/// A comment for each of a sentence's best taggings.
fn write_taggings(tagged: &Tagged, sentence: usize, out: &mut Vec<u8>) {
    for analysis in tagged.analyses {
        for (rank, tagging) in (1..).zip(analysis.taggings.get(sentence).into_iter().flatten()) {
            out.extend(format!("# nbest_{}_{rank} = ", analysis.column).bytes());
            write_probability(tagging.posterior.prob(), out);
            for &tag in &tagging.tags {
                out.push(b' ');
                out.extend_from_slice(analysis.name(tag).as_bytes());
            }
            out.push(b'\n');
        }
    }
}
