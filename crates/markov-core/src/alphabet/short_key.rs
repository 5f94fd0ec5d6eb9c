//! Short names as numbers.

/// A name of up to seven bytes and its length, as a number from 1 to below 2⁶³. Model files hold
/// these, so they cannot change.
#[inline(always)]
pub fn short_key(name: &[u8]) -> Option<u64> {
    let len = name.len();
    let four = |part: Option<&[u8; 4]>| part.map(|&part| u64::from(u32::from_le_bytes(part)));
    let bytes = match len {
        0 => 0,
        1..4 => u32::from_le_bytes([name[0], name[len / 2], name[len - 1], 0]).into(),
        4..8 => four(name.first_chunk())? | (four(name.last_chunk())? << (8 * (len - 4))),
        _ => return None,
    };
    Some(bytes | (len as u64 + 1) << 56)
}
