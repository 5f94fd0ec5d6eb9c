//! The path `-`.

use crate::support::Sandbox;

#[test]
fn a_printed_model_can_be_piped_on() {
    let sandbox = Sandbox::new();
    let model = sandbox.ok("hmm convert fixtures/two-states.toml --to nondeterministic", "");
    assert_eq!(sandbox.ok("hmm equiv - fixtures/two-states.toml", &model), "equivalent\n");
    assert!(sandbox.ok("hmm score - x", &model).starts_with("0.55\t"));
    assert!(sandbox.ok("hmm draw -", &model).starts_with("digraph"));
}

#[test]
fn standard_input_is_not_read_twice() {
    let sandbox = Sandbox::new();
    for (command, first) in [
        ("hmm score -", "two-states.toml"),
        ("chain prob -", "dna.toml"),
        ("ngram score -", "tiny.arpa"),
        ("tag --model -", "flies.toml"),
    ] {
        let message = sandbox.error(command, sandbox.read(&format!("fixtures/{first}")));
        assert!(message.contains("standard input: can be read only once"), "{message}");
    }
    sandbox.ok("train --lexicon - -o alone.model", sandbox.read("fixtures/tiny-lexicon.tsv"));
}

#[test]
fn exported_arcs_and_symbols_each_have_their_own_place() {
    let sandbox = Sandbox::new();
    let export = |places| format!("hmm export fixtures/two-arcs.toml {places}");
    assert!(sandbox.ok(&export("-o arcs.txt --symbols -"), "").starts_with("<eps>"));
    for places in ["--symbols -", "-o both.txt --symbols ./both.txt"] {
        assert_eq!(sandbox.run(&export(places), "").status.code(), Some(2));
    }
    assert!(!sandbox.path("-").exists() && !sandbox.path("both.txt").exists());
}
