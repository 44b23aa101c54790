//! Writes any text as one word of a shell line.

/// `text` as one word, in quotes only if it needs them.
pub fn quote(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte);
    if !text.is_empty() && text.bytes().all(is_plain) {
        text.to_owned()
    } else {
        single_quoted(text)
    }
}

/// `text` in single quotes, between which a shell expands nothing.
pub fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
