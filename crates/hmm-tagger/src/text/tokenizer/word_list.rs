//! Fixed sets of short words, quick to ask about words that are not in them.

/// Up to 160 words of up to eight ASCII characters, matched in any letter case.
pub(super) struct WordList {
    keys: [u64; 160],
    length: usize,
    /// A bit for each hash, which turns away nearly all other words.
    filter: [u64; 64],
}

impl WordList {
    /// `words` are in lower case, with spaces between them.
    pub(super) const fn new(words: &str) -> Self {
        let mut list = Self { keys: [0; 160], length: 0, filter: [0; 64] };
        let (bytes, mut at, mut key, mut shift) = (words.as_bytes(), 0, 0, 0);
        while at <= bytes.len() {
            if at < bytes.len() && bytes[at] != b' ' {
                key |= (bytes[at] as u64) << shift;
                shift += 8;
            } else {
                list.keys[list.length] = key;
                list.filter[hash(key) / 64] |= 1 << (hash(key) % 64);
                (list.length, key, shift) = (list.length + 1, 0, 0);
            }
            at += 1;
        }
        list
    }

    #[inline]
    pub(super) fn has(&self, word: &str) -> bool {
        let key = || word.bytes().rfold(0, |key, byte| key << 8 | u64::from(byte | 0x20));
        word.len() <= 8 && self.has_key(key())
    }

    /// As [`has`](Self::has), for the first `length` bytes of `text`, which are at least one.
    /// Loading past the word spares a loop whose end the processor cannot foresee.
    #[inline(always)]
    pub(super) fn has_start_of(&self, text: &[u8], length: usize) -> bool {
        let Some(&bytes) = text.first_chunk() else {
            return str::from_utf8(&text[..length]).is_ok_and(|word| self.has(word));
        };
        let lower = u64::from_le_bytes(bytes) | 0x2020_2020_2020_2020;
        self.has_key(lower & u64::MAX >> (64 - 8 * length.min(8))) && length <= 8
    }

    #[inline(always)]
    fn has_key(&self, key: u64) -> bool {
        self.filter[hash(key) / 64] >> (hash(key) % 64) & 1 == 1
            && self.keys[..self.length].contains(&key)
    }
}

#[inline(always)]
const fn hash(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52) as usize
}
