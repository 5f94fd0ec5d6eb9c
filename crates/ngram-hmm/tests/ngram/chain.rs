use std::collections::{BTreeSet, HashMap};

use ngram_hmm::ChainCounter;

use crate::support::*;

#[test]
fn a_chain_has_the_shares_of_a_sliding_window() {
    let text = random_text(3, 40, 4);
    let lines = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split_whitespace())));
    let words = BTreeSet::from_iter(lines.concat());
    for (order, pseudo) in (1..=4).flat_map(|order| [(order, 0.0), (order, 0.5)]) {
        let mut counter = ChainCounter::new(order, pseudo).unwrap();
        text.lines().for_each(|line| counter.add_words(line).unwrap());
        let (_, chain) = counter.fit().unwrap();

        let runs = BTreeSet::from_iter(lines.iter().flat_map(|line| line.windows(order)));
        let states = if pseudo > 0.0 { words.len().pow(order as u32) } else { runs.len() };
        assert_eq!(chain.states().len(), states);
        let mut steps = HashMap::<_, f64>::new();
        for step in lines.iter().flat_map(|line| line.windows(order + 1)) {
            *steps.entry(step).or_default() += 1.0;
        }
        let starts = Vec::from_iter(lines.iter().filter_map(|line| line.get(..order)));
        for (from, name) in chain.states().iter() {
            let run = Vec::from_iter(name.split(' '));
            let began = starts.iter().filter(|&&start| start == run).count() as f64 + pseudo;
            let start = began / (starts.len() as f64 + pseudo * states as f64);
            assert!((chain.start()[from.index()] - start).abs() < 1e-12);

            let step = |word| [&run[..], &[word]].concat();
            let weight = |word| steps.get(&step(word)[..]).unwrap_or(&0.0) + pseudo;
            let total: f64 = words.iter().copied().map(weight).sum();
            for &word in words.iter().filter(|&&word| weight(word) > 0.0) {
                let to = chain.state(&step(word)[1..].join(" ")).unwrap();
                assert!((chain.transition(from, to) - weight(word) / total).abs() < 1e-12);
            }
        }
    }
}
