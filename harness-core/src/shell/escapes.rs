//! The backslash escapes of `$'…'`, `echo -e` and `printf`.

pub(super) fn decode(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        let (character, length) = escape(after).unwrap_or(('\\', 0));
        decoded.push_str(before);
        decoded.push(character);
        rest = &after[length..];
    }
    decoded + rest
}

/// Whether every escape in `text` is one that all shells read alike.
pub(super) fn are_plain(text: &str) -> bool {
    let mut pieces = text.split(r"\\").flat_map(|piece| piece.split('\\').skip(1));
    pieces.all(|escape| escape.starts_with(['n', 'r', 't']))
}

/// The character meant by what follows a backslash, and the length of its spelling.
fn escape(text: &str) -> Option<(char, usize)> {
    let number = |skip: usize, radix: u32, most: usize| {
        let digits = text[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix));
        let end = skip + digits.count();
        Some((char::from_u32(u32::from_str_radix(&text[skip..end], radix).ok()?)?, end))
    };
    let character = match text.chars().next()? {
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        itself @ ('\\' | '\'' | '"' | '?') => itself,
        'x' => return number(1, 16, 2),
        'u' => return number(1, 16, 4),
        'U' => return number(1, 16, 8),
        // The shell keeps only the low byte of an octal escape.
        _ => return number(0, 8, 3).map(|(character, end)| (char::from(character as u8), end)),
    };
    Some((character, 1))
}
