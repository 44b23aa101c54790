//! What a step makes due: a command to run, a file to update, or a document to read.

use super::check::Check;
use super::clause::Polarity;
use super::files::{self, Files};
use super::hedges::{self, Hedge};
use super::interpreter::Interpreter;
use super::nouns::{changed_files, is_addition};
use super::occasions::Occasion;
use super::phrases::PHRASES;
use super::reading::has_span;
use super::runs;
use super::setting::LONGEST_TITLE;
use super::steps::{Step, steps};
use super::substitutes::{parts, substitutes};

/// More commands in one step are a list of what there is.
const MOST_COMMANDS: usize = 8;

struct Duty<'a> {
    of: &'a Interpreter<'a, 'a>,
    step: &'a Step,
    /// The files whose change its occasions name, if any.
    changed: Option<Files>,
    /// Whether that change is a new file.
    is_addition: bool,
}

pub(super) fn duties(of: &Interpreter) -> Vec<Check> {
    if !has_span(&of.reading.masked) || hedges::has_exception(of.reading, of.statement) {
        return Vec::new();
    }
    let checks = |step: &Step| {
        let duty = Duty::new(of, step)?;
        let found =
            [duty.runs(), duty.runs_first(), duty.runs_at_start(), duty.updates(), duty.reads()];
        Some(Vec::from_iter(found.into_iter().flatten().flatten()))
            .filter(|it| !it.is_empty() && duty.stands_free())
    };
    steps(of.reading).iter().filter_map(checks).flatten().collect()
}

/// The folder whose own instructions `step` says to read, if that is what it names: "the OpenFeature code".
fn guided(of: &Interpreter, step: &Step) -> Option<Files> {
    let spans = Vec::from_iter(of.reading.spans_in(&step.text));
    let [document] = spans[..] else { return None };
    let folder =
        document.strip_suffix("/AGENTS.md").filter(|_| PHRASES.says("read", &step.text))?;
    let name = folder.rsplit('/').next()?.replace(['_', '-'], "");
    step.occasions.iter().find(|it| it.what.replace([' ', '-'], "").contains(&name))?;
    of.home.files(&format!("./{folder}/"))
}

impl<'a> Duty<'a> {
    /// `None` if it follows a change whose files cannot be told.
    fn new(of: &'a Interpreter, step: &'a Step) -> Option<Duty<'a>> {
        let named = PHRASES.get("on_changed_files").captures(&step.context);
        let named = named.and_then(|it| it.iter().skip(1).flatten().next()).map(|it| it.as_str());
        let words = Vec::from_iter(step.occasions.iter().map(|it| &*it.what).chain(named));
        let changed = words.iter().map(|it| changed_files(it, of.reading, of.home));
        let changed =
            changed.collect::<Option<Vec<_>>>().or_else(|| Some(vec![vec![guided(of, step)?]]))?;
        let changed = Files::union(changed.concat());
        Some(Duty { of, step, changed, is_addition: words.iter().any(|it| is_addition(it)) })
    }

    fn any(&self, test: impl Fn(&Occasion) -> bool) -> bool {
        self.step.occasions.iter().any(test)
    }

    /// The moments that its occasions name.
    fn due(&self) -> Vec<&'static str> {
        let all = ["commit", "push", "stop"].into_iter();
        all.filter(|due| self.any(|it| it.due.contains(due))).collect()
    }

    /// Whether nothing above it ties it to some cases. One that names its own files needs no more.
    fn stands_free(&self) -> bool {
        let Interpreter { reading, statement, .. } = self.of;
        let mut above = statement.headings.iter().skip(1).chain(&statement.intros);
        // "After edits: `a`" in the middle of a paragraph is about that paragraph's edits.
        let is_terse = !statement.earlier.is_empty() && PHRASES.says("terse_duty", &self.step.text);
        self.changed.is_some()
            || !is_terse
                && !hedges::is_under_a_case(reading, statement)
                && !above.any(|it| PHRASES.says("procedure", it))
    }

    /// When its commands are due, if they are demanded at all.
    fn moments(&self) -> Option<Vec<&'static str>> {
        let (Step { text, context, occasions }, reading) = (self.step, self.of.reading);
        let spans = String::from_iter(reading.spans_in(text));
        // With no occasion named, the work has to pass before it leaves the machine.
        if occasions.is_empty() {
            PHRASES.says("habit", context).then_some(())?;
            // "Always run `a`, not `b`" says how, and not when.
            let is_manner = reading.clauses.iter().any(|it| it.polarity == Polarity::Rejected)
                || PHRASES.says("manner", context)
                || PHRASES.says("blank", &spans);
            let words = PHRASES.get("words_of_a_habit").replace_all(context, " ");
            return (!is_manner && hedges::among(&words, &spans) == Hedge::None)
                .then(|| vec!["push"]);
        }
        let words = PHRASES.get("purpose").replace_all(context, "$1");
        let words = hedges::without_idle_phrases(&words, &spans);
        (PHRASES.says("demand", context) && !PHRASES.says("for_a_case", &words)).then_some(())?;
        let after_a_change = if PHRASES.says("must_pass", context) { "push" } else { "stop" };
        let follows = self.any(|it| it.follows_a_change) && !self.any(|it| !it.later.is_empty());
        Some(self.due()).filter(|it| !it.is_empty()).or(follows.then(|| vec![after_a_change]))
    }

    fn runs(&self) -> Option<Vec<Check>> {
        let (Step { text, context, .. }, reading) = (self.step, self.of.reading);
        let due = self.moments()?;
        (self.changed.is_some() || !PHRASES.says("writes_with", text)).then_some(())?;
        let named = PHRASES.get("named_command").captures_iter(text).find(|it| {
            let word = it.name("word").map_or("", |it| it.as_str());
            it.name("next").is_none() && !PHRASES.says("not_run", word)
        });
        let named = named?.name("it")?.as_str();
        let targets = reading.endorsed(named);
        let mut lines = Vec::from_iter(targets.iter().flat_map(|it| it.split("&&")).map(str::trim));
        let is_choice = PHRASES.says("alternative", named);
        (lines.len() <= MOST_COMMANDS && (!is_choice || lines.len() == targets.len()))
            .then_some(())?;
        let place = PHRASES.get("duty_place").find(context).map_or("", |it| it.as_str());
        let place = reading.spans_in(place).find(|it| !it.contains(' '));
        let armed_by = match lines.iter().find_map(|it| it.strip_prefix("cd ")).or(place) {
            Some(folder) if self.changed.is_none() => {
                self.of.home.files(&format!("{}/", folder.trim_end_matches('/')))?
            }
            _ => self.files()?,
        };
        lines.retain(|it| !PHRASES.says("task_runner", it) || !PHRASES.says("its_tasks", text));
        // The step after an edit is due in every case for a generator alone.
        lines.retain(|it| {
            !PHRASES.says("follows_an_edit", context) || PHRASES.says("generates", it)
        });
        // Only a change to certain files, such as a manifest, calls for an installation.
        lines.retain(|it| self.changed.is_some() || !PHRASES.says("sets_up", it));
        // "Regenerate it after changes" is about the changes that its section is about.
        if self.due().is_empty() && self.changed.is_none() {
            let must_pass = PHRASES.says("must_pass", context);
            let verifies =
                |it| PHRASES.says("verifies", &PHRASES.get("trimmings").replace_all(it, ""));
            lines.retain(|it| (must_pass || verifies(it)) && !PHRASES.says("regenerates", it));
        }
        let duties = |choices: &[&str]| {
            let checked = self.of.home.checked_by(choices[0]).and_then(|it| match &self.changed {
                _ if armed_by.is_everything() => Some(it),
                Some(_) => None,
                None => it.within(&armed_by),
            });
            let others = substitutes(choices[0], &self.of.allowed.lines, self.of.home);
            let others = Vec::from_iter(others.iter().map(String::as_str));
            let armed_by = checked.as_ref().unwrap_or(&armed_by);
            let duty =
                |others: &[&str]| runs::duty(choices, others, armed_by, self.is_addition, &due);
            // A command that only runs others is met once each of those has run.
            let parts = parts(choices[0], &self.of.statement.text, &self.of.allowed.lines);
            match parts.filter(|_| lines.len() == 1) {
                Some(parts) => Vec::from_iter(
                    parts.iter().filter_map(|it| duty(&[&others[..], &[*it]].concat())),
                ),
                None => Vec::from_iter(duty(&others)),
            }
        };
        Some(
            lines.chunks(if is_choice { lines.len().max(1) } else { 1 }).flat_map(duties).collect(),
        )
    }

    /// "Build before you test."
    fn runs_first(&self) -> Option<Vec<Check>> {
        let words = &self.step.occasions.iter().find(|it| !it.later.is_empty())?.later;
        (PHRASES.says("demand", &self.step.context) && self.of.from.paths.is_empty())
            .then_some(())?;
        let mut later = Vec::from_iter(self.of.reading.spans_in(words));
        if let Some(job) = PHRASES.get("job").captures(words) {
            let is_job = |line: &&&str| job[1].split(' ').all(|word| line.contains(word));
            later.extend(self.of.allowed.lines.iter().filter(is_job));
        }
        let first = self.of.reading.spans_in(&self.step.text).next()?;
        Some(Vec::from_iter(runs::run_first(first, &later, &self.files()?)))
    }

    /// "Always pull before you change anything."
    fn runs_at_start(&self) -> Option<Vec<Check>> {
        let is_before_a_change =
            self.any(|it| it.is_for_reading && !it.follows_a_change && it.due.is_empty());
        let order = PHRASES.get("firm_run").find(&self.step.text).filter(|_| is_before_a_change)?;
        let line = self.of.reading.spans_in(order.as_str()).next()?;
        (!PHRASES.says("sets_up", line) && !PHRASES.says("for_people", line)).then_some(())?;
        Some(Vec::from_iter(runs::run_at_start(line, &self.files()?)))
    }

    fn updates(&self) -> Option<Vec<Check>> {
        let found = PHRASES.get("update").captures(&self.step.text)?;
        (!PHRASES.says("for_a_case", &self.step.text)).then_some(())?;
        let mut targets = self.of.reading.endorsed(&found["it"]);
        let mut due = self.due();
        if self.changed.is_none() {
            // Any other file is updated only where the work calls for it.
            let is_due = !self.step.occasions.is_empty() || self.step.text.starts_with("always ");
            targets.retain(|it| is_due && PHRASES.says("changelog", it));
            due.retain(|it| *it != "stop");
            due.extend(due.is_empty().then_some("push"));
        } else if due.is_empty() {
            self.any(|it| it.follows_a_change).then(|| due.push("stop"))?;
        }
        (!targets.is_empty() && !PHRASES.says("alternative", &found["it"])).then_some(())?;
        Some(files::updates(&targets, &self.files()?, self.is_addition, &due, self.of.home))
    }

    fn reads(&self) -> Option<Vec<Check>> {
        let Interpreter { reading, statement, from, home, .. } = self.of;
        let Step { text, context, occasions } = self.step;
        let mut documents = reading.endorsed(text);
        // A runtime loads what `@` names with no call that the hook sees.
        documents
            .retain(|it| PHRASES.says("document", it) && !from.text.contains(&format!("@{it}")));
        // To follow a template, one has to read it.
        let template = documents.iter().find(|it| PHRASES.says("pr_template", it));
        if let Some(template) = template.filter(|_| PHRASES.says("follows", text)) {
            return Some(files::reads_first(&[template], None, false, *home));
        }
        // An item of a list takes its verb from the line above.
        let order =
            if context.contains('▸') && PHRASES.says("bare", text) { context } else { text };
        (PHRASES.says("read", order) && !PHRASES.says("one_of_many", order)).then_some(())?;
        if occasions.is_empty() {
            // With no occasion named, only a guide to all work is due before any change.
            let mut above = statement.headings.iter().chain(&statement.intros);
            let is_errand =
                PHRASES.says("look_up", context) || above.any(|it| PHRASES.says("one_errand", it));
            let is_first = PHRASES.says("read_first", context);
            documents.retain(|it| !is_errand && (is_first || PHRASES.says("general_guide", it)));
        }
        let occasion = occasions.iter().find(|it| it.is_for_reading);
        (occasions.is_empty() || occasion.is_some()).then_some(())?;
        let changed =
            if occasion.is_some_and(|it| !it.due.is_empty()) { None } else { Some(self.files()?) };
        Some(files::reads_first(&documents, changed.as_ref(), self.is_addition, *home))
    }

    fn files(&self) -> Option<Files> {
        let Interpreter { statement, home, .. } = self.of;
        self.changed.clone().or_else(|| {
            // Under a file's name, "after editing" is about that file.
            let heading = statement.headings.last().map_or("", |it| it.trim_matches('`'));
            let is_about_it = self.any(|it| it.follows_a_change) && home.has_file(heading);
            if is_about_it { home.files(heading) } else { files_of_section(self.of) }
        })
    }
}

/// The files of the language or the part that a label or the heading names; else all but prose.
pub(super) fn files_of_section(of: &Interpreter) -> Option<Files> {
    let Interpreter { reading, statement, home, .. } = of;
    let label = PHRASES.get("duty_label").find(reading.masked.rsplit(" ▸ ").next()?);
    let above = statement.intros.iter().rev().filter(|it| it.len() < LONGEST_TITLE);
    let titles = above.chain(statement.headings.iter().skip(1).rev()).map(|it| it.to_lowercase());
    for title in label.map(|it| it.as_str().to_owned()).into_iter().chain(titles) {
        let topics = PHRASES.get("duty_topic").find_iter(&title).map(|it| it.as_str());
        let topics = Vec::from_iter(topics);
        if !topics.is_empty() {
            let files = |it| if home.is_area(it) { home.kind("not_prose") } else { home.topic(it) };
            return Files::union(topics.into_iter().filter_map(files).collect());
        }
    }
    home.kind("not_prose")
}
