//! What a word looks like, in any script.

/// A word's kind of spelling, which says much about the tag of one that is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Lower,
    Capitalized,
    Upper,
    Hyphenated,
    Number,
    Code,
    Address,
    Symbols,
}

impl Shape {
    pub(crate) const COUNT: usize = Self::DESCRIPTIONS.len();

    /// Each reads on from "the word".
    pub(crate) const DESCRIPTIONS: [&str; 8] = [
        "is in lower case",
        "is capitalised",
        "is in capitals",
        "has a hyphen",
        "is a number",
        "mixes letters and digits",
        "is an address",
        "has no letter or digit",
    ];

    #[inline]
    pub(crate) fn of(word: &str) -> Self {
        let (mut upper, mut other_letters, mut digits, mut hyphen, mut address) =
            (0, 0, false, false, false);
        for letter in word.chars() {
            let is_upper = letter.is_uppercase();
            upper += usize::from(is_upper);
            other_letters += usize::from(!is_upper & letter.is_alphabetic());
            digits |= letter.is_numeric();
            hyphen |= letter == '-';
            address |= matches!(letter, '@' | '/' | '_');
        }
        match (upper, other_letters) {
            (0, 0) if digits => Self::Number,
            (0, 0) => Self::Symbols,
            (_, 4..) if address => Self::Address,
            _ if digits => Self::Code,
            (2.., 0) => Self::Upper,
            _ if word.starts_with(char::is_uppercase) => Self::Capitalized,
            _ if hyphen => Self::Hyphenated,
            _ => Self::Lower,
        }
    }
}

/// Appends `word` in lower case.
#[inline]
pub(crate) fn push_lowercase(text: &mut String, word: &str) {
    if word.is_ascii() {
        let start = text.len();
        text.push_str(word);
        text[start..].make_ascii_lowercase();
    } else {
        // Only İ gives two characters, of which the second is a dot that its i already has.
        text.extend(word.chars().filter_map(|letter| letter.to_lowercase().next()));
    }
}
