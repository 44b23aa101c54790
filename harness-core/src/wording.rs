//! What a text says apart from its wrapping and markup, so that a quotation can be found again.

use std::fmt;

/// The letters, digits and full stops of a text, without the targets of its links.
///
/// ```
/// use harness_core::wording::Wording;
///
/// let file = Wording::of("- Never run\n  **`make clean`**\n- Never push unless asked");
/// assert!(file.has("Never run `make clean`") && !file.has("Never push"));
/// ```
#[derive(Debug, Default)]
pub struct Wording {
    letters: String,
    /// The offsets in `letters` at which a statement may end.
    ends: Vec<usize>,
}

impl Wording {
    /// The wording of `text`.
    pub fn of(text: &str) -> Wording {
        let (mut wording, mut is_target, mut last) = (Wording::default(), false, ' ');
        for character in text.chars().chain(['\n']) {
            is_target =
                (is_target || (last, character) == (']', '(')) && !")\n".contains(character);
            if !is_target && (character.is_alphanumeric() || character == '.') {
                wording.letters.push(character);
            }
            if "\n.!?:|#".contains(character) {
                wording.ends.push(wording.letters.len());
            }
            last = character;
        }
        wording
    }

    /// Whether each line of `quotation` is in the text, up to the end of a statement.
    pub fn has(&self, quotation: &str) -> bool {
        quotation
            .lines()
            .map(Wording::of)
            .all(|line| self.ends.iter().any(|end| self.letters[..*end].ends_with(&line.letters)))
    }
}

impl fmt::Display for Wording {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.letters)
    }
}

#[cfg(test)]
mod tests {
    use super::Wording;

    #[test]
    fn a_line_is_found_where_it_overlaps_the_one_before() {
        assert!(Wording::of("Run a test\ntest, test").has("test, test"));
    }
}
