//! Text input, ordered threads, atomic output and the model-file envelope.

use std::io::{self, Read, Write};

use markov_core::io::{
    AtomicFile, Block, Encoding, FileError, Input, after_last_newline, map_in_order,
};
use markov_core::model_file::{Format, ModelReader, ModelWriter};

const TEXT: &str = "caf\u{e9} \u{1f600}\n\nlast";

/// Hands out a byte at a time.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

/// The lines, and last the error if there is one, which must not depend on the size of reads.
fn lines(bytes: &[u8], encoding: Option<&str>) -> Vec<String> {
    let encoding = encoding.and_then(|label| Encoding::for_label(label.as_bytes()));
    let drain = |mut input: Input| {
        let mut lines = Vec::new();
        loop {
            match input.next_line() {
                Ok(Some(line)) => lines.push(line.text.to_owned()),
                Ok(None) => return lines,
                Err(error) => return [lines, vec![error.to_string()]].concat(),
            }
        }
    };
    let whole = drain(Input::new("f", bytes, encoding).unwrap());
    assert_eq!(whole, drain(Input::new("f", Trickle(bytes), encoding).unwrap()));
    whole
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{TEXT}").encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_lines() {
    let savings = [
        format!("{TEXT}\n").into_bytes(),
        TEXT.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{TEXT}").into_bytes(),
        TEXT.replace('\n', "\r").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        gzip(TEXT.as_bytes()),
        [gzip(&TEXT.as_bytes()[..4]), gzip(&TEXT.as_bytes()[4..])].concat(),
    ];
    for bytes in savings {
        assert_eq!(lines(&bytes, None), TEXT.lines().collect::<Vec<_>>(), "{bytes:?}");
    }
    assert_eq!(lines(b"caf\xe9", Some("latin1")), ["caf\u{e9}"]);
    assert_eq!(lines("\u{feff}caf\u{e9}".as_bytes(), Some("latin1")), ["caf\u{e9}"]);
}

#[test]
fn bad_bytes_are_an_error_at_their_line_after_the_good_text() {
    let mut cut_utf16 = utf16(u16::to_le_bytes);
    cut_utf16.pop();
    let cases: [(&[u8], &str); 5] = [
        (b"a\nb\ncaf\xe9 noir\n", "f:3: byte 0xe9 is not UTF-8"),
        (b"\xef\xbb\xbfa\nb\n\xff\n", "f:3: byte 0xff is not UTF-8"),
        (b"a\nb\ncaf\xc3", "f:3: byte 0xc3 is not UTF-8"),
        (b"a\nb\nc\0d\0", "f:3: a NUL byte is not text"),
        (&cut_utf16, "f:3: the bytes are not valid UTF-16LE"),
    ];
    for (bytes, message) in cases {
        let lines = lines(bytes, None);
        assert!(lines[2].starts_with(message) && lines[2].contains("--encoding"), "{lines:?}");
    }
}

#[test]
fn the_first_line_shows_whether_lone_returns_end_lines() {
    assert_eq!(lines(b"a\rb\r\nc\r", None), ["a", "b", "c"]);
    assert_eq!(lines(b"a\nb\rc\n", None), ["a", "b\rc"]);
}

#[test]
fn bad_bytes_can_be_marked_and_passed() {
    let bytes = b"caf\xe9 noir\ncaf\xc3\xa9\n\xc3";
    let readers: [Box<dyn Read + Send>; 2] = [Box::new(&bytes[..]), Box::new(Trickle(bytes))];
    for reader in readers {
        let mut input = Input::new("f", reader, None).unwrap();
        input.mark_bad_bytes();
        assert_eq!(input.read_to_string().unwrap(), "caf\0 noir\ncaf\u{e9}\n\0");
    }
}

#[test]
fn a_truncated_gzip_is_an_error() {
    let bytes = gzip(b"a\nb\n");
    let read = Input::new("f", &bytes[..bytes.len() - 3], None);
    assert!(read.and_then(|mut input| input.read_to_string()).is_err());
}

#[test]
fn threads_keep_the_order_and_stop_at_the_first_error() {
    let text: String = (1..=300_000).map(|number| format!("{number}\n")).collect();
    for threads in [1, 2, 7] {
        let (mut input, mut copy) = (Input::from_text("f", &text), String::new());
        let work = |block: &Block, out: &mut String| {
            block.lines().try_for_each(|line| match line.text {
                "250000" | "280000" => Err(line.error("refused")),
                _ => {
                    out.extend([&line.number.to_string(), "\n"]);
                    Ok(())
                }
            })
        };
        let write = |out: &mut String| {
            copy += &std::mem::take(out);
            Ok(())
        };
        let read = |block: &mut Block| input.next_block(block, after_last_newline);
        let error = map_in_order(threads, read, || work, write).unwrap_err();
        assert_eq!(error.to_string(), "f:250000: refused");
        assert!(copy == text[..text.find("250000").unwrap()]);
    }
}

#[test]
fn an_unfinished_file_leaves_no_trace() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.txt.gz");
    AtomicFile::write_with(&path, |file| file.write_all(b"old")).unwrap();
    AtomicFile::create(&path).unwrap().write_all(&[b'x'; 1 << 17]).unwrap();
    assert_eq!(Input::open(&path, None).unwrap().read_to_string().unwrap(), "old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

const FORMAT: Format = Format { kind: "sample", version: 2 };

fn model(numbers: &[u64]) -> Vec<u8> {
    let mut writer = ModelWriter::new(Vec::new(), FORMAT).unwrap();
    writer.value(&"name").unwrap();
    writer.array::<u32>(&[]).unwrap();
    writer.array(numbers).unwrap();
    writer.finish().unwrap()
}

#[test]
fn models_reopen_when_read_mapped_or_gzipped() -> Result<(), FileError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, length) in [("small", 3), ("large", 700_000), ("small.gz", 3)] {
        let (path, numbers) = (folder.path().join(name), Vec::from_iter(0..length));
        AtomicFile::write_with(&path, |file| file.write_all(&model(&numbers)))?;
        assert!(ModelReader::recognizes(&path));
        let mut reader = ModelReader::open(&path)?;
        reader.expect(FORMAT)?;
        assert_eq!(reader.value::<String>()?, "name");
        assert!(reader.array::<u32>()?.is_empty());
        assert!(*reader.array::<u64>()? == numbers);
        assert!(reader.array::<u8>().is_err());
    }
    Ok(())
}

#[test]
fn every_truncation_and_flipped_bit_is_refused() {
    let bytes = model(&[1, 2, 3]);
    for at in 0..bytes.len() {
        assert!(ModelReader::from_bytes("m", &bytes[..at]).is_err());
        for bit in 0..8 {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << bit;
            assert!(ModelReader::from_bytes("m", &flipped).is_err());
        }
    }
}

#[test]
fn a_wrong_kind_and_a_newer_version_are_told_apart() {
    let reader = ModelReader::from_bytes("m", &model(&[])).unwrap();
    let refusal = |format| reader.expect(format).unwrap_err().to_string();
    assert!(refusal(Format { kind: "other", ..FORMAT }).contains("of kind \"sample\""));
    assert!(refusal(Format { version: 1, ..FORMAT }).contains("has format version 2"));
    assert!(reader.expect(Format { version: 3, ..FORMAT }).is_ok());
}
