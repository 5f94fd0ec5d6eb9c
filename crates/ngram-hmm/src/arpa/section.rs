//! Reading ARPA files: the n-grams of each section.

use markov_core::io::words::{Text, split_words};
use markov_core::io::{FileError, composed};
use markov_core::{Alphabet, huge_pages};

use super::entries::{Entry, place};
use crate::model::{Level, Node};
use crate::search::{ABSENT, BATCH, Followers, Search};
use crate::vocabulary::{MARKERS, arrange};
use crate::weight::Weight;
use crate::{Vocabulary, WordId};

/// How some toolkits spell `<unk>`.
const CAPITAL_UNKNOWN: &str = "<UNK>";

/// The tree so far, and the entries of the open section.
pub(super) struct Sections {
    source: String,
    order: usize,
    /// The unigrams as the file spells them, until their section ends.
    spellings: Alphabet<WordId>,
    vocabulary: Option<Vocabulary>,
    /// The finished orders. The last one's nodes have yet to learn where their followers are.
    levels: Vec<(Vec<WordId>, Vec<Node>)>,
    entries: Vec<Entry>,
}

impl Sections {
    pub(super) fn new(source: &str, order: usize) -> Self {
        let (spellings, vocabulary, levels, entries) = Default::default();
        Self { source: source.into(), order, spellings, vocabulary, levels, entries }
    }

    /// The open section's order, and how many n-grams it has so far.
    pub(super) fn progress(&self) -> (usize, usize) {
        (self.levels.len() + 1, self.entries.len())
    }

    /// Adds numbered lines to the open section.
    pub(super) fn add(&mut self, lines: &[(u64, Text<'_>)]) -> Result<(), FileError> {
        let (order, mut names, mut words) = (self.levels.len() + 1, Vec::new(), Vec::new());
        for lines in lines.chunks(BATCH) {
            names.clear();
            let first = self.entries.len();
            huge_pages::reserve(&mut self.entries, lines.len());
            for &(line, text) in lines {
                let weights = parse_line(text, order, order == self.order, &mut names);
                let (prob, backoff) =
                    weights.map_err(|cause| FileError::at(&self.source, line, cause))?;
                self.entries.push(Entry { context: 0, word: WordId::UNKNOWN, prob, backoff, line });
            }
            let entries = &mut self.entries[first..];
            let Some(vocabulary) = &self.vocabulary else {
                entries
                    .iter_mut()
                    .zip(&names)
                    .for_each(|(entry, name)| entry.word = self.spellings.intern(name));
                continue;
            };
            let mut finder = vocabulary.finder(WordId(ABSENT), &mut words);
            names.iter().for_each(|name| finder.push(name));
            finder.flush();
            for (at, word) in words.iter_mut().enumerate().filter(|(_, word)| word.0 == ABSENT) {
                let cause = || format!("the word {:.40} is not among the 1-grams", names[at]);
                let unlisted = || FileError::at(&self.source, entries[at / order].line, cause());
                *word = vocabulary.id(&respelled(names[at])).ok_or_else(unlisted)?;
            }
            find_contexts(&self.levels, &words, entries);
            if let Some(at) = entries.iter().position(|entry| entry.context == ABSENT) {
                let context = names[at * order..][..order - 1].join(" ");
                let cause =
                    format!("the context \"{context:.80}\" is not among the {}-grams", order - 1);
                return Err(FileError::at(&self.source, entries[at].line, cause));
            }
        }
        Ok(())
    }

    /// Ends the open section, and gives the model's tables if that was the last.
    pub(super) fn end(&mut self) -> Result<Option<(Vocabulary, Vec<Level>)>, FileError> {
        let vocabulary = match self.vocabulary.take() {
            Some(vocabulary) => vocabulary,
            None => self.number_words()?,
        };
        let contexts = self.levels.last_mut().map_or(&mut [][..], |(_, nodes)| nodes);
        let (words, mut nodes) = place(&self.entries, contexts).map_err(|[first, second]| {
            FileError::at(&self.source, second, format!("this n-gram is also on line {first}"))
        })?;
        if self.levels.len() + 1 < self.order {
            nodes.push(Node::default());
            self.levels.push((words, nodes));
            self.entries.clear();
            self.vocabulary = Some(vocabulary);
            return Ok(None);
        }
        self.entries = Vec::new();
        let leaves = huge_pages::collect(nodes.iter().map(|node| node.prob));
        drop(nodes);
        let highest =
            Level { words: words.into(), nodes: Default::default(), leaves: leaves.into() };
        let lower = self.levels.drain(..).map(|(words, nodes)| Level {
            words: words.into(),
            nodes: nodes.into(),
            leaves: Default::default(),
        });
        Ok(Some((vocabulary, lower.chain([highest]).collect())))
    }

    /// Makes the vocabulary, and gives the unigrams its numbers.
    fn number_words(&mut self) -> Result<Vocabulary, FileError> {
        let mut spellings = std::mem::take(&mut self.spellings);
        if spellings.id(MARKERS[WordId::END.index()]).is_none() {
            return Err(FileError::new(&self.source, "</s> is not among the 1-grams"));
        }
        // A word takes its usual spelling, unless the file has that as another word.
        let mut usual: Vec<WordId> = spellings.ids().collect();
        for word in &mut usual {
            if let std::borrow::Cow::Owned(name) = respelled(spellings.name(*word))
                && spellings.id(&name).is_none()
            {
                *word = spellings.intern(&name);
            }
        }
        let mut numbers: Vec<_> = spellings.names().map(WordId::of_marker).collect();
        let mut words: Vec<_> =
            usual.iter().copied().filter(|word| numbers[word.index()].is_none()).collect();
        arrange(&mut words, |word| spellings.name(word));
        words
            .iter()
            .enumerate()
            .for_each(|(at, word)| numbers[word.index()] = Some(WordId::nth(at)));
        for entry in &mut self.entries {
            entry.word = numbers[usual[entry.word.index()].index()].unwrap_or_default();
        }
        for word in [WordId::UNKNOWN, WordId::START] {
            if spellings.id(MARKERS[word.index()]).is_none() {
                self.entries.push(Entry {
                    context: 0,
                    word,
                    prob: Weight::NEVER,
                    backoff: Weight::ONE,
                    line: 0,
                });
            }
        }
        Vocabulary::new(words.iter().map(|&word| spellings.name(word)))
            .map_err(|error| FileError::new(&self.source, error))
    }
}

fn respelled(name: &str) -> std::borrow::Cow<'_, str> {
    if name == CAPITAL_UNKNOWN { name.to_lowercase().into() } else { composed(name) }
}

/// Walks down the tree with a batch of n-grams, whose `words` stand end to end.
fn find_contexts(levels: &[(Vec<WordId>, Vec<Node>)], words: &[WordId], entries: &mut [Entry]) {
    let ngrams = words.chunks(levels.len() + 1);
    let (mut places, mut searches) = ([0; BATCH], [Search::default(); BATCH]);
    let (places, searches) = (&mut places[..entries.len()], &mut searches[..entries.len()]);
    places.iter_mut().zip(ngrams.clone()).for_each(|(place, ngram)| *place = ngram[0].0);
    for depth in 1..levels.len() {
        let nodes = &levels[depth - 1].1;
        for &place in &*places {
            Node::prefetch(nodes, place);
        }
        for ((search, &place), ngram) in searches.iter_mut().zip(&*places).zip(ngrams.clone()) {
            *search = Node::after(nodes, place, ngram[depth]).1;
        }
        Followers::new(&levels[depth].0, levels[0].0.len()).find_all(searches, places);
    }
    for ((entry, &place), ngram) in entries.iter_mut().zip(&*places).zip(ngrams) {
        (entry.context, entry.word) = (place, ngram[levels.len()]);
    }
}

/// Gives a line's probability and backoff weight, and appends its words to `names`.
#[inline]
fn parse_line<'a>(
    line: Text<'a>,
    order: usize,
    highest: bool,
    names: &mut Vec<&'a str>,
) -> Result<(Weight, Weight), String> {
    let (mut first, mut last, mut count) = ("", "", 0);
    split_words(line, |field| {
        match count {
            0 => first = field,
            _ if count <= order => names.push(field),
            _ => last = field,
        }
        count += 1;
    });
    let backoff = if count == order + 2 { parse_weight(last) } else { Ok(Weight::ONE) };
    if !(order + 1..=order + 2).contains(&count) || (highest && backoff != Ok(Weight::ONE)) {
        let last = if highest { "no" } else { "perhaps a" };
        return Err(format!(
            "expected a log probability, a {order}-gram and {last} backoff weight, found {count} fields"
        ));
    }
    match parse_weight(first)? {
        // Rounding in another toolkit can lift a certain word just above probability 1.
        prob if prob <= Weight(10) => Ok((prob.min(Weight::ONE), backoff?)),
        _ => Err(format!("the log probability {first:.40} is above 0")),
    }
}

#[inline]
fn parse_weight(field: &str) -> Result<Weight, String> {
    match fast_float2::parse::<f64, _>(field) {
        Ok(log10) if log10 < -Weight::NEVER_LOG10 => Ok(Weight::from_log10(log10)),
        _ => Err(format!("expected a base-10 logarithm such as -1.5, found {field:.40}")),
    }
}
