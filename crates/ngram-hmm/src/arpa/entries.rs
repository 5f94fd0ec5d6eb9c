//! From the order of a file's lines to the order of the tree.

use markov_core::huge_pages;

use crate::WordId;
use crate::model::Node;
use crate::search::{AHEAD, prefetch};
use crate::weight::Weight;

/// One line of a section.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Where the n-gram without its last word stands.
    pub(super) context: u32,
    pub(super) word: WordId,
    pub(super) prob: Weight,
    pub(super) backoff: Weight,
    pub(super) line: u64,
}

/// Gives the entries' words and nodes, by a counting sort, and tells the `contexts`, of which
/// unigrams have none, where their followers start. Fails with the lines of two equal n-grams.
pub(super) fn place(
    entries: &[Entry],
    contexts: &mut [Node],
) -> Result<(Vec<WordId>, Vec<Node>), [u64; 2]> {
    let mut next = huge_pages::filled(0_u32, contexts.len().max(1));
    entries.iter().for_each(|entry| next[entry.context as usize] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    contexts.iter_mut().zip(&next).for_each(|(context, &start)| context.first = start);
    // Until a node learns where its own followers start, `first` holds its word.
    let mut nodes = huge_pages::with_capacity(entries.len() + 1);
    nodes.resize(entries.len(), Node::default());
    let context_at = |at: usize| entries.get(at).map_or(0, |entry| entry.context as usize);
    for (at, &Entry { context, word, prob, backoff, .. }) in entries.iter().enumerate() {
        prefetch(&next, context_at(at + 2 * AHEAD));
        prefetch(&nodes, next[context_at(at + AHEAD)] as usize);
        // `<s>` is never predicted, whatever probability the file gives it.
        let prob = if word == WordId::START { Weight::NEVER } else { prob };
        nodes[next[context as usize] as usize] = Node { prob, backoff, first: word.0 };
        next[context as usize] += 1;
    }
    let mut start = 0;
    for (context, end) in (0..).zip(next) {
        let followers = &mut nodes[std::mem::replace(&mut start, end) as usize..end as usize];
        followers.sort_unstable_by_key(|node| node.first);
        if let Some(twins) = followers.windows(2).find(|pair| pair[0].first == pair[1].first) {
            let is_twin =
                |entry: &&Entry| (entry.context, entry.word.0) == (context, twins[0].first);
            let mut lines = entries.iter().filter(is_twin).map(|entry| entry.line);
            return Err([(); 2].map(|()| lines.next().unwrap_or_default()));
        }
    }
    let words = nodes.iter_mut().map(|node| WordId(std::mem::take(&mut node.first)));
    Ok((huge_pages::collect(words), nodes))
}
