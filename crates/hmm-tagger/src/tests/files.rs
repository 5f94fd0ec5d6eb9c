//! Model files.

use markov_core::model_file::ModelReader;

use super::{bytes, corpus, each_method, tags};
use crate::testing::random_corpus;
use crate::{FileError, Lexicon, Method, Tagger, TrainOptions, WordBuffer};

fn read(bytes: &[u8]) -> Result<Tagger, FileError> {
    Tagger::read(ModelReader::from_bytes("m", bytes)?)
}

#[test]
fn models_are_the_same_bytes_on_any_threads_and_after_loading() {
    let corpus = random_corpus(7, 100);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| each_method(&corpus).collect::<Vec<_>>())
    };
    for (tagger, again) in on(1).iter().zip(&on(3)) {
        let (loaded, words) = (read(&bytes(tagger)).unwrap(), ["w1", "R7ing", "w5"]);
        assert!(bytes(tagger) == bytes(again) && bytes(tagger) == bytes(&loaded), "{tagger:?}");
        assert_eq!(loaded.explain(&words, 5), tagger.explain(&words, 5));
    }
}

#[test]
fn a_long_word_and_many_tags_survive_saving() {
    let long = "x".repeat(300);
    let corpus = corpus(
        &(0..300)
            .map(|n| format!("w{n}/T{n}\n"))
            .chain([format!("{long}/T299")])
            .collect::<String>(),
    );
    let folder = tempfile::tempdir().unwrap();
    for method in Method::ALL {
        let tagger =
            Tagger::train(&corpus, &TrainOptions { passes: Some(1), ..TrainOptions::new(method) })
                .unwrap();
        tagger.save(folder.path().join("m")).unwrap();
        let loaded = Tagger::load(folder.path().join("m")).unwrap();
        assert!(loaded.knows(&long) && loaded.tags().len() == 300);
        assert_eq!([tags(&loaded, "w298"), tags(&loaded, &long)], ["T298", "T299"], "{tagger:?}");
    }
}

#[test]
fn wrong_content_under_a_right_checksum_never_panics() {
    let mut lexicon = Lexicon::default();
    lexicon.insert("b", ["A", "B", "Z"]).unwrap();
    for tagger in each_method(&corpus(&"a/A b/B\nb/A\nb/A ab/A\n".repeat(3))) {
        let sound = bytes(&tagger.with_lexicon(&lexicon).unwrap());
        let (summed, mut refused) = (sound.len() - size_of::<u32>(), 0);
        // An odd stride still meets every byte of a number.
        for (place, mask) in (0..summed)
            .step_by((summed / 4000) | 1)
            .flat_map(|place| [(place, 0x02), (place, 0xff)])
        {
            let mut changed = sound[..summed].to_vec();
            changed[place] ^= mask;
            changed.extend(crc32fast::hash(&changed).to_le_bytes());
            let Ok(tagger) = read(&changed).inspect_err(|_| refused += 1) else { continue };
            let words = ["a", "b", "Ab", "ab"];
            let (_, _, _) = (tagger.tag(&words), tagger.explain(&words, 2), tagger.rules());
            let _ = tagger.worker().confidence(WordBuffer::default().fill(words), &[]);
        }
        assert!(refused > 100);
    }
}
