//! This is a program of its own, since it replaces the allocator.

use hmm_tagger::{Column, Corpus, Lexicon, Method, Tagger, TrainOptions, WordBuffer};

#[test]
fn a_warm_worker_allocates_nothing() {
    let (mut corpus, mut lexicon) = (Corpus::new(Column::Upos), Lexicon::default());
    corpus.push([("the", "D"), ("walk", "N"), ("ends", "V")]).unwrap();
    corpus.push([("dogs", "N"), ("walk", "V")]).unwrap();
    lexicon.insert("ends", ["N", "V"]).unwrap();
    for method in Method::ALL {
        let options = TrainOptions { lexicon: Some(&lexicon), ..TrainOptions::new(method) };
        let tagger = Tagger::train(&corpus, &options).unwrap();
        let (mut worker, mut buffer) = (tagger.worker(), WordBuffer::default());
        let mut work = || {
            let words =
                buffer.fill(["the", "Unheard-of", "walk", "ends", "cafe\u{301}", "it\u{2019}s"]);
            worker.best(words, &[]).unwrap();
            worker.confidence(words, &[None, tagger.tags().id("N")]).unwrap();
            worker.k_best(words, &[], 3).unwrap();
        };
        work();
        assert_eq!(allocation_counter::measure(work).count_total, 0, "{method}");
    }
}
