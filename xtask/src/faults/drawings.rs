//! Names that are markup in some language must stay text in every drawing.

use anyhow::Result;
use serde_json::json;

use super::lab::Lab;
use super::{Args, Tally};

const NAMES: [&str; 14] = [
    "\"",
    "'",
    "<b>",
    "</text><script>",
    "-->",
    "]]>",
    "&amp;",
    "\\",
    "\\N",
    "\"];x[\"",
    "#35;",
    "`a`",
    "%%",
    "end",
];

/// Splits a drawing into its markup and the text of its labels, with escapes undone.
type Parse = fn(&str) -> Option<(String, String)>;

const DRAWINGS: [(&str, Parse); 7] = [
    ("hmm draw named-hmm.json --format dot", dot),
    ("hmm draw named-hmm.json --format mermaid", mermaid),
    ("hmm draw named-hmm.json --format svg", svg),
    ("chain draw named-chain.json --format dot", dot),
    ("chain draw named-chain.json --format mermaid", mermaid),
    ("chain draw named-chain.json --format svg", svg),
    ("explain --model named-hmm.json --svg --tokens -- \"$(< name)\"", svg),
];

pub(super) fn run(lab: &Lab, _: &Args) -> Result<Vec<Tally>> {
    let mut tally = Tally::new("markup as the name of a state, symbol or word");
    for (command, parse) in DRAWINGS {
        let draw = |name: &str| {
            let (row, rows) = (json!({name: 1}), json!({name: {name: 1}}));
            let chain = json!({"kind": "chain", "start": row, "transitions": rows});
            let hmm = json!({"kind": "state-emissions", "start": row, "transitions": rows, "emissions": rows});
            lab.write("name", name)?;
            lab.write("named-chain.json", chain.to_string())?;
            lab.write("named-hmm.json", hmm.to_string())?;
            lab.run(&format!("tagger-cli {command}"))
        };
        let tame = parse(&draw("Tame")?.stdout).filter(|(_, labels)| labels.contains("Tame"));
        for name in NAMES {
            let outcome = draw(name)?;
            let wanted =
                tame.clone().map(|(markup, labels)| (markup, labels.replace("Tame", name)));
            let verdict = outcome.answered(wanted.is_some() && parse(&outcome.stdout) == wanted);
            tally.add(&format!("{name} in {command}"), verdict);
        }
    }
    Ok(vec![tally])
}

fn svg(text: &str) -> Option<(String, String)> {
    let page = roxmltree::Document::parse(text).ok()?;
    let markup = page.descendants().map(|node| node.tag_name().name()).collect();
    let texts = page.descendants().filter(|node| node.is_text()).filter_map(|node| node.text());
    Some((markup, texts.collect()))
}

/// In a label, Graphviz reads backslash escapes and HTML entities.
fn dot(text: &str) -> Option<(String, String)> {
    let text = text.replace(r"\\", "\u{1}").replace("\\\"", "\u{2}").replace(r"\n", "\n");
    let (markup, labels) = quoted(&text);
    let labels = labels.replace('\\', "").replace("&amp;", "&");
    Some((markup, labels.replace('\u{1}', "\\").replace('\u{2}', "\"")))
}

/// In a label, Mermaid reads HTML, Markdown and codes such as `#35;`.
fn mermaid(text: &str) -> Option<(String, String)> {
    let (markup, labels) = quoted(text);
    let labels = labels.replace("<br>", "\n").replace(['<', '&', '`', '%'], "");
    let mut parts = labels.split('#');
    let mut plain = parts.next()?.to_owned();
    for part in parts {
        let (code, rest) = part.split_once(';')?;
        plain.extend([char::from_u32(code.parse().ok()?)?].into_iter().chain(rest.chars()));
    }
    Some((markup, plain))
}

/// What stands outside double quotes, and what within.
fn quoted(text: &str) -> (String, String) {
    (text.split('"').step_by(2).collect(), text.split('"').skip(1).step_by(2).collect())
}
