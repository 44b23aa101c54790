//! What a statement inherits from the comment, the line or the heading above it: a negation or an occasion.

use std::collections::HashMap;

use super::phrases::PHRASES;
use super::reading::Reading;
use super::statements::{Form, Statement};

/// A longer list is not the end of a sentence that does not point at it.
const MOST_UNANNOUNCED: usize = 5;

/// A longer item with no command says more than "run the tests".
const LONGEST_JOB: usize = 60;

/// What each lead of a text says. All the items of a list share one, and reading it is slow.
#[derive(Default)]
pub(super) struct Leads(HashMap<String, Option<String>>);

impl Leads {
    /// `lead` in plain words, if it can pass anything on.
    fn spoken(&mut self, lead: &str) -> Option<&str> {
        let read =
            || PHRASES.says("lead_cue", lead).then(|| PHRASES.reworded(&Reading::of(lead).masked));
        self.0.entry(lead.to_owned()).or_insert_with(read).as_deref()
    }
}

/// The ways to read `statement`, of the file `file_name`: as the end of what introduces it, and by itself.
pub(super) fn readings(statement: &Statement, file_name: &str, known: &mut Leads) -> Vec<Reading> {
    let text = &statement.text;
    let own = match &statement.form {
        Form::Code { is_shell: false, .. } => return Vec::new(),
        Form::Code { code, comment, .. } if comment.is_empty() => format!("`{code}`"),
        Form::Code { code, comment, .. } => format!("`{code}` | {comment}"),
        // Most sentences are neither about code nor firm, and reading one is slow.
        Form::Sentence if !text.contains('`') && !PHRASES.says("cue", text) => return Vec::new(),
        // A runtime's own file that only points at the shared one.
        _ if PHRASES.says("runtime_file", file_name) && text.contains("AGENTS.md") => {
            PHRASES.get("own_file").replace_all(text, format!("$1 `./{file_name}`")).into_owned()
        }
        _ => text.clone(),
    };
    let read = |quote: String, whole: &str| {
        let mut reading = Reading::of(whole);
        reading.quote = quote;
        reading
    };
    let led = |lead: &str, start: &str| read(format!("{lead}\n{text}"), &format!("{start} {own}"));
    let duty = |mut reading: Reading| {
        reading.is_only_duty = true;
        reading
    };
    let mut readings = vec![read(text.clone(), &own)];
    let is_listed = statement.form != Form::Sentence;
    let mut is_open = own.contains('`')
        || own.contains(".md)")
        || own.len() < LONGEST_JOB && PHRASES.says("job_demand", &own);
    for (distance, lead) in leads(statement).into_iter().enumerate() {
        if let Some(spoken) = known.spoken(lead) {
            let is_near = is_listed && distance <= usize::from(statement.is_commented);
            // Under "Don't", "use `a` instead of `b`" must not be read by itself.
            if let Some(found) = PHRASES.get("bad_lead").captures(spoken).filter(|_| is_near) {
                let never = format!("never {}", found.name("verb").map_or("", |it| it.as_str()));
                // A bad example of code or prose forbids none of the commands that it shows.
                let stands_alone =
                    statement.is_illustration || PHRASES.says("negative_start", &own);
                return if stands_alone { readings } else { vec![led(lead, &never)] };
            }
            if is_near && PHRASES.says("ask_lead", spoken) {
                readings.insert(0, led(lead, "ask before"));
            } else if is_listed && PHRASES.says("edit_lead", spoken) {
                let is_asked = PHRASES.says("unasked", spoken);
                let start = if is_asked { "ask before editing" } else { "never edit" };
                readings.insert(0, led(lead, start));
            } else if is_near
                && (PHRASES.says("always_lead", spoken)
                    || PHRASES.says("firm_lead", spoken) && PHRASES.says("order", text))
            {
                readings.push(led(lead, "always"));
            } else if is_near && PHRASES.says("awaits_files", lead) && lead.contains('`') {
                readings.push(duty(led(lead, lead.trim_end_matches([':', '*']))));
            } else if is_open
                && PHRASES.says("occasion_cue", spoken)
                && !PHRASES.says("lead_of_its_own", lead)
                && !is_apart(lead, statement)
            {
                readings.push(duty(led(lead, &format!("{lead} ▸"))));
            }
        }
        // An occasion does not reach past a line that has a case or a command of its own.
        is_open = is_open
            && !PHRASES.says(
                "closed_lead",
                &PHRASES.get("idle_in_a_lead").replace_all(&lead.to_lowercase(), ""),
            );
    }
    if statement.form == Form::Item && PHRASES.says("edit_step", &statement.step_before) {
        let step = &statement.step_before;
        readings.push(duty(led(step, &format!("{}, then", step.trim_end_matches('.')))));
    }
    readings
}

/// Whether `lead` is a sentence that only happens to stand above the long list of `statement`.
fn is_apart(lead: &str, statement: &Statement) -> bool {
    statement.entries > MOST_UNANNOUNCED
        && lead.trim_end_matches('*').ends_with('.')
        && statement.intros.first().is_some_and(|it| it == lead)
        && !PHRASES.says("points_ahead", lead)
}

/// What may introduce `statement`, nearest first.
fn leads(statement: &Statement) -> Vec<&str> {
    if let Form::Cell { column } = &statement.form {
        return vec![column];
    }
    let is_listed = statement.form != Form::Sentence;
    if !is_listed && !statement.opens_section && !PHRASES.says("order", &statement.text) {
        return Vec::new();
    }
    let mut headings = statement.headings.iter().rev();
    let nearest = headings.next();
    // "Lint" under "Before committing" only names a step.
    let above =
        headings.next().filter(|_| nearest.is_some_and(|it| PHRASES.says("step_title", it)));
    let intros = statement.intros.iter().rev().filter(|it| is_listed || !it.is_empty());
    let all = intros.chain(nearest).chain(above).map(String::as_str);
    // A second block of code has nothing to introduce it.
    all.take_while(|it| !it.is_empty()).collect()
}
