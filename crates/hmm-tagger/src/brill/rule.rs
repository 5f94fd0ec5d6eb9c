//! What a rule can test, and how it reads.

use serde::{Deserialize, Serialize};

use crate::TagId;
use crate::shape::{Shape, push_lowercase};

/// How far a rule looks. Sentences are padded with this many [`Token::OUTSIDE`].
pub(super) const REACH: usize = 3;

/// A feature's value has this many bits, so that a whole rule fits in 64.
pub(super) const VALUE_BITS: u32 = 17;
/// The value of a feature that a token lacks. No rule tests for it.
pub(super) const ABSENT: u32 = (1 << VALUE_BITS) - 1;
/// The tag beyond the sentence, and the word that training did not meet.
pub(super) const SPECIAL: u32 = ABSENT - 1;

/// Those after `Shape` belong to unknown words alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Feature {
    Tag,
    Word,
    Shape,
    LowerCaseTag,
    Start2,
    End1,
    End2,
    End3,
    End4,
}

use Feature::*;

/// A word's value of each [`Feature`].
#[derive(Clone, Copy)]
pub(super) struct Token([u32; End4 as usize + 1]);

impl Token {
    pub(super) const OUTSIDE: Self = {
        let mut values = [ABSENT; _];
        values[Tag as usize] = SPECIAL;
        Self(values)
    };

    #[inline]
    pub(super) fn known(number: u32, shape: Shape, tag: TagId) -> Self {
        let mut token = Self::OUTSIDE;
        token.0[Word as usize] = if number < SPECIAL { number } else { ABSENT };
        token.0[Shape as usize] = shape as u32;
        token.set_tag(tag);
        token
    }

    /// `tag_of` gives a known word's commonest tag, and `affix` numbers a start or an ending.
    pub(super) fn unknown(
        word: &str,
        tag: TagId,
        lower: &mut String,
        tag_of: impl FnOnce(&str) -> Option<TagId>,
        mut affix: impl FnMut(&str) -> Option<u32>,
    ) -> Self {
        let mut token = Self::known(0, Shape::of(word), tag);
        lower.clear();
        push_lowercase(lower, word);
        token.0[Word as usize] = SPECIAL;
        token.0[LowerCaseTag as usize] = tag_of(lower).map_or(ABSENT, u32::from);
        let start = lower.char_indices().nth(2).map(|(end, _)| (Start2, &lower[..end]));
        let ends = lower.char_indices().rev().map(|(start, _)| &lower[start..]);
        for (feature, text) in [End1, End2, End3, End4].into_iter().zip(ends).chain(start) {
            token.0[feature as usize] =
                affix(text).filter(|&number| number < SPECIAL).unwrap_or(ABSENT);
        }
        token
    }

    pub(super) fn is_unknown(&self) -> bool {
        self.0[Word as usize] == SPECIAL
    }

    #[inline]
    pub(super) fn word(&self) -> u32 {
        self.0[Word as usize]
    }

    #[inline]
    pub(super) fn tag(&self) -> TagId {
        self.0[Tag as usize].into()
    }

    #[inline]
    pub(super) fn set_tag(&mut self, tag: TagId) {
        self.0[Tag as usize] = tag.into();
    }
}

/// A feature of any word between two offsets.
#[derive(Clone, Copy)]
pub(super) struct Test(pub(super) Feature, i8, i8);

const fn at(feature: Feature, offset: i8) -> Test {
    Test(feature, offset, offset)
}

/// The kinds of rule. Model files hold their positions, so new ones go at the end.
#[rustfmt::skip]
pub(super) const TEMPLATES: &[&[Test]] = &[
    &[at(Tag, -1)], &[at(Tag, 1)], &[at(Tag, -2)], &[at(Tag, 2)],
    &[Test(Tag, -2, -1)], &[Test(Tag, 1, 2)], &[Test(Tag, -3, -1)], &[Test(Tag, 1, 3)],
    &[at(Tag, -1), at(Tag, 1)], &[at(Tag, -2), at(Tag, -1)], &[at(Tag, 1), at(Tag, 2)],
    &[at(Word, -1)], &[at(Word, 1)], &[Test(Word, -2, -1)], &[Test(Word, 1, 2)],
    &[at(Word, 0), at(Tag, -1)], &[at(Word, 0), at(Tag, 1)], &[at(Word, 0), at(Tag, 2)],
    &[at(Word, 0), Test(Tag, -2, -1)], &[at(Word, 0), Test(Tag, 1, 2)], &[at(Word, 0), Test(Tag, 1, 3)],
    &[at(Word, 0), at(Word, -1)], &[at(Word, 0), at(Word, 1)],
    &[at(Word, 0), at(Shape, 0)], &[at(Shape, 0), at(Tag, -1)], &[at(Shape, 0), at(Tag, 1)],
    &[at(Shape, 0), at(Shape, -1)], &[at(Shape, 0), at(Shape, 1)],
    &[at(LowerCaseTag, 0)], &[at(LowerCaseTag, 0), at(Shape, 0)], &[at(LowerCaseTag, 0), at(Tag, -1)],
    &[at(Start2, 0)], &[at(End1, 0)], &[at(End2, 0)], &[at(End3, 0)], &[at(End4, 0)],
    &[at(End1, 0), at(Shape, 0)], &[at(End2, 0), at(Shape, 0)], &[at(End3, 0), at(Shape, 0)],
    &[at(End1, 0), at(Tag, -1)], &[at(End2, 0), at(Tag, -1)], &[at(End3, 0), at(Tag, -1)],
    &[at(End1, 0), at(Tag, 1)], &[at(End2, 0), at(Tag, 1)],
];

impl Test {
    #[inline]
    fn tokens(self, tokens: &[Token], position: usize) -> &[Token] {
        &tokens[position.wrapping_add_signed(self.1.into())
            ..=position.wrapping_add_signed(self.2.into())]
    }

    /// The distinct values for which the test holds at `position`.
    #[inline]
    pub(super) fn values(self, tokens: &[Token], position: usize) -> impl Iterator<Item = u32> {
        let (tokens, value) =
            (self.tokens(tokens, position), move |token: &Token| token.0[self.0 as usize]);
        let is_new = move |&(at, found): &(usize, u32)| {
            found != ABSENT && tokens[..at].iter().all(|old| value(old) != found)
        };
        tokens.iter().map(value).enumerate().filter(is_new).map(|(_, found)| found)
    }

    /// Whether a new tag at `offset` can change what the test finds.
    pub(super) fn sees_tag_at(self, offset: isize) -> bool {
        self.0 == Tag && (self.1.into()..=self.2.into()).contains(&offset)
    }

    fn describe(self, value: u32, names: &Names<'_>) -> String {
        let subject = match (self.1, self.2) {
            (0, 0) if self.0 as u8 > Shape as u8 => "the unknown word".into(),
            (0, 0) => "the word".into(),
            (-1, -1) => "the previous word".into(),
            (1, 1) => "the next word".into(),
            (-2, -2) => "the word two before".into(),
            (2, 2) => "the word two after".into(),
            (first, -1) => format!("one of the previous {} words", -first),
            (_, last) => format!("one of the next {last} words"),
        };
        match (self.0, value) {
            (Tag, SPECIAL) => format!("{subject} is outside the sentence"),
            (Tag, _) => format!("{subject} is tagged {}", (names.tag)(value)),
            (Word, SPECIAL) => format!("{subject} is unknown"),
            (Word, _) => format!("{subject} is {:?}", (names.word)(value)),
            (Shape, _) => {
                format!("{subject} {}", Shape::DESCRIPTIONS.get(value as usize).unwrap_or(&""))
            }
            (LowerCaseTag, _) => {
                format!("{subject} is mostly {} in lower case", (names.tag)(value))
            }
            (Start2, _) => format!("{subject} starts with {:?}", (names.affix)(value)),
            (End1 | End2 | End3 | End4, _) => {
                format!("{subject} ends in {:?}", (names.affix)(value))
            }
        }
    }
}

/// Spells out the numbers in a rule.
pub(super) struct Names<'a> {
    pub(super) tag: &'a dyn Fn(u32) -> &'a str,
    pub(super) word: &'a dyn Fn(u32) -> &'a str,
    pub(super) affix: &'a dyn Fn(u32) -> &'a str,
}

/// Changes `from` to `to` where the template's tests find `values`, if the word can take `to`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Rule {
    pub(super) template: u8,
    pub(super) from: TagId,
    pub(super) to: TagId,
    pub(super) values: [u32; 2],
}

impl Rule {
    pub(super) fn tests(&self) -> &'static [Test] {
        TEMPLATES[usize::from(self.template)]
    }

    /// A word without which the rule cannot hold anywhere in a sentence.
    pub(super) fn needed_word(&self) -> Option<u32> {
        self.tests().iter().zip(self.values).rev().find_map(|(test, value)| match test.0 {
            Tag | Shape => None,
            Word => Some(value),
            _ => Some(SPECIAL),
        })
    }

    #[inline]
    pub(super) fn holds(&self, tokens: &[Token], position: usize) -> bool {
        let found = |(test, value): (&Test, u32)| {
            test.tokens(tokens, position).iter().any(|token| token.0[test.0 as usize] == value)
        };
        self.tests().iter().zip(self.values).all(found)
    }

    pub(super) fn describe(&self, names: &Names<'_>) -> String {
        let tests: Vec<_> = self
            .tests()
            .iter()
            .zip(self.values)
            .map(|(test, value)| test.describe(value, names))
            .collect();
        let (from, to) = ((names.tag)(self.from.into()), (names.tag)(self.to.into()));
        format!("change {from} to {to} if {}", tests.join(" and "))
    }
}
