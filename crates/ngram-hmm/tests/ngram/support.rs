use ngram_hmm::{Counter, Input, Model, Options, Smoothing, WordId, generator};
use rand::RngExt;

/// Every smoothing, with a k that is not its usual one.
pub(crate) fn smoothings() -> impl Iterator<Item = Smoothing> {
    Smoothing::ALL.iter().map(|&smoothing| smoothing.with_k(0.3).unwrap_or(smoothing))
}

pub(crate) fn options(order: usize, smoothing: Smoothing) -> Options {
    Options { order, smoothing, ..Options::default() }
}

pub(crate) fn counter(text: &str, options: Options) -> Counter {
    let mut counter = Counter::new(options).unwrap();
    counter.read_text(&mut Input::from_text("text", text)).unwrap();
    counter
}

pub(crate) fn train(text: &str, options: Options) -> Model {
    counter(text, options).train().unwrap()
}

/// Lines of up to eight words, the lower-numbered words the commoner.
pub(crate) fn random_text(seed: u64, lines: usize, words: u32) -> String {
    let mut rng = generator(seed);
    let line = |_| {
        let length = rng.random_range(1..=8);
        let word = |_| format!("w{}", (rng.random::<f64>().powi(3) * f64::from(words)) as u32);
        (0..length).map(word).collect::<Vec<_>>().join(" ") + "\n"
    };
    (0..lines).map(line).collect()
}

/// Every sequence of up to `longest` of the words.
pub(crate) fn sequences(words: &[WordId], longest: usize) -> Vec<Vec<WordId>> {
    let Some(shorter) = longest.checked_sub(1) else { return vec![vec![]] };
    let extended = |start: Vec<_>| words.iter().map(move |&word| [&start[..], &[word]].concat());
    sequences(words, shorter).into_iter().flat_map(extended).chain([vec![]]).collect()
}

#[track_caller]
pub(crate) fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 2e-6 * expected.abs(), "{found} is not {expected}");
}

pub(crate) fn binary(counter: Counter) -> Vec<u8> {
    let mut bytes = Vec::new();
    counter.count().unwrap().estimate().unwrap().write_binary(&mut bytes).unwrap();
    bytes
}

pub(crate) fn from_arpa(text: &str) -> Result<Model, String> {
    Model::read_arpa(&mut Input::from_text("m.arpa", text)).map_err(|error| error.to_string())
}

/// The bigram model of `a b` and `a c`.
pub(crate) fn tiny() -> Model {
    train("a b\na c\n", options(2, Smoothing::KneserNey))
}
