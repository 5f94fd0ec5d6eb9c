//! TOML and JSON as one tree, in which every value knows its place in the text.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use toml::de::{DeTable, DeValue};

use crate::io::composed;

/// Deeper than any model nests. Each level of JSON is scanned anew, so this bounds the time.
const MAX_DEPTH: usize = 8;

pub(super) struct Node {
    /// Empty for the root and for the items of a list.
    pub(super) key: Box<str>,
    /// A byte offset into the text.
    pub(super) at: usize,
    pub(super) value: Value,
}

pub(super) enum Value {
    Number(f64),
    /// Also a whole number, which may be a name, as in `from = 1`.
    Text(Box<str>),
    Flag(bool),
    Table(Vec<Node>),
    List(Vec<Node>),
    /// A date, a null, or whatever else no model holds.
    Other,
}

/// A syntax error and its line.
pub(super) struct Fault(pub(super) u64, pub(super) String);

pub(super) fn parse(text: &str) -> Result<Node, Fault> {
    let root = if text.trim_start().starts_with('{') {
        let failed =
            |error: serde_json::Error| Fault(error.line() as u64, format!("bad JSON: {error}"));
        let raw: &RawValue = serde_json::from_str(text).map_err(failed)?;
        from_json(text, raw.get(), 0).map_err(failed)?
    } else {
        let table = DeTable::parse(text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let culprit = text.get(span.clone()).filter(|text| (1..40).contains(&text.len()));
            let culprit = culprit.map(|text| format!(" at {text:?}")).unwrap_or_default();
            let cause = error.message();
            let hint = if cause.contains("mantissa") { "; write 0.5 rather than .5" } else { "" };
            Fault(line_at(text, span.start), format!("bad TOML{culprit}: {cause}{hint}"))
        })?;
        from_toml(DeValue::Table(table.into_inner()))
    };
    Ok(Node::new("", 0, root))
}

pub(super) fn line_at(text: &str, offset: usize) -> u64 {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u64
}

fn from_toml(value: DeValue) -> Value {
    match value {
        DeValue::String(text) => Value::Text(composed(&text).into()),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map_or(Value::Other, |number| Value::Text(number.to_string().into())),
        DeValue::Float(number) => number.as_str().parse().map_or(Value::Other, Value::Number),
        DeValue::Boolean(flag) => Value::Flag(flag),
        DeValue::Datetime(_) => Value::Other,
        DeValue::Array(items) => {
            let nodes = items
                .into_iter()
                .map(|item| Node::new("", item.span().start, from_toml(item.into_inner())));
            Value::List(nodes.collect())
        }
        DeValue::Table(entries) => {
            let nodes = entries.into_iter().map(|(key, value)| {
                Node::new(key.get_ref(), key.span().start, from_toml(value.into_inner()))
            });
            Value::Table(nodes.collect())
        }
    }
}

/// `part` is one value within `text`, whose address gives its place.
fn from_json(text: &str, part: &str, depth: usize) -> serde_json::Result<Value> {
    let node = |key: &str, raw: &RawValue| {
        let at = raw.get().as_ptr().addr() - text.as_ptr().addr();
        from_json(text, raw.get(), depth + 1).map(|value| Node::new(key, at, value))
    };
    Ok(match part.as_bytes().first() {
        _ if depth > MAX_DEPTH => Value::Other,
        Some(b'{') => {
            let entries = serde_json::Deserializer::from_str(part).deserialize_map(Entries)?;
            Value::Table(entries.iter().map(|(key, raw)| node(key, raw)).collect::<Result<_, _>>()?)
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(part)?;
            Value::List(items.iter().map(|raw| node("", raw)).collect::<Result<_, _>>()?)
        }
        Some(b'"') => Value::Text(composed(&serde_json::from_str::<String>(part)?).into()),
        Some(b't' | b'f') => Value::Flag(part == "true"),
        _ if part.bytes().all(|byte| byte.is_ascii_digit()) => Value::Text(part.into()),
        _ => part.parse().map_or(Value::Other, Value::Number),
    })
}

/// Keeps a key that stands twice, which a map would silently drop.
struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

impl Node {
    fn new(key: &str, at: usize, value: Value) -> Self {
        Self { key: composed(key).into(), at, value }
    }

    pub(super) fn children(&self) -> &[Node] {
        match &self.value {
            Value::Table(nodes) | Value::List(nodes) => nodes,
            _ => &[],
        }
    }

    /// The way from here down to `target`, such as `.arcs[2].p`.
    pub(super) fn path_to(&self, target: &Node) -> Option<String> {
        if std::ptr::eq(self, target) {
            return Some(String::new());
        }
        self.children().iter().enumerate().find_map(|(index, child)| {
            let rest = child.path_to(target)?;
            Some(match self.value {
                Value::List(_) => format!("[{index}]{rest}"),
                _ => format!(".{}{rest}", super::draft::toml_key(&child.key)),
            })
        })
    }
}
