//! Which files some words stand for, and whether they mean all of a path or only a part of it.

use super::files::Files;
use super::home::Home;
use super::phrases::PHRASES;
use super::reading::Reading;

/// Whether `noun`, as in "never edit the `noun` `path`", means all of `path`.
///
/// If the statement or the path says that the files are generated, they fill any folder that is not a broad one.
pub(super) fn is_all_of(noun: &str, path: &str, is_generated: bool) -> bool {
    let noun = PHRASES.get("example_mark").replace(noun, "");
    if PHRASES.says("any_source", path) && !nouns(&noun).is_empty() {
        return false;
    }
    let is_generated = is_generated || PHRASES.says("generated_path", path);
    let Some(found) = PHRASES.get("things_in").captures(&noun) else {
        return !PHRASES.says("narrowing", &noun)
            && !PHRASES.says("no_name", &noun)
            && (nouns(&noun).is_empty()
                || is_generated
                || !PHRASES.get("common_name").is_match(path));
    };
    let (things, is_one_file) = (&found["things"], PHRASES.says("one_file", path));
    let Some(head) = nouns(things).pop() else {
        // "Everything in `a.json`" is a plural that has no files to stand for.
        return !is_one_file;
    };
    !is_one_file
        && !PHRASES.says("broad_path", path)
        && !PHRASES.says("narrowing", things)
        && !PHRASES.says("part_of_a_file", &head)
        && (is_generated || fills(&head, path))
}

/// The files whose change `words` speak of: none for any change, and `None` if they cannot be told.
///
/// Of "`a` or the public API", the first is enough.
pub(super) fn changed_files(words: &str, reading: &Reading, home: Home) -> Option<Vec<Files>> {
    let words = PHRASES.get("list_of_paths").replace_all(words, |found: &regex_lite::Captures| {
        String::from_iter(found[0].chars().filter(|it| !it.is_ascii()))
    });
    let parts = Vec::from_iter(PHRASES.get("joined").split(&words));
    let told = Vec::from_iter(parts.iter().map(|part| files_of(part, reading, home)));
    // In "code or docs", the code is any.
    if parts.len() > 1 && parts.iter().any(|it| PHRASES.says("any_code", it)) {
        return Some(Vec::new());
    } else if told.iter().all(Option::is_some) {
        return Some(told.into_iter().flatten().flatten().collect());
    }
    // In "Rust or Python bindings" the first word has no noun of its own, and "and" may add a condition.
    let shares_a_noun = parts.last().is_some_and(|it| nouns(it).len() > 1);
    let stands_alone = |part: &str| !shares_a_noun || PHRASES.says("whole_phrase", part);
    let kept = parts.iter().zip(told).filter(|(part, _)| stands_alone(part));
    let files = Vec::from_iter(kept.filter_map(|(_, it)| it).flatten());
    (!files.is_empty() && !PHRASES.says("further_condition", &words)).then_some(files)
}

/// Whether `words` speak only of adding something, which is then a new file.
pub(super) fn is_addition(words: &str) -> bool {
    PHRASES.says("adding", words) && !PHRASES.says("not_only_adding", words)
}

fn files_of(words: &str, reading: &Reading, home: Home) -> Option<Vec<Files>> {
    let (paths, nouns) = (Vec::from_iter(reading.spans_in(words)), nouns(words));
    if paths.is_empty() {
        (!PHRASES.says("points_back", words)).then_some(())?;
        return match nouns.is_empty() {
            true => Some(Vec::new()),
            false => Some(vec![home.topic(&nouns.join(" "))?]),
        };
    }
    // "The models in `db/`" are that folder, but "the public types in `net/`" are not.
    let is_whole = |path: &&str| {
        nouns.is_empty()
            || !PHRASES.says("broad_path", path)
                && !PHRASES.says("some_of_them", words)
                && !PHRASES.says("one_thing_in", words)
    };
    let files = paths.into_iter().filter(is_whole).filter_map(|it| home.files(it));
    Some(Vec::from_iter(files)).filter(|it| !it.is_empty())
}

/// Whether the things that `noun` names are all that `path` holds.
fn fills(noun: &str, path: &str) -> bool {
    PHRASES.says("whole_noun", noun)
        || noun.len() > 1 && path.to_lowercase().contains(noun.trim_end_matches('s'))
}

/// Those of `words` that say which files are meant.
fn nouns(words: &str) -> Vec<String> {
    let rest = PHRASES.get("empty_word").replace_all(words, " ");
    let nouns = rest.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    nouns.map(str::to_owned).collect()
}
