//! Shares to their last digit, eight at a time, with the very text that `serde_json` gives them.
//! One at a time, they take ten times as long to print as to find.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u32x16, u64x8};

use super::decimals::{LANES, WHOLE, eight_digits};

/// How many shares go through each stage together.
const BATCH: usize = 16 * LANES;

/// More than is written for one share and the punctuation after it.
const ROOM: usize = 32;

/// Smaller shares are left to the library, as their power of ten would overflow.
const SMALLEST: f64 = 1e-280;

/// A choice of digits that is closer than this is left to the library.
const DOUBT: f64 = 1e-6;

/// The logarithm of 2, times 2²⁰.
const LOG10_2: u32 = 315_653;

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// Shares on their way to being text. Each stage is a short loop, so that many are under way at once.
pub(super) struct Stages {
    shares: [f64; BATCH],
    /// Each share's entry of [`POWERS`].
    powers: [[f64; 2]; BATCH],
    /// Its [`digits`](Self::digits) as numbers.
    numbers: [[f64; BATCH]; 2],
    /// The first of the 17 digits that end at a share's [`places`]; over 9 if that is in doubt.
    leads: [u64; BATCH],
    /// The next eight and the last eight, as text.
    digits: [[u64; BATCH]; 2],
    /// How many of those sixteen stand before the zeros at their end.
    counts: [u64; BATCH],
    /// For a share that needs no exponent, the text up to those sixteen, and its length; else 0.
    heads: [u64; BATCH],
    head_lens: [u64; BATCH],
    text: [u8; BATCH * ROOM],
}

impl Stages {
    pub(super) fn new() -> Self {
        let (shares, leads) = ([0.0; BATCH], [0; BATCH]);
        let (numbers, digits, text) = ([shares; 2], [leads; 2], [0; BATCH * ROOM]);
        Self {
            shares,
            powers: [[0.0; 2]; BATCH],
            numbers,
            leads,
            digits,
            counts: leads,
            heads: leads,
            head_lens: leads,
            text,
        }
    }

    /// Appends rows of `columns` shares as JSON lists, with commas between the lists.
    #[inline(always)]
    pub(super) fn write_lists<'a>(
        &mut self,
        simd: impl Simd,
        mut rows: impl Iterator<Item = &'a [f64]>,
        columns: usize,
        out: &mut Vec<u8>,
    ) {
        let Some(mut row) = rows.next() else { return };
        out.push(b'[');
        let (powers, mut left) = (&*POWERS, columns);
        while !row.is_empty() {
            let mut len = 0;
            while len < BATCH && !row.is_empty() {
                let (taken, rest) = row.split_at(row.len().min(BATCH - len));
                self.shares[len..][..taken.len()].copy_from_slice(taken);
                len += taken.len();
                row = if rest.is_empty() { rows.next().unwrap_or_default() } else { rest };
            }
            for at in 0..len.min(BATCH) {
                let exponent = (self.shares[at].to_bits() >> 52) as usize % powers.len();
                self.powers[at] = powers[exponent];
            }
            self.find_digits(simd, len);
            self.spell(simd, len);
            let bytes = self.write(len, columns, &mut left);
            out.extend_from_slice(&self.text[..bytes]);
        }
        out.truncate(out.len() - ",[".len());
    }

    /// Gives the length of the text. `left` counts down the columns of the row in hand.
    #[inline(always)]
    fn write(&mut self, len: usize, columns: usize, left: &mut usize) -> usize {
        let (mut bytes, mut columns_left) = (0, *left);
        for at in 0..len.min(BATCH) {
            let room = &mut self.text[bytes..][..ROOM];
            let (digits, count) =
                ([self.digits[0][at], self.digits[1][at]], self.counts[at] as usize);
            let len = match self.head_lens[at] as usize % 8 {
                0 => write_other(self.shares[at], self.leads[at], digits, count, room),
                head_len => {
                    put(&self.heads[at].to_le_bytes(), room);
                    put_digits(digits, &mut room[head_len..]);
                    head_len + count
                }
            };
            (columns_left, bytes) = match columns_left {
                1 => (columns, bytes + len + put(b"],[", &mut room[len..])),
                _ => (columns_left - 1, bytes + len + put(b",", &mut room[len..])),
            };
        }
        *left = columns_left;
        bytes
    }

    /// The numbers that are read back as a share span 1 to 10 units of its last place. If a
    /// multiple of ten is among them, it is the shortest; if not, the nearest whole one is taken.
    #[inline(always)]
    fn find_digits<S: Simd>(&mut self, simd: S, len: usize) {
        const EXPONENT: u64 = 0x7ff << 52;
        let [middles, lasts] = &mut self.numbers;
        for at in (0..len.min(BATCH)).step_by(LANES) {
            let share = f64x8::from_slice(simd, &self.shares[at..][..LANES]);
            let (first, second) = self.powers[at..][..LANES].as_flattened().split_at(LANES);
            let (high, low) =
                f64x8::from_slice(simd, first).deinterleave(f64x8::from_slice(simd, second));
            let product = share * high;
            let error = share.mul_add_precise(high, -product) + share * low;
            // The scaled share is 1e8 × upper + lower, to within 1e-7.
            let upper = (product * 1e-8).floor();
            let lower = (product - upper * 1e8) + error;

            let floor: f64x8<S> = (share.bitcast::<u64x8<S>>() & EXPONENT).bitcast();
            let reach = floor * high * (f64::EPSILON / 2.0);
            let (tens, units) = ((lower * 0.1).round_ties_even() * 10.0, lower.round_ties_even());
            let spare = reach - (lower - tens).abs();
            let rounded = spare.simd_gt(0.0).select(tens, units);
            // A power of two reaches only half as far downwards.
            let is_sure = spare.abs().simd_gt(DOUBT)
                & (lower - units).abs().simd_lt(0.5 - DOUBT)
                & share.simd_gt(floor)
                & share.simd_gt(SMALLEST)
                & share.simd_lt(1.0);

            let carry = ((rounded + 0.5) * 1e-8).floor();
            let (upper, last) = (upper + carry, rounded - carry * 1e8);
            let lead = ((upper + 0.5) * 1e-8).floor();
            (upper - lead * 1e8).store_slice(&mut middles[at..][..LANES]);
            last.store_slice(&mut lasts[at..][..LANES]);
            let lead = is_sure.select(lead, f64x8::splat(simd, 10.0)) + WHOLE;
            (lead.bitcast::<u64x8<S>>() & 0xf).store_slice(&mut self.leads[at..][..LANES]);
        }
    }

    /// Makes the pieces of each share's text.
    #[inline(always)]
    fn spell<S: Simd>(&mut self, simd: S, len: usize) {
        for at in (0..len.min(BATCH)).step_by(LANES) {
            let middle = eight_digits(f64x8::from_slice(simd, &self.numbers[0][at..][..LANES]));
            let last = eight_digits(f64x8::from_slice(simd, &self.numbers[1][at..][..LANES]));
            (middle | ZEROS).store_slice(&mut self.digits[0][at..][..LANES]);
            (last | ZEROS).store_slice(&mut self.digits[1][at..][..LANES]);
            let has_last = last.simd_gt(0);
            // A bit for each digit that is not 0, passed on to those before it.
            let marks =
                (has_last.select(last, middle) + 0x7f7f_7f7f_7f7f_7f7f) & 0x8080_8080_8080_8080;
            let marks = marks | (marks >> 8);
            let marks = marks | (marks >> 16);
            let count = (marks | (marks >> 32)).count_ones();
            has_last.select(count + 8, count).store_slice(&mut self.counts[at..][..LANES]);
        }
        for at in (0..len.min(BATCH)).step_by(LANES) {
            let bits: u64x8<S> = f64x8::from_slice(simd, &self.shares[at..][..LANES]).bitcast();
            let lead = u64x8::from_slice(simd, &self.leads[at..][..LANES]);
            let steps: u32x16<S> = (u64x8::splat(simd, 1075) - (bits >> 52)).bitcast();
            // The lead goes in byte `places - 15`. One that falls on the point is 0.
            let place = ((steps * LOG10_2) >> 20).bitcast::<u64x8<S>>() - 14;
            let head = (lead << ((place & 7) << 3)) | u64::from_le_bytes(*b"0.000000");
            head.store_slice(&mut self.heads[at..][..LANES]);
            let is_plain = lead.simd_lt(10) & bits.simd_ge(1e-5_f64.to_bits());
            is_plain
                .select(place + 1, u64x8::splat(simd, 0))
                .store_slice(&mut self.head_lens[at..][..LANES]);
        }
    }
}

#[inline(always)]
fn put_digits([middle, last]: [u64; 2], room: &mut [u8]) {
    put(&middle.to_le_bytes(), room);
    put(&last.to_le_bytes(), &mut room[8..]);
}

#[inline(always)]
fn put<const LEN: usize>(text: &[u8; LEN], room: &mut [u8]) -> usize {
    room[..LEN].copy_from_slice(text);
    LEN
}

#[cold]
fn by_library(share: f64, room: &mut [u8]) -> usize {
    let mut buffer = zmij::Buffer::new();
    let text = if share.is_finite() { buffer.format_finite(share) } else { "null" };
    room[..text.len()].copy_from_slice(text.as_bytes());
    text.len()
}

/// The decimal places at which a share below 1 is from 1 to 10 units away from the next `f64`.
#[inline(always)]
fn places(exponent: usize) -> usize {
    (((1075 - exponent) * LOG10_2 as usize) >> 20) + 1
}

/// For each exponent, ten to the power of its [`places`], as the sum of two numbers.
static POWERS: LazyLock<[[f64; 2]; 1024]> = LazyLock::new(|| {
    let times_ten = |&[high, low]: &[f64; 2]| {
        let product = high * 10.0;
        let low = high.mul_add(10.0, -product) + low * 10.0;
        Some([product + low, low - ((product + low) - product)])
    };
    let powers: Vec<_> = std::iter::successors(Some([1.0, 0.0]), times_ten).take(300).collect();
    std::array::from_fn(|exponent| powers.get(places(exponent)).copied().unwrap_or_default())
});

/// Writes a share that needs an exponent, or that is in doubt, and gives its length.
#[inline(always)]
fn write_other(share: f64, lead: u64, digits: [u64; 2], count: usize, room: &mut [u8]) -> usize {
    if lead > 9 {
        return if share.to_bits() == 0 { put(b"0.0", room) } else { by_library(share, room) };
    }
    let (places, has_lead) = (places((share.to_bits() >> 52) as usize), usize::from(lead != 0));
    put_digits(digits, &mut room[has_lead + 1..]);
    put(&[if lead != 0 { lead } else { digits[0] } as u8 | b'0', b'.'], room);
    let end = 1 + has_lead + count;
    let end = if end == 2 { 1 } else { end };
    let exponent = places - 15 - has_lead;
    let digits = [exponent / 100, exponent / 10 % 10, exponent % 10, 0].map(|x| x as u8 | b'0');
    let skipped = usize::from(exponent < 100) + usize::from(exponent < 10);
    room[end..][..2].copy_from_slice(b"e-");
    room[end + 2..][..4]
        .copy_from_slice(&(u32::from_le_bytes(digits) >> (8 * skipped)).to_le_bytes());
    end + 5 - skipped
}

#[test]
fn the_text_is_that_of_serde_json() {
    use rand::RngExt;
    let mut rng = markov_core::generator(0);
    let mut shares =
        vec![0.0, -0.0, 1.0, 1.0 + 1e-15, -0.3, 5e-324, 1e300, f64::NAN, f64::INFINITY];
    for exponent in 0..330 {
        let tens = [1, 5, 12, 99, 123_456_789].map(|digits| format!("{digits}e-{exponent}"));
        let twos = [1.0, 3.0, 1025.0].map(|odd| odd * 0.5_f64.powi(exponent));
        let round = tens.iter().map(|text| text.parse::<f64>().unwrap()).chain(twos);
        shares.extend(round.flat_map(|share| [share.next_down(), share, share.next_up()]));
    }
    for _ in 0..10_000 {
        let any = f64::from_bits(rng.random_range(0..1.0_f64.to_bits()));
        shares.extend([any, rng.random::<f64>().powi(5), rng.random::<f32>().into()]);
    }
    for level in markov_core::trellis::levels() {
        for (columns, len) in [(3, 0), (1, 2), (200, 400), (7, shares.len() / 7 * 7)] {
            let mut text = b"[".to_vec();
            let (mut stages, rows) = (Stages::new(), shares[..len].chunks(columns));
            let expected = serde_json::to_string(&Vec::from_iter(rows.clone()));
            fearless_simd::dispatch!(level, simd => {
                stages.write_lists(simd, rows, columns, &mut text);
            });
            let (ours, expected) = (String::from_utf8(text).unwrap() + "]", expected.unwrap());
            ours.split(',')
                .zip(expected.split(','))
                .for_each(|(ours, theirs)| assert_eq!(ours, theirs));
            assert_eq!(ours.len(), expected.len());
        }
    }
}
