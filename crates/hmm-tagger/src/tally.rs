//! How often words and affixes take each tag.

use crate::rows::Rows;
use crate::{Corpus, TagId};

/// A tag with a count, a probability or a factor.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Weighted {
    pub(crate) tag: TagId,
    padding: u16,
    pub(crate) weight: f32,
}

impl Weighted {
    #[inline]
    pub(crate) const fn new(tag: TagId, weight: f32) -> Self {
        Self { tag, padding: 0, weight }
    }

    /// Whether a file may hold this in a model of `tags` tags.
    pub(crate) fn is_valid(&self, tags: usize) -> bool {
        self.tag.index() < tags && self.weight > 0.0 && self.weight < 1e12
    }
}

/// The sum of the weights.
#[inline]
pub(crate) fn total(row: &[Weighted]) -> f32 {
    row.iter().map(|entry| entry.weight).sum()
}

/// The start of a row that is sorted greatest first: at most `most` entries, each with at least
/// `share` of the first one's weight.
#[inline]
pub(crate) fn likeliest(row: &[Weighted], most: usize, share: f32) -> &[Weighted] {
    &row[..row.iter().take(most).take_while(|entry| entry.weight >= share * row[0].weight).count()]
}

/// Sorts a row greatest first, and then by tag.
#[inline]
pub(crate) fn sort(row: &mut [Weighted]) {
    row.sort_unstable_by(|a, b| b.weight.total_cmp(&a.weight).then(a.tag.cmp(&b.tag)));
}

/// Sums positive weights by tag, in time that does not depend on the size of the tagset.
pub(crate) struct Tally {
    sums: Vec<f64>,
    row: Vec<Weighted>,
}

impl Tally {
    pub(crate) fn new(tags: usize) -> Self {
        Self { sums: vec![0.0; tags], row: Vec::with_capacity(tags) }
    }

    /// Ignores a weight that is not above 0.
    #[inline]
    pub(crate) fn add(&mut self, tag: TagId, weight: f32) {
        if weight > 0.0 {
            let sum = &mut self.sums[tag.index()];
            if *sum == 0.0 {
                self.row.push(Weighted::new(tag, 0.0));
            }
            *sum += f64::from(weight);
        }
    }

    #[inline]
    pub(crate) fn add_row(&mut self, row: &[Weighted], scale: f32) {
        row.iter().for_each(|entry| self.add(entry.tag, entry.weight * scale));
    }

    /// Takes out the sums, [sorted](sort).
    pub(crate) fn drain(&mut self) -> std::vec::Drain<'_, Weighted> {
        for entry in &mut self.row {
            entry.weight = std::mem::take(&mut self.sums[entry.tag.index()]) as f32;
        }
        sort(&mut self.row);
        self.row.drain(..)
    }

    /// Sums weights by row and tag.
    pub(crate) fn by_row(
        rows: usize,
        tags: usize,
        weights: impl Iterator<Item = (u32, Weighted)> + Clone,
    ) -> Rows<Weighted> {
        let (mut tally, mut sums) = (Self::new(tags), Rows::default());
        for row in Rows::grouped(rows, weights).iter() {
            tally.add_row(row, 1.0);
            sums.push(tally.drain());
        }
        sums
    }
}

impl Corpus {
    /// Each word's tags with their counts, the commonest first.
    pub(crate) fn tag_counts(&self) -> Rows<Weighted> {
        let pairs = self.tokens.iter().zip(&self.labels);
        let ones = pairs.map(|(&word, &tag)| (word, Weighted::new(tag, 1.0)));
        Tally::by_row(self.words.len(), self.tags.len(), ones)
    }
}
