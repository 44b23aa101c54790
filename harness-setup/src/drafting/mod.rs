//! Drafts a rule for each statement of an instruction file that a detector can check.
//!
//! `statements` cuts the text up, and `leads` joins each `reading` to what introduces it. No wording is matched as a
//! whole. A few signals decide, whose words are in `phrases.toml`: the polarity of a `clause`, the shape of its code
//! spans, the verb before a path, its `occasions`, and its `hedges`. From them `bans`, `unnamed`, `ways`, `duties`
//! and `jobs` draft, unless there is a hedge. `nouns`, `setting` and `home` tell which files are meant, and
//! `substitutes` which commands. `commands`, `runs` and `files` build the detectors, and `interpreter` keeps the safe
//! ones. Nothing here writes a file.

mod bans;
mod check;
mod clause;
mod commands;
mod coordination;
mod duties;
mod files;
mod hedges;
mod home;
mod interpreter;
mod jobs;
mod leads;
mod nouns;
mod occasions;
mod permissions;
mod phrases;
mod reading;
mod reference;
mod runs;
mod setting;
mod statements;
mod steps;
mod substitutes;
mod unnamed;
mod ways;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use harness_core::model::Enforce;
use harness_core::secret;

pub(crate) use self::check::Check;
use self::commands::Allowed;
use self::home::Home;
use self::interpreter::Interpreter;
use self::leads::Leads;
use self::permissions::Permissions;
use self::phrases::PHRASES;
use self::reading::Reading;
use self::statements::{Form, Statement, statements};

/// A longer sentence describes; it does not demand.
const LONGEST_STATEMENT: usize = 600;

/// One hand-written text.
pub(crate) struct Instructions {
    /// The file, relative to the project.
    pub(crate) path: String,
    /// The folder that it is about; empty for the whole project.
    pub(crate) directory: String,
    /// The globs of the files that it is about, if it names any.
    pub(crate) paths: Vec<String>,
    pub(crate) text: String,
}

/// A firm statement, and the detectors that check it, which may be none.
pub(crate) struct Demand<'a> {
    pub(crate) from: &'a Instructions,
    pub(crate) line: usize,
    pub(crate) quote: String,
    pub(crate) checks: Vec<Check>,
    /// The strictest level that fits: `ask` if the statement lets a person allow the act.
    pub(crate) strictest: Enforce,
    /// Whether it names only jobs, so that the commands of its checks come from the rest of the text.
    is_implied: bool,
}

/// A text's statements, and what they recommend.
struct Parsed<'a> {
    from: &'a Instructions,
    statements: Vec<(Statement, Vec<Reading>)>,
    commands: Vec<String>,
    /// The lines of its examples of good code.
    samples: Vec<String>,
}

/// The firm statements of `texts`, in order.
pub(crate) fn demands<'a>(root: &Path, texts: &'a [Instructions]) -> Vec<Demand<'a>> {
    let parsed = Vec::from_iter(texts.iter().map(Parsed::new));
    let mut demands = Vec::new();
    for own in &parsed {
        let directory = own.from.directory.as_str();
        let below = parsed.iter().filter(|it| Path::new(&it.from.directory).starts_with(directory));
        let (beside, nested): (Vec<_>, Vec<_>) =
            below.partition(|it| it.from.directory == directory);
        let samples = Vec::from_iter(beside.iter().flat_map(|it| &it.samples).map(String::as_str));
        let allowed = Allowed {
            lines: beside.iter().flat_map(|it| it.lines()).collect(),
            nested: nested.iter().map(|it| (&*it.from.directory, it.lines())).collect(),
        };
        let statements = beside.iter().flat_map(|it| &it.statements);
        let permissions = &Permissions::of(statements.filter_map(|(_, it)| it.first()));
        let listing = &OnceCell::new();
        // A list that offers a choice demands none of its commands.
        let short = own.statements.iter().map(|(it, _)| it).filter(|it| it.text.len() < 80);
        let offers = short.filter(|it| PHRASES.says("choice", &it.text));
        let choices = BTreeSet::from_iter(offers.map(|it| it.group));
        for (statement, readings) in own.statements.iter().filter(|(_, it)| !it.is_empty()) {
            let is_choice = choices.contains(&statement.group);
            let firm = readings.iter().filter(|it| !it.clauses.is_empty());
            let mut read = firm.map(|reading| {
                let home = Home { root, directory, listing };
                let (from, allowed, samples) = (own.from, &allowed, &samples[..]);
                Interpreter {
                    from,
                    statement,
                    reading,
                    home,
                    allowed,
                    permissions,
                    samples,
                    is_choice,
                }
                .demand()
            });
            let mut drafted = read.find(|it| !it.checks.is_empty());
            // The line above a duty knows better when it is due.
            if let Some(own) = drafted.take_if(|it| it.is_own_duty(statement)) {
                let led = read.find(|it| !it.checks.is_empty());
                drafted = Some(led.filter(|it| it.reschedules(&own)).unwrap_or(own));
            }
            demands.extend(drafted.or_else(|| own.left(statement)));
        }
    }
    // A text that spells its gate out has said what "the tests must pass" means.
    let gated = demands.iter().filter(|it| !it.is_implied && it.checks.iter().any(Check::is_gate));
    let gated = BTreeSet::from_iter(gated.map(|it| &it.from.directory));
    for demand in
        demands.iter_mut().filter(|it| it.is_implied && gated.contains(&it.from.directory))
    {
        demand.checks.clear();
    }
    demands.retain(|demand| secret::find(&demand.quote).is_empty());
    demands
}

impl Demand<'_> {
    /// Whether it is duties alone, which `statement` has made due by itself.
    fn is_own_duty(&self, statement: &Statement) -> bool {
        self.quote == statement.text && self.checks.iter().all(|it| it.table.get("duty").is_some())
    }

    /// Whether it has the duties of `other`, at another moment.
    fn reschedules(&self, other: &Demand) -> bool {
        let values = |of: &Demand, key| {
            Vec::from_iter(of.checks.iter().map(|it| it.criterion()[key].clone()))
        };
        let is_same = |key| values(self, key) == values(other, key);
        is_same("when") && is_same("needs") && !is_same("before")
    }
}

impl<'a> Parsed<'a> {
    fn new(from: &'a Instructions) -> Parsed<'a> {
        let mut parsed =
            Parsed { from, statements: Vec::new(), commands: Vec::new(), samples: Vec::new() };
        let file_name = from.path.rsplit('/').next().unwrap_or_default();
        let mut known = Leads::default();
        for statement in statements(&from.text) {
            if statement.text.len() > LONGEST_STATEMENT {
                continue;
            }
            let readings = leads::readings(&statement, file_name, &mut known);
            let lead =
                statement.intros.iter().rfind(|it| !it.is_empty()).or(statement.headings.last());
            let is_bad = match &statement.form {
                Form::Code { comment, .. } => {
                    lead.into_iter().chain([comment]).any(|it| PHRASES.says("bad_example", it))
                }
                _ => false,
            };
            match &statement.form {
                _ if is_bad => {}
                Form::Code { code, is_shell: false, .. } => parsed.samples.push(code.clone()),
                _ => {
                    // A lone program's name is a mention, not a recommendation.
                    let spans =
                        readings.first().map(|it| it.endorsed(&it.masked)).unwrap_or_default();
                    let is_listed =
                        statement.form != Form::Sentence && statement.text.starts_with('`');
                    let is_line = matches!(statement.form, Form::Code { .. });
                    let is_whole = |(index, it): &(usize, &str)| {
                        it.contains(' ') || (is_line || is_listed) && *index == 0
                    };
                    let lines = spans.into_iter().enumerate().filter(is_whole);
                    parsed.commands.extend(
                        lines.map(|(_, it)| PHRASES.get("blank").replace_all(it, "x").into_owned()),
                    );
                }
            }
            parsed.statements.push((statement, readings));
        }
        parsed.commands = check::distinct(parsed.commands);
        parsed
    }

    fn lines(&self) -> Vec<&str> {
        self.commands.iter().map(String::as_str).collect()
    }

    /// `statement` with no detector, if it is firm.
    fn left(&self, statement: &Statement) -> Option<Demand<'a>> {
        let is_firm =
            !matches!(statement.form, Form::Code { .. }) && PHRASES.says("firm", &statement.text);
        let (quote, checks) = (statement.text.clone(), Vec::new());
        is_firm.then_some(Demand {
            from: self.from,
            line: statement.line,
            quote,
            checks,
            strictest: Enforce::Deny,
            is_implied: false,
        })
    }
}
