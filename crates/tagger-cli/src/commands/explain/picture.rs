//! The trellis as SVG: a column for each word, and an arrow along the best way into each tag.

use markov_core::Alphabet;

use super::view::{Cell, View, Word};
use crate::draw::canvas::{Canvas, Font, INK};
use crate::draw::geometry::{Curve, Point, Shape};

const WORD: Font = Font { size: 19.0, bold: true };
const TAG: Font = Font { size: 16.0, bold: true };
const DETAIL: Font = Font { size: 12.0, bold: false };
const CAPTION: Font = Font { size: 14.0, bold: false };

const BEST: &str = "#c2410c";
const OTHER: &str = "#8795a1";
const ROW_PITCH: f64 = 84.0;

/// Up to this many tags, each has a row of its own, as in textbooks. With more, each column lists
/// its own tags, the best path's on top.
const MAX_SHARED_ROWS: usize = 7;

pub(super) fn svg(view: &View) -> String {
    let cells = || view.words.iter().flat_map(|word| &word.cells);
    let tags: Alphabet = cells().map(|cell| cell.tag).collect();
    let details = |cell: &Cell| [view.score(cell.score), format!("{:.1}%", 100.0 * cell.posterior)];
    let widths =
        cells().map(|cell| TAG.measure(&[cell.tag]).x.max(DETAIL.measure(&details(cell)).x));
    let size = Point::new(widths.fold(50.0, f64::max) + 20.0, 62.0);
    let pitch = view
        .words
        .iter()
        .map(|word| WORD.measure(&[word.text]).x + 20.0)
        .fold(size.x + 76.0, f64::max);
    let place = |position: usize, word: &Word, tag: &str| {
        let rank = word.cells.iter().position(|cell| cell.tag == tag)?;
        let row = if tags.len() <= MAX_SHARED_ROWS { tags.id(tag)? as usize } else { rank };
        let centre = Point::new(position as f64 * pitch, row as f64 * ROW_PITCH);
        Some(Shape { centre, size, radius: 10.0 })
    };

    let (mut canvas, mut best_arrows, mut bottom) = (Canvas::default(), Vec::new(), 0.0_f64);
    for (position, word) in view.words.iter().enumerate() {
        canvas.text(Point::new(position as f64 * pitch, -62.0), &[word.text], WORD, INK);
        for cell in &word.cells {
            let Some(shape) = place(position, word, cell.tag) else { continue };
            let is_best = cell.tag == word.tag;
            let source = position.checked_sub(1).and_then(|before| {
                let from = if is_best { view.words[before].tag } else { cell.from? };
                place(before, &view.words[before], from)
            });
            match source.map(|source| link(&source, &shape)) {
                Some(curve) if is_best => best_arrows.push(curve),
                Some(curve) => canvas.arrow(&curve, 1.2, OTHER),
                None => {}
            }
            let shade = |full: f64| (255.0 - (255.0 - full) * cell.posterior) as u8;
            let fill = format!("#ff{:02x}{:02x}", shade(221.0), shade(184.0));
            canvas.shape(&shape, &fill, if is_best { BEST } else { OTHER });
            canvas.text(
                shape.centre - Point::y() * 16.0,
                &[cell.tag],
                TAG,
                if is_best { BEST } else { INK },
            );
            canvas.text(shape.centre + Point::y() * 11.0, &details(cell), DETAIL, INK);
            bottom = bottom.max(shape.centre.y);
        }
    }
    best_arrows.iter().for_each(|curve| canvas.arrow(curve, 2.8, BEST));

    let score = if view.generative { "probability" } else { "score" };
    let legend =
        format!("Each box has the {score} of the best path to it, and its tag's posterior.");
    let middle = view.words.len().saturating_sub(1) as f64 * pitch / 2.0;
    canvas.text(Point::new(middle, bottom + 58.0), &[legend], DETAIL, INK);
    let below = bottom + 80.0 + CAPTION.measure(&view.why).y / 2.0;
    canvas.text(Point::new(middle, below), &view.why, CAPTION, INK);
    canvas.finish()
}

/// From side to side, so that no arrow crosses a box.
fn link(from: &Shape, to: &Shape) -> Curve {
    let (a, d) = (from.rim(Point::x()), to.rim(-Point::x()));
    Curve::bowed(a, d, 0.0)
}
