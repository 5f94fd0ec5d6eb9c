//! A backoff model as a tree of n-grams, and the step from one context to the next.

mod batch;
mod binary;
mod files;
mod predict;
mod sample;
mod score;

use bytemuck::{Pod, Zeroable};
use markov_core::LogProb;
use markov_core::model_file::Array;
use serde::{Deserialize, Serialize};

pub(crate) use self::batch::{Batch, Passes};
pub use self::sample::Sampler;
pub use self::score::{Perplexity, Scorer, Sentence};
use crate::search::{ABSENT, Followers, Search, prefetch};
use crate::weight::{Total, Weight};
use crate::{MAX_ORDER, Unit, Vocabulary, WordId};

/// A smoothed n-gram model. It is immutable, and cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) header: Header,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) levels: Vec<Level>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) order: usize,
    pub(crate) unit: Unit,
    pub(crate) smoothing: Option<String>,
}

/// The n-grams of one order, sorted by their words. The first order has every word.
///
/// A large file is not read through when it is opened, so no index found here is trusted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Level {
    /// Each n-gram's last word.
    pub(crate) words: Array<WordId>,
    /// Below the highest order: a node for each n-gram, and one more that ends their followers.
    pub(crate) nodes: Array<Node>,
    /// At the highest order: each n-gram's probability.
    pub(crate) leaves: Array<Weight>,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    pub(crate) prob: Weight,
    pub(crate) backoff: Weight,
    /// Where the n-gram's followers start in the next order.
    pub(crate) first: u32,
}

impl Node {
    pub(crate) fn last(followers: usize) -> Self {
        Self { first: followers as u32, ..Self::default() }
    }

    /// Prepares for [`after`](Self::after), which reads up to the end of the next node.
    #[inline]
    pub(crate) fn prefetch(nodes: &[Self], place: u32) {
        let (bytes, start) =
            (bytemuck::cast_slice::<_, u8>(nodes), place as usize * size_of::<Self>());
        prefetch(bytes, start);
        prefetch(bytes, start + 2 * size_of::<Self>() - 1);
    }

    /// The backoff weight of the context at `place`, and the search for `word` after it. An absent
    /// context has no followers and costs nothing.
    #[inline]
    pub(crate) fn after(nodes: &[Self], place: u32, word: WordId) -> (Weight, Search) {
        match nodes.get(place as usize..) {
            Some([node, next, ..]) => {
                (node.backoff, Search { start: node.first, end: next.first, word })
            }
            _ => (Weight::ONE, Search::default()),
        }
    }
}

impl Level {
    #[inline]
    fn prob(&self, place: u32) -> Option<Weight> {
        let node = self.nodes.get(place as usize).map(|node| node.prob);
        node.or_else(|| self.leaves.get(place as usize).copied())
    }
}

/// As much of a history as bears on the next word. Histories that the model cannot tell apart
/// give equal contexts, so a decoder can merge their paths.
///
/// The default is the empty history. A context means something only to the model that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Context {
    /// Where the last word, the last two words, and so on stand in their orders.
    pub(crate) places: [u32; MAX_ORDER - 1],
}

const _: () = assert!(size_of::<Context>() == 28);

impl Default for Context {
    fn default() -> Self {
        Self { places: [ABSENT; MAX_ORDER - 1] }
    }
}

impl Context {
    /// How many words of the history it keeps.
    pub fn words(self) -> usize {
        self.places.iter().rposition(|&place| place != ABSENT).map_or(0, |last| last + 1)
    }
}

impl Model {
    /// The n of the longest n-grams.
    #[inline]
    pub fn order(&self) -> usize {
        self.levels.len()
    }

    /// What the model's tokens are.
    pub fn unit(&self) -> Unit {
        self.header.unit
    }

    /// The name of the smoothing, which an ARPA file does not record.
    pub fn smoothing(&self) -> Option<&str> {
        self.header.smoothing.as_deref()
    }

    /// The model's words.
    #[inline]
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Whether unknown words are impossible.
    pub fn is_closed(&self) -> bool {
        self.levels[0].prob(WordId::UNKNOWN.0) == Some(Weight::NEVER)
    }

    /// Whether backing off is always possible, so that every word can follow every context.
    pub(crate) fn is_smooth(&self) -> bool {
        self.levels.iter().flat_map(|level| &*level.nodes).all(|node| node.backoff != Weight::NEVER)
    }

    /// How many n-grams each order holds, with the three markers among the unigrams.
    pub fn sizes(&self) -> Vec<usize> {
        self.levels.iter().map(|level| level.words.len()).collect()
    }

    /// The number of `name`, or [`WordId::UNKNOWN`].
    #[inline]
    pub fn word(&self, name: &str) -> WordId {
        self.vocabulary.id(name).unwrap_or(WordId::UNKNOWN)
    }

    /// The context at the start of a sentence.
    pub fn start(&self) -> Context {
        self.context(&[WordId::START])
    }

    /// The context after `history`, which has `<s>` first if it starts a sentence.
    pub fn context(&self, history: &[WordId]) -> Context {
        let recent = &history[history.len().saturating_sub(self.order() - 1)..];
        recent.iter().fold(Context::default(), |context, &word| self.step(context, word).1)
    }

    /// The probability of `word` in `context`, and the context after it.
    pub fn step(&self, context: Context, word: WordId) -> (LogProb, Context) {
        let word = if word.index() < self.vocabulary.len() { word } else { WordId::UNKNOWN };
        let mut score = self.levels[0].prob(word.0).unwrap_or(Weight::NEVER).wide();
        let (mut next, mut found) = (Context::default(), word.0);
        for (depth, pair) in self.levels.windows(2).enumerate() {
            let nodes = &*pair[0].nodes;
            let (backoff, followers) = Node::after(nodes, found, word);
            if backoff != Weight::ONE || followers.start != followers.end {
                next.places[depth] = found;
            }
            let (backoff, search) = Node::after(nodes, context.places[depth], word);
            found = if search.start == search.end {
                ABSENT
            } else {
                self.followers(&pair[1]).find(search)
            };
            score = backed_off(pair[1].prob(found), score, backoff);
        }
        (score.log_prob(), next)
    }

    #[inline]
    fn followers<'a>(&self, level: &'a Level) -> Followers<'a> {
        Followers::new(&level.words, self.vocabulary.len())
    }
}

/// The score under a context, from the n-gram's own if it has one, or else from the score under
/// the next shorter context.
#[inline]
fn backed_off(own: Option<Weight>, shorter: Total, backoff: Weight) -> Total {
    own.map_or(shorter + backoff.wide(), Weight::wide)
}
