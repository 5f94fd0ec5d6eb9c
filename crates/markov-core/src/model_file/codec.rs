//! The only code that names bincode, so that it can be replaced in one place.

use bincode::config::Config;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most that one value may hold. Bulk data goes in arrays, which need no decoding.
const MAX_VALUE_BYTES: usize = 1 << 30;

fn config() -> impl Config {
    bincode::config::standard().with_limit::<MAX_VALUE_BYTES>()
}

pub(super) fn encode(value: &impl Serialize) -> Result<Vec<u8>, String> {
    let bytes = bincode::serde::encode_to_vec(value, config()).map_err(|e| e.to_string())?;
    if bytes.len() > MAX_VALUE_BYTES {
        return Err(format!("the model is over the limit of {} MiB", MAX_VALUE_BYTES >> 20));
    }
    Ok(bytes)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    match bincode::serde::decode_from_slice(bytes, config()) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        Ok(_) => Err("a section has bytes left over".into()),
        Err(bincode::error::DecodeError::OtherString(cause)) => Err(cause),
        Err(error) => Err(error.to_string()),
    }
}
