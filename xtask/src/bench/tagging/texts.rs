//! The Brown corpus in every format, at three sizes.

use std::fs;
use std::path::Path;

use anyhow::Result;
use hmm_tagger::text::{Format, read_tagged};
use hmm_tagger::{Column, Input};
use serde_json::json;

use crate::bench::Bench;
use crate::bench::case::Size;

pub(super) const SIZES: [Size; 3] = [Size::Tiny, Size::Usual, Size::Large];

const LINE_WIDTH: usize = 72;

/// Words with their tags.
pub(super) type Sentence = Vec<(String, String)>;

/// The number of tokens at each size.
pub(super) struct Texts([usize; 3]);

/// The formats that are timed: those in which a text can be made here.
pub(super) fn formats() -> impl Iterator<Item = Format> {
    Format::ALL.iter().copied().filter(|&format| render(&Sentence::new(), format).is_some())
}

pub(super) fn file(format: Format, size: Size) -> String {
    format!("brown-{}.{format}", size as usize)
}

/// One item, every tenth, or all.
pub(super) fn sample<T>(all: &[T], size: Size) -> impl Iterator<Item = &T> {
    all.iter().step_by([all.len().max(1), 10, 1][size as usize])
}

pub(super) fn read(path: &Path, column: Column) -> Result<Vec<Sentence>> {
    let mut sentences = Vec::new();
    read_tagged(&mut Input::open(path, None)?, None, column, |sentence| {
        let pairs = sentence.words.iter().zip(sentence.tags);
        sentences
            .push(pairs.map(|(&word, tag)| (word.into(), tag.unwrap_or("_").into())).collect());
        Ok(())
    })?;
    Ok(sentences)
}

impl Texts {
    pub(super) fn write(bench: &Bench) -> Result<Self> {
        let mut all = Vec::new();
        for part in ["train", "dev", "test"] {
            all.extend(read(&bench.data(&format!("brown-{part}.txt")), Column::Xpos)?);
        }
        for size in SIZES {
            for format in formats() {
                let text: String = sample(&all, size).flat_map(|it| render(it, format)).collect();
                let text = if format == Format::Text { wrapped(&text) } else { text };
                fs::write(bench.scratch(&file(format, size)), text)?;
            }
        }
        Ok(Self(SIZES.map(|size| sample(&all, size).map(Vec::len).sum())))
    }

    pub(super) fn tokens(&self, size: Size) -> usize {
        self.0[size as usize]
    }

    pub(super) fn describe(&self, size: Size) -> String {
        format!("Brown, {} tokens", self.tokens(size))
    }
}

fn render(sentence: &Sentence, format: Format) -> Option<String> {
    let each = |write: fn(usize, &str, &str) -> String| -> String {
        (1..).zip(sentence).map(|(id, (word, tag))| write(id, word, tag)).collect()
    };
    let record = match format {
        Format::Text | Format::Lines => prose(sentence),
        Format::Tokens => each(|_, word, _| format!("{word} ")).trim_end().into(),
        Format::Slash => each(|_, word, tag| format!("{word}/{tag} ")).trim_end().into(),
        Format::Vertical => each(|_, word, tag| format!("{word}\t{tag}\n")),
        Format::Conllu => {
            each(|id, word, tag| format!("{id}\t{word}\t_\t_\t{tag}\t_\t_\t_\t_\t_\n"))
        }
        Format::Jsonl => json!({ "text": prose(sentence) }).to_string(),
        _ => return None,
    };
    Some(record + "\n")
}

/// The sentence as it was printed, with its punctuation against the words.
fn prose(sentence: &Sentence) -> String {
    let (mut text, mut opened) = (String::new(), true);
    for (word, _) in sentence {
        let closes = matches!(&**word, "," | "." | ";" | ":" | "?" | "!" | ")" | "''");
        text.extend((!opened && !closes).then_some(' '));
        text.push_str(if matches!(&**word, "``" | "''") { "\"" } else { word });
        opened = matches!(&**word, "``" | "(");
    }
    text
}

fn wrapped(text: &str) -> String {
    let (mut lines, mut width) = (String::new(), 0);
    for word in text.split_whitespace() {
        let fits = width + word.len() < LINE_WIDTH;
        lines.extend((width > 0).then_some(if fits { ' ' } else { '\n' }));
        lines.push_str(word);
        width = if fits { width + 1 + word.len() } else { word.len() };
    }
    lines + "\n"
}
