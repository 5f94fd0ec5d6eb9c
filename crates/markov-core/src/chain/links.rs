//! The links of a directed graph, as they are collected.

use prefetch_index::prefetch_index;

use super::ChainError;
use super::rows::{AHEAD, Lists, cursors, foresee_stream};
use crate::{Alphabet, StateId, huge_pages};

/// Named nodes and the links between them, from which to build a [`Chain`](super::Chain) or a
/// [`Graph`](super::Graph). Links that repeat add up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Links {
    pub(super) nodes: Alphabet<StateId>,
    pub(super) ends: Vec<[u32; 2]>,
    /// Empty for as long as every weight is 1.
    pub(super) weights: Vec<f64>,
}

impl Links {
    /// The number of the node `name`, which is added if it is new.
    pub fn add_node(&mut self, name: &str) -> StateId {
        self.nodes.intern(name)
    }

    /// Adds a link, and its nodes if they are new.
    ///
    /// # Errors
    ///
    /// The weight is negative or not finite.
    pub fn add(&mut self, from: &str, to: &str, weight: f64) -> Result<(), ChainError> {
        ChainError::check_weight("a weight", weight)?;
        let ends = [from, to].map(|name| self.add_node(name).0);
        self.push(ends, weight);
        Ok(())
    }

    /// Adds the reverse of each link but the loops, which makes the graph undirected.
    pub(super) fn add_reverses(&mut self) {
        for link in 0..self.ends.len() {
            let [from, to] = self.ends[link];
            if from != to {
                self.push([to, from], self.weight(link));
            }
        }
    }

    #[inline]
    pub(super) fn push(&mut self, ends: [u32; 2], weight: f64) {
        if weight == 0.0 {
            return;
        }
        if weight != 1.0 || !self.weights.is_empty() {
            self.weights.resize(self.ends.len(), 1.0);
            self.weights.push(weight);
        }
        self.ends.push(ends);
    }

    pub(super) fn weight(&self, link: usize) -> f64 {
        self.weights.get(link).copied().unwrap_or(1.0)
    }

    /// Each node's targets, each with what `weight` makes of its link's number.
    pub(super) fn by_source<W: Copy + Default>(
        &self,
        weight: impl Fn(usize) -> W,
    ) -> Lists<(u32, W)> {
        let ends = self.ends.as_slice();
        let (mut bounds, total) = cursors(self.nodes.len(), ends, |&[from, _]| from);
        let (mut items, cursors) =
            (huge_pages::filled(Default::default(), total), &mut bounds[1..]);
        for (link, &[from, to]) in ends.iter().enumerate() {
            if let Some(&[[soon, _], .., [later, _]]) = ends.get(link + 2 * AHEAD..link + 4 * AHEAD)
            {
                foresee_stream(ends, link);
                prefetch_index(&*cursors, later as usize);
                prefetch_index(&items, cursors[soon as usize] + 4);
            }
            let next = &mut cursors[from as usize];
            items[*next] = (to, weight(link));
            *next += 1;
        }
        Lists { bounds, items }
    }
}
