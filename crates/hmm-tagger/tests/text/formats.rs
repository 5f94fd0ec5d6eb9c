use hmm_tagger::text::{Format, Pipeline, PipelineOptions, read_tagged};
use hmm_tagger::{Column, Input};

use super::{from, run, tagger};

const CONLLU: &str = "# text = the café\n1-2\tthecafé\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n\
                      1\tthe\tthe\t<1>\tDT\t_\t2\tdet\t_\t_\n1.1\tx\t_\tKEEP\t_\t_\t_\t_\t_\t_\n\
                      2\tcafé\t_\t<2>\tNN\t_\t0\troot\t_\tA=b\n\n\n\
                      1\t5 000\t_\t<3>\t_\t_\t_\t_\t_\t_ \n2\t_\t_\t<3>\t_\t_\t_\t_\t_\t_";

fn convert(formats: &str, text: &str) -> String {
    let (input, output) = formats.split_once(' ').unwrap_or((formats, ""));
    run(&PipelineOptions { to: output.parse().ok(), ..from(input) }, text.as_bytes())
}

fn corpus(name: &str, text: &str) -> Result<String, String> {
    let mut seen = String::new();
    let result = read_tagged(&mut Input::from_text(name, text), None, Column::Upos, |sentence| {
        for (word, tag) in sentence.words.iter().zip(sentence.tags) {
            seen += &format!("{word}={} ", tag.unwrap_or("?"));
        }
        seen += "|";
        Ok(())
    });
    result.map(|()| seen).map_err(|error| error.to_string())
}

#[test]
fn conllu_comes_back_byte_for_byte_but_for_the_tags() {
    for text in [CONLLU.to_owned(), CONLLU.replace('\n', "\r\n"), format!("\n{CONLLU}\n \n")] {
        let expected = text.replace("<1>", "D").replace("<2>", "N").replace("<3>", "X");
        assert_eq!(convert("conllu", &text), expected);
    }
}

#[test]
fn files_that_lack_their_last_blank_line_stay_apart() {
    let (taggers, mut output) = ([tagger()], Vec::new());
    let mut pipeline = Pipeline::new(&taggers, from("conllu"));
    for _ in 0..2 {
        pipeline.run(&mut Input::from_text("f", CONLLU), &mut output).unwrap();
    }
    let once = convert("conllu", CONLLU);
    assert_eq!(String::from_utf8(output).unwrap(), format!("{once}\n\n{once}"));
}

#[test]
fn each_format_converts() {
    let cases = [
        ("lines", "the x. x\n\nx", "the/D x/X ./P x/X\n\nx/X\n"),
        ("tokens", " the\tcafe\u{301} x. \r\n", "the/D cafe\u{301}/N x./X\n"),
        ("slash", r"1\/2/CD //SYM the/_", "1\\/2/X \\//X the/D\n"),
        ("slash vertical", r"1\/2/CD", "1/2\tX\n\n"),
        ("vertical", "the\tZ\tmore\nx\n\n\n.", "the\tD\tmore\nx\tX\n\n.\tP\n\n"),
        ("conllu slash", CONLLU, "the/D café/N\n5_000/X _/X\n"),
        ("jsonl slash", "{\"text\":\"\"}\n\n{\"text\":\"x\"}", "\nx/X\n"),
        (
            "text conllu",
            "x.",
            "# text = x.\n1\tx\t_\tX\t_\t_\t_\t_\t_\tSpaceAfter=No\n2\t.\t_\tP\t_\t_\t_\t_\t_\t_\n\n",
        ),
    ];
    for (formats, text, expected) in cases {
        assert_eq!(convert(formats, text), expected, "{formats}");
    }
    for format in Format::ALL {
        assert_eq!(convert(format.name(), ""), "");
    }
}

#[test]
fn json_objects_keep_their_members_and_get_byte_offsets() {
    let object = r#"{"n": 1.10, "text": "caf\u00e9 \"""#;
    let tokens = r#"[[{"text":"café","tag":"N","start":0,"end":5},{"text":"\"","tag":"X","start":6,"end":7}]]"#;
    let once = convert("jsonl", &format!("{object}}}"));
    assert_eq!(once, format!("{object},\"sentences\":{tokens}}}\n"));
    let twice = convert("jsonl", &once);
    assert_eq!(twice, once.replace(": ", ":").replace(", ", ","));
}

#[test]
fn offsets_of_every_length_point_at_their_tokens() {
    let text = "the café, ".repeat(1000);
    let object: serde_json::Value = convert("lines jsonl", &text).parse().unwrap();
    let tokens = object["sentences"][0].as_array().unwrap();
    assert_eq!(tokens.len(), 3000);
    for token in tokens {
        let [start, end] = ["start", "end"].map(|key| token[key].as_u64().unwrap() as usize);
        assert_eq!(token["text"], text[start..end]);
    }
}

#[test]
fn a_corpus_reads_the_same_however_it_was_saved() {
    let savings = [
        ("a.txt", "the/D x/X\nx/Y\n"),
        ("a.txt", "\u{feff}\n  the/D\tx/X \r\n\r\nx/Y"),
        ("a.txt", "the\tD\nx\tX\n\nx\tY\n"),
        ("a.TSV", "Word\tTag\r\nthe \t D\tmore\r\nx\tX\t\r\n\t\r\n\r\nx\tY"),
        ("a.tsv", "Corpus\nword\ttag\nthe\tD\nx\tX\n\nx\tY\n"),
        ("a.tsv", "the\tD\rx\tX\r\rx\tY\r"),
    ];
    assert_eq!(corpus("a.tsv", "1990\t\"N\"\n\"\"\"\t\"Q\"\n").unwrap(), "1990=N \"=Q |");
    let quoted = "\"the\"\t\"D\"\n\"\"\"\"\tQ\n\",\"\tC\n\"\tQ\n";
    assert_eq!(corpus("a.tsv", quoted).unwrap(), "the=D \"=Q ,=C \"=Q |");
    assert_eq!(corpus("a.tsv", "\"5\"\"\"\tN\n\"a\"\tQ\n").unwrap(), "5\"=N \"a\"=Q |");
    for (name, text) in savings {
        assert_eq!(corpus(name, text).unwrap(), "the=D x=X |x=Y |", "{text:?}");
    }
    assert_eq!(corpus("a.txt", CONLLU).unwrap(), "the=<1> café=<2> |5 000=<3> _=<3> |");
    assert_eq!(
        corpus("a.txt", "Plain and/or simple").unwrap(),
        "Plain=? and=? /=? or=? simple=? |"
    );
}

#[test]
fn a_file_in_the_wrong_format_is_caught() {
    let word = "1\tx\t_\tX\t_\t_\t_\t_\t_\t_\n";
    let cases = [
        ("a.tsv", CONLLU, "1: expected a token, found a comment"),
        ("a.tsv", word, "1: this is CoNLL-U"),
        ("a.tsv", "x\nSome prose here.\n", "2: expected one token a line"),
        ("a.tsv", "the;D\n.;.\n", "1: expected a tab between word and tag, found ';'"),
        ("a.tsv", "the D\n", "1: expected one token a line"),
        ("a.tsv", "spam\tWin a prize\n", "1: expected a tag after the tab"),
        ("a.tsv", "1\ta\tD\n2\tb\tN\n3\tc\tV\n", "1: the first column numbers the lines"),
        ("a.tsv", "DT\tThe\nNN\tdog\nVBZ\tbarks\n.\t.\n", "1: the tags stand before the words"),
        ("a.tsv", "```tsv\nthe\tD\n```\n", "1: expected a token, found a Markdown fence"),
        ("a.txt", "a/D b/N\nc/D d\n", "2: expected word/TAG, found \"d\""),
        ("a.conllu", "\nthe\tD\n", "2: expected 10 tab-separated columns, found 2"),
        ("a.conllu", &word.repeat(2), "2: a new sentence starts with no blank line"),
        ("a.conllu", &word.replace('1', "ID"), "1: expected an ID"),
        ("a.jsonl", "[1]", "1: expected a JSON object"),
        ("a.jsonl", "{\"body\":\"x\"}", "1: the object has no \"text\""),
        ("a.jsonl", "{\"text\":null}", "1: \"text\" is null, not a string"),
    ];
    for (name, text, start) in cases {
        let error = corpus(name, text).unwrap_err();
        assert!(error.starts_with(&format!("{name}:{start}")), "{error}");
    }
    for format in ["text", "lines", "tokens"] {
        assert!(convert(format, word).starts_with("f:1: this is CoNLL-U"));
        assert!(convert(format, "{\"text\": \"x\"}\n").starts_with("f:1: this is JSON Lines"));
    }
}

#[test]
fn skipped_records_keep_output_aligned() {
    let skip =
        |format, bytes: &[u8]| run(&PipelineOptions { skip_errors: true, ..from(format) }, bytes);
    assert_eq!(skip("tokens", b"x\ncaf\xe9\nthe\n"), "x/X\n\nthe/D\n");
    assert_eq!(skip("slash", b"x/A\nbare\nthe/A"), "x/X\n\nthe/D\n");
    assert_eq!(skip("vertical", b"x\na b\n\nthe\n"), "x\na b\n\nthe\tD\n\n");
    for to in [Format::Vertical, Format::Conllu] {
        let options = PipelineOptions { skip_errors: true, to: Some(to), ..from("slash") };
        let written = run(&options, &b"x/A\nbare\nthe/A"[..]);
        assert!(corpus("a", &written).unwrap().ends_with("x=X |_=? |the=D |"), "{written}");
    }
    let lines = skip("jsonl", b"{\"id\":7}\n{broken\n{\"text\":\"x\"}\n");
    let objects: Vec<serde_json::Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
    assert!(objects[0]["id"] == 7 && objects[0]["sentences"].is_null());
    assert!(objects[1]["input"] == "{broken" && objects[1]["error"].is_string());
    assert_eq!(objects[2]["sentences"][0][0]["tag"], "X");
}

#[test]
fn given_tags_are_kept_and_gaps_filled() {
    let keep = |format, text: &str| {
        run(&PipelineOptions { keep_tags: true, ..from(format) }, text.as_bytes())
    };
    assert_eq!(keep("slash", "the/N the the/_ 1/2/"), "the/N the/D the/D 1/2/X\n");
    assert_eq!(keep("vertical", "the\tN\nthe\n"), "the\tN\nthe\tD\n\n");
    assert_eq!(keep("vertical", "x\nthe\tQ\n"), "f:2: the model has no tag \"Q\" to keep");
}
