use markov_core::chain::{Chain, Fasta, Links, ReadOptions};
use markov_core::io::{FileError, Input};
use markov_core::{Normalization, generator};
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
        ("0 1 0\n0 0 1\n", "m: the matrix is not square: it has 2 rows and 3 columns"),
        ("0 1 1\n1 0 1\n1 1 0\n", "m:1: the row of \"1\" sums to 2"),
        (&"1 2 1 1999\n".repeat(9), "m: the matrix is not square: it has 4 columns and far more"),
        ("[[0.9, 0.1],\n [0.5, 0.5]]\n", "m:2: a matrix in brackets"),
        ("     [,1] [,2]\n[1,]  0.9  0.1\n[2,]  0.5  0.5\n", "m:3: a matrix in brackets"),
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
        "source,target,timestamp\n7,007,1600\n007,123456789,1700\n0,7,1800\n",
        "voter candidate year\n7 007 1999\n007 123456789 2000\n0 7 2001\n",
        "7 007 {}\n007 123456789 {}\n0 7 {}\n",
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
fn weights_are_found_under_any_heading_and_in_attributes() {
    let expected = listed(&[("to", "be", 3.0), ("be", "to", 0.5)]);
    for text in
        ["from,to,count\nto,be,3\nbe,to,.5\n", "to be {'weight': 3}\nbe to {'weight': 0.5}\n"]
    {
        assert_eq!(edges(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn a_matrix_is_not_taken_for_links() {
    let expected = listed(&[("1", "1", 0.9), ("1", "2", 0.1), ("2", "1", 1.0)]);
    assert_eq!(edges("0.9,0.1\n1,0\n").unwrap(), expected);
    let expected = listed(&[("1", "2", 1.0), ("1", "3", 1.0), ("2", "1", 1.0)]);
    assert_eq!(edges("0 1 1\n1 0 0\n0 0 0\n").unwrap(), expected);
    assert_eq!(edges("0 1\n1 0\n").unwrap(), listed(&[("0", "1", 1.0), ("1", "0", 1.0)]));

    let counts = ReadOptions { normalization: Normalization::Weights, ..ReadOptions::default() };
    let counted = Chain::read(&mut Input::from_text("m", "6 2\n5 5\n"), &counts);
    assert_eq!(counted.unwrap(), chain(".75 .25\n.5 .5\n").unwrap());
}

#[test]
fn words_and_numbers_may_mix_and_repeat() {
    let (names, mut rng) =
        (["7", "07", "a", "a#b", "é", "a~", "x y", "http://a/?b=1"], generator(0));
    let mut name = || *names.choose(&mut rng).unwrap();
    let links: Vec<_> = (0..2000).map(|_| (name(), name(), 1.0)).collect();
    let text: String = links.iter().map(|(from, to, _)| format!("{from}\t{to}\n")).collect();
    assert!(edges(&text).unwrap() == listed(&links));
    assert!(edges("ann bob\ncat dog\neve fay\n").is_ok(), "pairs alone show no header");
}

#[test]
fn a_long_list_numbers_its_names_by_first_mention() {
    let mut rng = generator(0);
    let mut name = || {
        let number = rng.random_range(0..3000) * [1, 1, 30_011].choose(&mut rng).unwrap();
        ["", "", "0", "page/"].choose(&mut rng).unwrap().to_string() + &number.to_string()
    };
    let names: Vec<_> = (0..60_000).map(|_| name()).collect();
    let links = names.iter().enumerate().map(|(at, to)| (&*names[at / 3], &**to, 1.0));
    let links: Vec<_> = links.collect();
    let text: String = links.iter().map(|(from, to, _)| format!("{from}\t{to}\n")).collect();
    assert!(edges(&text).unwrap() == listed(&links));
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
        ("page,link\nhome,news\nnews,home\n", "e:1: these names are in no other link"),
        ("user1 user2\nann bob\nbob eve\neve ann\n", "e:1: these names are in no other link"),
        (&(0..40).map(|n| format!("A{n}\n")).collect::<String>(), "e:21: this is no edge list"),
        ("It was the best\nof all the times\n", "e:2: this is no edge list"),
        ("They left.\nWe like the cafe.\nTime flies, and Lee pays.\n", "e:2: this is no edge list"),
        ("kind = 'chain'\nstart = { A = 0.5, B = 0.5 }\n", "e: expected an edge list"),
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
