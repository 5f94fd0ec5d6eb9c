//! URLs, e-mail addresses, host names and file names, each of which is one token.

use super::word_list::WordList;

static ENDINGS: WordList = WordList::new(
    "com org net edu gov mil info biz io co uk ca au de fr eu ru jp cn nz ly tv doc docx xls xlsx \
     ppt pptx pdf txt csv rtf htm html xml json php asp jpg jpeg gif png mp3 mp4 zip gz exe wpd js \
     py rs",
);

/// No e-mail address is longer, and looking no further keeps the time linear.
const MAX_NAME_BYTES: usize = 254;

/// The length of the address that starts `text`.
pub(super) fn length(text: &str) -> Option<usize> {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-+%@".contains(byte);
    let length = text.bytes().take(MAX_NAME_BYTES).take_while(in_name).count();
    let (name, rest) = text.split_at(length);
    let name = name.split_once("..").map_or(name, |(name, _)| name);
    let name = name.trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric());
    let is_whole = name.len() == length;
    let has_scheme = rest.starts_with("://") && !name.contains(['.', '-']) || name == "mailto";
    if is_whole && has_scheme || name.get(..4).is_some_and(|www| www.eq_ignore_ascii_case("www.")) {
        return Some(url_length(text));
    }
    if name.contains('@') {
        return Some(name.len());
    }
    let (stem, ending) = name.rsplit_once('.')?;
    let is_part = |part: &str| part.len() > 2 && part.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_dotted_name = stem.contains('.') && name.split('.').all(is_part);
    if !is_dotted_name && !ENDINGS.has(ending) {
        return None;
    }
    Some(if is_whole && rest.starts_with('/') { url_length(text) } else { name.len() })
}

/// Leaves out the punctuation of the sentence around the URL.
fn url_length(text: &str) -> usize {
    let mut depth = 0_i32;
    let end = text.find(|letter: char| {
        depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
        let foreign = !letter.is_ascii() && !letter.is_alphanumeric();
        depth < 0 || foreign || matches!(letter, '<' | '>' | '"')
    });
    let url = &text[..end.unwrap_or(text.len())];
    url.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*']).len()
}
