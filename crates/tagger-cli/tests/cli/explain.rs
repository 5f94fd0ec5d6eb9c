//! `explain`, for hand-written and trained models.

use crate::support::Sandbox;

const FLIES: &str = "explain 'Flies like a flower' --model fixtures/flies-verb.toml";

#[test]
fn the_textbook_trellis() {
    insta::assert_snapshot!(Sandbox::new().ok(FLIES, ""));
}

#[test]
fn every_method_explains_the_tags_that_it_gives() {
    let (sandbox, sentence) = (Sandbox::new(), "the wug runs");
    sandbox.write("corpus.txt", "the/D cat/N runs/V\nthe/D runs/N end/V\na/D dog/N runs/V\n");
    for method in ["baseline", "bigram", "trigram", "brill", "crf"] {
        sandbox.ok(&format!("train corpus.txt --from slash --method {method} -o m"), "");
        let explained = sandbox.json(&format!("explain {sentence} --model m"), "");
        let words = explained["words"].as_array().unwrap().iter();
        let tagged = words
            .map(|word| format!("{}/{}", word["text"], word["cells"][0]["tag"]).replace('"', ""));
        assert_eq!(
            tagged.collect::<Vec<_>>().join(" "),
            sandbox.ok("tag --model m", sentence).trim(),
            "{method}"
        );
        assert_eq!(explained["words"][1]["known"], false);
    }
}

#[test]
fn colour_follows_the_environment() {
    let sandbox = Sandbox::new();
    let is_coloured = |variables: &[&str]| {
        let mut command = sandbox.command(FLIES);
        command.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn words_stay_text_in_the_picture() {
    let sandbox = Sandbox::new();
    sandbox.ok("explain --tokens '<b> & -->' --model fixtures/flies.toml -o trellis.svg", "");
    let svg = String::from_utf8(sandbox.read("trellis.svg")).unwrap();
    assert!([">&lt;b&gt;<", ">&amp;<", ">--&gt;<"].iter().all(|text| svg.contains(text)), "{svg}");
    assert!(!svg.contains("<b>"));
}
