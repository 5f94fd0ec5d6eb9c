//! Seeded mutations of each reader's sample.

use anyhow::Result;
use markov_core::{Generator, generator};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::guard::Guard;
use super::lab::Lab;
use super::readers::READERS;
use super::{Args, Tally};

/// What means something to one parser or another, parted by `¦`.
const MARKS: &str = "\t¦\n¦\n\n¦\r¦\r\n¦ ¦\"¦'¦\\¦/¦,¦;¦|¦.¦#¦%¦=¦-¦_¦:¦@¦>¦{¦}¦[¦]¦\0¦<s>¦</s>¦<unk>¦<eps>¦\
    \\ud800¦\\u0000¦n't¦http://¦é¦İ¦ß¦’¦…¦。¦👍🏽¦\u{301}¦\u{a0}¦\u{85}¦\u{200d}¦\u{2028}¦\u{feff}";
const NUMBERS: &str = "0 1 2 -1 -0 0.5 1,5 1/0 0/0 50% nan inf -inf 1e-320 1e-200 1e200 1e308 1e999 255 65536 \
    999999999 4294967295 4294967296 9223372036854775807 18446744073709551615 99999999999999999999";

pub(super) fn run(lab: &Lab, args: &Args) -> Result<Vec<Tally>> {
    let mut tally = Tally::new(format!("mutations of {} samples", READERS.len()));
    let [marks, numbers] = [MARKS.split('¦'), NUMBERS.split(' ')].map(Vec::from_iter);
    for reader in &READERS {
        let mut guard = Guard::new(lab.path(&format!("mutated-{}", reader.file)))?;
        let mut rng = generator(args.seed);
        for _ in 0..args.mutations {
            let mut bytes = reader.sample.into();
            for _ in 0..1 << rng.random_range(0..4) {
                mutate(&mut bytes, &marks, &numbers, &mut rng);
            }
            tally.add(reader.file, guard.check(&bytes, reader.library)?);
        }
    }
    Ok(vec![tally])
}

/// Replaces one piece: nothing, a few bytes, a word or number, a line, or all the rest.
fn mutate(bytes: &mut Vec<u8>, marks: &[&str], numbers: &[&str], rng: &mut Generator) {
    let kind = rng.random_range(0..16);
    let piece = |rng: &mut Generator| {
        let at = rng.random_range(0..=bytes.len());
        let around = |is_inside: fn(&&u8) -> bool| {
            at - bytes[..at].iter().rev().take_while(is_inside).count()
                ..at + bytes[at..].iter().take_while(is_inside).count()
        };
        match kind {
            0..4 => at..at,
            4..6 => at..bytes.len().min(at + rng.random_range(1..5)),
            6..12 => {
                around(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | 128..))
            }
            12..15 => around(|&&byte| byte != b'\n'),
            _ => at..bytes.len(),
        }
    };
    let (old, other) = (piece(rng), piece(rng));
    let pick =
        |texts: &[&str], rng: &mut Generator| texts.choose(rng).unwrap_or(&"").as_bytes().to_vec();
    let new = match rng.random_range(0..16) {
        0..2 => Vec::new(),
        2..6 => pick(marks, rng),
        6..10 => pick(numbers, rng),
        10..14 => bytes[other].into(),
        14 => pick(marks, rng).repeat(rng.random_range(2..300)),
        _ => vec![rng.random()],
    };
    bytes.splice(old, new);
}
