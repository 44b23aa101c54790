//! A demand to do a job in one way, which rules out the others: rival tools, or a run without a flag.

use super::clause::{Clause, Polarity};
use super::commands::Proviso;
use super::hedges::{self, Hedge};
use super::interpreter::{Draft, Interpreter};
use super::phrases::PHRASES;
use super::substitutes::wrapped_by;

pub(super) fn draft(of: &Interpreter, clause: &Clause) -> Option<Draft> {
    let text = &clause.text;
    let spans = Vec::from_iter(of.reading.spans_in(text));
    let first = *spans.first()?;
    let is_other_demand = PHRASES.says("must_pass", text) || PHRASES.says("whole_run", text);
    (PHRASES.says("one_way", text) && !is_other_demand).then_some(())?;
    let insists = PHRASES.says("insists", text);
    // A sentence that names the rivals itself means no others.
    let names_rivals = of.reading.clauses.iter().any(|it| it.polarity == Polarity::Rejected);
    let name = first.split('<').next()?.trim_end_matches([' ', '.']).to_lowercase();
    let flagged = PHRASES.get("flagged").captures(first);
    let (flags, others): (Vec<&str>, Vec<_>) = spans.iter().partition(|it| it.starts_with('-'));
    let flags = flags.iter().flat_map(|it| it.split(' ')).filter(|it| it.starts_with('-'));
    let flags = Vec::from_iter(flags);

    let (rivals, without) = if let Some(rivals) = PHRASES.rivals.get(&name) {
        // "Use `uv` or `pip`" chooses neither.
        let is_rival = |span: &&str| rivals.iter().any(|it| it.split(' ').next() == Some(span));
        (!spans.iter().any(is_rival) && !PHRASES.says("possessive", text)).then_some(())?;
        (rivals.iter().map(String::as_str).collect(), Vec::new())
    } else if names_rivals || !insists && !PHRASES.says("habitual_flag", &of.reading.spelled(text))
    {
        return None;
    } else if let Some(parts) = flagged.filter(|_| !PHRASES.says("optional_flag", first)) {
        (vec![parts.get(1)?.as_str()], vec![parts.get(2)?.as_str()])
    } else if flags.is_empty() {
        (wrapped_by(first, of.home), flags)
    } else if others.is_empty() {
        (takers(&flags, text, of), flags)
    } else {
        (others, flags)
    };
    let place = PHRASES.get("place").find(text).map_or("", |it| it.as_str());
    let is_manager = PHRASES.says("package_manager", &name);
    let hedge = hedges::in_a_choice(&text.replacen(place, "", 1), &spans.concat(), is_manager);
    let mut draft = of.draft(clause, hedge, place).filter(|it| it.hedge == Hedge::None)?;
    let proviso = Proviso { without, ..Proviso::default() };
    let rivals = rivals.into_iter().filter_map(|it| of.command(it, false));
    draft.checks.extend(rivals.filter_map(|it| of.ban(&it, &proviso, Hedge::None)));
    Some(draft)
}

/// The commands that `words` demand `flags` for without naming them: those that the files never show without.
fn takers<'a>(flags: &[&str], words: &str, of: &'a Interpreter) -> Vec<&'a str> {
    let lines = &of.allowed.lines;
    let has_flags = |line: &str| flags.iter().all(|flag| line.split(' ').any(|it| it == *flag));
    let flagged = lines.iter().filter(|it| has_flags(it) && !PHRASES.says("optional_flag", it));
    let mut commands = Vec::from_iter(flagged.filter_map(|it| Some(it.split_once(" -")?.0)));
    // Only Go's own tool takes long flags with one dash.
    let is_for_go =
        of.home.has_file("go.mod") && flags.iter().all(|it| PHRASES.says("go_test_flag", it));
    commands.extend((is_for_go && words.contains("test")).then_some("go test"));
    commands.sort_unstable();
    commands.dedup();
    let words = PHRASES.get("gives_a_flag").replace_all(words, " $1");
    commands.retain(|command| {
        !PHRASES.says("for_a_case", &words)
            && (command.contains("test") || !words.contains("test"))
            && hedges::is_plain(&words, command)
            && lines.iter().filter(|it| it.starts_with(command)).all(|it| has_flags(it))
    });
    commands
}
