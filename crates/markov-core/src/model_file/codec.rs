//! The only code that names bincode, so that it can be replaced in one place.

use bincode::config::Config;
use bincode::serde::decode_from_slice;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most that one value may hold. Bulk data goes in arrays, which need no decoding.
const MAX_VALUE_BYTES: usize = 1 << 30;

fn config<const LIMIT: usize>() -> impl Config {
    bincode::config::standard().with_limit::<LIMIT>()
}

pub(super) fn encode(value: &impl Serialize) -> Result<Vec<u8>, String> {
    let bytes = bincode::serde::encode_to_vec(value, config::<MAX_VALUE_BYTES>())
        .map_err(|e| e.to_string())?;
    if bytes.len() > MAX_VALUE_BYTES {
        return Err(format!("the model is over the limit of {} MiB", MAX_VALUE_BYTES >> 20));
    }
    Ok(bytes)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    // Bincode allocates whatever length a string claims, up to its limit, which is a constant. One
    // byte decodes to at most 16, so a small section gets a small limit.
    let decoded = match bytes.len() >> 20 {
        0 => decode_from_slice(bytes, config::<{ 16 << 20 }>()),
        1..16 => decode_from_slice(bytes, config::<{ 256 << 20 }>()),
        _ => decode_from_slice(bytes, config::<MAX_VALUE_BYTES>()),
    };
    match decoded {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        Ok(_) => Err("a section has bytes left over".into()),
        Err(bincode::error::DecodeError::OtherString(cause)) => Err(cause),
        Err(error) => Err(error.to_string()),
    }
}

#[test]
fn a_false_length_is_refused_before_it_is_allocated() {
    let claim = encode(&1_000_000_000_u64).unwrap();
    assert_eq!(decode::<String>(&claim), Err("LimitExceeded".into()));
}
