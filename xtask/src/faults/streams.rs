//! Pipes: a program that writes one record and waits, and more text than memory may hold.

use std::io::{self, BufRead, BufReader, Write, pipe};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use markov_core::generator;
use rand::RngExt;

use super::lab::Lab;
use super::{Args, Tally, Verdict};
use crate::workspace;

const MAX_MEGABYTES: usize = 100;

/// Each command that answers record by record, and a record for it.
const DIALOGUES: [(&str, &str); 17] = [
    ("tag", "We left.\n"),
    ("tag --json --nbest 2 --confidence", "We left.\n"),
    ("tag --threads 1", "We left.\n"),
    ("tag --from lines", "We left\n"),
    ("tag --from tokens", "We left\n"),
    ("tag --from slash", "We/X left/X\n"),
    ("tag --from vertical", "We\nleft\n\n"),
    ("tag --from conllu", "1\tWe\t_\t_\t_\t_\t_\t_\t_\t_\n\n"),
    ("tag --from jsonl", "{\"text\": \"We left\"}\n"),
    ("hmm score states.toml", "x x\n"),
    ("hmm decode states.toml", "x x\n"),
    ("hmm posterior states.toml", "x x\n"),
    ("hmm filter states.toml", "x x\n"),
    ("hmm predict states.toml", "x x\n"),
    ("chain prob chain.toml", "home home\n"),
    ("ngram score model.arpa", "the café\n"),
    ("classify predict --model classifier-1.bin", "ab\n"),
];

/// What is piped, its format, the share of `--megabytes`, and what stands before a sentence, between
/// its words and after it.
const FLOODS: [(&str, &str, usize, [&str; 3]); 4] = [
    ("prose", "text", 1, ["The ", " ", ".\n"]),
    ("prose on a single line", "text", 1, ["The ", " ", ". "]),
    ("JSON Lines", "jsonl", 8, ["{\"text\": \"The ", " ", ".\"}\n"]),
    ("a token a line", "vertical", 8, ["The\n", "\n", "\n\n"]),
];

pub(super) fn run(lab: &Lab, args: &Args) -> Result<Vec<Tally>> {
    let mut waiting = Tally::new("a record is written, and its answer awaited");
    let mut endless = Tally::new("endless input, and a reader that leaves");
    for (command, record) in DIALOGUES {
        waiting.add(command, converse(lab, command, record)?);
        let yes = format!("yes '{}'", &record[..record.len() - 1]);
        let outcome =
            lab.run(&format!("{yes} | tagger-cli {command} | head -1; exit ${{PIPESTATUS[1]}}"))?;
        endless.add(command, outcome.answered(outcome.stderr.is_empty()));
    }
    let mut tallies = vec![waiting, endless];
    for (what, format, share, frame) in FLOODS {
        let ((reader, writer), megabytes) = (pipe()?, args.megabytes / share);
        let mut command = Command::new(&lab.binary);
        command.args(["tag", "--threads", "2", "--from", format]);
        let peak = std::thread::scope(|scope| {
            scope.spawn(|| write_prose(writer, megabytes << 20, frame, args.seed));
            workspace::peak_bytes(&command, reader.into())
        });
        let peak = peak?.context("measuring memory needs GNU time")?.div_ceil(1_000_000);
        let mut tally = Tally::new(format!("{megabytes} MiB of {what}, tagged in {peak} MB"));
        let too_much = Verdict::Failed(format!("{peak} MB"));
        tally.add(what, if peak < MAX_MEGABYTES { Verdict::Answered } else { too_much });
        tallies.push(tally);
    }
    Ok(tallies)
}

/// A command that holds its answer back is ended by the lab's time limit, and so fails.
fn converse(lab: &Lab, command: &str, record: &str) -> Result<Verdict> {
    let lines =
        lab.output(&format!("printf %s '{record}' | tagger-cli {command}"))?.lines().count();
    let mut command = lab.command(&format!("tagger-cli {command}"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
    let mut answers = BufReader::new(output).lines();
    let is_prompt = (0..2).all(|_| {
        input.write_all(record.as_bytes()).is_ok() && answers.by_ref().take(lines).count() == lines
    });
    drop(input);
    let is_prompt = child.wait()?.success() && is_prompt && lines > 0;
    Ok(if is_prompt { Verdict::Answered } else { Verdict::Failed("no answer".into()) })
}

/// Sentences of made-up words with Zipf's distribution, so that new words never stop coming.
fn write_prose(mut out: impl Write, bytes: usize, frame: [&str; 3], seed: u64) -> io::Result<()> {
    const SYLLABLES: &[u8; 64] =
        b"anerinonatestiorteofedisitalarstontongsehaasouioleveacomedehiriro".first_chunk().unwrap();
    let ([before, between, after], mut rng) = (frame.map(str::as_bytes), generator(seed));
    let (mut text, mut written) = (Vec::new(), 0);
    while written < bytes {
        while text.len() < 1 << 16 {
            text.extend(before);
            for left in (0..rng.random_range(3..30)).rev() {
                let draw = rng.random::<u64>();
                // The smaller of two sizes, so that the rare words are as rare as in real text.
                let bits = (draw as u8 % 24).min((draw >> 8) as u8 % 24);
                let mut rank = (draw >> 32 | 1 << 31) >> (31 - bits) << 5 | u64::from(bits);
                while rank > 0 {
                    text.extend(&SYLLABLES[rank as usize % 32 * 2..][..2]);
                    rank /= 32;
                }
                text.extend(if left > 0 { between } else { after });
            }
        }
        out.write_all(&text)?;
        written += text.len();
        text.clear();
    }
    Ok(())
}
