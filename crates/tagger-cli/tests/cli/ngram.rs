//! `ngram` and `classify`.

use insta::assert_snapshot;

use crate::support::Sandbox;

/// What a user sees of each command line, given its input.
fn transcript(sandbox: &Sandbox, commands: &[(&str, &str)]) -> String {
    let shown =
        commands.iter().map(|(line, input)| format!("$ {line}\n{}", sandbox.check(line, input)));
    shown.collect()
}

#[test]
fn the_tiny_corpus_from_training_to_generation() {
    let commands = [
        ("ngram train --order 2 -o k.bin", "a b\na c\n"),
        ("info k.bin", ""),
        ("info fixtures/tiny.arpa", ""),
        ("ngram perplexity k.bin", "a zzz\n"),
        ("ngram perplexity k.bin --json", ""),
        ("ngram score k.bin --words --log10", "a b\n\nzzz\n"),
        ("ngram next k.bin a", ""),
        ("ngram generate k.bin a --count 3 --seed 1", ""),
        ("ngram count --order 2 --letters", "a b\n"),
        ("ngram count --order 1 --json", "\"\n"),
    ];
    assert_snapshot!(transcript(&Sandbox::new(), &commands));
}

#[test]
fn faults_name_their_place_and_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("cut.arpa", &sandbox.read("fixtures/tiny.arpa")[..180]).write("old.bin", "old");
    sandbox.write("kenlm.bin", "mmap lm http://kheafield.com/code format version 5\n\0");
    let commands = [
        ("ngram train -o old.bin", "a b\na <s> c\n"),
        ("ngram train -o old.bin", "\n"),
        ("ngram train -o old.bin --prune 2,1", ""),
        ("ngram train -o old.bin --counts", "a b 3\n"),
        ("ngram train old.bin -o ./old.bin", ""),
        ("ngram count old.bin -o old.bin", ""),
        ("classify train old.bin -o old.bin", ""),
        ("ngram train -o old.bin", "# text = a\n1\ta\ta\tX\t_\t_\t0\troot\t_\t_\n"),
        ("ngram next kenlm.bin", ""),
        ("ngram merge", "a\t1\nb\t-2\n"),
        ("ngram score fixtures/tiny.arpa", "a\nb </s> c\n"),
        ("ngram perplexity cut.arpa", ""),
        ("ngram perplexity fixtures/rhymes.txt", ""),
        ("ngram expand fixtures/tiny.arpa -o old.bin --max-arcs 5", ""),
        ("classify predict --model fixtures/released/ngram-1.bin", ""),
    ];
    assert_snapshot!(transcript(&sandbox, &commands));
    assert_eq!(sandbox.read("old.bin"), b"old");
}

#[test]
fn a_dash_is_standard_output_or_is_refused() {
    let (sandbox, text) = (Sandbox::new(), "a b\na c\n");
    let commands = [
        ("ngram train", "saved.arpa"),
        ("ngram convert fixtures/tiny.arpa", "saved.arpa"),
        ("ngram expand fixtures/tiny.arpa", "saved.toml"),
    ];
    for (command, name) in commands {
        sandbox.ok(&format!("{command} -o {name}"), text);
        assert_eq!(sandbox.ok(&format!("{command} -o -"), text).as_bytes(), sandbox.read(name));
    }
    assert_eq!(
        sandbox.run("classify train fixtures/languages.tsv -o -", "").status.code(),
        Some(2)
    );
    assert!(!sandbox.path("-").exists());
}

#[test]
fn doubtful_input_is_pointed_out() {
    let commands = [
        ("ngram count --order 1", "a\n\n"),
        ("ngram perplexity fixtures/tiny.arpa", "a\n\n \n"),
        ("ngram perplexity fixtures/tiny.arpa --blank-lines", "a\n\n \n"),
        ("ngram train --counts --order 1 --k 1 -o m.bin", "a\t2\n<space>\t1\n</s>\t1\n"),
        ("classify eval --model fixtures/released/classifier-1.bin", "X\tab\n"),
    ];
    assert_snapshot!(transcript(&Sandbox::new(), &commands));
}

#[test]
fn merged_shards_give_the_model_of_the_whole() {
    let sandbox = Sandbox::new();
    sandbox.ok("ngram count --order 2 -o one.counts", "a b\n");
    sandbox.ok("ngram count --order 2 -o two.counts.gz", "a c\n");
    let merged = sandbox.ok("ngram merge one.counts two.counts.gz", "");
    assert_eq!(merged, sandbox.ok("ngram count --order 2 fixtures/tiny.txt", ""));
    sandbox.ok("ngram train --counts --order 2 --memory 1M -o k.bin", merged);
    sandbox.ok("ngram convert k.bin -o k.arpa", "");
    assert_eq!(sandbox.read("k.arpa"), sandbox.read("fixtures/tiny.arpa"));
}

#[test]
fn a_closed_pipe_ends_counting_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write("long.txt", (0..5000).map(|number| format!("w{number} ")).collect::<String>());
    let mut child = sandbox.command("ngram count long.txt").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn the_expansion_is_an_hmm_for_the_hmm_commands() {
    let sandbox = Sandbox::new();
    sandbox.ok("ngram train fixtures/three-words.txt --closed -o m.arpa", "");
    sandbox.ok("ngram expand m.arpa -o m.toml", "");
    let ngram = sandbox.json("ngram score m.arpa", "c a b\n")["log_prob"].as_f64().unwrap();
    let hmm = sandbox.json("hmm score m.toml c a b '</s>'", "")["log_prob"].as_f64().unwrap();
    assert!((ngram - hmm).abs() < 1e-6);
    assert_eq!(sandbox.json("info m.toml", "")["states"], 12 + 2);
    assert!(sandbox.ok("hmm draw m.toml", "").contains("c_b"));
}

#[test]
fn languages_are_told_apart() {
    let commands = [
        ("classify train fixtures/languages.tsv -o m.bin", ""),
        ("info m.bin", ""),
        ("classify predict --model m.bin", "wo ist der Hund\n\nle chien\nthe <s>dog</s>\n"),
        ("classify eval --model m.bin", "en\tthe key\nfr\tla clé\nfr\tthe day\n"),
    ];
    assert_snapshot!(transcript(&Sandbox::new(), &commands));
}
