//! Finds where a numeral ends. Each scanner returns its length and whether it is well formed.

use super::is_word_byte;

/// Lua takes everything that could belong to a numeral, and then judges it.
#[inline]
pub(super) fn scan_lua(text: &[u8]) -> (usize, bool) {
    let radix = if matches!(text, [b'0', b'x' | b'X', ..]) { 16 } else { 10 };
    let mut numeral = Numeral { text, radix, allows_separators: false };
    let (valid_length, has_digits) = numeral.scan();
    if !text.get(valid_length).is_some_and(|&next| next == b'.' || is_word_byte(next)) {
        return (valid_length, has_digits);
    }
    numeral.text = &text[numeral.prefix_length()..];
    (numeral.prefix_length() + numeral.malformed_lua_length(), false)
}

/// Neyuki stops before `..` and before a letter that the numeral cannot use.
#[inline]
pub(super) fn scan_neyuki(text: &[u8]) -> (usize, bool) {
    let radix = match text {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'b' | b'B', ..] => 2,
        _ => 10,
    };
    let (length, has_digits) = Numeral { text, radix, allows_separators: true }.scan();
    match text[length..] {
        [b'0'..=b'9' | b'_', ..] | [b'.', b'0'..=b'9', ..] => {
            (length + 1 + count(&text[length + 1..], is_word_byte), false)
        }
        _ => (length, has_digits),
    }
}

struct Numeral<'a> {
    text: &'a [u8],
    radix: u32,
    allows_separators: bool,
}

impl Numeral<'_> {
    /// The length of the longest prefix with a numeral's shape, and whether it has a digit.
    #[inline]
    fn scan(&self) -> (usize, bool) {
        let mut has_digits = false;
        let mut end = self.skip_digits(self.prefix_length(), &mut has_digits);
        if self.radix == 2 {
            return (end, has_digits);
        }
        if matches!(&self.text[end..], [b'.', rest @ ..] if rest.first() != Some(&b'.')) {
            end = self.skip_digits(end + 1, &mut has_digits);
        }
        (end + self.exponent_length(&self.text[end..]), has_digits)
    }

    #[inline]
    fn skip_digits(&self, mut at: usize, has_digits: &mut bool) -> usize {
        while let Some(&byte) = self.text.get(at) {
            if char::from(byte).is_digit(self.radix) {
                *has_digits = true;
            } else if byte != b'_' || !self.allows_separators {
                break;
            }
            at += 1;
        }
        at
    }

    #[inline]
    fn exponent_length(&self, text: &[u8]) -> usize {
        let Some(marker) = self.exponent_marker_length(text) else { return 0 };
        match count(&text[marker..], |byte| byte.is_ascii_digit()) {
            0 => 0,
            digits => marker + digits,
        }
    }

    /// The length of the exponent's letter and sign, if `text` starts with them.
    #[inline]
    fn exponent_marker_length(&self, text: &[u8]) -> Option<usize> {
        let letter = if self.radix == 16 { b'p' } else { b'e' };
        (text.first()?.to_ascii_lowercase() == letter)
            .then(|| 1 + usize::from(matches!(text.get(1), Some(b'+' | b'-'))))
    }

    /// How much Lua quotes of a malformed numeral: all that looks numeric, and one more letter.
    #[cold]
    fn malformed_lua_length(&self) -> usize {
        let mut at = 0;
        while let Some(&byte) = self.text.get(at) {
            match self.exponent_marker_length(&self.text[at..]) {
                Some(marker) => at += marker,
                None if byte == b'.' || byte.is_ascii_hexdigit() => at += 1,
                None => return at + usize::from(is_word_byte(byte)),
            }
        }
        at
    }

    fn prefix_length(&self) -> usize {
        if self.radix == 10 { 0 } else { 2 }
    }
}

fn count(text: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| wanted(byte)).count()
}
