//! Finds the stock detectors that measure what a rule's lines ask for.

use std::sync::LazyLock;

use harness_core::markdown::{Line, classify};
use regex_lite::Regex;

/// A prohibition, and the few words that may follow it. A bare "not" describes more often than it forbids.
const NEVER: &str =
    r"(?i)\b(never|(do|must|should) not|don['’]t|avoid)\b[*_]*( [\w,/*`-]+){0,5}? [`*]*";

/// Each stock detector that needs no stance, and how a line forbids what it detects.
const OFFERS: [(&str, &str); 3] = [
    ("no-verify", r"(--no-verify|(skip|skipping|bypass|bypassing)\b[^.]{0,20}\bhooks?\b)"),
    (
        "secret-in-write",
        r"(commit(ting)?|hard-?cod(e|ed|ing)|check in|write|stor(e|ing)|embed|put)\b[^.|]{0,30}[ *](secrets?|credentials?|api keys?|passwords?)([ ,;*)]|\.?$|\. )",
    ),
    (
        "git-add-secret-file",
        r"(commit(ting)?|stage|check in|add)\b[^.|]{0,30}(\.env\b|[ *](secrets|credentials|private keys?)([ ,;*)]|\.?$|\. ))",
    ),
];

static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    OFFERS.map(|(_, what)| Regex::new(&format!("{NEVER}{what}")).expect("the pattern is valid"))
});

pub(super) fn detectors(text: &str) -> Vec<&'static str> {
    let prose = classify(text).filter(|(_, kind)| *kind == Line::Text).map(|(line, _)| line);
    let lines = Vec::from_iter(prose.filter(|line| has_keyword(line)));
    let offered = OFFERS.iter().zip(&*PATTERNS);
    let offered = offered.filter(|(_, pattern)| lines.iter().any(|line| pattern.is_match(line)));
    offered.map(|((detector, _), _)| *detector).collect()
}

fn has_keyword(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    ["verify", "hook", "secret", "credential", "key", "password", ".env"]
        .iter()
        .any(|word| line.contains(word))
}

#[cfg(test)]
mod tests {
    use super::detectors;

    #[test]
    fn only_a_prohibition_is_offered_a_detector() {
        for (line, offered) in [
            ("Never commit with `--no-verify`.", "no-verify"),
            ("- **Do not** skip the pre-commit hooks", "no-verify"),
            ("Never log or hard-code API keys.", "secret-in-write"),
            ("Avoid committing secrets to git", "secret-in-write"),
            ("Don't commit `.env` files.", "git-add-secret-file"),
        ] {
            assert!(detectors(line).contains(&offered), "{line}");
        }
        for listing in [
            "```\n.env   # never commit secrets\n```",
            "- `vault.py`: no UI, stores the credentials",
            "├── .env  # not committed, holds secrets",
            "The cache does not store passwords.",
            "| `auth/` | never writes | secrets |",
            "Do not put logic in `secrets.py` or credentials/.",
        ] {
            assert!(detectors(listing).is_empty(), "{listing}");
        }
    }
}
