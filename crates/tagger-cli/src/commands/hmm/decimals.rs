//! Shares as text, eight at a time. A formatter would take many times as long as finding them did.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u32x16, u64x8};

/// The length of a share's text, which has six decimals.
pub(super) const WIDTH: usize = 8;

pub(super) const LANES: usize = 8;

/// A whole number that is added to this stands in its lowest bits.
pub(super) const WHOLE: f64 = (1_u64 << 52) as f64;

/// Writes each of `shares` at its place in `text`.
#[inline(always)]
pub(super) fn write_shares(simd: impl Simd, shares: &[f64], places: &[usize], text: &mut [u8]) {
    let ((whole, rest), (whole_places, places)) =
        (shares.as_chunks::<LANES>(), places[..shares.len()].as_chunks::<LANES>());
    for (&shares, places) in whole.iter().zip(whole_places) {
        scatter(six_decimals(simd, shares), places, text);
    }
    if !rest.is_empty() {
        let shares = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0.0));
        scatter(six_decimals(simd, shares), places, text);
    }
}

#[inline(always)]
fn scatter(numbers: [u64; LANES], places: &[usize], text: &mut [u8]) {
    for (number, &place) in numbers.iter().zip(places) {
        text[place..][..WIDTH].copy_from_slice(&number.to_le_bytes());
    }
}

/// The text of each share, first letter in the lowest byte.
#[inline(always)]
fn six_decimals<S: Simd>(simd: S, shares: [f64; LANES]) -> [u64; LANES] {
    let digits = digits_of(halves((f64x8::simd_from(simd, shares) * 1e6).round_ties_even()));
    // They start with 0 and the units, which become the units and a point.
    ((digits & !0xffff) | ((digits >> 8) & 0xff) | u64::from_le_bytes(*b"0.000000")).into()
}

/// Whole numbers below 1e8, with their first four digits in the lower 32 bits and the rest above.
#[inline(always)]
pub(super) fn halves<S: Simd>(numbers: f64x8<S>) -> f64x8<S> {
    const UPPER: f64 = (1_u64 << 32) as f64;
    let first = numbers.mul_add(1e-4, 5e-5).floor();
    first.mul_add(-1e4, numbers).mul_add(UPPER, first + WHOLE)
}

/// The digits of [`halves`], the first in the lowest byte. Each half is cut into pairs and those
/// into digits, by multiplications alone.
#[inline(always)]
pub(super) fn digits_of<S: Simd>(halves: f64x8<S>) -> u64x8<S> {
    let halves: u32x16<S> = (halves.bitcast::<u64x8<S>>() ^ WHOLE.to_bits()).bitcast();
    let hundreds = (halves * 5243) >> 19;
    let pairs = hundreds | ((halves - hundreds * 100) << 16);
    let tens = ((pairs * 103) >> 10) & 0x000f_000f;
    (tens | ((pairs - tens * 10) << 8)).bitcast()
}

#[test]
fn shares_look_as_the_standard_formatter_has_them() {
    let awkward = [1e-300, 0.007_812_5, 0.123_456_7, 0.999_999_9, 1.0, 1.0 + 1e-15];
    let all = (0..10_000).map(|number| f64::from(number * 10_001 % 1_000_000) / 1e6).chain(awkward);
    let shares: Vec<_> = all.collect();
    let places: Vec<_> = (0..shares.len()).map(|index| index * WIDTH).collect();
    let expected: String = shares.iter().map(|share| format!("{share:.6}")).collect();
    for level in markov_core::trellis::levels() {
        let mut text = vec![0; expected.len()];
        fearless_simd::dispatch!(level, simd => write_shares(simd, &shares, &places, &mut text));
        assert_eq!(text, expected.as_bytes());
    }
}
