//! What `crf` loses by rounding and pruning its weights, and by settling words early.

use std::path::Path;

use anyhow::Result;
use hmm_tagger::Tagger;

use super::Report;
use super::corpora::TASKS;

/// In points of accuracy.
const MOST_LOSS: f64 = 0.03;

pub(super) fn measure(data: &Path, part: &str, report: &mut Report) -> Result<()> {
    let mut rows = vec![
        ["corpus", "exact", "as shipped", "loss", "tags that differ"].map(String::from).into(),
    ];
    for task in &TASKS {
        let text = task.read(data, part)?;
        let (tagger, exact) = Tagger::train_beside_exact(&task.read(data, "train")?, &text)?;
        let exact: Vec<_> = exact.into_iter().map(|tag| tagger.tags().name(tag)).collect();
        let (mut gold, mut shipped) = (Vec::new(), Vec::new());
        for sentence in text.sentences() {
            let (words, tags): (Vec<_>, Vec<_>) = sentence.unzip();
            shipped.extend(tagger.tag(&words)?);
            gold.extend(tags);
        }
        let [before, after] = [&exact, &shipped].map(|tags| agreement(tags, &gold));
        rows.push(vec![
            task.name.into(),
            format!("{before:.2}"),
            format!("{after:.2}"),
            report.under(&format!("the integer loss on {}", task.name), before - after, MOST_LOSS),
            format!("{:.2}", 100.0 - agreement(&exact, &shipped)),
        ]);
    }
    report.section("quantization", rows);
    Ok(())
}

/// The percentage of equal tags.
fn agreement(left: &[&str], right: &[&str]) -> f64 {
    let equal = left.iter().zip(right).filter(|(left, right)| left == right).count();
    100.0 * equal as f64 / left.len() as f64
}
