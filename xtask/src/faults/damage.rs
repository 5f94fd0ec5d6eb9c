//! Every truncation and every flipped byte of a small model of each kind.

use std::fs;

use anyhow::{Result, bail, ensure};
use markov_core::model_file::ModelReader;

use super::guard::Guard;
use super::lab::{Lab, released};
use super::{Args, Tally, Verdict, uses};

/// The length and the checksum that end a model file.
const TRAILER_BYTES: usize = 12;

/// Neighbouring values, signs and exponents, and the bytes that announce a long number.
const FLIPS: [fn(u8) -> u8; 5] =
    [|byte| byte ^ 1, |byte| byte ^ 0x40, |byte| byte ^ 0x80, |byte| !byte, |_| 0xfc];

pub(super) fn run(lab: &Lab, _: &Args) -> Result<Vec<Tally>> {
    let mut plain = Tally::new("a model file, cut short or with a byte changed");
    let mut sealed = Tally::new("the same, with length and checksum made right");
    for path in released()? {
        let read = match ModelReader::open(&path)?.kind() {
            "tagger" => uses::tagger,
            "nondeterministic" | "state-emissions" | "transition-emissions" => uses::hmm,
            "gaussian-emissions" => uses::gaussian,
            "chain" => uses::chain,
            "ngram" => uses::ngrams,
            "classifier" => uses::classifier,
            kind => bail!("nothing uses a model of kind {kind}"),
        };
        let (sound, name) =
            (fs::read(&path)?, path.file_name().unwrap_or_default().to_string_lossy());
        let mut guard = Guard::new(lab.path(&format!("damaged-{name}")))?;
        let content = &sound[..sound.len() - TRAILER_BYTES];
        ensure!(seal(content.into()) == sound && read(&path).is_ok(), "{name} is not sound");
        for bytes in damaged(&sound) {
            let verdict = match guard.check(&bytes, read)? {
                Verdict::Answered => Verdict::Failed("damage went unnoticed".into()),
                verdict => verdict,
            };
            plain.add(&name, verdict);
        }
        for bytes in damaged(content) {
            sealed.add(&name, guard.check(&seal(bytes), read)?);
        }
    }
    Ok(vec![plain, sealed])
}

fn damaged(sound: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let with = |place: usize, byte: u8| [&sound[..place], &[byte], &sound[place + 1..]].concat();
    let flipped =
        (0..sound.len()).flat_map(move |place| FLIPS.map(|flip| with(place, flip(sound[place]))));
    (0..sound.len())
        .map(|end| sound[..end].into())
        .chain(flipped.filter(move |bytes| bytes != sound))
}

fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend((bytes.len() as u64).to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}
