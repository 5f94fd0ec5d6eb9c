//! `tagger-cli tag`.

use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc;
use std::time::Duration;

use insta::assert_snapshot;

use crate::support::Sandbox;

const WORD: &str = "1\tdogs\tdog\t_\t_\t_\t0\troot\t_\t_\n\n";

/// Has the model `m`, in which `fish` is more often N than V.
fn with_model() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", "fish/N swim/V\n".repeat(3) + "fish/V\n");
    sandbox.ok("train c.txt --method bigram -o m", "");
    sandbox
}

#[test]
fn the_bundled_model_tags_prose() {
    let sandbox = Sandbox::new();
    let text = "She doesn’t like\nthe rain. We do.";
    assert_snapshot!(sandbox.ok("tag", text), @r"
    She/PRP does/VBZ n’t/RB like/VB the/DT rain/NN ./.
    We/PRP do/VBP ./.
    ");
    assert_eq!(sandbox.ok("tag --tagset upos", "We left."), "We/PRON left/VERB ./PUNCT\n");
    assert_eq!(sandbox.ok("tag", ""), "");
}

#[test]
fn conllu_gets_both_columns_unless_one_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.conllu", WORD);
    assert_eq!(sandbox.ok("tag a.conllu", ""), WORD.replacen("_\t_", "NOUN\tNNS", 1));
    assert_eq!(sandbox.ok("tag a.conllu --tagset penn", ""), WORD.replacen("_\t_", "_\tNNS", 1));
    let kept = sandbox.ok("tag --from slash --to conllu --keep-tags", "dogs/VBZ");
    assert_eq!(kept.lines().nth(1).unwrap().split('\t').nth(4), Some("VBZ"));
}

#[test]
fn every_output_format_shows_alternatives_and_confidence() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", "fish/N\n".repeat(3) + "fish/V\n");
    sandbox.ok("train c.txt --unsmoothed -o m", "");
    let check = |to| sandbox.check(&format!("tag -m m --nbest 3 --confidence --to {to}"), "fish");
    assert_snapshot!(["slash", "vertical", "conllu"].map(check).concat().replace('\t', "→"), @r"
    fish/N/0.7500→0.7500
    fish/V→0.2500

    fish→N→0.7500→1→0.7500

    fish→V→_→2→0.2500

    # text = fish
    # nbest_upos_1 = 0.7500 N
    # nbest_upos_2 = 0.2500 V
    1→fish→_→N→_→_→_→_→_→UposConfidence=0.7500
    ");
    let json = sandbox.json("tag -m m --nbest 3 --confidence", "fish");
    assert_eq!(json["sentences"][0][0]["confidence"], 0.75);
    assert_eq!(json["nbest"][0][1]["tags"][0], "V");
    assert!((json["nbest"][0][1]["prob"].as_f64().unwrap() - 0.25).abs() < 1e-6);
    let again = "tag -m m --nbest 3 --confidence --from conllu";
    assert_eq!(sandbox.ok(again, check("conllu")), check("conllu"));
}

#[test]
fn the_name_of_the_output_sets_its_format() {
    let sandbox = with_model();
    sandbox.ok("tag -m m -o a.tsv", "fish");
    sandbox.ok("tag -m m -o b.tsv --to slash", "fish");
    assert_eq!([sandbox.read("a.tsv"), sandbox.read("b.tsv")].concat(), b"fish\tV\n\nfish/V\n");
}

#[test]
fn a_lexicon_binds_the_words_that_it_lists() {
    let sandbox = with_model();
    sandbox.write("legal.tsv", "fish\tV\n");
    assert_eq!(sandbox.ok("tag -m m", "fish swim"), "fish/N swim/V\n");
    assert_eq!(sandbox.ok("tag -m m --lexicon legal.tsv", "fish swim"), "fish/V swim/V\n");
}

#[test]
fn a_program_that_writes_a_sentence_and_waits_is_answered() {
    let sandbox = with_model();
    let sentences = [
        ("text", "Fish swim.\n"),
        ("text", "Fish swim in the U.S.\r\n"),
        ("text", "fish swim\n\n"),
        ("text", "fish swim\n"),
        ("lines", "fish\n"),
        ("tokens", "fish\n"),
        ("slash", "fish/N\n"),
        ("vertical", "fish\n\n"),
        ("conllu", WORD),
        ("jsonl", "{\"text\":\"fish\"}\n"),
    ];
    for (format, sentence) in sentences {
        let arguments = format!("tag -m m --from {format}");
        let mut child = sandbox.command(&arguments).spawn().unwrap();
        let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().try_for_each(|line| sender.send(line))
        });
        let expected = sandbox.ok(&arguments, sentence);
        for _ in 0..2 {
            stdin.write_all(sentence.as_bytes()).unwrap();
            for line in expected.lines() {
                let answer = answers.recv_timeout(Duration::from_secs(60)).expect(format);
                assert_eq!(answer.unwrap(), line);
            }
        }
        drop(stdin);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = with_model();
    sandbox.write("long.txt", "Fish swim.\n".repeat(30_000));
    let mut child = sandbox.command("tag -m m long.txt").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn an_output_that_is_an_input_loses_nothing() {
    let sandbox = with_model();
    sandbox.write("a.tsv", "fish\t_\tnote\nswim\n").write("bad.tsv", "fish\n\nnot one token\n");
    sandbox.ok("tag -m m a.tsv -o ./a.tsv", "");
    assert_eq!(sandbox.read("a.tsv"), b"fish\tN\tnote\nswim\tV\n\n");
    let cases = [("a.tsv --to slash", "a.tsv"), ("bad.tsv", "bad.tsv"), ("a.tsv", "m")];
    for (arguments, output) in cases {
        let before = sandbox.read(output);
        sandbox.error(&format!("tag -m m {arguments} -o {output}"), "");
        assert_eq!(sandbox.read(output), before);
    }
}

#[test]
fn faults_name_their_place_and_cause() {
    let sandbox = with_model();
    let check =
        |arguments: &str, input: &[u8]| sandbox.check(&format!("tag -m m {arguments}"), input);
    let seen = [
        check("--from tokens", b"swim\ncaf\xe9\nswim\n"),
        check("--from tokens --on-error skip", b"swim\ncaf\xe9\nswim\n"),
        check("", WORD.as_bytes()),
        check("--json --to slash", b""),
        check("a.conllu a.txt", b""),
    ];
    assert_snapshot!(seen.concat(), @r"
    swim/V
    error: standard input:2: byte 0xe9 is not UTF-8; name the file's encoding with --encoding, such as latin1 or utf-16le
    [exit status 1]
    swim/V

    swim/V
     WARN skipped standard input:2: the bytes are not text; name the file's encoding with --encoding
    error: standard input:1: this is CoNLL-U; use --from conllu
    [exit status 1]
    error: --json means --to jsonl, and cannot go with another format
    [exit status 2]
    error: the files would come back in different formats; choose one with --to
    [exit status 2]
    ");
    assert!(sandbox.error("tag -m m missing.txt", "").starts_with("error: missing.txt: "));
}
