//! Tells the model of each stance that differs from its instructions, so that no installed file need change.

use std::collections::BTreeMap;

use super::Opinions;
use crate::coordinator::opinion::Ruling;
use crate::coordinator::situation::Situation;
use crate::port::Moment;

pub(super) fn tell(situation: &Situation) -> Opinions {
    let (moment, record) = (situation.hook.moment, &situation.record);
    let facts = &situation.project.enforcement.facts;
    let is_varied =
        |axis: &str| facts.experiments.iter().any(|it| it.stance.as_deref() == Some(axis));
    let rendered = |axis: &str| facts.rendered.get(axis).filter(|_| !is_varied(axis));
    // A new, cleared or compacted context, and a subagent's, hold the instructions and nothing that was told since.
    let told = Some(&record.told).filter(|_| moment == Moment::Prompt);
    let believed = |axis: &str| told.and_then(|told| told.get(axis)).or(rendered(axis));
    let changed =
        situation.stances.iter().filter(|(axis, choice)| believed(axis) != Some(&choice.variant));
    let changed: BTreeMap<String, String> =
        changed.map(|(axis, choice)| (axis.to_owned(), choice.variant.clone())).collect();

    let starts_afresh =
        moment == Moment::SessionStart && !(record.told.is_empty() && record.stances.is_empty());
    if starts_afresh || (moment != Moment::SubagentStart && !changed.is_empty()) {
        // Failing to remember costs a repeat at the next prompt, and nothing else.
        let _ = situation.session.update(|stored| {
            stored.stances.extend(record.stances.clone());
            stored.told =
                told.cloned().unwrap_or_default().into_iter().chain(changed.clone()).collect();
        });
    }
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    let variants = &situation.details()?.variants;
    let mut text =
        "For this session, each stance below replaces any of the same name in your instructions."
            .to_owned();
    for (axis, variant) in &changed {
        let behaviour = variants.get(&(axis.clone(), variant.clone())).map_or("", String::as_str);
        text += &format!("\n\n## {axis}: {variant}\n{behaviour}");
    }
    let chosen: Vec<String> =
        changed.iter().map(|(axis, variant)| format!("{axis}={variant}")).collect();
    Ok(vec![Ruling::Context(text).by("session-stances").because(chosen.join(" "))])
}
