use std::collections::BTreeMap;

use ngram_hmm::{Counter, Model, Options, Smoothing, WordId};

use crate::support::*;

/// Each formula written directly on a table of counts.
struct Textbook {
    order: usize,
    counts: BTreeMap<Vec<WordId>, f64>,
    outcomes: f64,
}

impl Textbook {
    fn new(text: &str, model: &Model) -> Self {
        let mut counts = BTreeMap::new();
        for line in text.lines() {
            let line = format!("<s> {line} </s>");
            let words: Vec<_> = line.split(' ').map(|word| model.word(word)).collect();
            for ngram in (1..=model.order()).flat_map(|order| words.windows(order)) {
                *counts.entry(ngram.to_vec()).or_default() += 1.0;
            }
        }
        counts.remove(&vec![WordId::START]);
        Self { order: model.order(), counts, outcomes: (model.vocabulary().len() - 1) as f64 }
    }

    fn after(&self, history: &[WordId]) -> impl Iterator<Item = &[WordId]> {
        let ngrams = self.counts.keys().map(Vec::as_slice);
        ngrams.filter(move |ngram| ngram[..ngram.len() - 1] == *history)
    }

    fn count(&self, ngram: &[WordId]) -> f64 {
        self.counts.get(ngram).copied().unwrap_or_default()
    }

    fn total(&self, history: &[WordId]) -> f64 {
        self.after(history).map(|ngram| self.count(ngram)).sum()
    }

    fn adjusted(&self, ngram: &[WordId]) -> f64 {
        if ngram.len() == self.order || ngram[0] == WordId::START {
            return self.count(ngram);
        }
        self.counts.keys().filter(|longer| longer[1..] == *ngram).count() as f64
    }

    fn discounts(&self, order: usize) -> [f64; 4] {
        let ngrams = self.counts.keys().filter(|ngram| ngram.len() == order);
        let counts: Vec<_> = ngrams.map(|ngram| self.adjusted(ngram)).collect();
        let n = |count: f64| counts.iter().filter(|&&other| other == count).count() as f64;
        let y = n(1.0) / (n(1.0) + 2.0 * n(2.0));
        let [one, two, more] = [1.0, 2.0, 3.0].map(|c| c - (c + 1.0) * y * n(c + 1.0) / n(c));
        if one > 0.0 && two > 0.0 && more > 0.0 {
            [0.0, one, two, more]
        } else {
            [0.0, 0.5, 1.0, 1.5]
        }
    }

    fn votes(&self) -> Vec<f64> {
        let mut votes = vec![1.0; self.order + 1];
        for (ngram, count) in &self.counts {
            let ratio = |&order: &usize| match &ngram[ngram.len() - order..] {
                [] => 1.0 / self.outcomes,
                end => (self.count(end) - 1.0) / (self.total(&end[..order - 1]) - 1.0).max(1.0),
            };
            if ngram.len() == self.order || ngram[0] == WordId::START {
                let best =
                    (0..=ngram.len()).max_by(|one, other| ratio(one).total_cmp(&ratio(other)));
                votes[best.unwrap()] += count;
            }
        }
        votes
    }

    fn prob(&self, smoothing: Smoothing, history: &[WordId], word: WordId) -> f64 {
        let ngram = [history, &[word]].concat();
        let (count, total) = (self.count(&ngram), self.total(history));
        let shorter = || match history {
            [] => 1.0 / self.outcomes,
            [_, rest @ ..] => self.prob(smoothing, rest, word),
        };
        match smoothing {
            Smoothing::AddK(k) => (count + k) / (total + k * self.outcomes),
            _ if total == 0.0 => shorter(),
            Smoothing::MaximumLikelihood => count / total,
            Smoothing::WittenBell => {
                let different = self.after(history).count() as f64;
                (count + different * shorter()) / (total + different)
            }
            Smoothing::DeletedInterpolation => {
                let votes = &self.votes()[..=ngram.len()];
                let weight = votes[ngram.len()] / votes.iter().sum::<f64>();
                weight * count / total + (1.0 - weight) * shorter()
            }
            _ => {
                let discounts = self.discounts(ngram.len());
                let discount = |ngram| discounts[self.adjusted(ngram).min(3.0) as usize];
                let total: f64 = self.after(history).map(|ngram| self.adjusted(ngram)).sum();
                let taken: f64 = self.after(history).map(discount).sum();
                (self.adjusted(&ngram) - discount(&ngram) + taken * shorter()) / total
            }
        }
    }
}

#[test]
fn every_smoothing_follows_its_formula() {
    for (smoothing, order) in smoothings().flat_map(|one| [1, 2, 3, 4].map(|n| (one, n))) {
        let text = random_text(order as u64, 30, 12);
        let model = train(&text, options(order, smoothing));
        let textbook = Textbook::new(&text, &model);
        for line in text.lines().take(2).chain(random_text(99, 2, 16).lines()) {
            let (mut history, mut context) = (vec![WordId::START], model.start());
            for word in line.split(' ').map(|word| model.word(word)).chain([WordId::END]) {
                let recent = &history[history.len().saturating_sub(order - 1)..];
                let (score, next) = model.step(context, word);
                assert_close(score.prob(), textbook.prob(smoothing, recent, word));
                history.push(word);
                context = next;
            }
        }
    }
}

#[test]
fn every_context_of_every_smoothing_sums_to_one() {
    for (smoothing, seed) in smoothings().flat_map(|one| (0..24).map(move |n| (one, n))) {
        let (order, closed) = (1 + seed % 8, seed % 2 == 0);
        let prune = [vec![], vec![0, 1], vec![2]][seed % 3].iter().copied().take(order).collect();
        let text = random_text(seed as u64, 1 + seed * 2, 4);
        let model = train(&text, Options { closed, prune, ..options(order, smoothing) });
        let words: Vec<_> = model.vocabulary().ids().collect();
        let mut histories = sequences(&words, 2);
        for line in text.lines() {
            let words: Vec<_> =
                ["<s>"].into_iter().chain(line.split(' ')).map(|word| model.word(word)).collect();
            histories.extend((1..=words.len()).map(|length| words[..length].to_vec()));
        }
        for context in histories.iter().map(|history| model.context(history)) {
            let probs = model.distribution(context);
            assert_close(probs.iter().sum(), 1.0);
            assert!(
                words.iter().all(|&word| model.step(context, word).0.prob() == probs[word.index()])
            );
        }
    }
}

#[test]
fn numbered_symbols_keep_their_numbers_and_need_not_be_seen() {
    let options = Options { closed: true, ..options(2, Smoothing::AddK(1.0)) };
    let mut counter = Counter::numbered(options, 12).unwrap();
    counter.add_ids([10, 2].map(WordId::nth)).unwrap();
    assert!(counter.add_ids([WordId::nth(12)]).is_err());
    let model = counter.train().unwrap();
    let probs = model.distribution(model.start());
    assert_close(probs[WordId::nth(10).index()], 2.0 / 14.0);
    assert_close(probs[WordId::nth(11).index()], 1.0 / 14.0);
    assert_eq!(probs[WordId::UNKNOWN.index()], 0.0);
}
