//! The order of the crates.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace;

/// From the bottom up.
pub(crate) const STACK: [&str; 7] =
    ["markov-core", "hmm-nd", "hmm-se", "hmm-convert", "ngram-hmm", "hmm-tagger", "tagger-cli"];

/// Outside libraries that one crate alone may name.
const CONFINED: [(&str, &str); 3] =
    [("bincode", "markov-core"), ("clap", "tagger-cli"), ("indicatif", "tagger-cli")];

pub(crate) fn run() -> Result<()> {
    let mut faults = Vec::new();
    for package in workspace::metadata()?["packages"].as_array().context("no packages")? {
        let dependencies = package["dependencies"].as_array().context("no dependencies")?;
        faults.extend(dependencies.iter().filter_map(|used| fault(name(package), name(used))));
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    println!("layers: every dependency points down the stack");
    Ok(())
}

fn name(package: &Value) -> &str {
    package["name"].as_str().unwrap_or_default()
}

fn fault(user: &str, used: &str) -> Option<String> {
    let layer = |name| STACK.iter().position(|&layer| layer == name);
    let allowed = match (layer(user), layer(used)) {
        (None, _) => user == "xtask",
        (Some(above), Some(below)) => below < above,
        _ => used != "xtask" && CONFINED.iter().all(|&(name, owner)| name != used || owner == user),
    };
    (!allowed).then(|| format!("{user} must not depend on {used}"))
}

#[test]
fn only_downward_edges_pass() {
    assert_eq!(fault("hmm-tagger", "markov-core"), None);
    assert_eq!(fault("hmm-se", "serde"), None);
    for (user, used) in [("hmm-nd", "hmm-se"), ("hmm-tagger", "clap"), ("stray", "serde")] {
        assert!(fault(user, used).is_some(), "{user} on {used}");
    }
}
