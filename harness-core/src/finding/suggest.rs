//! "Did you mean" for every unknown name.

/// More names than this are no help in one line.
const MOST_LISTED: usize = 16;
/// Edit distance is quadratic, and a longer name is not a typo.
const LONGEST_TYPO: usize = 128;

/// The help for an unknown name: the nearest known one, or else all of them.
///
/// ```
/// use harness_core::finding::suggest;
///
/// assert_eq!(suggest("enfroce", ["text", "enforce"]), "did you mean `enforce`?");
/// assert_eq!(suggest("colour", ["text", "enforce"]), "expected one of `text`, `enforce`");
/// ```
pub fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    suggest_among(unknown, &Vec::from_iter(known))
}

/// It is not generic, so it is compiled once.
fn suggest_among(unknown: &str, known: &[&str]) -> String {
    let typed: String = unknown.chars().take(LONGEST_TYPO).collect::<String>().to_lowercase();
    let by_distance = known.iter().map(|name| (strsim::damerau_levenshtein(&typed, name), name));
    let near = by_distance
        .filter(|(distance, name)| *distance <= name.len().div_ceil(3))
        .min()
        .map(|(_, name)| name);
    let begun = || {
        known
            .iter()
            .find(|name| typed.len() >= 3 && (name.starts_with(&typed) || typed.starts_with(*name)))
    };
    match near.or_else(begun) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "none is declared; declare it, or remove the name".to_owned(),
        None => format!("expected one of {}", quoted_list(known.iter().copied())),
    }
}

/// The help for an unknown name: the nearest known one, or else `fallback`.
pub(crate) fn suggest_or<'a>(
    unknown: &str,
    known: impl IntoIterator<Item = &'a str>,
    fallback: &str,
) -> String {
    let help = suggest(unknown, known);
    if help.starts_with("did you mean") { help } else { fallback.to_owned() }
}

/// Names in backticks, cut to what fits in a message.
pub fn quoted_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let listed: Vec<String> =
        names.by_ref().take(MOST_LISTED).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}
