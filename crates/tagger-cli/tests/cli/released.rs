//! Model files that earlier releases saved must open, and give the answers that they gave then.

use crate::support::{Sandbox, repository};

const TAG: &str = "tag --from tokens --confidence --model";
const WORDS: &str = "We fly like the flies\nthe x likes café\n";
const DECODE: &str = "hmm decode --nbest 2";

/// A file, the command that its name is added to, the input, and the answer.
const RELEASED: &[(&str, &str, &str, &str)] = &[
    (
        "tagger-crf-2",
        TAG,
        WORDS,
        "We/P/0.9645 fly/V/0.9645 like/I/0.9196 the/D/0.9889 flies/N/0.9403\nthe/D/0.9718 x/N/1.0000 likes/V/0.3741 café/N/0.6319\n",
    ),
    (
        "tagger-trigram-1",
        TAG,
        WORDS,
        "We/P/1.0000 fly/V/1.0000 like/I/0.9995 the/D/0.9996 flies/N/0.9803\nthe/D/0.9999 x/N/0.9961 likes/V/0.8461 café/N/0.8589\n",
    ),
    (
        "tagger-bigram-1",
        TAG,
        WORDS,
        "We/P/1.0000 fly/V/0.9999 like/I/0.9993 the/D/0.9997 flies/N/0.9794\nthe/D/0.9999 x/N/0.9970 likes/V/0.9087 café/N/0.8457\n",
    ),
    (
        "tagger-brill-1",
        TAG,
        WORDS,
        "We/P/1.0000 fly/V/0.6000 like/I/0.5000 the/D/1.0000 flies/V/1.0000\nthe/D/1.0000 x/V/0.5000 likes/V/0.5000 café/N/1.0000\n",
    ),
    (
        "tagger-baseline-1",
        TAG,
        WORDS,
        "We/P/1.0000 fly/N/0.6000 like/V/0.5000 the/D/1.0000 flies/V/1.0000\nthe/D/1.0000 x/V/0.5000 likes/V/0.5000 café/N/1.0000\n",
    ),
    (
        "nondeterministic-1",
        DECODE,
        "a b a\n",
        "s2 s1 s2 s1\t0.018\t0.6206897\ns1 s2 s1 s1\t0.0048\t0.1655172\n\n",
    ),
    (
        "state-emissions-1",
        DECODE,
        "x y y\n",
        "B B B\t0.04704\t0.5425606\nA B B\t0.01568\t0.1808535\n\n",
    ),
    (
        "transition-emissions-1",
        DECODE,
        "a b a\n",
        "s1 s2 s1 s1\t0.048\t0.4363636\ns1 s2 s1 s2\t0.032\t0.2909091\n\n",
    ),
    (
        "gaussian-emissions-1",
        DECODE,
        "0,1 2,0\n",
        "A B\t0.003843425\t0.9422656\nA A\t0.0002342653\t0.05743318\n\n",
    ),
    ("chain-1", "chain prob", "a b end\n", "0.5\n"),
    ("ngram-1", "ngram score", "a lengthy-word\n", "-1.991431\n"),
    ("classifier-1", "classify predict --model", "ab\n", "x\t0.982560\n"),
];

#[test]
fn each_file_gives_the_same_answers() {
    let sandbox = Sandbox::new();
    for (file, command, input, answer) in RELEASED {
        let arguments = format!("{command} fixtures/released/{file}.bin");
        assert_eq!(sandbox.ok(&arguments, input), *answer, "{file}");
    }
}

#[test]
fn each_file_is_asked() {
    let files = std::fs::read_dir(repository().join("fixtures/released")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    for name in names.filter(|name| name != "README.md") {
        assert!(RELEASED.iter().any(|(file, ..)| name == format!("{file}.bin")), "{name}");
    }
}
