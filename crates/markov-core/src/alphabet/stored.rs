//! An alphabet is stored as the list of its names.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Alphabet;

impl<Id> Serialize for Alphabet<Id> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.names())
    }
}

impl<'de, Id: From<u32> + Into<u32>> Deserialize<'de> for Alphabet<Id> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut alphabet = Self::new();
        deserializer.deserialize_seq(Appender(&mut alphabet))?;
        alphabet.index().map_err(D::Error::custom)?;
        Ok(alphabet)
    }
}

/// Appends a list of names, with no string made for each.
struct Appender<'a, Id>(&'a mut Alphabet<Id>);

impl<'de, Id> Visitor<'de> for Appender<'_, Id> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of names")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut names: A) -> Result<(), A::Error> {
        while let Some(Name(name)) = names.next_element()? {
            self.0.append(&name);
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

#[test]
fn a_stored_list_is_indexed_and_checked() {
    let names: Alphabet = serde_json::from_str(r#"["a", "\"", ""]"#).unwrap();
    assert_eq!([names.id("\""), names.id(""), names.id("b")], [Some(1), Some(2), None]);
    assert!(serde_json::from_str::<Alphabet>(r#"["a", "b", "a"]"#).is_err());
}
