//! Telling a slip of the hand from a new name.

/// Whether `typed` looks like a slip for `meant`: other case or spacing, or, in a name long enough
/// for that to be no accident, one letter added, dropped, changed or swapped with the next.
pub(super) fn is_slip(typed: &str, meant: &str) -> bool {
    let letters = |name: &str| name.trim().to_lowercase().chars().collect::<Vec<_>>();
    let (typed, meant) = (letters(typed), letters(meant));
    let head = typed.iter().zip(&meant).take_while(|(a, b)| a == b).count();
    let (a, b) = (&typed[head..], &meant[head..]);
    let tail = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[..a.len() - tail], &b[..b.len() - tail]);
    // Names such as `step1` and `step2` differ on purpose.
    let telling = meant.len().max(typed.len()) >= 4 && a.iter().chain(b).all(|c| c.is_alphabetic());
    match (a, b) {
        ([], []) => true,
        ([_], []) | ([], [_]) => telling,
        ([_], [_]) => telling && head > 0 && tail > 0,
        ([a, b], [c, d]) => telling && a == d && b == c,
        _ => false,
    }
}

/// A hint to append to a message, or nothing.
pub(super) fn hint<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let meant = names.into_iter().find(|&name| name != typed && is_slip(typed, name));
    meant.map(|name| format!("; did you mean {name:?}?")).unwrap_or_default()
}

#[test]
fn slips_differ_from_new_names() {
    for (typed, meant) in [("S1", "s1"), ("suny", "sunny"), ("riany", "rainy"), ("a ", "a")] {
        assert!(is_slip(typed, meant), "{typed}");
    }
    for (typed, meant) in [("s3", "s2"), ("step10", "step1"), ("roomB", "roomA"), ("NNS", "NN")] {
        assert!(!is_slip(typed, meant), "{typed}");
    }
}
