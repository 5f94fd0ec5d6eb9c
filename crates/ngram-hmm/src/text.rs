//! Cutting lines into tokens.

use markov_core::io::words::{Text, split_words};
use serde::{Deserialize, Serialize};

use crate::WordId;

/// What a token is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// Whatever stands between ASCII white space.
    #[default]
    Words,
    /// Each character, with the token `<space>` between words.
    Letters,
}

impl Unit {
    /// What stands for white space among letters, since ARPA and count files cannot hold a space.
    pub const SPACE: &str = "<space>";

    /// Gives `each` the tokens of `line`. The markers `<s>`, `</s>` and `<unk>` stay whole.
    ///
    /// ```
    /// let mut tokens = Vec::new();
    /// ngram_hmm::Unit::Letters.split(" to  a", |token| tokens.push(token));
    /// assert_eq!(tokens, ["t", "o", "<space>", "a"]);
    /// ```
    #[inline]
    pub fn split<'a>(self, line: &'a str, each: impl FnMut(&'a str)) {
        self.split_text(line.into(), each);
    }

    #[inline]
    pub(crate) fn split_text<'a>(self, line: Text<'a>, mut each: impl FnMut(&'a str)) {
        if self == Self::Words {
            return split_words(line, each);
        }
        let mut after_word = false;
        split_words(line, |word| {
            let marker = WordId::of_marker(word);
            let bounds = matches!(marker, Some(WordId::START | WordId::END));
            if std::mem::replace(&mut after_word, !bounds) && !bounds {
                each(Self::SPACE);
            }
            match marker {
                Some(_) => each(word),
                None => word.split_inclusive(|_| true).for_each(&mut each),
            }
        });
    }

    /// Like [`split`](Self::split), for text that was never marked up, where `<s>` is an HTML
    /// tag and no error. Such words are left out.
    #[inline]
    pub(crate) fn split_plain<'a>(self, line: Text<'a>, mut each: impl FnMut(&'a str)) {
        self.split_text(line, |token| {
            if WordId::of_marker(token).is_none() {
                each(token);
            }
        });
    }

    /// Puts tokens together as a line.
    pub fn join<'a>(self, tokens: impl IntoIterator<Item = &'a str>) -> String {
        let tokens = tokens.into_iter();
        match self {
            Self::Words => tokens.collect::<Vec<_>>().join(" "),
            Self::Letters => {
                tokens.map(|token| if token == Self::SPACE { " " } else { token }).collect()
            }
        }
    }
}
