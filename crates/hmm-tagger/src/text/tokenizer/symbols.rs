//! Punctuation, emoticons and emoji.

use unicode_segmentation::UnicodeSegmentation;

/// Whether sentences end with this mark, in some script.
#[inline]
pub(super) fn is_stop(mark: char) -> bool {
    matches!(mark, '.' | '!' | '?' | '…' | '‼' | '‽' | '؟' | '۔' | '।' | '॥' | '։' | '።')
        || is_wide_stop(mark)
}

/// The stops of scripts that put no space after them.
#[inline]
pub(super) fn is_wide_stop(mark: char) -> bool {
    matches!(mark, '。' | '！' | '？')
}

/// Whether this mark may stand after the stop and still belong to its sentence.
#[inline]
pub(super) fn is_closer(mark: char) -> bool {
    matches!(mark, '"' | '\'' | ')' | ']' | '}' | '*' | '_' | '”' | '’' | '»' | '」' | '』' | '）')
}

/// The length of the token that starts `text` with neither a letter nor a digit.
#[inline]
pub(super) fn length(text: &str, after_word: bool) -> usize {
    let bytes = text.as_bytes();
    if bytes.len() == 1 {
        return 1;
    }
    let run = |member: &dyn Fn(char) -> bool| text.len() - text.trim_start_matches(member).len();
    if let Some(length) = emoticon_length(bytes).filter(|_| !after_word || bytes[0] != b'<') {
        return length;
    }
    match text.chars().next().unwrap_or_default() {
        first if is_stop(first) => run(&is_stop),
        '-' | '=' | '*' | '~' | '+' | '<' | '>' | '_' => {
            // Rules and arrows mix their marks.
            let mixed = run(&|mark| "-=*~+<>_|".contains(mark));
            let is_arrow = matches!(&text[..mixed], "->" | "<-" | "=>" | "<=" | ">=");
            if mixed > 3 || is_arrow { mixed } else { run(&|mark| mark == bytes[0].into()) }
        }
        first @ ('$' | '#' | ',' | '/' | '^' | '—') => run(&|mark| mark == first),
        '`' if text.starts_with("```") => 3,
        '\'' | '`' if bytes[1] == bytes[0] => 2,
        _ if bytes[0] < 0x80 && bytes[1] < 0x80 => 1,
        '‘' | '’' if text[3..].starts_with(['‘', '’']) => 6,
        first @ ('“' | '”' | '‘' | '’') => first.len_utf8(),
        _ => text.graphemes(true).next().map_or(text.len(), str::len),
    }
}

/// Whether the token is an emoticon or an emoji, which people put after the stop or in its place.
pub(super) fn is_face(token: &str) -> bool {
    emoticon_length(token.as_bytes()) == Some(token.len())
        || token.starts_with(|first| matches!(first, '☀'..='➿' | '\u{1f000}'..='\u{1faff}'))
}

fn emoticon_length(bytes: &[u8]) -> Option<usize> {
    let length = match bytes {
        [b':' | b';' | b'=', b'-' | b'\'', mouth, ..] if b")(DPpOo/|*".contains(mouth) => 3,
        [b':' | b';' | b'=', mouth, ..] if b")(DPpO/".contains(mouth) => 2,
        [b'<', b'3', ..] | [b'(', b':'] => 2,
        [b'^', b'_', b'^', ..] | [b'-', b'_', b'-', ..] => 3,
        _ => return None,
    };
    let length = length + bytes[length..].iter().take_while(|&&byte| byte == b')').count();
    bytes
        .get(length)
        .is_none_or(|&next| !next.is_ascii_alphanumeric() && next != b'/')
        .then_some(length)
}
