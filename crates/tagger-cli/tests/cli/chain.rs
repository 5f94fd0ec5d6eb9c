//! `chain`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::Sandbox;

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() / expected - 1.0).abs() < 1e-9, "{found} is not {expected}");
}

/// Each command with all that it shows.
fn transcript(runs: &[(&str, &str)]) -> String {
    let sandbox = Sandbox::new();
    let run = |&(command, input): &(&str, &str)| {
        format!("$ chain {command}\n{}", sandbox.check(&format!("chain {command}"), input))
    };
    runs.iter().map(run).collect()
}

#[test]
fn the_dna_chain() {
    let seen = transcript(&[
        ("prob fixtures/dna.toml T A C", ""),
        ("prob fixtures/dna.toml --letters", "TAC\n\nAT\n"),
        ("prob fixtures/dna.csv T A C --given-first", ""),
        ("prob fixtures/dna.toml A --json", ""),
        ("step fixtures/dna.csv --start T --steps 2", ""),
        ("enumerate fixtures/dna.toml --length 3 --top 3", ""),
        ("stationary fixtures/dna.csv", ""),
        ("sample fixtures/dna.toml --length 30 --letters --count 2 --seed 7", ""),
        ("sample fixtures/dna.toml --length 3 --json", ""),
        ("analyze fixtures/dna.toml", ""),
        ("draw fixtures/dna.toml --min-prob 0.35 --format mermaid", ""),
    ]);
    assert_snapshot!(seen);
}

#[test]
fn a_report_on_absorption() {
    let seen = transcript(&[
        ("analyze fixtures/ruin.toml --target rich --target broke --rows 3", ""),
        ("stationary fixtures/ruin.toml", ""),
    ]);
    assert_snapshot!(seen);
}

#[test]
fn fitting() {
    let seen = transcript(&[
        ("fit", "a b end\na end\n"),
        ("fit -o ends.toml", "a b end\na end\n"),
        ("stationary ends.toml --json", ""),
        ("fit --order 2", "a b a b b\nb b a\nb\n"),
        ("fit --order 2 --pseudo-count 1 -o two.chain", ">one\naac\nA\n>two\nAAA\n"),
        ("enumerate two.chain --length 2", ""),
        ("prob two.chain --letters AAC", ""),
        ("sample two.chain --letters --length 10", ""),
    ]);
    assert_snapshot!(seen);
}

#[test]
fn faults() {
    let seen = transcript(&[
        ("prob fixtures/dna.toml T U", ""),
        ("prob fixtures/dna.toml", "T A\nT U\n"),
        ("stationary -", ",a,b\na,0.9,0.5\nb,0.1,0.5\n"),
        ("stationary -", "0.5,0.25,0.25\n0.5,0.25,0.25\n"),
        ("stationary -", "kind = 'chain'\nstart.x = 1\ntransitions.a.a = 1\n"),
        ("rank fixtures/links.tsv --max-iterations 2", ""),
        ("rank fixtures/links.tsv --teleport-to nowhere", ""),
        ("rank fixtures/links.tsv --damping 1", ""),
        ("enumerate fixtures/dna.toml --length 99999999999", ""),
        ("fit", "\n"),
        ("fit --order 3", "a b\n"),
        ("fit --order 7 --pseudo-count 1", "a b c d e f g h i\n"),
    ]);
    assert_snapshot!(seen);
}

#[test]
fn a_fitted_chain_can_be_piped() {
    let sandbox = Sandbox::new();
    for fit in ["chain fit -o -", "chain fit -o - --json"] {
        let chain = sandbox.ok(fit, "a b a\n");
        assert_eq!(sandbox.ok("chain stationary -", &chain), "a\t0.5\nb\t0.5\n");
    }
}

#[test]
fn fitting_never_takes_a_whole_sequence_for_one_state() {
    let sandbox = Sandbox::new();
    for input in ["ACGT\nAACC\n", "sun,rain,sun\n", "sun\nrain\nsun\n"] {
        assert!(sandbox.check("chain fit", input).contains("no state follows another"), "{input}");
    }
    let clean = sandbox.ok("chain fit", ">a\nACGTAC\n");
    for input in [">a\nAC-GT--AC\n", ">a\n 1 acg tac\n", ">none\n>a\n;note\nACGTAC\n"] {
        assert_eq!(sandbox.ok("chain fit", input), clean, "{input}");
    }
}

#[test]
fn tiny_rates_reach_the_json() {
    let sandbox = Sandbox::new();
    let answer = sandbox.json("chain stationary fixtures/tiny-rates.toml", "");
    assert_near(&answer["distributions"][0]["a"], 2.0 / 3.0);
    let report = sandbox.json("chain analyze fixtures/tiny-exits.toml", "");
    assert_eq!(report["classes"][0], json!({ "states": ["s"], "closed": false, "period": 1 }));
    assert_near(&report["classes"][2]["absorption"]["s"], 0.75);
    assert_near(&report["absorption_times"]["s"], 2.5e19);
}

#[test]
fn a_dangling_page_ranks_first() {
    let sandbox = Sandbox::new();
    let lines = sandbox.ok("chain rank fixtures/dangling.tsv", "");
    let ranks: Vec<_> = lines.lines().filter_map(|line| line.split_once('\t')).collect();
    let [("v", first), ("u", second)] = ranks[..] else { panic!("{lines}") };
    assert_near(&first.parse().unwrap(), 37.0 / 57.0);
    assert_near(&second.parse().unwrap(), 20.0 / 57.0);

    sandbox.write("only-v.csv", "node;weight\nu;0\nv;2,5\n");
    for teleport in ["--teleport only-v.csv", "--teleport-to v"] {
        assert_eq!(sandbox.ok(&format!("chain rank {teleport}"), "u v"), "v\t1.0\nu\t0.0\n");
    }
    let both_ways = sandbox.json("chain rank --undirected --top 1", "u v");
    assert_near(&both_ways["ranks"][0]["rank"], 0.5);
}

#[test]
fn a_chain_of_runs_reads_and_writes_plain_text() {
    let sandbox = Sandbox::new();
    let prob = |arguments: &str, text| sandbox.ok(&format!("chain prob m.toml {arguments}"), text);

    sandbox.ok("chain fit --order 2 -o m.toml", "<s> a b </s>\n<s> a c\n");
    assert_eq!(prob("", "<s> a  b </s>\n<s> a\n"), "0.5\n1\n");
    for arguments in ["<s> a c", "'<s> a c'", "'<s> a' 'a c'"] {
        assert_eq!(prob(arguments, ""), "0.5\n");
    }
    assert!(sandbox.check("chain prob m.toml '<s> a' 'a d'", "").contains("\"a d\""));
    let listed = sandbox.ok("chain enumerate m.toml --length 5", "");
    let mut listed = Vec::from_iter(listed.lines());
    listed.sort_unstable();
    assert_eq!(listed, ["<s> a b </s>\t0.5", "<s> a c\t0.5"]);

    for order in ["1", "2"] {
        sandbox.ok(&format!("chain fit --from letters --order {order} -o m.toml"), "a b\nab\n");
        assert_eq!(prob("--letters", "a b\r\n ab\n"), "0.5\n0.5\n");
        assert_eq!(prob("--letters a b", ""), "0.5\n");
    }
    sandbox.ok("chain fit --from letters --order 2 -o m.toml", "abcd\n");
    assert_eq!(sandbox.ok("chain sample m.toml --letters --count 2", ""), "abcd\nabcd\n");
    assert_eq!(sandbox.ok("chain sample m.toml --letters --start cd", ""), "cd\n");
    assert_eq!(sandbox.ok("chain enumerate m.toml --letters --length 9", ""), "abcd\t1\n");
    assert_eq!(prob("--letters", "\u{a0}ab cd\n"), "1\n");

    // Names with blanks that do not overlap are no runs.
    let cities = "kind = 'chain'\ntransitions.'New York'.'San Jose' = 1\n\
                  transitions.'San Jose'.'San Jose' = 1\n";
    let walk = sandbox.ok("chain sample - --length 3 --start 'New York'", cities);
    assert_eq!(walk, "New York San Jose San Jose\n");
    let mixed = "kind = 'chain'\nstart.A = 1\ntransitions.A.B = 1\ntransitions.B.'the end' = 1\n";
    assert_eq!(sandbox.ok("chain prob - --letters A B", mixed), "1\n");
}
