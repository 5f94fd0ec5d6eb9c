//! Whether a full stop belongs to the word before it.

use super::word_list::{Key, WordList};

/// These lead on to a name or a phrase, so they end no sentence.
static LEADING: WordList = WordList::new(
    "mr mrs messrs mme mlle dr drs prof pres gov govs sens lt col capt cmdr sgt cpl pvt maj adm \
     brig supt hon mt vs cf viz e.g eg i.e ie a.k.a p.s p.p.s attn approx esp incl",
);

/// Leading abbreviations that in lower case are words or units.
static CAPITALISED: WordList = WordList::new("ms gen rep reps sen rev det fr ps");

/// These may stand last in a sentence.
static TRAILING: WordList = WordList::new(
    "etc inc corp co ltd bros jr sr esq st ft ave blvd rd dept univ assn govt al jan feb apr jun \
     jul aug sep sept oct nov dec tue tues thu thur thurs fri lb lbs oz yrs hrs mins sq calif fla \
     ariz colo conn mich minn okla tenn va ga ky md vt wis ph.d m.sc b.sc misc",
);

/// States whose short names are also words, and so need a capital and a sentence that goes on.
static STATES: WordList =
    WordList::new("ala ark del ill ind kan la mass miss mo mont neb nev ore pa tex wash wyo");

/// These are abbreviations only before a number.
static NUMBERING: WordList = WordList::new(
    "no nos fig figs vol vols pp ch chap sec sect art para eq ext tel ph fax ca est op ref apt \
     ste mar mon wed sat sun rs",
);

/// Words that, with a capital, are far likelier to open a sentence than to go on with a name.
pub(super) static OPENERS: WordList = WordList::new(
    "the this that these those there it he she we they you his her its our their my your an in \
     on at for but and so if when while after as however what who why how where please thanks \
     thank also then now here some many most let yet although since do does did is are can would",
);

enum Kind {
    Leading,
    Trailing,
}

/// Whether `word` keeps the full stop after it, which `after` follows. The treebank gives the stop
/// to the sentence where an abbreviation ends one.
pub(super) fn keeps_stop(word: &str, after: &str) -> bool {
    // Past this length, only words with stops inside them are abbreviations.
    if word.len() > 6 && word.as_bytes()[1] != b'.' {
        return false;
    }
    let next = after.trim_start();
    match kind(word, next) {
        None => false,
        Some(Kind::Leading) => !next.is_empty(),
        Some(Kind::Trailing) => {
            let next = next.trim_start_matches(['"', '“', '”', '\'', '’', ')', ' ']);
            let length = next.bytes().take_while(u8::is_ascii_alphabetic).count();
            let opens = OPENERS.has(&next[..length]) || word.eq_ignore_ascii_case("etc");
            !(next.is_empty() || next.starts_with(char::is_uppercase) && opens)
        }
    }
}

/// Whether a sentence cannot end with `word` and a full stop, whatever may follow.
pub(super) fn leads_on(word: &str) -> bool {
    matches!(kind(word, ""), Some(Kind::Leading))
}

fn kind(word: &str, next: &str) -> Option<Kind> {
    let (capital, key) = (word.starts_with(char::is_uppercase), Key::of(word));
    let single = word.len() <= 2 && word.chars().count() == 1;
    if LEADING.has_key(key) || capital && CAPITALISED.has_key(key) {
        Some(Kind::Leading)
    } else if single && capital || word == "v" {
        // An initial, or else a name such as "plan B" or the pronoun.
        (word != "I").then_some(Kind::Trailing)
    } else if TRAILING.has_key(key) || is_initialism(word) {
        Some(Kind::Trailing)
    } else if capital && STATES.has_key(key) {
        next.starts_with(|first: char| first == ',' || first.is_lowercase())
            .then_some(Kind::Trailing)
    } else {
        let numbered = next.starts_with(|letter: char| letter.is_ascii_digit());
        (numbered && (NUMBERING.has_key(key) || matches!(word, "p" | "c"))).then_some(Kind::Leading)
    }
}

/// Such as `U.S` or `p.m`.
fn is_initialism(word: &str) -> bool {
    word.as_bytes().get(1) == Some(&b'.')
        && word.split('.').all(|part| part.len() <= 2 && part.starts_with(char::is_alphabetic))
}
