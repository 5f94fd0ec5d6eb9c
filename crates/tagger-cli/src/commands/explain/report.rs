//! The trellis as tables for a terminal.

use anstyle::{AnsiColor, Style};

use super::view::View;
use crate::output::{printable, table};

const CHOSEN: Style = AnsiColor::Green.on_default().bold();
const HEADING: Style = Style::new().bold();

pub(super) fn text(view: &View, coloured: bool) -> String {
    let styled = |style: Style, line: &str| {
        if coloured { format!("{style}{line}{style:#}\n") } else { format!("{line}\n") }
    };
    let total = if view.generative { "probability" } else { "score" };
    let header = ["word", "", "tag", "after", "transition", "emission", "best so far", "posterior"];
    let (mut rows, mut styles) = (vec![header.map(String::from)], vec![HEADING]);
    for word in &view.words {
        for (rank, cell) in word.cells.iter().enumerate() {
            let is_chosen = cell.tag == word.tag;
            styles.push(if is_chosen { CHOSEN } else { Style::new() });
            rows.push([
                if rank == 0 { word.text } else { "" }.into(),
                if is_chosen { "*" } else { "" }.into(),
                cell.tag.into(),
                cell.from.unwrap_or("(start)").into(),
                view.score(cell.transition),
                view.score(cell.emission),
                view.score(cell.score),
                format!("{:.4}", cell.posterior),
            ]);
        }
    }
    let mut text: String =
        table(rows).lines().zip(styles).map(|(line, style)| styled(style, line)).collect();
    if !view.generative {
        text += "Scores are weights that add along a path; only their differences matter.\n";
    }

    let paths = view.paths.iter().map(|path| {
        [path.tags.join(" "), view.score(path.score), format!("{:.4}", path.posterior)]
    });
    let paths = table(std::iter::once(["path", total, "posterior"].map(String::from)).chain(paths));
    let styles = [HEADING, CHOSEN].into_iter().chain(std::iter::repeat(Style::new()));
    text += "\n";
    text.extend(paths.lines().zip(styles).map(|(line, style)| styled(style, line)));

    text += &format!("\n{}\n", view.why.join("\n"));
    for word in &view.words {
        let unknown = (!word.known).then_some("the model has not seen this word");
        for note in unknown.into_iter().chain(word.notes.iter().map(String::as_str)) {
            text += &format!("\"{}\": {}.\n", printable(word.text), printable(note));
        }
    }
    text
}
