//! Cuts what a sentence demands into steps, and gives each the occasions and the hedges that bear on it.

use super::clause::{Clause, Polarity};
use super::hedges::without_idle_phrases;
use super::occasions::{MARK, Occasion, occasions};
use super::phrases::PHRASES;
use super::reading::{Reading, has_span, is_in_brackets, is_span};

/// One thing to do, which no hedge weakens.
pub(super) struct Step {
    /// Its words, with a mark for each of its own occasions.
    pub(super) text: String,
    /// Those and the words around them that name nothing else to do.
    pub(super) context: String,
    pub(super) occasions: Vec<Occasion>,
}

/// The words between two commas or "and"s.
struct Part<'a> {
    clause: &'a Clause,
    text: String,
    occasions: Vec<Occasion>,
    has_command: bool,
    /// Whether it belongs to the line above a list.
    is_lead: bool,
}

pub(super) fn steps(reading: &Reading) -> Vec<Step> {
    let demanded = reading.clauses.iter().filter(|it| it.polarity == Polarity::Demanded);
    let parts = Vec::from_iter(demanded.flat_map(|it| parts(it, reading)));
    let own = (0..parts.len()).filter(|it| has_span(&parts[*it].text) && !parts[*it].is_lead);
    own.filter_map(|index| step(&parts, index, reading)).collect()
}

fn parts<'a>(clause: &'a Clause, reading: &Reading) -> Vec<Part<'a>> {
    let (text, mut occasions) = occasions(&clause.text, reading);
    let joints = PHRASES.get("next_step").find_iter(&text).filter(|joint| {
        let (before, after) =
            (&text[..joint.start()], text[joint.end()..].trim_start_matches("or "));
        let is_in_list = before.ends_with(is_span) && after.starts_with(is_span);
        (!is_in_list || PHRASES.says("own_case", after)) && !is_in_brackets(before)
    });
    let (mut start, is_lead) = (0, text.contains('▸') || clause.after.contains('▸'));
    let ends = joints.map(|it| (it.start(), it.end())).chain([(text.len(), text.len())]);
    let part = |(end, next)| {
        let text = text[std::mem::replace(&mut start, next)..end].to_owned();
        let count = text.matches(MARK).count().min(occasions.len());
        let has_command = reading.spans_in(&text).any(|it| it.contains(' '));
        Part { clause, occasions: occasions.drain(..count).collect(), text, has_command, is_lead }
    };
    ends.map(part).collect()
}

/// The part at `index` as a step, unless it is hedged.
fn step(parts: &[Part], index: usize, reading: &Reading) -> Option<Step> {
    let (own, is_item) = (&parts[index], parts[0].is_lead);
    let is_own_clause = |it: &Part| std::ptr::eq(it.clause, own.clause);
    // Another clause that names a command has its own occasions and hedges.
    let is_near = |it: &&Part| is_own_clause(it) || !it.has_command;
    let earlier = Vec::from_iter(parts[..index].iter().rev().take_while(is_near));
    let later = Vec::from_iter(parts[index + 1..].iter().take_while(is_near));

    // An occasion in front holds for every step, and one behind for those that have none.
    let mut bearing = Vec::from_iter(earlier.iter().copied().filter(|it| !it.has_command));
    bearing.push(own);
    let is_alone = bearing.iter().all(|it| it.occasions.is_empty());
    let has_moment = |part: &Part| part.occasions.iter().any(|it| !it.due.is_empty());
    // In "run `a`, and if Go changed, `b`", the condition is that of the second step alone.
    let leads_next = |(index, it): &(usize, &&Part)| {
        it.text.chars().eq([MARK])
            && !has_moment(it)
            && later.get(index + 1).is_some_and(|it| it.has_command)
    };
    let behind = later.iter().enumerate().filter(|it| !leads_next(it)).map(|(_, it)| it);
    let behind = behind.filter(|it| is_own_clause(it) || PHRASES.says("about_it", &it.text));
    let shared = behind.chain(&earlier).find(|it| !it.occasions.is_empty());
    // In "after changing `a`, run `b` and `c` before committing", the moment is that of both.
    let lacks_moment = !bearing.iter().copied().any(has_moment);
    let is_shared = |it: &&&Part| is_alone || !it.has_command || lacks_moment && has_moment(it);
    bearing.extend(shared.filter(is_shared).filter(|_| own.occasions.is_empty()));
    // What follows a bare command describes it.
    let is_bare = !is_item && PHRASES.says("bare", &own.text);
    let describes = |it: &Part| !it.has_command && (is_bare || PHRASES.says("outcome", &it.text));
    bearing.extend(later.iter().filter(|it| describes(it)));

    let subject = String::from_iter(reading.spans_in(&own.text));
    let has = |name: &str, part: &Part| {
        let words = PHRASES.get("purpose").replace_all(&part.text, "$1");
        PHRASES.says(name, &without_idle_phrases(&words, &subject))
    };
    let is_weak = |it: &&Part| {
        has(if is_own_clause(it) || it.is_lead { "weak_duty" } else { "condition" }, it)
    };
    let takes_back = |it: &Part| match is_own_clause(it) {
        true => PHRASES.says("starts_case", &it.text) && has("weak_duty", it),
        false if is_item && has("weak_item", it) => true,
        false => PHRASES.says("exception_after", &format!("| {}", it.text)),
    };
    // An item's comment is about it, even if that names a command.
    let comment = parts.get(index + 1).filter(|it| is_item && !PHRASES.says("bare", &it.text));
    // In "CI runs `a` and `b` on every push", the verb of the first is that of the second.
    let is_described = own.text.starts_with(is_span)
        && earlier.iter().any(|it| is_own_clause(it) && PHRASES.says("describes_a_run", &it.text));
    let is_hedged = is_described
        || has("one_of_many", own)
        || bearing.iter().any(|it| is_weak(it) || PHRASES.says("fronted_case", &it.text))
        || later.iter().copied().chain(comment).any(takes_back);
    let occasions = bearing.iter().flat_map(|it| it.occasions.clone()).collect();
    // "Run `a`, then `b`" has one verb.
    bearing.extend(earlier.iter().filter(|it| it.has_command));
    let context = Vec::from_iter(bearing.iter().map(|it| it.text.as_str())).join(", ");
    (!is_hedged).then(|| Step { text: own.text.clone(), context, occasions })
}
