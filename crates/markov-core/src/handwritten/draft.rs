//! Writing a model as a person would: a row to a line.

use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value};

use super::Symbols;
use crate::{Alphabet, StateId};

/// The two ways to spell a hand-written model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// TOML.
    Toml,
    /// JSON.
    Json,
}

impl Syntax {
    /// The syntax that a file's extension asks for. `None` stands for the binary format.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match &*crate::io::extension(path) {
            "toml" => Some(Self::Toml),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

/// A model on its way to text. Numbers keep all their digits.
///
/// ```
/// use markov_core::handwritten::{Draft, Syntax};
/// use markov_core::{Alphabet, StateId};
///
/// let states = Alphabet::from_iter(["PRP$", "NN"]);
/// let mut draft = Draft::new("chain", &states);
/// draft.row(&["transitions", "PRP$"], &states, [(StateId(0), 0.0), (StateId(1), 1.0)]);
/// assert!(draft.to_text(Syntax::Toml).ends_with("transitions.\"PRP$\" = { NN = 1.0 }\n"));
/// ```
pub struct Draft(Value);

impl Draft {
    /// Starts with `kind`, and with `states` so that they keep their numbers.
    pub fn new(kind: &str, states: &Alphabet<StateId>) -> Self {
        Self(serde_json::json!({ "kind": kind, "states": states }))
    }

    /// Adds `symbols`, and `unknown` and `lowercase` where they are set.
    pub fn symbols(&mut self, symbols: &Symbols) {
        let unknown = symbols.unknown().map(|unknown| ("unknown", symbols.name(unknown).into()));
        let lowercase = symbols.lowercase().then_some(("lowercase", true.into()));
        let entries = [lowercase, unknown, Some(("symbols", symbols.names().collect()))];
        let Some(top) = self.0.as_object_mut() else { return };
        // They go after `kind` and `states`, whatever has been added since.
        for (key, value) in entries.into_iter().flatten() {
            top.shift_insert(2, key.into(), value);
        }
    }

    /// Puts a row of probabilities under a path of keys, leaving out its zeros.
    pub fn row<Id: From<u32> + Into<u32>>(
        &mut self,
        path: &[&str],
        names: &Alphabet<Id>,
        row: impl IntoIterator<Item = (Id, f64)>,
    ) {
        let possible = row.into_iter().filter(|&(_, prob)| prob > 0.0);
        *self.place(path) = possible.map(|(id, prob)| (names.name(id), prob)).collect();
    }

    /// Puts any value under a path of keys.
    ///
    /// # Panics
    ///
    /// The path leads through a value that is no table.
    pub fn set(&mut self, path: &[&str], value: impl Serialize) {
        *self.place(path) = serde_json::to_value(value).unwrap_or_default();
    }

    /// The finished text.
    pub fn to_text(&self, syntax: Syntax) -> String {
        match syntax {
            Syntax::Json => spell(&self.0, syntax, Some(0)) + "\n",
            Syntax::Toml => {
                let mut text = String::new();
                self.0.as_object().into_iter().for_each(|top| dotted_lines("", top, &mut text));
                text
            }
        }
    }

    fn place(&mut self, path: &[&str]) -> &mut Value {
        path.iter().fold(&mut self.0, |table, &key| &mut table[key])
    }
}

fn dotted_lines(prefix: &str, table: &Map<String, Value>, text: &mut String) {
    for (key, value) in table {
        let path = format!("{prefix}{}", toml_key(key));
        match value.as_object().filter(|table| table.values().any(Value::is_object)) {
            Some(table) => dotted_lines(&format!("{path}."), table, text),
            None => *text += &format!("{path} = {}\n", spell(value, Syntax::Toml, Some(0))),
        }
    }
}

/// A value on one line or, given an `indent` and tables within it, with a line for each part.
fn spell(value: &Value, syntax: Syntax, indent: Option<usize>) -> String {
    let indent = indent.filter(|_| match value {
        Value::Array(items) => items.iter().any(Value::is_object),
        Value::Object(table) => table.values().any(Value::is_object),
        _ => false,
    });
    let part = |value| spell(value, syntax, indent.map(|indent| indent + 2));
    let entry = |(key, value): (&String, _)| match syntax {
        Syntax::Toml => format!("{} = {}", toml_key(key), part(value)),
        Syntax::Json => format!("{}: {}", quoted(key), part(value)),
    };
    let (open, parts, close): (_, Vec<_>, _) = match value {
        Value::Array(items) => ("[", items.iter().map(part).collect(), "]"),
        Value::Object(table) if !table.is_empty() => {
            ("{ ", table.iter().map(entry).collect(), " }")
        }
        Value::String(text) => return quoted(text),
        other => return other.to_string(),
    };
    let Some(indent) = indent else { return format!("{open}{}{close}", parts.join(", ")) };
    let (open, close, margin) = (open.trim(), close.trim(), " ".repeat(indent));
    format!("{open}\n{margin}  {}\n{margin}{close}", parts.join(&format!(",\n{margin}  ")))
}

pub(super) fn toml_key(key: &str) -> String {
    let bare = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    if !key.is_empty() && key.chars().all(bare) { key.into() } else { quoted(key) }
}

/// A JSON string is a TOML string too, once the delete character is escaped.
fn quoted(text: &str) -> String {
    Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
