//! Telling a slip of the hand from a new name.

/// How a name that was typed differs from one that may be meant.
#[derive(Clone, Copy, PartialEq)]
enum Edit {
    CaseOrSpacing,
    DoubledDigit,
    /// A character was added, dropped, or swapped with the next.
    Stray {
        is_likely: bool,
    },
    Changed {
        is_likely: bool,
    },
}

/// The one edit that leads from `meant` to `typed`. It is likely a slip unless names often differ
/// so on purpose: `NN` and `NNS`, `step1` and `step2`, `end` and `send`, `last` and `lost`.
fn edit(typed: &str, meant: &str) -> Option<Edit> {
    let is_word = [typed, meant].iter().all(|name| name.chars().any(char::is_lowercase));
    let letters = |name: &str| name.trim().to_lowercase().chars().collect::<Vec<_>>();
    let (typed, meant) = (letters(typed), letters(meant));
    let head = typed.iter().zip(&meant).take_while(|(a, b)| a == b).count();
    let (a, b) = (&typed[head..], &meant[head..]);
    let tail = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[..a.len() - tail], &b[..b.len() - tail]);
    let is_likely =
        is_word && meant.len() >= 4 && head > 0 && a.iter().chain(b).all(|c| c.is_alphabetic());
    Some(match (a, b) {
        ([], []) => Edit::CaseOrSpacing,
        (&[digit @ '0'..='9'], []) if typed[..head].ends_with(&[digit]) => Edit::DoubledDigit,
        ([_], []) => Edit::Stray { is_likely: is_likely && tail > 0 },
        ([], [_]) => Edit::Stray { is_likely },
        ([a, b], [c, d]) if a == d && b == c => Edit::Stray { is_likely },
        ([_], [_]) => Edit::Changed { is_likely: is_likely && meant.len() >= 5 && tail > 0 },
        _ => return None,
    })
}

/// Whether a name that is known to be wrong is close to `meant`.
pub(super) fn is_near(typed: &str, meant: &str) -> bool {
    edit(typed, meant).is_some_and(|edit| edit != Edit::Changed { is_likely: false })
}

/// Whether `typed`, which could be a name in its own right, is rather a slip for `meant`.
/// `names` are all the names in use, these two among them.
pub(super) fn is_slip<'a>(typed: &str, meant: &str, names: impl Iterator<Item = &'a str>) -> bool {
    match edit(typed, meant) {
        // Three spellings are a scheme, as in the genotypes AA, Aa and aa.
        Some(Edit::CaseOrSpacing) => {
            names.filter(|name| edit(name, meant) == Some(Edit::CaseOrSpacing)).count() < 3
        }
        Some(Edit::DoubledDigit) => breaks_numbering(typed, names),
        Some(Edit::Stray { is_likely } | Edit::Changed { is_likely }) => is_likely,
        None => false,
    }
}

/// True of `s22` among `s1` and `s2`, but not of `q11` after `q10`, nor of `s11` among bit strings.
fn breaks_numbering<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> bool {
    let stem = typed.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let number = |name: &str| name.strip_prefix(stem)?.parse::<u64>().ok();
    let Some(own) = number(typed).filter(|_| !stem.is_empty()) else { return false };
    let mut others: Vec<_> = names.filter_map(number).filter(|&other| other != own).collect();
    others.sort_unstable();
    let counts_up = others.windows(2).all(|pair| pair[1] - pair[0] <= 1);
    counts_up && others.last().is_some_and(|&last| last > 1 && own.saturating_sub(last) > 1)
}

/// A hint to append to a message, or nothing.
pub(super) fn hint<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let meant = names.into_iter().find(|&name| name != typed && is_near(typed, name));
    meant.map(|name| format!("; did you mean {name:?}?")).unwrap_or_default()
}

#[test]
fn slips_differ_from_new_names() {
    let last_is_slip = |names: &str| {
        let (others, typed) = names.rsplit_once(',').unwrap();
        others.split(',').any(|meant| is_slip(typed, meant, names.split(',')))
    };
    let slips = "s1,S1 sunny,suny rainy,riany sunny,sunmy cold,colld s1,s2,s22 s1,s2,s11 a,a\t";
    for names in slips.split(' ') {
        assert!(last_is_slip(names), "{names}");
    }
    let meant = "s1,s2,s3 q1,q9,q10,q11 s0,s1,s11 1,2,22 s11,s12,s2,s22 step1,step10 roomA,roomB \
                 NN,NNS send,end close,lose step,stop tomat,tomato H,HH HTTHT,HTHHT AA,Aa,aa";
    for names in meant.split(' ') {
        assert!(!last_is_slip(names), "{names}");
    }
}
