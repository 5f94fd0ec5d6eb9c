//! JSON Lines: an object a line, which comes back with its `sentences`.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::writing::{copy, write_number, write_probability};
use super::{Syntax, Tagged};
use crate::Span;
use crate::text::Format;
use crate::text::framing::Framing;
use crate::text::record::{Fault, Record, Source};

pub(super) static SYNTAX: Syntax = Syntax {
    extensions: &["jsonl", "ndjson"],
    resembles: |line| line.starts_with("{\""),
    write: Some(write),
    label: |tag| format!(r#"","tag":{},"start":"#, json!(tag)),
    stand_in,
    ..Syntax::new("jsonl", Framing::Line, parse)
};

/// The keys that are written.
const RESULTS: [&str; 2] = ["sentences", "nbest"];

/// An object's members, with their values unparsed so that they come back as they came.
struct Members<'a>(Vec<(Key<'a>, &'a RawValue)>);

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// Whether another format's reader has met an object with this field on the first line of `text`.
pub(super) fn has_text(text: &str, field: &str) -> bool {
    let object = serde_json::from_str(text.lines().next().unwrap_or_default());
    object.is_ok_and(|Members(members)| members.iter().any(|(key, _)| key.0 == field))
}

fn parse(source: &mut Source, start: usize, record: &mut Record) -> Result<usize, Fault> {
    let (text, field) = (source.block.text, source.options.text_field);
    let end = Framing::Line.end(text, start);
    let line = text[start..end].trim_ascii_end();
    if line.is_empty() {
        return Ok(end);
    }
    let invalid = |error: serde_json::Error| {
        let cause = error.to_string().replace("at line 1 column", "at column");
        Fault::new(start, format!("expected a JSON object on each line: {cause}"))
    };
    let Members(members) = serde_json::from_str(line).map_err(invalid)?;
    record.has_extras = members.iter().any(|(key, _)| RESULTS.contains(&&*key.0));
    let Some((_, value)) = members.iter().rfind(|(key, _)| key.0 == field) else {
        let cause = format!("the object has no {field:?}; name its text with --text-field");
        return Err(Fault::new(start, cause));
    };
    let (value, mut scanned) = (value.get(), source.block);
    let prose = if !value.starts_with('"') {
        let value: String = value.chars().take(20).collect();
        return Err(Fault::new(start, format!("{field:?} is {value}, not a string")));
    } else if value.contains('\\') {
        record.unescaped = serde_json::from_str(value).map_err(invalid)?;
        scanned = source.scanner.scan(&record.unescaped);
        0..record.unescaped.len()
    } else {
        let quote = value.as_ptr().addr() - text.as_ptr().addr();
        quote + 1..quote + value.len() - 1
    };
    record.prose = Some(Span::new(prose.start, prose.end));
    let mut at = prose.start;
    while at < prose.end {
        let passage = at..Framing::Passage.end(&scanned.text[..prose.end], at);
        at = passage.end;
        source.options.tokenizer.push_passage(
            scanned,
            passage,
            &mut record.words,
            &mut record.ends,
        );
    }
    Ok(end)
}

fn write(tagged: &Tagged, out: &mut Vec<u8>) {
    let (record, analysis) = (tagged.record, &tagged.analyses[0]);
    if record.ends.is_empty() && (tagged.from != Format::Jsonl || record.prose.is_none()) {
        return;
    }
    let joined = || record.words.iter().map(|word| &tagged.text[word.range()]).collect::<Vec<_>>();
    let prose = match record.prose {
        Some(prose) => Cow::Borrowed(&tagged.text[prose.range()]),
        None => Cow::Owned(joined().join(" ")),
    };
    if tagged.from == Format::Jsonl {
        reopen(&tagged.block[record.extent.clone()], record.has_extras, out);
    } else {
        out.extend_from_slice(br#"{"text":"#);
        write_json(&prose, out);
        out.push(b',');
    }
    let may_need_escapes = tagged.from != Format::Jsonl || !record.unescaped.is_empty();
    let mut next_start = 0;
    out.extend_from_slice(br#""sentences":"#);
    write_array(record.sentences(), out, |words, out| {
        write_array(words, out, |word, out| {
            let span = record.words[word].range();
            let start = record.prose.map_or(next_start, |prose| span.start - prose.start as usize);
            next_start = start + span.len() + 1;
            out.extend_from_slice(br#"{"text":""#);
            write_inside_quotes(tagged.text, span.clone(), may_need_escapes, out);
            analysis.labels[analysis.tags[word].index()].write(out);
            write_number(start, out);
            out.extend_from_slice(br#","end":"#);
            write_number(start + span.len(), out);
            if let Some(&confidence) = analysis.confidences.get(word) {
                out.extend_from_slice(br#","confidence":"#);
                write_probability(confidence, out);
            }
            out.push(b'}');
        });
    });
    if !analysis.taggings.is_empty() {
        out.extend_from_slice(br#","nbest":"#);
        write_array(analysis.taggings.iter(), out, |taggings, out| {
            write_array(taggings.iter(), out, |tagging, out| {
                let tags: Vec<_> = tagging.tags.iter().map(|&tag| analysis.name(tag)).collect();
                let (prob, log_prob) = (tagging.posterior.prob(), tagging.posterior.ln());
                write_json(&Alternative { tags, prob, log_prob }, out);
            });
        });
    }
    out.extend_from_slice(b"}\n");
}

#[derive(serde::Serialize)]
struct Alternative<'a> {
    tags: Vec<&'a str>,
    prob: f64,
    log_prob: f64,
}

/// Writes a valid object up to where another member can follow, less any earlier results.
fn reopen(line: &str, has_results: bool, out: &mut Vec<u8>) {
    let line = line.trim_ascii();
    let Some(Ok(Members(members))) = has_results.then(|| serde_json::from_str(line)) else {
        out.extend_from_slice(&line.as_bytes()[..line.len() - 1]);
        return out.push(b',');
    };
    out.push(b'{');
    for (Key(key), value) in members.iter().filter(|(key, _)| !RESULTS.contains(&&*key.0)) {
        write_json(key, out);
        out.extend([":", value.get(), ","].into_iter().flat_map(str::bytes));
    }
}

#[inline(always)]
fn write_array<T>(
    items: impl Iterator<Item = T>,
    out: &mut Vec<u8>,
    mut write: impl FnMut(T, &mut Vec<u8>),
) {
    out.push(b'[');
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write(item, out);
    }
    out.push(b']');
}

#[inline(always)]
fn write_inside_quotes(text: &str, word: Range<usize>, may_need_escapes: bool, out: &mut Vec<u8>) {
    let is_special = |&byte: &u8| byte < b' ' || byte == b'"' || byte == b'\\';
    if may_need_escapes && text.as_bytes()[word.clone()].iter().any(is_special) {
        out.pop();
        write_json(&text[word], out);
        out.pop();
    } else {
        copy(text, word, out);
    }
}

fn write_json(value: &(impl serde::Serialize + ?Sized), out: &mut Vec<u8>) {
    serde_json::to_writer(out, value).expect("strings and numbers fit in a vector");
}

/// The object if there is one, or else the line under `input`, with no sentences and an `error`.
fn stand_in(source: &str, is_jsonl: bool, cause: &str) -> String {
    let mut out = Vec::new();
    if is_jsonl && serde_json::from_str::<Map<String, Value>>(source).is_ok() {
        reopen(source, true, &mut out);
    } else {
        out.extend(format!(r#"{{"input":{},"#, json!(source.trim_ascii_end())).bytes());
    }
    format!("{}\"sentences\":null,\"error\":{}}}\n", String::from_utf8_lossy(&out), json!(cause))
}
