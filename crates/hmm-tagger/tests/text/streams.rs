use std::io::{self, Read};

use hmm_tagger::text::{Format, MAX_TOKEN_BYTES, Pause, PipelineOptions, Tokenizer};

use super::{from, jumble, run};

/// Hands out at most so many bytes at a time.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = self.1.min(buffer.len());
        self.0.read(&mut buffer[..most])
    }
}

#[test]
fn no_input_panics_or_depends_on_how_it_was_read() {
    let mut generator = markov_core::generator(2);
    for round in 0..1400 {
        let text = jumble(&mut generator, round % 41);
        let options = PipelineOptions {
            to: Some(Format::ALL[3 + round % 4]),
            skip_errors: round % 3 > 0,
            keep_tags: round % 5 == 0,
            confidence: round % 11 == 0,
            nbest: (round % 13 == 0).then_some(2 + round % 64),
            ..from(Format::ALL[round % 7].name())
        };
        let whole = run(&options, text.as_bytes());
        assert_eq!(run(&options, Trickle(text.as_bytes(), 1 + round % 2)), whole, "{text:?}");
        if options.skip_errors && options.to == Some(Format::Jsonl) {
            assert!(
                whole.lines().all(|line| line.parse::<serde_json::Value>().is_ok()),
                "{text:?}"
            );
        }
    }
}

#[test]
fn long_prose_is_the_same_for_any_reads_and_threads_and_in_memory() {
    let one_line = jumble(&mut markov_core::generator(3), 40_000).replace(['\n', '\r', '\t'], " ");
    let with_stops = "Something happened. Nobody minded 这个。好 ".repeat(2000);
    for text in [one_line, with_stops, "on and on\n".repeat(15_000)] {
        let options = PipelineOptions { to: Some(Format::Vertical), ..from("text") };
        let whole = run(&options, text.as_bytes());
        let threaded = PipelineOptions { threads: Some(3), ..options };
        assert!(run(&threaded, Trickle(text.as_bytes(), 17_001)) == whole);
        let lengths = whole.split_terminator("\n\n").map(|sentence| sentence.lines().count());
        assert!(lengths.eq(Tokenizer::English.sentences(&text).iter().map(Vec::len)));
    }
}

/// Gives each piece in one read, and pauses at an empty one.
struct Pausing<'a>(std::slice::Iter<'a, &'a str>);

impl Read for Pausing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.next() {
            Some(&"") => Err(io::Error::other(Pause)),
            piece => piece.unwrap_or(&"").as_bytes().read(buffer),
        }
    }
}

#[test]
fn a_pause_ends_a_sentence_of_prose_only_after_a_line() {
    let pieces = ["the x\n", "", "x.\n", "", "the x\nt", "", "he\n", "x.\n"];
    let expected = "the/D x/X\nx/X ./P\nthe/D x/X the/D x/X ./P\n";
    assert_eq!(run(&from("text"), Pausing(pieces.iter())), expected);
    assert_eq!(run(&from("vertical"), Pausing(["the\n", "", "x\n"].iter())), "the\tD\nx\tX\n\n");
}

#[test]
fn many_taggings_are_the_same_on_any_threads() {
    let text: String = (0..3000).map(|line| format!("the x{line}\n")).collect();
    let options = |k, threads| PipelineOptions { nbest: Some(k), threads, ..from("tokens") };
    let few = run(&options(4, Some(1)), text.as_bytes());
    let firsts =
        |all: &str| all.split("\n\n").filter_map(|it| it.lines().next()).collect::<String>();
    assert!(firsts(&run(&options(1000, Some(3)), text.as_bytes())) == firsts(&few));
}

#[test]
fn a_token_over_the_limit_is_refused() {
    let text = format!("x\n\n{}", "a".repeat(MAX_TOKEN_BYTES + 1));
    assert!(
        run(&from("tokens"), text.as_bytes()).ends_with("f:3: a token is over the limit of 1 MiB")
    );
    let endless = run(&from("text"), io::repeat(b'a'));
    assert_eq!(endless, "f:1: text without white space is over the token limit of 1 MiB");
}
