//! Shares to their last digit, eight at a time, with the very text that `serde_json` gives them.
//! One at a time, they take ten times as long to print as to find.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8, u8x64, u32x16, u64x8};

use super::decimals::{LANES, WHOLE, digits_of, halves};

/// How many shares go through each stage together.
const BATCH: usize = 16 * LANES;

/// The longest run of zeros that is written with the share after it.
const SHORT_RUN: usize = 32;

/// A batch takes a third of this. Any place of 16 bits and offset of 8 fit, so none is checked.
const TEXT_BYTES: usize = (1 << 16) + (1 << 9);

/// Smaller shares are left to the library, as their power of ten would overflow.
const SMALLEST: f64 = 1e-280;

/// A choice of digits that is closer than this is left to the library.
const DOUBT: f64 = 1e-6;

/// The logarithm of 2, times 2²⁰.
const LOG10_2: u32 = 315_653;

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// Shares on their way to being text. Each stage is a short loop, so that many are under way at once.
#[repr(C, align(64))]
pub(super) struct Stages {
    /// Zeros are left out, but for the last of a row.
    shares: [f64; BATCH],
    /// Twice the zeros before each share, plus one if it ends its row.
    marks: [u64; BATCH],
    /// Its entry of [`POWERS`].
    powers: [[f64; 2]; BATCH],
    /// How far the numbers that are read back as it lie to either side, in units of its last place;
    /// NaN for a power of two.
    reaches: [f64; BATCH],
    /// The first of the 17 digits that end at its [`places`]; over 9 if that is in doubt.
    leads: [u64; BATCH],
    /// The next eight and the last eight: as numbers, then in [`halves`], then a byte to a digit.
    numbers: [[f64; BATCH]; 2],
    /// Its text in three pieces: what precedes those sixteen, they, and any exponent with the
    /// separator.
    heads: [u64; BATCH],
    digits: [[u64; 2]; BATCH],
    tails: [u64; BATCH],
    /// A byte each for where the sixteen start, where the tail does, and where that ends;
    /// 0 for a share in doubt.
    offsets: [[u8; 8]; BATCH],
    text: Box<[u8; TEXT_BYTES]>,
}

impl Stages {
    pub(super) fn new() -> Self {
        Self {
            shares: [0.0; _],
            marks: [0; _],
            powers: [[0.0; 2]; _],
            reaches: [0.0; _],
            leads: [0; _],
            numbers: [[0.0; _]; 2],
            heads: [0; _],
            digits: [[0; 2]; _],
            tails: [0; _],
            offsets: [[0; 8]; _],
            text: Box::new([0; _]),
        }
    }

    /// Appends rows of shares, none of them empty, as JSON lists with commas between them.
    #[inline(always)]
    pub(super) fn write_lists<'a, S: Simd>(
        &mut self,
        simd: S,
        mut rows: impl Iterator<Item = &'a [f64]>,
        out: &mut Vec<u8>,
    ) {
        let Some(mut row) = rows.next() else { return };
        out.push(b'[');
        let (powers, mut zeros) = (&**POWERS, 0);
        while !row.is_empty() {
            let mut len = 0;
            while len + LANES <= BATCH && !row.is_empty() {
                let (taken, rest) = row.split_at(row.len().min(LANES));
                len = self.take(simd, taken, rest.is_empty(), len, &mut zeros);
                row = if rest.is_empty() { rows.next().unwrap_or_default() } else { rest };
            }
            for at in 0..len.min(BATCH) {
                self.powers[at] = powers[(self.shares[at].to_bits() >> 52) as usize];
            }
            self.find_digits(simd, len);
            self.spell(simd, len);
            self.write(len, out);
        }
        out.truncate(out.len() - ",[".len());
    }

    /// Adds up to eight shares to the `len` in the batch, and gives its new length.
    #[inline(always)]
    fn take<S: Simd>(
        &mut self,
        simd: S,
        shares: &[f64],
        ends_row: bool,
        mut len: usize,
        zeros: &mut u64,
    ) -> usize {
        let lanes = match shares.first_chunk::<LANES>() {
            Some(&whole) => f64x8::simd_from(simd, whole),
            None => f64x8::from_fn(simd, |lane| shares.get(lane).copied().unwrap_or(0.0)),
        };
        let mut kept = lanes.bitcast::<u64x8<S>>().simd_gt(0).to_bitmask();
        kept |= u64::from(ends_row) << (shares.len() - 1);
        if kept == (1 << shares.len()) - 1 {
            lanes.store_slice(&mut self.shares[len..][..LANES]);
            self.marks[len..][..LANES].fill(0);
            self.marks[len] = 2 * std::mem::take(zeros);
            len += shares.len();
        } else {
            let mut passed = 0;
            while kept != 0 {
                let lane = kept.trailing_zeros() as usize;
                self.marks[len] = 2 * (std::mem::take(zeros) + (lane - passed) as u64);
                self.shares[len] = shares[lane];
                (len, passed, kept) = (len + 1, lane + 1, kept & (kept - 1));
            }
            *zeros += (shares.len() - passed) as u64;
        }
        if ends_row {
            self.marks[len - 1] |= 1;
        }
        len
    }

    #[inline(always)]
    fn write(&mut self, len: usize, out: &mut Vec<u8>) {
        const RUN: [[u8; 4]; SHORT_RUN] = [*b"0.0,"; SHORT_RUN];
        let (text, mut bytes) = (&mut *self.text, 0);
        let put = |at: usize, text: &mut [u8; TEXT_BYTES], bytes: usize| {
            let (bytes, [digits, tail, end, ..]) = (usize::from(bytes as u16), &self.offsets[at]);
            text[bytes..][..8].copy_from_slice(&self.heads[at].to_le_bytes());
            let room = &mut text[bytes + usize::from(*digits)..][..16];
            room.copy_from_slice(self.digits[at].map(u64::to_le_bytes).as_flattened());
            text[bytes + usize::from(*tail)..][..8].copy_from_slice(&self.tails[at].to_le_bytes());
            usize::from(*end)
        };
        for at in 0..len.min(BATCH) {
            let (zeros, is_sure) = (self.marks[at] as usize / 2, self.offsets[at][2] != 0);
            if zeros == 0 && is_sure {
                bytes += put(at, text, bytes);
                continue;
            }
            if zeros > SHORT_RUN {
                out.extend_from_slice(&text[..std::mem::take(&mut bytes)]);
                (0..zeros).for_each(|_| out.extend_from_slice(&RUN[0]));
            } else {
                text[bytes..][..4 * SHORT_RUN].copy_from_slice(RUN.as_flattened());
                bytes += zeros * 4;
            }
            bytes += match is_sure {
                true => put(at, text, bytes),
                false => by_library(self.shares[at], self.marks[at] % 2 == 1, &mut text[bytes..]),
            };
        }
        out.extend_from_slice(&text[..bytes]);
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
            upper.store_slice(&mut middles[at..][..LANES]);
            (upper.mul_add(-1e8, product) + error).store_slice(&mut lasts[at..][..LANES]);
            // A power of two reaches only half as far downwards, so it is left in doubt.
            let floor: f64x8<S> = (share.bitcast::<u64x8<S>>() & EXPONENT).bitcast();
            let reach = share
                .simd_gt(floor)
                .select(floor * high * (f64::EPSILON / 2.0), f64x8::splat(simd, f64::NAN));
            reach.store_slice(&mut self.reaches[at..][..LANES]);
        }
        for at in (0..len.min(BATCH)).step_by(LANES) {
            let [upper, lower, reach] = [&*middles, &*lasts, &self.reaches]
                .map(|all| f64x8::from_slice(simd, &all[at..][..LANES]));
            let (tens, units) = ((lower * 0.1).round_ties_even() * 10.0, lower.round_ties_even());
            let spare = reach - (lower - tens).abs();
            let rounded = spare.simd_gt(0.0).select(tens, units);
            let is_sure = spare.abs().simd_gt(DOUBT) & (lower - units).abs().simd_lt(0.5 - DOUBT);

            // A lead of 10 marks the doubt.
            is_sure
                .select(upper, f64x8::splat(simd, 1.05e9))
                .store_slice(&mut middles[at..][..LANES]);
            is_sure.select(rounded, f64x8::splat(simd, 0.0)).store_slice(&mut lasts[at..][..LANES]);
        }
        for at in (0..len.min(BATCH)).step_by(LANES) {
            let (middles, lasts) = (&mut middles[at..][..LANES], &mut lasts[at..][..LANES]);
            let (upper, lower) = (f64x8::from_slice(simd, middles), f64x8::from_slice(simd, lasts));
            let carry = lower.mul_add(1e-8, 0.5e-8).floor();
            let lead = (upper + carry).mul_add(1e-8, 0.5e-8).floor();
            halves(lead.mul_add(-1e8, upper + carry)).store_slice(middles);
            halves(carry.mul_add(-1e8, lower)).store_slice(lasts);
            ((lead + WHOLE).bitcast::<u64x8<S>>() & 0xf)
                .store_slice(&mut self.leads[at..][..LANES]);
        }
    }

    /// Makes the pieces of each share's text.
    #[inline(always)]
    fn spell<S: Simd>(&mut self, simd: S, len: usize) {
        let starts = (0..len.min(BATCH)).step_by(LANES);
        for numbers in &mut self.numbers {
            for at in starts.clone() {
                let numbers = &mut numbers[at..][..LANES];
                let digits = digits_of(f64x8::from_slice(simd, numbers));
                digits.bitcast::<f64x8<S>>().store_slice(numbers);
            }
        }
        for at in starts {
            let bits_of = |all: &[f64]| f64x8::from_slice(simd, &all[at..][..LANES]).bitcast();
            let lead = u64x8::from_slice(simd, &self.leads[at..][..LANES]);
            let marks = u64x8::from_slice(simd, &self.marks[at..][..LANES]);
            let (middle, last) = (bits_of(&self.numbers[0]), bits_of(&self.numbers[1]));
            let ([head, middle, last, tail], offsets) =
                lay_out(bits_of(&self.shares), lead, middle, last, (marks & 1).simd_gt(0));
            head.store_slice(&mut self.heads[at..][..LANES]);
            tail.store_slice(&mut self.tails[at..][..LANES]);
            let (digits, pairs) =
                (self.digits[at..][..LANES].as_flattened_mut(), middle.interleave(last));
            pairs.0.store_slice(&mut digits[..LANES]);
            pairs.1.store_slice(&mut digits[LANES..]);
            offsets
                .bitcast::<u8x64<S>>()
                .store_slice(self.offsets[at..][..LANES].as_flattened_mut());
        }
    }
}

/// The pieces and offsets of eight shares, given their bits and their 17 digits.
#[inline(always)]
fn lay_out<S: Simd>(
    bits: u64x8<S>,
    lead: u64x8<S>,
    mut middle: u64x8<S>,
    mut last: u64x8<S>,
    ends_row: mask64x8<S>,
) -> ([u64x8<S>; 4], u64x8<S>) {
    let zero = u64x8::splat(bits.simd, 0);
    // A bit for each digit that is not 0, passed on to those before it, counts those that stay.
    let has_last = last.simd_gt(0);
    let stay = (has_last.select(last, middle) + 0x7f7f_7f7f_7f7f_7f7f) & 0x8080_8080_8080_8080;
    let stay = stay | (stay >> 8);
    let stay = stay | (stay >> 16);
    let count = (stay | (stay >> 32)).count_ones() + has_last.select(zero + 8, zero);

    // Without an exponent, the lead goes in byte `places - 15`. One that falls on the point is 0.
    let steps: u32x16<S> = (zero + 1075 - (bits >> 52)).bitcast();
    let place = ((steps * LOG10_2) >> 20).bitcast::<u64x8<S>>() - 14;
    let mut head = (lead << ((place & 7) << 3)) | u64::from_le_bytes(*b"0.000000");
    let (mut start, mut end) = (place + 1, place + 1 + count);
    let mut tail =
        ends_row.select(zero + u64::from(u32::from_le_bytes(*b"],[\0")), zero + u64::from(b','));
    let (mut tail_len, mut is_sure) = (ends_row.select(zero + 3, zero + 1), lead.simd_lt(10));

    let is_small = bits.simd_lt(1e-5_f64.to_bits());
    if (is_small | !is_sure).any_true() {
        let shifts = is_small & lead.simd_eq(0);
        let first = shifts.select(middle & 0xff, lead);
        middle = shifts.select((middle >> 8) | (last << 56), middle);
        last = shifts.select(last >> 8, last);
        let count = shifts.select(count - 1, count);
        head = is_small.select(first | u64::from_le_bytes(*b"0.000000"), head);
        start = is_small.select(zero + 2, start);
        end = is_small.select(count.simd_gt(0).select(count + 2, zero + 1), end);

        let exponent: u32x16<S> = shifts.select(place, place - 1).bitcast();
        let (hundreds, tens) = ((exponent * 41) >> 12, (exponent * 205) >> 11);
        let digits = hundreds | ((tens - hundreds * 10) << 8) | ((exponent - tens * 10) << 16);
        let exponent: u64x8<S> = exponent.bitcast();
        let skipped =
            exponent.simd_lt(10).select(zero + 2, exponent.simd_lt(100).select(zero + 1, zero));
        let text = digits.bitcast::<u64x8<S>>() | (tail << 24) | (ZEROS >> 40);
        let text = ((text >> (skipped << 3)) << 16) | u64::from(u16::from_le_bytes(*b"e-"));

        let is_one = bits.simd_eq(1.0_f64.to_bits());
        let is_whole = is_one | bits.simd_eq(0);
        let whole =
            is_one.select(zero + 1, zero) | (tail << 24) | u64::from(u32::from_le_bytes(*b"0.0\0"));
        tail = is_whole.select(whole, is_small.select(text, tail));
        tail_len += is_whole.select(zero + 3, is_small.select(zero + 5 - skipped, zero));
        (start, end) = (is_whole.select(zero, start), is_whole.select(zero, end));
        is_sure |= is_whole;
    }
    let offsets = is_sure.select(start | (end << 8) | ((end + tail_len) << 16), zero);
    ([head, middle | ZEROS, last | ZEROS, tail], offsets)
}

/// Writes a share and the separator after it, and gives their length.
#[cold]
fn by_library(share: f64, ends_row: bool, room: &mut [u8]) -> usize {
    let mut buffer = zmij::Buffer::new();
    let text = if share.is_finite() { buffer.format_finite(share) } else { "null" };
    let tail = if ends_row { "],[" } else { "," };
    room[..text.len()].copy_from_slice(text.as_bytes());
    room[text.len()..][..tail.len()].copy_from_slice(tail.as_bytes());
    text.len() + tail.len()
}

/// The decimal places at which a share below 1 is from 1 to 10 units away from the next `f64`.
#[inline(always)]
fn places(exponent: usize) -> usize {
    (((1075 - exponent) * LOG10_2 as usize) >> 20) + 1
}

/// For each sign and exponent, ten to the power of its [`places`], as the sum of two numbers.
/// Out of range it is 0, so the share has no reach to spare, and is in doubt.
static POWERS: LazyLock<Box<[[f64; 2]; 4096]>> = LazyLock::new(|| {
    let times_ten = |&[high, low]: &[f64; 2]| {
        let product = high * 10.0;
        let low = high.mul_add(10.0, -product) + low * 10.0;
        Some([product + low, low - ((product + low) - product)])
    };
    let powers: Vec<_> = std::iter::successors(Some([1.0, 0.0]), times_ten).take(300).collect();
    let mut table = Box::new([[0.0; 2]; _]);
    for exponent in (SMALLEST.to_bits() >> 52) as usize + 1..(1.0_f64.to_bits() >> 52) as usize {
        table[exponent] = powers[places(exponent)];
    }
    table
});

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
    for run in 0..80 {
        shares.extend(std::iter::repeat_n(0.0, run).chain([[1.0, 0.3, 1e-9][run % 3]]));
    }
    for level in markov_core::trellis::levels() {
        for (columns, len) in [(3, 0), (1, 2), (7, shares.len()), (200, shares.len())] {
            let mut text = b"[".to_vec();
            let (mut stages, rows) = (Stages::new(), shares[..len].chunks(columns));
            let expected = serde_json::to_string(&Vec::from_iter(rows.clone()));
            fearless_simd::dispatch!(level, simd => {
                stages.write_lists(simd, rows, &mut text);
            });
            let (ours, expected) = (String::from_utf8(text).unwrap() + "]", expected.unwrap());
            ours.split(',')
                .zip(expected.split(','))
                .for_each(|(ours, theirs)| assert_eq!(ours, theirs));
            assert_eq!(ours.len(), expected.len());
        }
    }
}
