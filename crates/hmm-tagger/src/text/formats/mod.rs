//! One file for each format. A new one fills in a [`Syntax`], and gets a `mod` line and a row here.

mod conllu;
mod jsonl;
mod prose;
mod slash;
mod syntax;
mod tokens;
mod vertical;
mod writing;

use syntax::Syntax;
pub(super) use writing::{Piece, Tagged};

macro_rules! formats {
    ($($variant:ident in $syntax:path: $summary:literal,)*) => {
        /// A way to write text down, with or without tags.
        ///
        /// ```
        /// use hmm_tagger::text::Format;
        ///
        /// assert_eq!(Format::from_path("news.CONLLU.gz"), Some(Format::Conllu));
        /// assert_eq!("lines".parse::<Format>()?.default_output(), Format::Slash);
        /// # Ok::<(), hmm_tagger::text::UnknownFormat>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = $summary] $variant,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// What the format is, in a line.
            pub fn summary(self) -> &'static str {
                [$($summary),*][self as usize]
            }

            pub(super) fn syntax(self) -> &'static Syntax {
                match self {
                    $(Self::$variant => &$syntax,)*
                }
            }
        }
    };
}

// Where a corpus resembles two formats, the later one is taken.
formats! {
    Text in prose::TEXT: "Raw prose, whose lines may be wrapped",
    Lines in prose::LINES: "A raw sentence a line",
    Tokens in tokens::SYNTAX: "A tokenised sentence a line",
    Slash in slash::SYNTAX: "word/TAG, a sentence a line",
    Vertical in vertical::SYNTAX: "A token and its tag a line, with a tab between",
    Conllu in conllu::SYNTAX: "The format of Universal Dependencies",
    Jsonl in jsonl::SYNTAX: "A JSON object a line, with raw prose under one key",
}
