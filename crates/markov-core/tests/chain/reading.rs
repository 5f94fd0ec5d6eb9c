use markov_core::chain::{Chain, Fasta, Links, ReadOptions};
use markov_core::generator;
use markov_core::io::{FileError, Input};
use rand::RngExt;
use rand::seq::IndexedRandom;

fn chain(text: &str) -> Result<Chain, FileError> {
    Chain::read(&mut Input::from_text("m", text), &ReadOptions::default())
}

fn edges(text: &str) -> Result<Links, FileError> {
    Links::read(&mut Input::from_text("e", text), &ReadOptions::default())
}

fn listed(links: &[(&str, &str, f64)]) -> Links {
    let mut all = Links::default();
    links.iter().for_each(|&(from, to, weight)| all.add(from, to, weight).unwrap());
    all
}

#[test]
fn a_matrix_reads_the_same_however_it_was_saved() {
    let expected =
        |[a, b]: [&str; 2]| Chain::from_transitions([(a, a, 0.75), (a, b, 0.25), (b, a, 1.0)]);
    let named = [
        ",é,b\né,0.75,0.25\nb,1,0\n",
        "\u{feff}from\\to,e\u{301},b\r\né, .75 ,0.25 \r\n\r\n,,\r\nb,1,",
        "sep=;\nMy chain, fitted;;\n;é;b\né;0,75;0,25\nb;1;0\n",
        "A title\n\té\tb\nB\t100%\t0%\né\t3/4\t1/4\n",
        "\"é\" \"b\"\n\"é\" 0.75 0.25\n\"b\" 1 0\n",
        "\"\",\"é\",\"b\"\n\"é\",\"0,75\",\"0,25\"\n\"b\",1,0\n",
        "# by column\né,b\n0.75,0.25\n1,0\n",
        "é 0,75 0,25\nb 1 0\n",
        "from,to,count\né,é,3\né,b,1\nb,é,7\n",
        "kind = 'chain'\ntransitions.'é' = { 'é' = 0.75, b = 0.25 }\ntransitions.b.'é' = 1",
    ];
    let numbered = [
        "0.75 0.25\n1 0\n",
        ",1,2\n1,0.75,0.25\n2,1,0\n",
        "state,1,2\n1,0.75,0.25\n2,1,0\n",
        "1,2\n0.75,0.25\n1,0\n",
        "1 2\n1 0.75 0.25\n2 1 0\n",
        "1 1 0.75\n1 2 0.25\n2 1 1\n",
    ];
    for (texts, names) in [(&named[..], ["é", "b"]), (&numbered, ["1", "2"])] {
        for text in texts {
            assert_eq!(
                chain(text).map_err(|e| e.to_string()),
                Ok(expected(names).unwrap()),
                "{text}"
            );
        }
    }
}

#[test]
fn a_wrong_matrix_gets_its_line_and_cause() {
    for (text, message) in [
        (",a,b\na,.5,.5\n", "m: the matrix is not square: it has 1 rows and 2 columns"),
        (",a,b\na,.5,.5\nb,.5,.2,.3\n", "m:3: the matrix is not square"),
        (",a,b\na,.9,.5\nb,.1,.5\n", "m: the columns sum to 1 where the rows should"),
        (",a,b\na,.9,.1\nb,.5,.42\n", "m:3: the row of \"b\" sums to 0.92, not 1"),
        (",a,b\na,.9,.1\nb,1.5,-.5\n", "m:3: -.5 is negative"),
        (",a,b\na,.9,x\nb,.5,.5\n", "m:2: expected a number, found \"x\""),
        (",a,b\na,.9,.1\nc,.5,.5\n", "m:3: the row \"c\" names no column"),
        ("\n# nothing\n", "m: there are no rows of data"),
    ] {
        let error = chain(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{text}: {error}");
    }
}

#[test]
fn an_edge_list_reads_the_same_however_it_was_saved() {
    let plain = listed(&[("7", "007", 1.0), ("007", "123456789", 1.0), ("0", "7", 1.0)]);
    for text in [
        "7\t007\n007\t123456789\n0\t7\n",
        "# FromNodeId\tToNodeId\r\n7 007\r\n\r\n  007   123456789 \r\n0\t7",
        "Who links whom\nSource,Target\n7,007\n007, 123456789\n\"0\",\"7\"\n",
        "voter;candidate\n7;007\n007;123456789\n;\n0;7\n",
        "to,type,from\n007,x,7\n123456789,x,007\n7,,0\n",
    ] {
        assert_eq!(edges(text).unwrap(), plain, "{text}");
    }
    let weighted = listed(&[("New York", "#b", 0.5), ("#b", "c", 2.0)]);
    for text in ["New York\t#b\t0.5\n#b\tc\t2\n", "a;z;strength\nNew York;#b;0,5\n#b;c;2\n"] {
        assert_eq!(edges(text).unwrap(), weighted, "{text}");
    }
    assert_eq!(
        edges("from to\nto be\n").unwrap(),
        listed(&[("from", "to", 1.0), ("to", "be", 1.0)])
    );
}

#[test]
fn a_wrong_edge_list_gets_its_line_and_cause() {
    for (text, message) in [
        ("a b\nb c\nc\nd a\n", "e:3: expected a source and a target"),
        ("a\na b\nb c\n", "e:1: expected a source and a target"),
        ("a b 1\nb c\nc a 2\n", "e:2: expected a source, a target and a weight"),
        ("1 2 1\n2 3 -4\n3 1 1\n", "e:2: -4 is negative"),
        ("1 2 1\n2 3 inf\n3 1 1\n", "e:2: expected a number"),
        ("a\tb\t1,234\nb\ta\t2\n", "e:1: \"1,234\" may be a decimal or a count of thousands"),
        ("source,target\n", "e: there are no links"),
    ] {
        let error = edges(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{text}: {error}");
    }
}

#[test]
fn numeric_names_of_every_length_are_kept_as_text() {
    let mut rng = generator(0);
    let mut name = || {
        let digits = rng.random_range(1..11);
        format!(
            "{:0digits$}",
            rng.random_range(0..10_u64.pow(digits as u32)) >> rng.random_range(0..2)
        )
    };
    let pairs: Vec<_> = (0..20_000).map(|_| (name(), name())).collect();
    let text: String = pairs.iter().map(|(from, to)| format!("{from} {to}\n")).collect();
    let links: Vec<_> = pairs.iter().map(|(from, to)| (&**from, &**to, 1.0)).collect();
    assert!(edges(&text).unwrap() == listed(&links));
}

#[test]
fn no_jumble_of_cells_makes_a_reader_panic() {
    let pieces = [
        "a", "é", "0", "1", "2", "0.5", "0,5", "1/0", "1e999", ",", ",", ";", "\t", " ", " ", "\n",
        "\n", "\n", "\r", "\"", "#", ">", "from", "to", "weight", "12345678",
    ];
    let (mut rng, mut accepted) = (generator(0), 0);
    for length in (0..4000).map(|round| round % 24) {
        let text: String = (0..length).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
        accepted += usize::from(chain(&text).is_ok_and(|chain| chain.stationary().is_ok()));
        accepted += Fasta::new(&mut Input::from_text("f", &text)).map_while(Result::ok).count();
    }
    assert!(accepted > 0);
}

#[test]
fn fasta_takes_any_layout_of_letters_and_no_other_text() {
    let read = |text| Fasta::new(&mut Input::from_text("f", text)).collect::<Result<Vec<_>, _>>();
    let records = read("My genes:\n;old comment\n> a first\r\n 1 acg-t\n\nNN*\n>b\n").unwrap();
    let records = records.iter().map(|record| (&*record.name, &*record.letters));
    assert!(records.eq([("a", "ACGTNN*"), ("b", "")]));
    assert_eq!(read(">a\nAC\nA?\n").unwrap_err().to_string(), "f:3: '?' is no base or amino acid");
    assert_eq!(read("ACGT\n>a\nAC\n").unwrap_err().line(), Some(1));
}
