//! `train`, `eval` and `info`.

use insta::assert_snapshot;

use crate::support::Sandbox;

const METHODS: [&str; 5] = ["crf", "trigram", "bigram", "brill", "baseline"];

/// One sentence with these UPOS and XPOS columns.
fn conllu(columns: [&str; 2]) -> String {
    let line = |(id, (word, tags))| format!("{id}\t{word}\t_\t{tags}\t_\t_\t_\t_\t_\n");
    (1..).zip(["Dogs", "bark"].into_iter().zip(columns)).map(line).collect::<String>() + "\n"
}

fn trained(options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("train fixtures/tiny-train.tsv -o m {options}"), "");
    sandbox
}

#[test]
fn every_method_trains_tags_and_is_scored() {
    for method in METHODS {
        let sandbox = trained(&format!("--method {method} --threads 1"));
        sandbox.ok(
            &format!("train -o again --method {method} --threads 3"),
            sandbox.read("fixtures/tiny-train.tsv"),
        );
        assert!(sandbox.read("m") == sandbox.read("again"), "{method}");
        assert_eq!(
            sandbox.ok("tag --model m", "The dog sleeps."),
            "The/DET dog/NOUN sleeps/VERB ./PUNCT\n"
        );
        assert_eq!(sandbox.json("info m", "")["method"], method);
        let scores = sandbox.json("eval fixtures/tiny-test.tsv --model m --calibration", "");
        assert_eq!((&scores["tokens"], &scores["unknown_tokens"]), (&22.into(), &3.into()));
        assert!(
            scores["accuracy"].as_f64() > Some(0.7)
                && scores["calibration_error"].as_f64() < Some(0.3)
        );
    }
}

#[test]
fn eval_reports_tags_and_confusions() {
    let sandbox = trained("--method baseline");
    assert_snapshot!(sandbox.check("eval fixtures/tiny-test.tsv --model m", ""));
    let scores = sandbox.json("eval --model m", "the/DET dog/VERB wug/NEW wug/NEW\n");
    assert_eq!((&scores["accuracy"], &scores["unknown_accuracy"]), (&0.25.into(), &0.0.into()));
    assert_eq!(
        (&scores["confusions"][0]["gold"], &scores["confusions"][0]["count"]),
        (&"NEW".into(), &2.into())
    );
    assert_eq!(sandbox.json("eval --model m", "")["tokens"], 0);
}

#[test]
fn eval_counts_impossible_sentences_as_wrong() {
    let scores = trained("--unsmoothed").json("eval fixtures/tiny-test.tsv --model m", "");
    assert_eq!(
        (&scores["impossible_sentences"], &scores["sentence_accuracy"]),
        (&1.into(), &0.75.into())
    );
}

#[test]
fn info_gives_the_rules_in_words() {
    assert_snapshot!(
        trained("--method brill --lexicon fixtures/tiny-lexicon.tsv").check("info m", "")
    );
}

#[test]
fn a_model_remembers_its_column() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.conllu", conllu(["NOUN\tNNS", "VERB\tVBP"]))
        .ok("train a.conllu --column xpos -o m", "");
    assert_eq!(sandbox.json("info m", "")["column"], "xpos");
    assert_eq!(sandbox.json("eval a.conllu --model m", "")["accuracy"], 1.0);
}

#[test]
fn a_lexicon_is_enough_and_text_or_tag_ngrams_improve_on_it() {
    let sandbox = Sandbox::new();
    sandbox.ok("ngram train fixtures/tiny-tags.txt --order 3 -o tags.arpa", "");
    let [even, learned, context] =
        ["", "fixtures/tiny-words.txt", "--tag-ngrams tags.arpa"].map(|more| {
            sandbox.ok(&format!("train --lexicon fixtures/tiny-lexicon.tsv -o m {more}"), "");
            sandbox.json("eval fixtures/tiny-train.tsv --model m", "")["accuracy"].as_f64().unwrap()
        });
    assert!(even > 0.8 && learned > even && context > even, "{even} {learned} {context}");
}

#[test]
fn refusals_name_their_cause_and_leave_the_model_whole() {
    let sandbox = trained("--method bigram");
    let model = sandbox.read("m");
    sandbox
        .write("blank.conllu", conllu(["_\tNNS", "_\tVBP"]))
        .write("gap.conllu", conllu(["NOUN\t_", "_\t_"]));
    sandbox
        .write("bad.tsv", "a\tD\nb\n")
        .write("empty.tsv", "")
        .write("penn.tsv", "dog\tNN\n")
        .write("cut", &model[..99]);
    let runs = [
        "train blank.conllu -o m",
        "train bad.tsv -o m",
        "train empty.tsv -o m",
        "train missing.tsv -o m",
        "train fixtures/tiny-words.txt -o m",
        "train fixtures/tiny-train.tsv fixtures/tiny-words.txt --lexicon fixtures/tiny-lexicon.tsv -o m",
        "train penn.tsv -o ./penn.tsv",
        "train penn.tsv -o no/such/folder",
        "train penn.tsv --lexicon bad.tsv -o m",
        "train penn.tsv --unknown-tag NNP -o m",
        "train penn.tsv --method brill --unsmoothed -o m",
        "train --lexicon penn.tsv --method crf -o m",
        "train --lexicon penn.tsv --unsmoothed -o m",
        "train penn.tsv -o -",
        "train gap.conllu --method baseline -o gap",
        "eval blank.conllu --model m",
        "eval penn.tsv --model m",
        "eval fixtures/tiny-words.txt --model m",
        "eval fixtures/tiny-test.tsv --model m --lexicon penn.tsv",
        "eval penn.tsv --model cut",
        "eval penn.tsv --model penn.tsv",
        "info penn.tsv",
        "info missing",
    ];
    assert_snapshot!(runs.map(|run| format!("$ {run}\n{}", sandbox.check(run, ""))).concat());
    assert!(sandbox.read("m") == model && sandbox.read("penn.tsv") == b"dog\tNN\n");
}

#[test]
fn hand_written_models_of_any_form_tag() {
    let sandbox = Sandbox::new();
    for (model, tagged) in [
        ("flies", "Flies/NN like/IN a/DT flower/NN\n"),
        ("flies-verb", "Flies/NN like/VB a/DT flower/NN\n"),
    ] {
        assert_eq!(
            sandbox.ok(&format!("tag --model fixtures/{model}.toml"), "Flies like a flower"),
            tagged
        );
    }
    let arcs = "tag --model fixtures/two-starts-two-arcs.toml --from tokens";
    assert_eq!(sandbox.ok(arcs, "a b"), "a/s1 b/s2\n");
    assert!(sandbox.error(arcs, "a c").contains("word 2, \"c\""));
}

#[test]
fn info_knows_every_kind_of_file() {
    let sandbox = Sandbox::new();
    sandbox.ok("classify train fixtures/languages.tsv -o languages", "");
    let kinds = ["", "fixtures/flies.toml", "fixtures/dna.toml", "fixtures/tiny.arpa", "languages"];
    let kinds = kinds.map(|file| sandbox.json(&format!("info {file}"), "")["kind"].clone());
    assert_eq!(kinds, ["tagger", "state-emissions", "chain", "ngram", "classifier"]);
}
