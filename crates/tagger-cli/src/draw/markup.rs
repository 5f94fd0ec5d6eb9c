//! Graphs for other programs to lay out. Names appear in labels only, never as identifiers.

use super::Figure;

pub(super) fn dot(figure: &Figure) -> String {
    // Graphviz reads both backslash escapes and HTML entities in a label.
    let label = |lines: &[String]| {
        let escape =
            |line: &String| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        format!("label=\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join("\\n"))
    };
    let mut text = String::from("digraph {\n  rankdir=LR;\n");
    for (id, state) in figure.states.iter().enumerate() {
        let shape = if state.lines.is_empty() { "" } else { ", shape=box, style=rounded" };
        let lines = [std::slice::from_ref(&state.name), &state.lines].concat();
        text += &format!("  n{id} [{}{shape}];\n", label(&lines));
        if let Some(start) = &state.start {
            text += &format!("  start{id} [shape=point];\n");
            text += &format!("  start{id} -> n{id} [label=\"{start}\"];\n");
        }
    }
    for arrow in &figure.arrows {
        text += &format!("  n{} -> n{} [{}];\n", arrow.from, arrow.to, label(&arrow.lines));
    }
    text + "}\n"
}

pub(super) fn mermaid(figure: &Figure) -> String {
    // Mermaid reads HTML and Markdown even within quotes, so punctuation goes as entity codes.
    let label = |lines: &[String]| {
        let escape = |letter: char| match letter {
            ' ' | '.' | ',' | '/' => letter.to_string(),
            _ if letter.is_ascii_punctuation() => format!("#{};", u32::from(letter)),
            _ => letter.to_string(),
        };
        let lines = lines.iter().map(|line| line.chars().map(escape).collect::<String>());
        format!("\"{}\"", lines.collect::<Vec<_>>().join("<br>"))
    };
    let mut text = String::from("flowchart LR\n");
    for (id, state) in figure.states.iter().enumerate() {
        let name = label(&[std::slice::from_ref(&state.name), &state.lines].concat());
        let shape =
            if state.lines.is_empty() { format!("(({name}))") } else { format!("({name})") };
        text += &format!("  n{id}{shape}\n");
        if let Some(start) = &state.start {
            text += &format!("  start{id}([\"start\"]) -->|\"{start}\"| n{id}\n");
        }
    }
    for arrow in &figure.arrows {
        text += &format!("  n{} -->|{}| n{}\n", arrow.from, label(&arrow.lines), arrow.to);
    }
    text
}
