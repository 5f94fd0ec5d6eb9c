//! Shares as text, eight at a time. A formatter would take many times as long as finding them did.

/// The length of a share's text, which has six decimals.
pub(super) const WIDTH: usize = 8;

const LANES: usize = 8;

/// Writes each of `shares` at its place in `text`. Call it inside `fearless_simd::dispatch!`.
#[inline(always)]
pub(super) fn write_shares(shares: &[f64], places: &[usize], text: &mut [u8]) {
    let ((whole, rest), (whole_places, places)) =
        (shares.as_chunks::<LANES>(), places[..shares.len()].as_chunks::<LANES>());
    for (shares, places) in whole.iter().zip(whole_places) {
        write_lanes(shares, places, text);
    }
    if !rest.is_empty() {
        write_lanes(
            &std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0.0)),
            places,
            text,
        );
    }
}

#[inline(always)]
fn write_lanes(shares: &[f64; LANES], places: &[usize], text: &mut [u8]) {
    // Adding this rounds to a whole number, and leaves it in the lowest bits.
    const ROUNDER: f64 = (1_u64 << 52) as f64;
    let (mut millionths, mut halves) = ([0; LANES], [[0; LANES]; 2]);
    for (millionths, share) in millionths.iter_mut().zip(shares) {
        *millionths = (share * 1e6 + ROUNDER).to_bits() as u32;
    }
    for (lane, millionths) in millionths.into_iter().enumerate() {
        (halves[0][lane], halves[1][lane]) = (millionths / 10_000, millionths % 10_000);
    }
    halves.as_flattened_mut().iter_mut().for_each(|half| *half = four_digits(*half));
    // The text starts with 0 and the units, which become the units and a point.
    for high in &mut halves[0] {
        *high = (*high & 0xffff_0000) | (u32::from(b'.') << 8) | ((*high >> 8) & 0xff);
    }
    for (lane, &place) in places.iter().enumerate() {
        let digits = u64::from(halves[0][lane]) | (u64::from(halves[1][lane]) << 32);
        text[place..place + WIDTH].copy_from_slice(&digits.to_le_bytes());
    }
}

/// The text of a number below 10,000, first digit in the lowest byte. It divides by 100 and then
/// both parts by 10, with multiplications that vector instructions have.
#[inline(always)]
fn four_digits(number: u32) -> u32 {
    let hundreds = (number * 5243) >> 19;
    let pairs = hundreds | ((number - hundreds * 100) << 16);
    let tens = ((pairs * 103) >> 10) & 0x000f_000f;
    tens | ((pairs - tens * 10) << 8) | 0x3030_3030
}

#[test]
fn shares_look_as_the_standard_formatter_has_them() {
    let awkward = [1e-300, 0.007_812_5, 0.123_456_7, 0.999_999_9, 1.0, 1.0 + 1e-15];
    let all = (0..10_000).map(|number| f64::from(number * 10_001 % 1_000_000) / 1e6).chain(awkward);
    let shares: Vec<_> = all.collect();
    let places: Vec<_> = (0..shares.len()).map(|index| index * WIDTH).collect();
    let mut text = vec![0; shares.len() * WIDTH];
    write_shares(&shares, &places, &mut text);
    assert_eq!(
        text,
        shares.iter().map(|share| format!("{share:.6}")).collect::<String>().as_bytes()
    );
}
