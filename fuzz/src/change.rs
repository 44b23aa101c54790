//! A file before and after, and what a linter or a patch says of it. Lines of `%%` part the three.

use harness_core::change::{Change, Content, FileChange, Text, rewind};
use harness_core::detect::{Breach, Linter, Report, Surroundings};
use harness_core::edit::{Edit, Step};
use harness_core::event::{Action, Call, Event, Files};
use harness_core::judge::{Context, Memories, Rule, Scope, Violation, judge};
use harness_core::lock::Check;
use serde_json::json;

const PATH: &str = "src/a.py";
const RULE: &str = "no-at";

pub fn check(input: &[u8]) {
    let Content::Text(text) = Content::of(input) else { return };
    let mut parts = text.splitn(3, "%%\n").map(|part| part.replace(['\0', '\u{FEFF}'], ""));
    let [before, after, said] = [(); 3].map(|()| Content::text(parts.next().unwrap_or_default()));
    let [old, new, said] = [&before, &after, &said].map(|it| it.as_text().expect("it is text"));
    let change = Change::from_iter([FileChange::new(PATH, before.clone(), after.clone())]);
    check_diff(&change, old, new);
    check_waivers(&change, old, new);
    check_linter(&change, new, said);
    check_prediction(old, new, said);
}

fn check_diff(change: &Change, old: &Text, new: &Text) {
    let squeezed = |text: &str| String::from_iter(text.split_ascii_whitespace());
    assert_eq!(rewind(old, new, |_| false, |_| false), **new);
    assert_eq!(squeezed(&rewind(old, new, |_| true, |_| true)), squeezed(old));
    let (new_lines, known) = (change.new_lines(PATH), squeezed(old));
    for (number, line) in (1..).zip(new.lines()) {
        assert!(new_lines.contains(&number) || known.contains(&squeezed(line)), "{line:?} is new");
    }
    assert!(new_lines.is_sorted() && new_lines.iter().all(|it| *it <= new.lines().count()));

    let moved = Change::from_iter([
        FileChange::new("b", Content::Text(new.clone()), Content::Absent),
        FileChange::new(PATH, Content::Absent, Content::text(new.replace(' ', " \t"))),
    ]);
    assert!(moved.new_lines(PATH).is_empty(), "moving and indenting a file makes new lines");
}

/// What a rule forbids comes in only as a breach, or with a waiver that a person gets to see.
fn check_waivers(change: &Change, old: &str, new: &str) {
    let breaches = breaches(Check::Matcher(json!({ "content": "@" })), change, None);
    for Breach { line, .. } in &breaches {
        let text = line.and_then(|number| new.lines().nth(number - 1));
        assert!(text.is_some_and(|it| it.contains('@')), "line {line:?} is innocent");
    }
    if new.contains('@') && !old.contains('@') && breaches.is_empty() {
        assert!(change.new_waivers().iter().any(|it| it.rule == RULE), "it is excused unseen");
    }
}

/// A complaint names a line that exists, and no other output hides one about a new line.
fn check_linter(change: &Change, new: &str, output: &str) {
    let lint = |output: String| {
        let report = Report { output, ..Report::default() };
        breaches(Check::Run(json!({ "command": "lint" })), change, Some(report))
    };
    for Breach { path, line, .. } in lint(output.to_owned()) {
        assert_eq!(path.as_deref(), Some(PATH));
        assert!(new.is_empty() || line.is_none_or(|it| (1..=new.lines().count()).contains(&it)));
    }
    if let Some(line) = change.new_lines(PATH).pop().filter(|_| change.waived_rules().is_empty()) {
        let found = lint(format!("{output}\n{PATH}:{line}:1: wrong\n"));
        let is_it = |it: &Breach| it.line == Some(line) && it.message.as_deref() == Some("wrong");
        assert!(found.iter().any(is_it), "a complaint is lost");
    }
}

fn breaches(check: Check, change: &Change, report: Option<Report>) -> Vec<Breach> {
    let criterion = check.criterion().ok().flatten().expect("the rule is valid");
    let (scope, violation) = (&Scope::default(), Violation::Declared(&criterion));
    let rule = Rule { id: RULE, scope, violation, opportunity: None };
    let lint = &|_: &Linter, _: &[&str]| report.clone();
    let surroundings = Surroundings { lint, ..Surroundings::UNKNOWN };
    let (event, context) =
        (Event::effect(change.clone(), None), Context { surroundings, ..Context::UNKNOWN });
    judge(&rule, &event, &context, &mut Memories::default()).into_breaches()
}

/// Each way to write the edit predicts the same file.
fn check_prediction(old: &str, new: &str, patch: &str) {
    let marked = |mark: &str, text: &str| {
        String::from_iter(text.lines().flat_map(|line| [mark, line, "\n"]))
    };
    let (old, new) = (format!("{}end\n", marked("", old)), marked("", new));
    let predict = |steps: Vec<Step>| {
        let mut call = Call::new("edit".to_owned(), json!({}), Action::Edit, Vec::new());
        call.steps = steps;
        let change = call.predict(&OneFile(&old));
        change.files().find(|file| file.path() == PATH).map(|file| file.after().clone())
    };
    let envelope = |body: &str| {
        Step::of_envelope(&format!("*** Begin Patch\n*** Update File: {PATH}\n{body}*** End Patch"))
    };
    let of_edit = |edit| vec![Step::new(PATH, edit)];
    let unified = |diff: &str| Edit::of_hunks(diff).map(of_edit);
    [envelope(patch), unified(patch)].into_iter().flatten().for_each(|it| drop(predict(it)));

    let body = marked("-", &old) + &marked("+", &new);
    let header = format!("@@ -1,{} +1,{} @@", old.lines().count(), new.lines().count());
    let replace = Edit::Replace { old: old.clone(), new: new.clone(), is_everywhere: false };
    let ways = [envelope(&format!("@@\n{body}")), unified(&format!("{header}\n{body}"))];
    for steps in ways.into_iter().chain([Some(of_edit(replace))]) {
        assert_eq!(steps.and_then(&predict), Some(Content::text(&new)));
    }
}

/// A project with nothing but this text, at [`PATH`].
struct OneFile<'a>(&'a str);

impl Files for OneFile<'_> {
    fn read(&self, path: &str) -> Content {
        if path == PATH { Content::text(self.0) } else { Content::Absent }
    }

    fn in_folder(&self, folder: &str) -> Vec<String> {
        Vec::from_iter((folder == "src").then(|| PATH.to_owned()))
    }

    fn expand(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}
