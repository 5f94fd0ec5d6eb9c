use ngram_hmm::{Classifier, Examples, Input, Options, Smoothing, Unit};

use crate::support::*;

const CLEAN: &str = "ham\tsee you, \"Jos\u{e9}\"\nspam\twin cash now\nham\tlunch today?\nspam\tfree cash\nham\tok\n";

fn trained(text: &str, options: Options) -> Result<Classifier, String> {
    let mut examples = Examples::default();
    examples.read(&mut Input::from_text("t.tsv", text)).map_err(|error| error.to_string())?;
    Classifier::train(&examples, options).map_err(|error| error.to_string())
}

#[test]
fn word_unigrams_with_add_one_follow_bayes_rule() {
    let options = Options { unit: Unit::Words, ..options(1, Smoothing::AddK(1.0)) };
    let classifier = trained("x\ta a\nx\ta b\ny\tb\n", options).unwrap();
    // There are four outcomes: a, b, the end and the unknown word.
    let (x, y) = (2.0 * (2.0 / 10.0) * (3.0 / 10.0), 1.0 * (2.0 / 6.0) * (2.0 / 6.0));
    for text in ["b", "b unseen <s>"] {
        assert_eq!(classifier.predict(text).label, "x");
        assert_close(classifier.predict(text).prob, x / (x + y));
    }
    assert_close(classifier.predict("").prob, 2.0 / 3.0);
}

#[test]
fn the_report_counts_each_label() {
    let (classifier, mut test) =
        (trained(CLEAN, Classifier::options()).unwrap(), Examples::default());
    [("spam", "win cash"), ("ham", "free cash"), ("ham", "lunch")]
        .into_iter()
        .for_each(|(label, text)| test.add(label, text));
    let report = classifier.evaluate(&test);
    let spam = report.labels["spam"];
    assert_eq!(
        [report.accuracy(), spam.precision().unwrap(), spam.recall().unwrap(), spam.f1()],
        [2.0 / 3.0, 0.5, 1.0, 2.0 / 3.0]
    );
}

#[test]
fn files_as_spreadsheets_save_them_give_the_same_classifier() {
    let quoted = CLEAN.replace("see you, \"Jos\u{e9}\"", "\"see you, \"\"Jose\u{301}\"\"\"");
    for saved in [
        format!("\u{feff}My messages\t\n\nLabel\tText\n{}\t\n", quoted.replace('\n', " \r\n")),
        format!("label,message\n{}", quoted.replace('\t', ",")),
        CLEAN.replace('\t', ";") + ";\n",
        format!("v1,v2\n{quoted}").replace('\t', ",").replace('\n', ",,,\n"),
    ] {
        assert_eq!(trained(&saved, Classifier::options()), trained(CLEAN, Classifier::options()));
    }
}

#[test]
fn doubtful_files_are_refused_with_the_cause() {
    let swapped = "see you soon\tham\nwin cash now\tspam\nlunch today\tham\nfree cash\tspam\n";
    for (text, expected) in [
        (format!("{CLEAN}no label\n"), "t.tsv:6: expected a label, a tab and a text"),
        (format!("{CLEAN}Spam\tx\n"), "t.tsv:6: the labels spam and Spam differ only in case"),
        (format!("verdict\tbody\n{CLEAN}"), "t.tsv:1: no other line has the label verdict"),
        (CLEAN.replace('\n', "\t2024\n"), "t.tsv: expected two columns"),
        (swapped.into(), "t.tsv: nearly every line has a label of its own"),
        ("id,label,text\n1,ham,ok\n2,spam,win\n".into(), "t.tsv:1: this header has other columns"),
        ("label,text,year\nham,ok,2001\nspam,win,2002\n".into(), "t.tsv:1: this header has other"),
        (
            "__label__ham ok\n__label__spam win\n".into(),
            "t.tsv:1: expected a label, a tab and a text",
        ),
        ("ham\ta b\n".into(), "a classifier needs at least two labels"),
    ] {
        let error = trained(&text, Classifier::options()).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_saved_classifier_comes_back_and_holds_each_word_once() {
    let options = Options { unit: Unit::Words, ..Classifier::options() };
    let classifier = trained(&format!("{CLEAN}work\tsee the memorandum\n"), options).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.bin");
    classifier.save(&path).unwrap();
    assert_eq!(Classifier::open(&path).unwrap(), classifier);
    let bytes = std::fs::read(path).unwrap();
    assert_eq!(bytes.windows(10).filter(|&word| word == b"memorandum").count(), 1);
}
