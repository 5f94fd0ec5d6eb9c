//! The `crf` method and the bundled models, through the public API.

use std::collections::HashSet;

use hmm_tagger::{Column, Corpus, Lexicon, TagId, Tagger, TrainOptions, WordBuffer};
use markov_core::model_file::ModelReader;
use rand::RngExt;

fn corpus(sentences: impl IntoIterator<Item: AsRef<str>>) -> Corpus {
    let mut corpus = Corpus::new(Column::Upos);
    for sentence in sentences {
        let pairs = sentence.as_ref().split(' ').filter_map(|token| token.rsplit_once('/'));
        corpus.push(pairs).expect("there are few tags");
    }
    corpus
}

fn train(corpus: &Corpus, passes: Option<usize>) -> Tagger {
    Tagger::train(corpus, &TrainOptions { passes, ..Default::default() }).expect("it trains")
}

fn tag(tagger: &Tagger, sentence: &str) -> String {
    tagger.tag(&sentence.split(' ').collect::<Vec<_>>()).expect("all is possible").join(" ")
}

fn bytes(tagger: &Tagger) -> Vec<u8> {
    let mut bytes = Vec::new();
    tagger.write(&mut bytes).expect("memory can be written");
    bytes
}

fn reload(bytes: &[u8]) -> Result<Tagger, hmm_tagger::FileError> {
    Tagger::read(ModelReader::from_bytes("model", bytes)?)
}

fn with_right_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

const PETS: [&str; 2] = ["the/D cat/N sat/V", "a/D dog/N ran/V"];

#[test]
fn an_unseen_word_takes_its_tag_from_the_context() {
    assert_eq!(tag(&train(&corpus(PETS), None), "the wug sat"), "D N V");
}

#[test]
fn one_sentence_is_learned_by_heart() {
    let tagger = train(&corpus(["I/P can/M can/V a/D can/N ./S"]), None);
    assert_eq!(tag(&tagger, "I can can a can ."), "P M V D N S");
    assert!(tagger.knows("I") && !tagger.knows("i") && !tagger.knows("ca"));
}

#[test]
fn one_tag_is_given_to_everything_with_certainty() {
    let (tagger, mut buffer) = (train(&corpus(["go/V"; 20]), None), WordBuffer::default());
    assert_eq!(tag(&tagger, "Zed 42"), "V V");
    assert_eq!(tagger.worker().confidence(buffer.fill(["Zed", ""]), &[]).unwrap().1, [1.0, 1.0]);
}

#[test]
fn more_tags_than_states_are_told_apart_by_their_words() {
    // One of the words has 300 bytes.
    let word = |number: u32| {
        let letter = char::from_u32(0x4e00 + number).unwrap_or_default();
        letter.to_string().repeat(if number == 7 { 100 } else { 3 })
    };
    let tokens: Vec<_> = (0..300).map(|number| format!("{}/T{number}", word(number))).collect();
    let corpus = corpus(tokens.chunks(30).map(|sentence| sentence.join(" ")));
    let (tagger, mut buffer) =
        (reload(&bytes(&train(&corpus, Some(12)))).unwrap(), WordBuffer::default());
    for sentence in corpus.sentences() {
        let (words, tags): (Vec<_>, Vec<_>) = sentence.unzip();
        assert_eq!(tagger.tag(&words).unwrap(), tags);
    }
    let given: Vec<_> = tagger.tags().ids().map(Some).collect();
    let kept = tagger.worker().best(buffer.fill(["word"; 300]), &given).unwrap().to_vec();
    assert!(kept.into_iter().map(Some).eq(given));
}

#[test]
fn a_seed_decides_the_bytes_and_a_saved_model_reloads_unchanged() {
    let seeded = |seed| {
        bytes(&Tagger::train(&corpus(PETS), &TrainOptions { seed, ..Default::default() }).unwrap())
    };
    assert_eq!(seeded(1), seeded(1));
    assert_ne!(seeded(1), seeded(2));
    assert_eq!(bytes(&reload(&seeded(1)).unwrap()), seeded(1));
}

#[test]
fn wrong_content_under_a_right_checksum_never_panics() {
    let (sound, mut buffer) = (bytes(&train(&corpus(PETS), Some(3))), WordBuffer::default());
    let (mut refused, end) = (0, sound.len() - 4);
    for at in (40..end - 8).filter(|&at| at < 400 || at % 23 == 0) {
        let mut damaged = sound.clone();
        damaged[at] = [0x80, 0xff, 0x7f][at % 3];
        let Ok(tagger) = reload(&with_right_checksum(damaged)) else {
            refused += 1;
            continue;
        };
        let words = buffer.fill(["the", "dog", "sat"]);
        assert_eq!(tagger.worker().k_best(words, &[], 2).unwrap()[0].tags.len(), 3);
    }
    assert!(refused > 20, "{refused}");
}

#[test]
fn whole_stretches_of_wrong_content_never_panic() {
    let tokens: Vec<_> = (0..270).map(|number| format!("w{}/T{number}", number % 9)).collect();
    let (mut rng, mut buffer, mut opened) = (markov_core::generator(1), WordBuffer::default(), 0);
    for corpus in [corpus(PETS), corpus(tokens.chunks(9).map(|sentence| sentence.join(" ")))] {
        let sound = bytes(&train(&corpus, Some(1)));
        for trial in 0..48 {
            let (mut damaged, start) = (sound.clone(), rng.random_range(40..sound.len()));
            for byte in damaged[start..].iter_mut().take(1 << rng.random_range(3..16)) {
                // Sparing zeros spares most of the sections' lengths.
                if *byte != 0 {
                    *byte = [0x7f, 0x80, 0xff, rng.random()][trial % 4];
                }
            }
            let Ok(tagger) = reload(&with_right_checksum(damaged)) else { continue };
            let (words, given) =
                (buffer.fill(["the", "w1", "w2", "sat"]), [tagger.tags().ids().last()]);
            assert_eq!(tagger.worker().confidence(words, &given).unwrap().0.len(), 4);
            assert_eq!(tagger.worker().k_best(words, &[], 2).unwrap()[0].tags.len(), 4);
            opened += 1;
        }
    }
    assert!(opened > 10, "{opened}");
}

#[test]
fn a_model_in_the_first_layout_is_refused_with_what_to_do() {
    let mut old = bytes(&train(&corpus(PETS), Some(1)));
    old[36] = 1;
    let error = reload(&with_right_checksum(old)).map(drop).unwrap_err().to_string();
    assert!(error.contains("version 1") && error.ends_with("train it again"), "{error}");
}

#[test]
fn penn_style_quotes_are_tagged_as_the_quotes_that_they_stand_for() {
    let tagger = Tagger::english(Column::Upos);
    assert_eq!(tag(&tagger, "`` Go '' , she said"), "PUNCT VERB PUNCT PUNCT PRON VERB");
}

#[test]
fn words_that_differ_in_any_one_byte_are_not_confused() {
    let words: Vec<_> = (0..20_usize)
        .flat_map(|length| {
            (0..length).map(move |at| "x".repeat(at) + "7" + &"x".repeat(length - at - 1))
        })
        .chain((1..20).cycle().take(190).map(|length| "x".repeat(length)))
        .collect();
    let tag_of = |word: &str| if word.contains('7') { "N" } else { "X" };
    let tagger =
        train(&corpus(words.iter().map(|word| format!("{word}/{}", tag_of(word)))), Some(8));
    for word in &words {
        assert_eq!(tag(&tagger, word), tag_of(word), "{word}");
    }
}

#[test]
fn the_bundled_files_are_sound_and_small() {
    let mut total = 0;
    for column in Column::ALL {
        let path = format!("{}/models/english-{column}.model", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(Tagger::load(&path).unwrap().column(), column);
        total += std::fs::metadata(path).unwrap().len();
    }
    assert!(total <= 6_000_000, "{total}");
}

#[test]
fn the_bundled_models_tag_ambiguous_and_unknown_words() {
    let sentence = "She will book the book that Zorblatt grommled quickly .";
    let [upos, penn] = Column::ALL.map(|column| tag(&Tagger::english(column), sentence));
    assert_eq!(upos, "PRON AUX VERB DET NOUN PRON PROPN VERB ADV PUNCT");
    assert_eq!(penn, "PRP MD VB DT NN WDT NNP VBD RB .");
}

#[test]
fn all_taggings_are_distinct_and_add_up_to_the_confidence() {
    let (tagger, mut buffer) = (Tagger::english(Column::Upos), WordBuffer::default());
    let (words, mut worker) = (buffer.fill(["back", "up"]), tagger.worker());
    let (best, confidence) =
        worker.confidence(words, &[]).map(|(tags, shares)| (tags.to_vec(), shares[0])).unwrap();
    let taggings = worker.k_best(words, &[], 1000).unwrap();
    assert_eq!(taggings[0].tags, best);
    assert_eq!(taggings.iter().map(|tagging| &tagging.tags).collect::<HashSet<_>>().len(), 17 * 17);
    assert_eq!(taggings.len(), 17 * 17);
    let share = |first: Option<TagId>| -> f64 {
        let matching =
            taggings.iter().filter(|tagging| first.is_none_or(|tag| tagging.tags[0] == tag));
        matching.map(|tagging| tagging.posterior.prob()).sum()
    };
    assert!((share(None) - 1.0).abs() < 1e-9);
    assert!((share(Some(best[0])) - confidence).abs() < 1e-2);
}

#[test]
fn a_given_tag_is_kept_however_unlikely() {
    let (tagger, mut buffer) = (Tagger::english(Column::Xpos), WordBuffer::default());
    let (words, mut worker) = (buffer.fill(["the", "dog", "barks"]), tagger.worker());
    for given in tagger.tags().ids() {
        let (tags, confidences) = worker.confidence(words, &[Some(given)]).unwrap();
        assert!(tags[0] == given && confidences[0] > 1.0 - 1e-9);
    }
}

#[test]
fn a_long_sentence_is_tagged_as_its_parts_are() {
    let (tagger, part) = (Tagger::english(Column::Upos), "They can fish in the deep river .");
    let (short, long) = (tag(&tagger, &[part; 3].join(" ")), tag(&tagger, &[part; 1500].join(" ")));
    assert_eq!(long, vec![&short[..short.len() / 3]; 1500].join(" "));
}

#[test]
fn sentences_tagged_together_get_the_tags_that_they_get_alone() {
    let words: Vec<_> =
        "Back up that internationalisation well like , her glorp runs".split(' ').collect();
    let words: Vec<_> = (0..300)
        .map(|at| format!("{}{}", words[at * at % 10], &"xs"[..at % 7 / 3].repeat(at % 13)))
        .collect();
    let ends: Vec<_> = (0..300).filter(|end| end % 7 < 2).chain([300, 300]).collect();
    let mut lexicon = Lexicon::default();
    lexicon.insert("up", ["NOUN", "VERB", "NN", "VB"]).unwrap();
    lexicon.insert("glorp", ["UNHEARD"]).unwrap();
    let plain = Column::ALL.map(Tagger::english);
    let bound = plain.clone().map(|tagger| tagger.with_lexicon(&lexicon).unwrap());
    for tagger in plain.into_iter().chain(bound) {
        let (mut buffer, mut together) = (WordBuffer::default(), Vec::new());
        tagger.worker().best_each(buffer.fill(&words), &ends, &mut together).unwrap();
        let alone = ends.windows(2).flat_map(|ends| tagger.tag(&words[ends[0]..ends[1]]).unwrap());
        assert!(alone.eq(together.iter().map(|&tag| tagger.tags().name(tag))));
    }
}
