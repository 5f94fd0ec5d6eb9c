//! `word/TAG`, a sentence a line.

use super::writing::{Reading, write_labelled, write_probability};
use super::{Syntax, Tagged};
use crate::Span;
use crate::text::Format;
use crate::text::framing::Framing;
use crate::text::record::{Fault, Record, Source, excerpt};

pub(super) static SYNTAX: Syntax = Syntax {
    resembles: |line| {
        let (all, tagged) = (line.split_whitespace(), |token: &&str| token.contains('/'));
        2 * all.clone().filter(tagged).count() > all.count()
    },
    write: Some(write),
    label: |tag| format!("/{} ", tag.replace(char::is_whitespace, "_")),
    ..Syntax::new("slash", Framing::Line, parse)
};

/// The Penn Treebank writes this for a slash within a word.
const ESCAPED: &str = r"\/";

fn parse(source: &mut Source, start: usize, record: &mut Record) -> Result<usize, Fault> {
    let end = Framing::Line.end(source.block.text, start);
    let (text, mut has_escapes) = (source.block.text, false);
    source.block.push_runs(start..end, &mut record.words);
    let has_backslash = memchr::memchr(b'\\', &text.as_bytes()[start..end]).is_some();
    for word in &mut record.words {
        let (token, mut tag) = (&text.as_bytes()[word.range()], Span { start: word.end, ..*word });
        match token.iter().rposition(|&byte| byte == b'/') {
            Some(at @ 1..) if at + 1 < token.len() || source.options.gaps => {
                word.end = word.start + at as u32;
                tag.start = word.end + 1;
            }
            _ if source.options.gaps => {}
            _ => {
                let found = excerpt(&text[word.range()]);
                return Err(Fault::new(start, format!("expected word/TAG, found {found}")));
            }
        }
        has_escapes |= has_backslash && text[word.range()].contains(ESCAPED);
        record.tags.push([tag; 2]);
    }
    if has_escapes {
        unescape(text, record);
    }
    record.end_sentence();
    Ok(end)
}

#[cold]
fn unescape(text: &str, record: &mut Record) {
    let Record { words, tags, unescaped, .. } = record;
    let mut moved = |span: Span| {
        let start = unescaped.len();
        unescaped.push_str(&text[span.range()].replace(ESCAPED, "/"));
        Span::new(start, unescaped.len())
    };
    for (word, tag) in words.iter_mut().zip(tags) {
        (*word, *tag) = (moved(*word), [moved(tag[0]); 2]);
    }
}

fn write(tagged: &Tagged, out: &mut Vec<u8>) {
    for (index, words) in tagged.record.sentences().enumerate() {
        tagged.readings(index, words.clone(), |reading| write_line(tagged, &reading, out));
        if !tagged.analyses[0].taggings.is_empty() && !words.is_empty() {
            out.push(b'\n');
        }
    }
    // Each object gets a line, even one with no text.
    if tagged.from == Format::Jsonl
        && tagged.record.ends.is_empty()
        && tagged.record.prose.is_some()
    {
        out.push(b'\n');
    }
}

#[inline]
fn write_line(tagged: &Tagged, reading: &Reading, out: &mut Vec<u8>) {
    let (text, labels) = (tagged.text, &tagged.analyses[0].labels);
    let has_spaces = tagged.from.syntax().framing == Framing::Paragraph;
    let had_escapes = tagged.from == Format::Slash && !tagged.record.unescaped.is_empty();
    if !has_spaces && !had_escapes && reading.confidences.is_empty() {
        write_labelled(text, reading, labels, out);
    } else {
        for (position, (word, tag)) in reading.words.iter().zip(reading.tags).enumerate() {
            for byte in text[word.range()].bytes() {
                out.extend((had_escapes && byte == b'/').then_some(b'\\'));
                out.push(if byte.is_ascii_whitespace() { b'_' } else { byte });
            }
            labels[tag.index()].write(out);
            if let Some(&confidence) = reading.confidences.get(position) {
                out.pop();
                out.push(b'/');
                write_probability(confidence, out);
                out.push(b' ');
            }
        }
    }
    out.truncate(out.len() - usize::from(!reading.words.is_empty()));
    if let Some((_, probability)) = reading.rank {
        out.push(b'\t');
        write_probability(probability, out);
    }
    out.push(b'\n');
}
