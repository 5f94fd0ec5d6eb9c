//! Reading lexicons, obeying them, and learning from them.

use ngram_hmm::{Counter, Options};

use super::{assert_close, corpus, each_method, tags};
use crate::{
    Column, Corpus, FileError, Input, Lexicon, Method, Tagger, TrainError, TrainOptions, WordBuffer,
};

fn lexicon(text: &str) -> Result<Lexicon, FileError> {
    Lexicon::read(&mut Input::from_text("legal.tsv", text))
}

fn from_lexicon(text: &Corpus, legal: &str, tag_ngrams: Option<&ngram_hmm::Model>) -> Tagger {
    let lexicon = lexicon(legal).unwrap();
    Tagger::train(
        text,
        &TrainOptions { lexicon: Some(&lexicon), tag_ngrams, ..TrainOptions::new(Method::Trigram) },
    )
    .unwrap()
}

#[test]
fn a_lexicon_is_read_as_people_save_it() {
    let read = lexicon(
        "\u{feff}Word\tTags\r\n\r\ncafe\u{301} \tN V\t\r\n\t\t\nNew York\tP\ncaf\u{e9}\tA\tN",
    )
    .unwrap();
    assert!(
        read.len() == 2
            && read.tags_of("caf\u{e9}").eq(["N", "V", "A"])
            && read.tags_of("New York").eq(["P"])
    );
    let quoted = lexicon("\"a\"\t\"D\"\n\"\"\"\"\t\"P\"\n\"b\"\tN").unwrap();
    assert!(
        quoted.words.names().eq(["a", "\"", "\"b\""]) && quoted.tags().names().eq(["D", "P", "N"])
    );
    let needed = lexicon("\",\"\tPUNCT\n\"5\"\"\"\tNUM\n\"\tPUNCT").unwrap();
    assert!(needed.words.names().eq([",", "5\"", "\""]));
    let but_numbers = lexicon("1990\t\"NUM\"\t\"N\"\n\"\"\"\t\"P\"").unwrap();
    assert!(but_numbers.tags_of("1990").eq(["NUM", "N"]) && but_numbers.tags_of("\"").eq(["P"]));
    let message = |text: &str| lexicon(text).unwrap_err().to_string();
    assert_eq!(
        message("a\tD\nb;N\n"),
        "legal.tsv:2: expected a word and its tags, with tabs between them"
    );
    assert_eq!(message("\tN\n"), "legal.tsv:1: the tags have no word before them");
    for counted in ["a\tD\t12\n", "a\tD 0,5\tN 0,5\n"] {
        assert!(message(counted).ends_with("found a count or a probability"));
    }
    assert!(lexicon("a\t1\t2\nb\tV\t3SG").is_ok());
    let swapped: String = (0..30).map(|n| format!("NOUN\tword{n}\n")).collect();
    assert!(message(&swapped).contains("the tags stand before the words"));
    assert_eq!(message("\n"), "legal.tsv: the lexicon has no words");
}

#[test]
fn every_method_obeys_a_lexicon() {
    for tagger in each_method(&corpus(&"the/D cat/N sat/V\n".repeat(5))) {
        let foreign = tagger.clone().with_lexicon(&lexicon("cat\tNOUN").unwrap());
        assert_eq!(foreign.unwrap_err(), TrainError::ForeignLexicon("NOUN".into()));
        let tagger = tagger.with_lexicon(&lexicon("cat\tV\tNEW\nwug\tD\nsat\tN").unwrap()).unwrap();
        let tagger = tagger.with_lexicon(&lexicon("sat\tV\noh\tNEW").unwrap()).unwrap();
        assert_eq!(tags(&tagger, "the cat sat wug oh"), "D V V D NEW", "{tagger:?}");
        let (mut worker, mut buffer) = (tagger.worker(), WordBuffer::default());
        assert_eq!(worker.k_best(buffer.fill(["oh", "cat"]), &[], 9).unwrap().len(), 1);
        let given = tagger.tags().id("N").unwrap();
        assert_eq!(worker.best(buffer.fill(["cat"]), &[Some(given)]).unwrap(), [given]);
    }
}

#[test]
fn a_words_n_tags_start_at_one_nth_each() {
    let tagger = from_lexicon(&Corpus::new(Column::Upos), "a\tD\nb\tN\tV\nc\tN\tV\tA\nd\tN", None);
    for (column, n) in tagger.explain(&["a", "b", "c"], 1).unwrap().columns.iter().zip(1..) {
        assert_eq!(column.cells.len(), n);
        column.cells.iter().for_each(|cell| assert_close(cell.posterior, 1.0 / n as f64));
    }
}

const LEGAL: &str = "the\tD\nwe\tP\ncat\tN\nsleep\tV\nwalk\tN\tV\nrun\tV\tN";

#[test]
fn baum_welch_learns_contexts_from_untagged_text() {
    let mut text = Corpus::new(Column::Upos);
    assert_eq!(tags(&from_lexicon(&text, LEGAL, None), "we walk"), "P N");
    for sentence in
        ["the cat", "we sleep", "the walk", "we walk", "the run", "we run", "the wug"].repeat(3)
    {
        text.push_untagged(sentence.split(' '));
    }
    let tagger = from_lexicon(&text, LEGAL, None);
    assert_eq!(
        ["we walk", "the run", "the wug"].map(|words| tags(&tagger, words)),
        ["P V", "D N", "D N"]
    );
}

#[test]
fn tag_ngrams_alone_choose_among_legal_tags() {
    let mut counter = Counter::new(Options::default()).unwrap();
    ["D N V", "P V", "P V D N"]
        .into_iter()
        .for_each(|tags| counter.add_sentence(tags.split(' ')).unwrap());
    let tagger = from_lexicon(&Corpus::new(Column::Upos), LEGAL, Some(&counter.train().unwrap()));
    assert_eq!(tags(&tagger, "we walk the run"), "P V D N");
    let columns = tagger.explain(&["the", "run"], 1).unwrap().columns;
    assert!(columns[1].cells.iter().all(|cell| cell.emission == 0.0));
}
