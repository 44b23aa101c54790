//! Says what "it" is: "`a` is generated, so never edit it" becomes "…, so never edit `a`".

use super::clause::Polarity;
use super::phrases::PHRASES;
use super::reading::{has_span, is_span};

/// `clause` with its object, if it only refers to what stands `before` it.
pub(super) fn resolve(clause: &str, before: &str, polarity: Polarity) -> Option<String> {
    has_span(before).then_some(())?;
    let found = PHRASES.get("act_on_it").captures(clause)?;
    let (verb, pronoun) = (&found["verb"], found.name("pronoun").map_or("", |it| it.as_str()));
    let object = if polarity == Polarity::Demanded || PHRASES.says("act_on_a_command", verb) {
        (polarity != Polarity::Demanded || !pronoun.is_empty()).then_some(())?;
        PHRASES.get("only_list").captures(before)?["it"].to_owned()
    } else {
        antecedent(before, pronoun, verb.starts_with("be "))?
    };
    Some(format!("{verb} {object}{}", &found["rest"]))
}

/// The files that the words `before` a ban are about, if that is beyond doubt.
fn antecedent(mut before: &str, pronoun: &str, is_passive: bool) -> Option<String> {
    if let Some(found) = PHRASES.get("product").captures(before) {
        return Some(found["it"].to_owned());
    }
    // A passive with a subject of its own is about that.
    if is_passive && !PHRASES.says("no_subject", before) {
        before = before.rsplit([';', '|', '.']).next()?.rsplit(", and ").next()?.trim_start();
    }
    // "`a` is the source; `b` is generated from it, so never edit it" is about the second.
    let last = before.rsplit("; ").next().filter(|it| PHRASES.says("generated_subject", it));
    before = last.filter(|it| it.starts_with(is_span)).unwrap_or(before);
    let found = PHRASES.get("subject").captures(before).filter(|it| it.name("place").is_none())?;
    (!PHRASES.says("holds_sources", before)).then_some(())?;
    // A folder that only has generated files among others is not "the generated files".
    let is_all_generated = PHRASES.says("generated_subject", before);
    (is_all_generated || !pronoun.starts_with("generated")).then_some(())?;
    // "This file" is the file, but "them" may be a few things that it holds.
    Some(match pronoun {
        _ if PHRASES.says("file_pronoun", pronoun) => found["it"].to_owned(),
        "it" if PHRASES.says("no_singular", &found["noun"]) => found["it"].to_owned(),
        "them" | "these" if found["noun"].is_empty() && found["it"].chars().count() == 1 => {
            format!("everything in {}", &found["it"])
        }
        _ => format!("{}{}", &found["noun"], &found["it"]),
    })
}
