//! Input past each stated limit, under caps on memory and processor time.

use anyhow::Result;

use super::lab::Lab;
use super::{Args, Tally};

/// 1 GiB and 20 seconds. Each thread reserves address space, so their number is fixed.
/// `endless TEXT` repeats it on one line; `numbered N FORMAT` prints it for 1 to N.
const PRELUDE: &str = r#"ulimit -v 1048576 -t 20; export RAYON_NUM_THREADS=2 MALLOC_ARENA_MAX=2
    endless() { yes "$1" | tr -d '\n'; }
    numbered() { seq $1 | awk -v f="$2" '{ printf f, $1, $1 + 1 }'; }
    t() { tagger-cli --threads 2 "$@"; }
"#;

/// A script, and what its error must hold.
const TRIALS: &[(&str, &str)] = &[
    ("endless a | t tag", "1 MiB"),
    ("endless a | t tag --from tokens", "MiB"),
    ("endless 'long-words ' | t tag --from lines", "64 MiB"),
    ("endless 'a/B ' | t train --from slash -o m", "64 MiB"),
    ("yes word | t tag --from vertical", "64 MiB"),
    ("yes $'1\\ta\\t_\\t_\\t_\\t_\\t_\\t_\\t_\\t_' | t tag --from conllu", "64 MiB"),
    ("endless ' ' | t tag --from jsonl", "64 MiB"),
    ("endless 'a ' | head -c 9000000 | t tag --from tokens", "4000000"),
    ("numbered 5000 'a/T%d\\n' | t train --from slash -o m", "4096"),
    ("numbered 5000 'w%d\\tT%d\\n' | t tag --lexicon - prose.txt", "4096"),
    ("t tag --nbest 10001 prose.txt", "10000"),
    ("endless 'a ' | head -c 100000 | t tag --from tokens --nbest 10000", "at most 2000"),
    ("t explain $(seq 1001)", "1000"),
    ("endless 'a ' | t ngram count", "256 MiB"),
    ("endless 'a ' | t chain rank", "256 MiB"),
    ("endless 'a ' | t classify train -o m", "256 MiB"),
    ("endless 'x ' | t hmm decode states.toml", "256 MiB"),
    ("yes '# a comment' | t hmm score /dev/stdin x", "32 MiB"),
    ("t info /dev/zero", "/dev/zero"),
    ("t hmm decode states.toml x --nbest 1000001", "1000000"),
    ("endless 'x ' | head -c 2000 | t hmm decode states.toml --nbest 1000000", "limit"),
    ("t hmm enumerate states.toml --length 99999999", "limit"),
    ("t hmm sample states.toml --length 100000001", "100000000"),
    ("t hmm fit --states 60000 --input tokens.txt", "limit"),
    ("t hmm convert states.toml --to nondeterministic --max-arcs 3", "--max-arcs"),
    (
        "numbered 9999 '%d %d a a\\n' | cat - <(echo 10000) | t hmm import --normalize -o long.bin; \
      endless 'a ' | head -c 60000 | t hmm posterior long.bin",
        "limit",
    ),
    ("numbered 200 '%d %d\\n' | t chain draw - --format svg", "150"),
    ("t chain enumerate chain.toml --length 999999999", "limit"),
    ("numbered 99999 '%d %d\\n' | t chain step - --steps 99999999999", "limit"),
    ("numbered 9000 '%d %d\\n' | t chain fit --pseudo-count 1", "limit"),
    ("t chain fit genes.fa --order 8", "1..8"),
    ("t ngram train tokens.txt --order 9 -o m", "1..=8"),
    ("sed 's/1=5/1=4000000000/' model.arpa | t ngram next -", "4000000000"),
    ("printf 'a\\t2000000000000000000\\n' | t ngram merge", "limit"),
    (
        "numbered 9999 '%d %d\\n' | t ngram train -o wide.bin; t ngram expand wide.bin -o m",
        "--max-arcs",
    ),
    ("numbered 10001 'l%d\\ttext %d\\n' | t classify train -o m", "10000"),
    ("tagger-cli info --threads 1025", "1024"),
];

pub(super) fn run(lab: &Lab, _: &Args) -> Result<Vec<Tally>> {
    let mut tally = Tally::new("input past a limit, in 1 GiB of address space");
    for (script, cause) in TRIALS {
        tally.add(script, lab.run(&format!("{PRELUDE}{script}"))?.refused(&[cause]));
    }
    Ok(vec![tally])
}
