//! Numbers for people to read.

use std::sync::LazyLock;

use markov_core::LogProb;

/// A number for people to read: seven significant digits, without trailing zeros.
pub(crate) fn number(value: f64) -> String {
    pushed(|text| push_number(text, value))
}

/// A probability for people to read, also where it is too small for an `f64`.
pub(crate) fn probability(log_prob: LogProb) -> String {
    pushed(|text| push_probability(text, log_prob))
}

fn pushed(push: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut text = Vec::with_capacity(16);
    push(&mut text);
    String::from_utf8(text).unwrap_or_default()
}

/// Appends a [`number`].
pub(crate) fn push_number(text: &mut Vec<u8>, value: f64) {
    if !value.is_finite() || value == 0.0 {
        return text.extend((value + 0.0).to_string().bytes());
    }
    // Scaling by hand, in two halves that cannot overflow, is several times faster than `{:.6e}`,
    // which shows on a million lines of results.
    let scale =
        |shift: i32| value.abs() * power_of_ten(shift / 2) * power_of_ten(shift - shift / 2);
    let shift = 6 - decimal_exponent(value.abs());
    let shift = shift - i32::from(scale(shift) >= 1e7);
    let scaled = scale(shift);
    let mut buffer = itoa::Buffer::new();
    let padded = buffer.format((scaled + 0.5) as u32).as_bytes();
    let digits = &padded[..padded.iter().rposition(|&digit| digit != b'0').map_or(0, |at| at + 1)];
    let exponent = padded.len() as i32 - 1 - shift;
    text.extend((value < 0.0).then_some(b'-'));
    if (-4..0).contains(&exponent) {
        text.extend(&b"0.000"[..(1 - exponent) as usize]);
        return text.extend(digits);
    }
    let is_plain = (0..15).contains(&exponent);
    let places = if is_plain { exponent as usize + 1 } else { 1 };
    let (whole, fraction) = digits.split_at(places.min(digits.len()));
    text.extend(whole);
    text.extend(std::iter::repeat_n(b'0', places - whole.len()));
    text.extend((!fraction.is_empty()).then_some(b'.'));
    text.extend(fraction);
    if !is_plain {
        text.push(b'e');
        text.extend(itoa::Buffer::new().format(exponent).as_bytes());
    }
}

/// The exponent of `value` in scientific notation, or one less.
fn decimal_exponent(value: f64) -> i32 {
    match (value.to_bits() >> 52) as i32 {
        0 => value.log10().floor() as i32,
        // The factor is log10(2).
        biased => ((biased - 1023) * 315_653) >> 20,
    }
}

fn power_of_ten(exponent: i32) -> f64 {
    static POWERS: LazyLock<[f64; 340]> =
        LazyLock::new(|| std::array::from_fn(|index| 10_f64.powi(index as i32 - 170)));
    POWERS[(exponent + 170) as usize]
}

/// Appends a [`probability`].
pub(crate) fn push_probability(text: &mut Vec<u8>, log_prob: LogProb) {
    let prob = log_prob.prob();
    if prob.is_normal() || !log_prob.is_possible() {
        return push_number(text, prob);
    }
    // Digits that round up to 10 belong to the next exponent.
    let exponent = (log_prob.log10() - 0.999_999_95_f64.log10()).floor();
    push_number(text, 10_f64.powf(log_prob.log10() - exponent));
    text.extend(format!("e{exponent}").bytes());
}

#[test]
fn numbers_keep_seven_digits() {
    let exact = ["0", "1", "-0.25", "1200", "0.0001", "1e-5", "-3.731903e-6", "1.5e300", "-inf"];
    for text in exact {
        assert_eq!(number(text.parse().unwrap()), text);
    }
    let rounded = [0.999_999_99, 2.0 / 3.0, 123_456_789.0, 5e-324].map(number);
    assert_eq!(rounded, ["1", "0.6666667", "123456800", "4.940656e-324"]);
    for value in (-1074..1024).map(|exponent| f64::from(exponent).exp2() * 1.001) {
        assert_eq!(number(value).parse::<f64>(), format!("{value:.6e}").parse());
    }
    assert_eq!(probability(LogProb::from_log10(-400.5)), "3.162278e-401");
    assert_eq!(probability(LogProb::from_log10(-400.000_000_001)), "1e-400");
}
