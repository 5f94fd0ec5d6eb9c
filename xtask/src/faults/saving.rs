//! Every reader against every way of saving its file, and against the other readers' files.

use std::io::Write;

use anyhow::Result;
use flate2::write::GzEncoder;
use unicode_normalization::UnicodeNormalization;

use super::lab::{Lab, Outcome};
use super::readers::{READERS, Reader, Takes};
use super::{Args, Tally};

#[derive(Clone, Copy)]
enum Expect {
    Same,
    /// The clean file's result, or an error with the file and line.
    SameOrPlace,
    /// An error with the file, the line and these words.
    Error(&'static str),
}

/// Gives a reader's sample saved in one way, unless that way makes no sense for it.
type Save = fn(&Reader) -> Option<Vec<u8>>;

const WAYS: [(&str, Expect, Save); 16] = [
    ("CRLF", Expect::Same, |reader| line_ends(reader, "\r\n")),
    ("lone CR", Expect::Same, |reader| line_ends(reader, "\r")),
    ("UTF-8 with its mark", Expect::Same, |reader| Some(marked(reader).into())),
    ("UTF-16LE with its mark", Expect::Same, |reader| utf16(&marked(reader), u16::to_le_bytes)),
    ("UTF-16BE with its mark", Expect::Same, |reader| utf16(&marked(reader), u16::to_be_bytes)),
    ("gzip", Expect::Same, gzip),
    ("no last newline", Expect::Same, |reader| Some(reader.sample.trim_end().into())),
    ("trailing spaces", Expect::Same, |reader| line_ends(reader, "  \n")),
    ("extra blank lines", Expect::Same, |reader| {
        Some(format!("\n{}\n\n", reader.sample.replace("\n\n", "\n\n\n")).into())
    }),
    ("decomposed accents", Expect::Same, |reader| {
        Some(reader.sample.nfd().collect::<String>().into())
    }),
    ("a header line", Expect::SameOrPlace, |reader| above(reader, reader.header?)),
    ("a title line", Expect::SameOrPlace, |reader| above(reader, "Results of the spring survey")),
    ("semicolons and decimal commas", Expect::SameOrPlace, semicolons),
    ("Latin-1, unannounced", Expect::Error("--encoding"), |reader| {
        reader.sample.chars().map(|letter| u8::try_from(letter).ok()).collect()
    }),
    ("UTF-16 without its mark", Expect::Error("--encoding"), |reader| {
        utf16(reader.sample, u16::to_le_bytes)
    }),
    ("gzip, cut short", Expect::Error(""), |reader| {
        gzip(reader).map(|bytes| bytes[..bytes.len() - 5].into())
    }),
];

pub(super) fn run(lab: &Lab, _: &Args) -> Result<Vec<Tally>> {
    let read = |reader: &Reader, file: &str| {
        lab.run(&format!("set -o pipefail; F={file}; {}", reader.script))
    };
    let mut tallies = Vec::from(WAYS.map(|(way, ..)| Tally::new(way)));
    let mut wrong = Tally::new("another reader's file");
    for reader in &READERS {
        let clean = read(reader, reader.file)?;
        anyhow::ensure!(clean.status == Some(0), "{}: {}", reader.file, clean.stderr);
        for (number, ((way, expect, save), tally)) in WAYS.iter().zip(&mut tallies).enumerate() {
            let (Some(bytes), file) = (save(reader), format!("{number}-{}", reader.file)) else {
                continue;
            };
            lab.write(&file, bytes)?;
            let outcome = read(reader, &file)?;
            let verdict = match *expect {
                Expect::Error(cause) if has_line(&outcome) => outcome.refused(&[&file, cause]),
                Expect::Error(_) => outcome.failed(),
                Expect::SameOrPlace if has_line(&outcome) => outcome.refused(&[&file]),
                _ => outcome.answered(result(&outcome) == result(&clean)),
            };
            tally.add(&format!("{file}, {way}"), verdict);
        }
        let is_wrong = |other: &&Reader| match reader.takes {
            Takes::Prose => other.file == "treebank.conllu" && reader.file != "sentences.txt",
            Takes::Only(also) => other.file != reader.file && !also.concat().contains(&other.file),
        };
        for other in READERS.iter().filter(is_wrong) {
            let verdict = read(reader, other.file)?.refused(&[other.file]);
            wrong.add(&format!("{} in place of {}", other.file, reader.file), verdict);
        }
    }
    tallies.push(wrong);
    Ok(tallies)
}

/// The output but for what `tag` copies from its input: blank lines, and the form of accents.
fn result(outcome: &Outcome) -> Vec<String> {
    outcome
        .stdout
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| line.nfc().collect())
        .collect()
}

fn has_line(outcome: &Outcome) -> bool {
    let error = outcome.stderr.lines().find(|line| line.starts_with("error: "));
    error.and_then(|line| line.split(':').nth(2)).is_some_and(|line| line.parse::<u64>().is_ok())
}

fn line_ends(reader: &Reader, end: &str) -> Option<Vec<u8>> {
    Some(reader.sample.replace('\n', end).into())
}

fn marked(reader: &Reader) -> String {
    format!("\u{feff}{}", reader.sample)
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Option<Vec<u8>> {
    Some(text.encode_utf16().flat_map(bytes).collect())
}

fn gzip(reader: &Reader) -> Option<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(reader.sample.as_bytes()).and_then(|()| encoder.finish()).ok()
}

fn above(reader: &Reader, line: &str) -> Option<Vec<u8>> {
    matches!(reader.takes, Takes::Only(_)).then(|| format!("{line}\n{}", reader.sample).into())
}

/// As a spreadsheet saves a table in much of Europe.
fn semicolons(reader: &Reader) -> Option<Vec<u8>> {
    let mut text = reader.sample.replace([',', '\t'], ";");
    for digit in '0'..='9' {
        text = text.replace(&format!("{digit}."), &format!("{digit},"));
    }
    (matches!(reader.takes, Takes::Only(_)) && text != reader.sample).then(|| text.into())
}
