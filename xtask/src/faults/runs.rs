//! Runs that are killed, fill the disk, lose their reader, or would write over their own input.

use std::io::pipe;

use anyhow::Result;

use super::lab::{Lab, Outcome};
use super::{Args, Tally, Verdict};

/// Each command that writes a file: it reads `$F` and is followed by the output's name.
const WRITERS: [(&str, &str); 18] = [
    ("tag --from conllu --to slash $F -o", "treebank.conllu"),
    ("tag --model $F symbols.txt -o", "states.toml"),
    ("train --from slash $F -o", "slash.txt"),
    ("train --lexicon $F tokens.txt -o", "lexicon.tsv"),
    ("explain x --model $F -o", "states.toml"),
    ("chain fit $F -o", "genes.fa"),
    ("chain draw $F -o", "matrix.csv"),
    ("hmm fit states.toml --input $F -o", "symbols.txt"),
    ("hmm convert $F --to nondeterministic -o", "states.toml"),
    ("hmm draw $F -o", "states.toml"),
    ("hmm export $F -o", "arcs.json"),
    ("hmm export $F --symbols", "arcs.json"),
    ("hmm import $F -o", "arcs.fst"),
    ("ngram train $F -o", "tokens.txt"),
    ("ngram count $F -o", "tokens.txt"),
    ("ngram convert $F -o", "model.arpa"),
    ("ngram expand $F -o", "ngram-1.bin"),
    ("classify train $F -o", "labelled.tsv"),
];

/// What befalls a command `$RUN`, and the error that it must give, if it lives to give one.
const FAULTS: [(&str, &str, Option<&str>); 7] = [
    ("killed at its first write", "ulimit -c 0 -f 0; $RUN out/old", None),
    (
        "a file-size limit",
        "trap '' XFSZ; ulimit -f 0; $RUN out/old",
        Some("out/old: File too large"),
    ),
    ("a full disk", "$RUN /dev/full", Some("/dev/full: No space left")),
    ("a missing folder", "$RUN out/none/new", Some("out/none/new: No such file")),
    ("the output is an input", "$RUN ./$F", Some("replace an input")),
    ("the output is a link to an input", "ln -sf $F link; $RUN link", Some("replace an input")),
    ("the output is standard input", "${RUN/$F//dev/stdin} $F < $F", Some("replace an input")),
];

/// Each command that prints.
const PRINTERS: &str = "tag prose.txt; eval vertical.tsv --tagset upos; explain We left; info; man; \
    completions bash; chain prob chain.toml home; chain step chain.toml; chain enumerate chain.toml -l 3; \
    chain sample chain.toml -n 999999999; chain stationary chain.toml; chain analyze chain.toml; \
    chain rank edges.tsv; chain fit genes.fa; chain draw chain.toml; hmm score states.toml x; \
    hmm path states.toml A; hmm decode states.toml x; hmm posterior states.toml x; hmm filter states.toml x; \
    hmm predict states.toml x; hmm enumerate states.toml -l 2; hmm sample states.toml -n 999999999; \
    hmm fit states.toml x x; hmm convert states.toml --to nondeterministic; hmm equiv arcs.json states.toml; \
    hmm draw arcs.json; hmm export arcs.json; hmm import arcs.fst; ngram perplexity model.arpa tokens.txt; \
    ngram score model.arpa tokens.txt; ngram next model.arpa; ngram generate model.arpa -n 999999999; \
    ngram count tokens.txt; ngram merge counts.txt; classify predict -m classifier-1.bin tokens.txt; \
    classify eval -m labelled.bin labelled.tsv";

/// A format, a good record and a bad one, in `printf`'s notation.
const BAD_RECORDS: [(&str, &str, &str); 7] = [
    ("lines", r"We left.\n", r"caf\xe9\n"),
    ("tokens", r"We left\n", r"caf\xe9\n"),
    ("slash", r"We/X left/X\n", r"We/X left\n"),
    ("vertical", r"We\tX\n\n", r"We all left at noon that day\n\n"),
    ("conllu", r"1\tWe\t_\t_\t_\t_\t_\t_\t_\t_\n\n", r"1\tWe\t_\n\n"),
    ("jsonl", r#"{"text": "We"}\n"#, r#"{"text": \n"#),
    ("jsonl", r#"{"text": "We"}\n"#, r#"{"text": 7}\n"#),
];

pub(super) fn run(lab: &Lab, _: &Args) -> Result<Vec<Tally>> {
    lab.write("symbols.txt", "x x\n")?;
    lab.output(
        "mkdir out; echo old > out/old; tagger-cli classify train labelled.tsv -o labelled.bin",
    )?;
    let mut tallies = Vec::new();
    // However a run ends, its input and its old output are whole, and nothing lies beside them.
    let spare = |file: &str, script: &str, cause: Option<&str>| -> Result<Verdict> {
        let state = format!("ls -A out; cksum out/old {file}");
        let (before, outcome) = (lab.output(&state)?, lab.run(script)?);
        Ok(match cause {
            _ if lab.output(&state)? != before => Verdict::Failed("a file has changed".into()),
            Some(cause) => outcome.refused(&[cause]),
            None if outcome.status.is_none_or(|status| status > 128) => Verdict::Refused,
            None => outcome.failed(),
        })
    };
    for (fault, script, cause) in FAULTS {
        let mut tally = Tally::new(fault);
        for (command, file) in WRITERS {
            // A model may be replaced by its conversion, which `in_place` tries.
            if cause == Some("replace an input") && command.starts_with("hmm convert") {
                continue;
            }
            let script = format!("F={file}; RUN=\"tagger-cli {command}\"; {script}");
            tally.add(&script, spare(file, &script, cause)?);
        }
        tallies.push(tally);
    }
    let mut killed = Tally::new("SIGINT, SIGTERM or SIGKILL in mid-run");
    for signal in ["INT", "TERM", "KILL"] {
        for command in ["tag", "ngram count", "ngram train"] {
            let timeout = format!("timeout --foreground --preserve-status --signal {signal} 0.3");
            let script = format!("yes We left. | {timeout} tagger-cli {command} -o out/old");
            killed.add(&script, spare("prose.txt", &script, None)?);
        }
    }
    tallies.extend([killed, in_place(lab)?, skipping(lab)?]);
    let (mut closed, mut full) =
        (Tally::new("a closed pipe"), Tally::new("a full standard output"));
    for script in PRINTERS.split("; ").map(|command| format!("tagger-cli {command}")) {
        let (_, unread) = pipe().map(|(reader, writer)| (drop(reader), writer))?;
        let outcome = Outcome::of(lab.command(&script).stdout(unread))?;
        closed.add(&script, outcome.answered(outcome.stderr.is_empty()));
        let outcome = lab.run(&format!("{script} > /dev/full"))?;
        full.add(&script, outcome.refused(&["standard output: No space left"]));
    }
    tallies.extend([closed, full]);
    Ok(tallies)
}

fn in_place(lab: &Lab) -> Result<Tally> {
    let mut tally = Tally::new("an output that holds all of the input it replaces");
    let tagged =
        ["prose.txt", "vertical.tsv", "treebank.conllu", "posts.jsonl"].map(|file| ("tag", file));
    let others =
        [("ngram merge", "counts.txt"), ("hmm convert --to nondeterministic", "states.toml")];
    for (command, file) in tagged.into_iter().chain(others) {
        let (run, copy) = (format!("tagger-cli {command}"), format!("copy-{file}"));
        let script =
            format!("cp {file} {copy}; {run} {copy} -o {copy} && {run} {file} | cmp {copy}");
        tally.add(&script, lab.run(&script)?.answered(true));
    }
    Ok(tally)
}

fn skipping(lab: &Lab) -> Result<Tally> {
    let mut tally = Tally::new("bad records under `--on-error skip`");
    for (format, good, bad) in BAD_RECORDS {
        let tag = |records: [&str; 5]| {
            let text = records.concat();
            lab.run(&format!("printf '{text}' | tagger-cli tag --from {format} --on-error skip"))
        };
        let (clean, skipped) = (tag([good; 5])?, tag([good, bad, good, bad, good])?);
        let [clean_lines, lines] = [&clean, &skipped].map(|run| Vec::from_iter(run.stdout.lines()));
        let step = good.matches(r"\n").count();
        let is_aligned = lines.len() == clean_lines.len()
            && lines.iter().step_by(2 * step).eq(clean_lines.iter().step_by(2 * step));
        let is_reported =
            |record| skipped.stderr.contains(&format!("input:{}:", record * step + 1));
        tally.add(format, skipped.answered(is_aligned && [1, 3].into_iter().all(is_reported)));
    }
    Ok(tally)
}
