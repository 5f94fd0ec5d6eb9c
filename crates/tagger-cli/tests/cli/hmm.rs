//! The `hmm` commands, on the worked examples and on faulty input.

use serde_json::{Value, json};

use crate::support::Sandbox;

const FORMS: [&str; 3] = ["nondeterministic", "state-emissions", "transition-emissions"];

/// Runs `hmm COMMAND fixtures/MODEL.toml REST --json`, given `COMMAND MODEL REST`.
fn ask(sandbox: &Sandbox, question: &str) -> Value {
    let [command, model, rest] = question.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!() };
    sandbox.json(&format!("hmm {command} fixtures/{model}.toml {rest}"), "")
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    let close =
        found.as_f64().is_some_and(|found| (found - expected).abs() <= 1e-6 * expected.abs());
    assert!(close, "{found} is not {expected}");
}

fn joined(names: &Value) -> String {
    names
        .as_array()
        .unwrap()
        .iter()
        .map(|name| name.as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn worked_probabilities() {
    let sandbox = Sandbox::new();
    let cases = [
        ("score deterministic a b", "/prob", 0.21),
        ("score deterministic b a", "/prob", 0.14),
        ("score two-starts a", "/prob", 0.24),
        ("score two-arcs a b", "/prob", 0.31),
        ("score two-arcs-transitions a b", "/prob", 0.31),
        ("score two-starts-two-arcs a b", "/prob", 0.121),
        ("score two-starts-two-arcs /s1 a/s2 b", "/prob", 0.016),
        ("score flies-verb Flies like a flower", "/prob", 8.421178e-6),
        ("score two-states ''", "/prob", 1.0),
        ("score two-states x", "/prob", 0.55),
        ("score two-states xy --letters", "/prob", 0.19),
        ("score two-states x _ y --missing _", "/prob", 0.1935),
        ("path flies DT NN VB IN DT NN", "/path/prob", 0.1468493),
        ("path flies NN VB NN IN NN NN", "/path/prob", 0.00064908844),
        ("path flies DT --symbols the", "/emission/prob", 300.0 / 558.0),
        ("path two-arcs s1 s2 s1 --symbols 'a b'", "/joint/prob", 0.16),
        ("decode flies Flies like a flower", "/paths/0/posterior", 0.998387),
        ("decode flies-verb Flies like a flower --nbest 2", "/paths/0/posterior", 0.556127),
        ("posterior two-states x y", "/prob", 0.19),
        ("posterior two-states x y", "/posteriors/0/0", 0.1 / 0.19),
        ("filter two-states x y", "/beliefs/0/0", 8.0 / 11.0),
        ("predict two-states x", "/next/0/prob", 36.0 / 55.0),
        ("filter two-states x/B y", "/beliefs/1/1", 0.084 / 0.09),
        ("filter two-starts-two-arcs /s1 a/s2 b", "/prob", 0.016),
        ("filter two-starts-two-arcs /s2", "/beliefs/0/1", 1.0),
        ("filter two-starts-two-arcs a b/s2 a/s2 b", "/prob", 0.0),
        ("predict two-states x/A", "/next/0/prob", 0.75),
        ("predict two-starts-two-arcs /s2", "/next/0/prob", 0.8),
    ];
    for (question, pointer, expected) in cases {
        assert_close(ask(&sandbox, question).pointer(pointer).expect(question), expected);
    }
}

#[test]
fn worked_paths() {
    let sandbox = Sandbox::new();
    let cases: [(_, &[_]); 7] = [
        ("deterministic a b --nbest 9", &[("s1 s1 s2", 0.21)]),
        ("two-arcs a b --nbest 9", &[("s1 s2 s1", 0.16), ("s1 s1 s2", 0.15)]),
        (
            "two-starts-two-arcs a b --nbest 9",
            &[("s2 s1 s2", 0.09), ("s1 s2 s1", 0.016), ("s1 s1 s2", 0.015)],
        ),
        (
            "two-states x y --nbest 5",
            &[("B B", 0.084), ("A A", 0.072), ("A B", 0.028), ("B A", 0.006)],
        ),
        ("two-states x/A y", &[("A A", 0.072)]),
        ("flies Flies like a flower", &[("NN IN DT NN", 3.731903e-6)]),
        (
            "flies-verb Flies like a flower --nbest 2",
            &[("NN VB DT NN", 4.683244e-6), ("NN IN DT NN", 3.731903e-6)],
        ),
    ];
    for (question, expected) in cases {
        let paths = &ask(&sandbox, &format!("decode {question}"))["paths"];
        assert_eq!(paths.as_array().unwrap().len(), expected.len(), "{question}");
        for (rank, &(states, prob)) in expected.iter().enumerate() {
            assert_eq!(joined(&paths[rank]["states"]), states);
            assert_close(&paths[rank]["prob"], prob);
        }
    }
}

#[test]
fn tomato_has_twelve_pronunciations_in_every_form() {
    let sandbox = Sandbox::new();
    for form in FORMS {
        let convert = format!("hmm convert fixtures/tomato.toml --to {form} -o out.json");
        assert_eq!(sandbox.ok(&convert, ""), "");
        let listed = sandbox.json("hmm enumerate out.json --length 9", "");
        let strings = listed["strings"].as_array().unwrap();
        assert_eq!(strings.len(), 12);
        assert_close(
            &strings.iter().filter_map(|string| string["prob"].as_f64()).sum::<f64>().into(),
            1.0,
        );
        for (rank, sounds, prob) in [
            (0, "t m ey dx ow", 0.5415),
            (1, "t ax m ey dx ow", 0.315875),
            (11, "t ow m aa dx ow", 0.0005),
        ] {
            assert_eq!(joined(&strings[rank]["symbols"]), sounds);
            assert_close(&strings[rank]["prob"], prob);
        }
        let verdict = sandbox.json("hmm equiv out.json fixtures/tomato.toml", "");
        assert_eq!((&verdict["equivalent"], &verdict["witness"]), (&json!(true), &Value::Null));
    }
}

#[test]
fn fitting_takes_labels_some_labels_or_none() {
    let sandbox = Sandbox::new();
    for form in FORMS {
        let report =
            sandbox.json(&format!("hmm fit --states 2 --form {form} -o out"), "x y x y x y");
        assert!(report["log_likelihood"].as_f64().unwrap() > -0.01, "{form}: {report}");
    }
    let counted = sandbox.json("hmm fit --labelled", "the/D 1/2/N\n\na/D cat/N\nthe/D cat/N\n");
    assert_close(&counted["emissions"]["D"]["the"], 2.0 / 3.0);
    assert_close(&counted["emissions"]["N"]["1/2"], 1.0 / 3.0);
    let guided = sandbox.json("hmm fit --labelled", "x/A y/B x y\nx y x y\n");
    assert_close(&guided["transitions"]["B"]["A"], 1.0);

    let stuck = "kind = 'state-emissions'\nnormalize = true\nstart.p = 1\ntransitions = { p.p = 1, q.q = 1 }\n\
                 emissions = { p = { x = 1, y = 1 }, q = { x = 1, y = 3 } }";
    let fitted = sandbox.write("stuck.toml", stuck).json("hmm fit stuck.toml x x y", "");
    assert_close(&fitted["emissions"]["p"]["x"], 2.0 / 3.0);
    assert_close(&fitted["emissions"]["q"]["y"], 0.75);
    let frozen = sandbox.json("hmm fit stuck.toml x x y --freeze emissions", "");
    assert_close(&frozen["emissions"]["p"]["x"], 0.5);
}

#[test]
fn samples_read_back_as_their_own_paths() {
    let sandbox = Sandbox::new();
    for model in ["two-starts-two-arcs", "two-states", "two-arcs-transitions"] {
        let line = sandbox.ok(&format!("hmm sample fixtures/{model}.toml --labelled --seed 5"), "");
        let decoded = sandbox.json(&format!("hmm decode fixtures/{model}.toml"), &line);
        assert_eq!(
            decoded["paths"][0]["states"],
            ask(&sandbox, &format!("sample {model} --seed 5"))["states"]
        );
    }
}

#[test]
fn a_long_line_is_scored_in_pieces_among_others() {
    let (sandbox, gap) = (Sandbox::new(), " ".repeat(1000));
    let long = |gap: &str| format!("x\n{}\ny\n", format!("x{gap}y{gap}").repeat(1200));
    let [spread, tight] =
        [&*gap, " "].map(|gap| sandbox.ok("hmm score fixtures/two-states.toml", long(gap)));
    assert_eq!((spread.lines().count(), &spread), (3, &tight));
}

#[test]
fn paths_come_from_lines_as_from_arguments() {
    let (sandbox, command) = (Sandbox::new(), "hmm path fixtures/two-arcs.toml --symbols 'a b'");
    let single = |path| sandbox.ok(&format!("{command} {path}"), "") + "\n";
    sandbox.write("paths", "\u{feff}s1 s2 s1 \r\ns1\ts1 s2");
    let answers = sandbox.ok(&format!("{command} -i paths"), "");
    assert_eq!(answers, single("s1 s2 s1") + &single("s1 s1 s2"));
    let error = sandbox.error("hmm path fixtures/two-arcs.toml", "s1 s3");
    assert!(error.contains("standard input:1: the model has no state \"s3\""), "{error}");
}

#[test]
fn a_model_may_be_replaced_by_its_new_version_but_sequences_may_not() {
    let sandbox = Sandbox::new();
    sandbox.write("m.toml", sandbox.read("fixtures/two-states.toml")).write("data", "x x y\n");
    sandbox.ok("hmm convert m.toml --to nondeterministic -o m.toml", "");
    assert_eq!(sandbox.json("info m.toml", "")["kind"], "nondeterministic");
    assert_eq!(sandbox.ok("hmm equiv m.toml fixtures/two-states.toml", ""), "equivalent\n");

    let before = sandbox.read("m.toml");
    sandbox.error("hmm fit m.toml -o m.toml", "x z");
    assert_eq!(sandbox.read("m.toml"), before);
    let fitted = sandbox.ok("hmm fit m.toml -i data", "");
    sandbox.ok("hmm fit m.toml -i data -o m.toml", "");
    assert_eq!(sandbox.read("m.toml"), fitted.as_bytes());
    for command in ["fit m.toml -i data -o data", "export m.toml -o m.toml"] {
        assert!(sandbox.error(&format!("hmm {command}"), "").contains("would replace an input"));
    }
}

#[test]
fn gaussian_models_read_numbers() {
    let model = "kind = 'gaussian-emissions'\nstart = { low = 0.5, high = 0.5 }\n\
                 transitions.low = { low = 0.5, high = 0.5 }\ntransitions.high = { low = 0.5, high = 0.5 }\n\
                 means = { low = [-2, 0], high = [2, 0] }\nvariances = { low = [1, 1], high = [1, 1] }";
    let sandbox = Sandbox::new();
    let decoded = sandbox.write("g.toml", model).json("hmm decode g.toml", "-1.5,0 3,1 3,1/low");
    assert_eq!(joined(&decoded["paths"][0]["states"]), "low high low");
    assert!(sandbox.error("hmm score g.toml 1.5", "").contains("2 numbers"));
}

#[test]
fn gaussian_models_are_fitted_from_nothing() {
    let sandbox = Sandbox::new();
    let data = "1001,5 1003,7 1002,3 9000,1 9004,2 9002,6\n";
    for (covariance, pointer) in [("diagonal", "/variances/s1/1"), ("full", "/covariances/s1/1/1")]
    {
        let fitted = sandbox.json(&format!("hmm fit --states 2 --gaussian {covariance}"), data);
        let is_low = fitted["means"]["s1"][0].as_f64() < Some(5000.0);
        assert_close(&fitted["means"]["s1"][0], if is_low { 1002.0 } else { 9002.0 });
        assert_close(fitted.pointer(pointer).unwrap(), if is_low { 8.0 / 3.0 } else { 14.0 / 3.0 });
    }
    let counted = sandbox.json("hmm fit --labelled --gaussian diagonal", "1/a 3/a 2/b 8/b");
    assert_close(&counted["variances"]["b"][0], 9.0);
    assert!(sandbox.error("hmm fit --states 2 --gaussian full", "1 2\nx").contains(":2:"));
}

#[test]
fn whole_numbers_serve_as_names() {
    let toml =
        "kind = 'nondeterministic'\nstart.1 = 1\narcs = [{ from = 1, symbol = 0, to = 1, p = 1 }]";
    let json = r#"{"kind": "nondeterministic", "start": {"1": 1},
        "arcs": [{"from": 1, "symbol": 0, "to": 1, "p": 1}]}"#;
    let sandbox = Sandbox::new();
    for model in [toml, json] {
        assert_eq!(sandbox.write("m", model).ok("hmm decode m 0 0", ""), "1 1 1\t1\t1\n");
    }
    sandbox.write("m", toml.replace("p = 1", "p = .5"));
    assert!(sandbox.error("hmm score m 0", "").contains("write 0.5"));
}

#[test]
fn many_lines_get_the_answers_of_single_ones() {
    let sandbox = Sandbox::new();
    let lines = ["t m ey", "t t", "", "t/t1 ax", "t ow m aa dx", "m", "t m aa t ow", "t", "t m"];
    for command in ["decode", "posterior", "filter", "predict"] {
        let ask = |input: &str| sandbox.ok(&format!("hmm {command} fixtures/tomato.toml"), input);
        let lines = lines.map(|line| format!("{line}\n"));
        assert_eq!(ask(&lines.concat()), lines.each_ref().map(|line| ask(line)).concat());
    }
}

#[test]
fn an_end_state_is_told_from_a_slip() {
    let sandbox = Sandbox::new();
    let arcs = |second: &str, target: &str| {
        let arc = |from, to| format!("{{ from = '{from}', symbol = 'a', to = '{to}', p = 1 }}");
        let arcs = [arc("s1", target), arc(second, "s1")].join(", ");
        sandbox.write("m.toml", format!("kind = 'nondeterministic'\nstart.s1 = 1\narcs = [{arcs}]"))
    };
    for (second, target) in [("s2", "s22"), ("NN", "NNN"), ("hot", "hto")] {
        assert!(arcs(second, target).error("hmm score m.toml a", "").contains(target));
    }
    for (second, target) in [("s2", "s3"), ("q10", "q11"), ("s2", "end")] {
        assert_eq!(arcs(second, target).ok("hmm score m.toml a", ""), "1\t0\n");
    }
    assert!(arcs("s2", "s3").check("hmm score m.toml a", "").contains("nothing enters \"s2\""));
    // A row of emissions shows that a state is meant.
    let tables = "kind = 'state-emissions'\nstart.a = 1\ntransitions.a.A = 1\nemissions.a.x = 1\n";
    assert!(sandbox.write("m.toml", tables).error("hmm score m.toml x", "").contains("\"A\""));
    sandbox.write("m.toml", format!("{tables}emissions.A.x = 1")).ok("hmm score m.toml x x", "");
}

#[test]
fn names_stay_text_in_drawings() {
    let model = r#"{"kind": "nondeterministic", "start": {"<b>": 1}, "arcs": [
        {"from": "<b>", "symbol": "-->", "to": "\"&\\", "p": 1}]}"#;
    let sandbox = Sandbox::new();
    let draw = |format| {
        sandbox.write("m.json", model).ok(&format!("hmm draw m.json --format {format}"), "")
    };
    insta::assert_snapshot!(["dot", "mermaid"].map(draw).concat());
    let svg = draw("svg");
    assert!(
        [">&lt;b&gt;<", ">--&gt; / 1<", ">\"&amp;\\<"].iter().all(|text| svg.contains(text)),
        "{svg}"
    );
}

#[test]
fn what_users_see() {
    let sandbox = Sandbox::new();
    let runs = [
        ("score fixtures/tomato.toml", "t m\r\n\r\nt t\r\n"),
        ("score fixtures/tomato.toml t t --json", ""),
        ("decode fixtures/tomato.toml --nbest 2", "t m\nt m m\n"),
        ("decode fixtures/tomato.toml t m m --json", ""),
        ("posterior fixtures/two-starts-two-arcs.toml a b", ""),
        ("equiv fixtures/flies.toml fixtures/flies-verb.toml", ""),
        ("convert fixtures/two-arcs.toml --to state-emissions", ""),
        ("convert fixtures/flies.toml --to nondeterministic --max-arcs 5", ""),
        ("export fixtures/two-starts.toml", ""),
        ("import", "0 1 a\n1\n"),
        ("score fixtures/two-states.toml", "x\nx z\n"),
        ("score fixtures/flies.toml the/DT cat/NM", ""),
        ("path fixtures/two-arcs.toml s1 s2 --symbols 'a b'", ""),
        ("fit fixtures/tomato.toml", "t m\n\nt t\n"),
        ("fit --states 2", "the/D cat/N"),
        ("score fixtures/dna.toml A", ""),
    ];
    let seen = runs.map(|(run, input)| {
        format!("$ hmm {run}\n{}", sandbox.check(&format!("hmm {run}"), input))
    });
    insta::assert_snapshot!(seen.join("\n"));
}

#[test]
fn faults_in_a_model_are_named() {
    let sandbox = Sandbox::new();
    let edits = [
        ("two-arcs", "p = 0.5", "p = 0.4"),
        ("two-arcs", "p = 0.5", "p = -0.5"),
        ("two-arcs", "p = 0.5", "p = 0,5"),
        ("two-arcs", "p = 0.5", "prob = 0.5"),
        ("two-arcs", "to = \"s2\"", "to = \"S2\""),
        ("two-arcs", "to = \"s2\"", "to = \"s22\""),
        ("two-arcs", "s1 = 1", "s3 = 1"),
        ("two-arcs", "start", "strat"),
        ("two-arcs", "start", "states = ['s1']\nstart"),
        ("two-arcs", "nondeterministic", "nondeterminstic"),
        ("two-states", "B = 0.1", "C = 0.1"),
        ("two-states", "emissions.B", "emissions.b"),
        ("two-states", "y = 0.7", "y = '7/0'"),
        ("flies", "unknown = \"others\"", "unknown = \"other\""),
        ("two-arcs-transitions", "emissions.s2.s1", "emissions.s2.s2"),
    ];
    let errors = edits.map(|(model, from, to)| {
        let text = String::from_utf8(sandbox.read(&format!("fixtures/{model}.toml"))).unwrap();
        sandbox.write("m.toml", text.replacen(from, to, 1)).error("hmm score m.toml a", "")
    });
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn a_label_is_cut_off_even_where_the_whole_word_is_another_symbol() {
    let (sandbox, corpus) = (Sandbox::new(), "a/A/B a/A/B x/A //A\na/A\n");
    for fit in ["hmm fit --labelled", "hmm fit --labelled --iterations 9"] {
        sandbox.ok(&format!("{fit} -o m.toml"), corpus);
        assert_eq!(sandbox.ok("hmm score m.toml a/A/B", ""), "0.5\t-0.6931472\n", "{fit}");
    }
}

#[test]
fn a_missing_word_with_a_slash_is_no_label() {
    let sandbox = Sandbox::new();
    let [slashed, plain] = ["N/A", "NA"].map(|gap| {
        sandbox.ok(&format!("hmm fit --labelled --missing {gap}"), format!("a/X {gap} b/Y a/X\n"))
    });
    assert_eq!(slashed, plain);
}
