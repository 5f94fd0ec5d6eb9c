//! From the bytes of one read to text.

use encoding_rs::Encoding;

/// Appends `bytes` up to their first fault. Returns the start of a character that the read cut in
/// two, unless it is the `last`, and the fault.
pub(super) fn push_valid<'b>(
    bytes: &'b [u8],
    last: bool,
    transcoded: Option<&'static Encoding>,
    text: &mut String,
) -> (&'b [u8], Option<String>) {
    let (mut unused, mut invalid): (&[u8], _) = (&[], None);
    let valid = simdutf8::compat::from_utf8(bytes).unwrap_or_else(|error| {
        let (valid, rest) = bytes.split_at(error.valid_up_to());
        match error.error_len() {
            None if !last => unused = rest,
            _ => invalid = Some(not_text(&format!("byte {:#04x} is not UTF-8", rest[0]))),
        }
        simdutf8::basic::from_utf8(valid).unwrap_or_default()
    });
    let fault = first_fault(valid, transcoded);
    text.push_str(&valid[..fault.as_ref().map_or(valid.len(), |&(at, _)| at)]);
    (unused, fault.map(|(_, fault)| fault).or(invalid))
}

/// Appends `bytes` with a NUL for each fault, and returns the start of a character cut in two.
pub(super) fn push_marked<'b>(
    mut bytes: &'b [u8],
    last: bool,
    transcoded: bool,
    text: &mut String,
) -> &'b [u8] {
    loop {
        let error = match simdutf8::compat::from_utf8(bytes) {
            Ok(valid) if transcoded => {
                text.push_str(&valid.replace(char::REPLACEMENT_CHARACTER, "\0"));
                return &[];
            }
            Ok(valid) => {
                text.push_str(valid);
                return &[];
            }
            Err(error) => error,
        };
        let (valid, rest) = bytes.split_at(error.valid_up_to());
        push_marked(valid, last, transcoded, text);
        let Some(length) = error.error_len().or(last.then_some(rest.len())) else { return rest };
        text.push('\0');
        bytes = &rest[length..];
    }
}

/// Finds what is well-formed UTF-8 and yet a sign of the wrong encoding: a NUL, as in UTF-16
/// without its mark, or the character that a decoder leaves in place of bad bytes.
fn first_fault(text: &str, transcoded: Option<&'static Encoding>) -> Option<(usize, String)> {
    let nul = memchr::memchr(0, text.as_bytes()).map(|at| (at, not_text("a NUL byte is not text")));
    let replaced = transcoded.and_then(|encoding| {
        let at = text.find(char::REPLACEMENT_CHARACTER)?;
        Some((at, not_text(&format!("the bytes are not valid {}", encoding.name()))))
    });
    nul.into_iter().chain(replaced).min()
}

fn not_text(fault: &str) -> String {
    format!("{fault}; name the file's encoding with --encoding, such as latin1 or utf-16le")
}

/// How a stream ends its lines, which its first line shows.
#[derive(Clone, Copy, Default)]
pub(super) enum LineEnds {
    #[default]
    Unknown,
    /// The first CR is held back until the next byte shows what it is.
    HeldReturn,
    /// LF or CRLF.
    Newlines,
    /// Lone CRs, and whether the last read ended with one.
    Returns(bool),
}

impl LineEnds {
    /// Turns CRs into LFs where they end lines, in the text that has come after `known` bytes.
    #[inline]
    pub(super) fn settle(&mut self, text: &mut String, known: usize) {
        if matches!(self, Self::HeldReturn) && known < text.len() {
            text.insert(known, '\r');
            *self = Self::Unknown;
        }
        if let Self::Unknown = self {
            let new = &text.as_bytes()[known..];
            let Some(first) = memchr::memchr2(b'\r', b'\n', new) else { return };
            *self = match new[first..] {
                [b'\n', ..] | [_, b'\n', ..] => Self::Newlines,
                [_] => Self::HeldReturn,
                _ => Self::Returns(false),
            };
            text.truncate(text.len() - usize::from(matches!(self, Self::HeldReturn)));
        }
        if let Self::Returns(after_return) = self
            && known < text.len()
        {
            let new = text.split_off(known);
            let rest = new.strip_prefix('\n').filter(|_| *after_return).unwrap_or(&new);
            text.push_str(&rest.replace("\r\n", "\n").replace('\r', "\n"));
            *after_return = new.ends_with('\r');
        }
    }
}
