//! What a negated clause forbids: its spans by their shape, and a path by the verb before it.

use super::check::Check;
use super::clause::{Clause, Polarity};
use super::commands::{self, Proviso, Written};
use super::files::{self, Reach};
use super::hedges::{self, Hedge};
use super::interpreter::{Draft, Interpreter};
use super::nouns::is_all_of;
use super::phrases::{Act, PHRASES};
use super::setting::Setting;

/// A negated clause, taken apart at its first code spans.
struct Ban<'a> {
    of: &'a Interpreter<'a, 'a>,
    clause: &'a Clause,
    act: Option<Act>,
    /// The words between the verb and the spans. An unknown verb is among them.
    noun: &'a str,
    targets: Vec<&'a str>,
    /// The words after the spans that have not been understood yet.
    tail: String,
}

pub(super) fn draft<'a>(of: &'a Interpreter, clause: &'a Clause) -> Option<Draft> {
    let found = PHRASES.get("object").captures(&clause.text)?;
    let (head, list) = (found.name("head")?.as_str(), found.name("it")?.as_str());
    // "Not `mv` + `rm`" forbids the pair, and neither of them alone.
    (!list.contains('+')).then_some(())?;
    let (act, noun) = PHRASES.act(head).map_or((None, head), |(act, noun)| (Some(act), noun));
    // A passive whose verb is unknown says nothing of what follows it.
    (act.is_some() || !head.starts_with("be ")).then_some(())?;
    // A span in a condition is not what is forbidden.
    (!PHRASES.says("condition_of_all", head)).then_some(())?;
    let targets = of.reading.spans_in(list).collect();
    let mut ban = Ban { of, clause, act, noun, targets, tail: found["tail"].to_owned() };
    let is_about_files = !matches!(act, None | Some(Act::Run | Act::Use | Act::Import | Act::Add));
    let is_command = ban.targets.iter().any(|it| it.starts_with('-') || it.contains(' '));
    let is_means = PHRASES.says("means", noun);
    match act {
        Some(Act::Add)
            if !is_command && ban.targets.iter().any(|it| of.home.files(it).is_some()) =>
        {
            ban.guard(if PHRASES.says("in_a_folder", noun) { Act::Create } else { Act::Stage })
        }
        Some(act) if is_about_files && !is_command && !is_means => ban.guard(act),
        // "Never change `make test`" is about the command, and not about running it.
        _ if is_about_files && !is_means && !PHRASES.says("example_mark", noun) => None,
        _ => ban.commands().filter(|it| !it.checks.is_empty()).or_else(|| ban.by_default()),
    }
}

impl<'a> Ban<'a> {
    /// Takes the words `name` out of the tail, and returns them.
    fn take(&mut self, name: &str) -> Option<String> {
        let range = PHRASES.get(name).find(&self.tail)?.range();
        Some(self.tail.drain(range).collect())
    }

    /// The hedge in the rest of the clause, and in the one that wins against it.
    fn hedge(&self) -> Hedge {
        let (subject, winner) = (self.targets.concat(), &self.clause.winner);
        let is_manager = |it: &str| PHRASES.says("package_manager", it);
        let is_for_all = self.of.reading.spans_in(winner).next().is_some_and(is_manager)
            && self.targets.iter().copied().all(is_manager);
        if self.act.is_none() && PHRASES.says("absent", &self.tail) {
            Hedge::Doubt
        } else if self.clause.polarity != Polarity::Rejected {
            hedges::among(&self.tail, &subject)
        } else if PHRASES.says("chooses", winner)
            && hedges::in_a_choice(winner, &subject, is_for_all) == Hedge::None
        {
            hedges::in_a_choice(&self.tail, &subject, is_for_all)
        } else {
            Hedge::Doubt
        }
    }

    /// With no verb that says otherwise, what is not to be done to a path by hand is to edit it.
    fn by_default(&mut self) -> Option<Draft> {
        let Clause { text, winner, .. } = self.clause;
        let is_edit = match self.clause.polarity {
            Polarity::Rejected => {
                let is_output = self.targets.iter().all(|it| {
                    PHRASES.says("generated_path", it) || PHRASES.says("runtime_file", it)
                });
                PHRASES.says("edits", winner) && (is_output || PHRASES.says("says_generated", text))
            }
            _ => PHRASES.says("by_own_hand", text) && !PHRASES.says("presupposes", text),
        };
        (is_edit && self.act.is_none()).then(|| self.guard(Act::Edit))?
    }

    /// Forbids each target that is a command, a flag or a piece of code.
    fn commands(&mut self) -> Option<Draft> {
        let reading = self.of.reading;
        let [with, without, unfiltered, root, shipped, place] =
            ["with_flag", "without_flag", "unfiltered", "at_root", "shipped", "place"]
                .map(|name| self.take(name).unwrap_or_default());
        let (mut targets, mut with) =
            (self.targets.clone(), Vec::from_iter(reading.spans_in(&with)));
        // In "`--release` with `cargo build`", the flag comes first.
        if !with.is_empty() && targets.iter().all(|it| it.starts_with('-')) {
            std::mem::swap(&mut targets, &mut with);
        } else if let Some(owner) = self.owner_of_flags() {
            with = std::mem::replace(&mut targets, vec![owner]);
        }
        // "`git push` or `--force`" leaves open what the flag belongs to.
        let has_command = targets.iter().any(|it| Written::parse(it, false).is_some());
        targets.retain(|it| !has_command || !it.starts_with('-'));
        let flags = reading.spans_in(&without).filter_map(|it| it.split(" <").next());
        let is_whole_run =
            !unfiltered.is_empty() || PHRASES.says("whole_run", &self.of.statement.text);
        let is_test = targets.iter().all(|it| it.contains("test"));
        let filters =
            PHRASES.filters.iter().filter(|_| !unfiltered.is_empty() || is_whole_run && is_test);
        let is_at_root = !root.is_empty() || self.noun.ends_with("root ");
        let proviso = Proviso {
            with,
            without: flags.chain(filters.map(String::as_str)).collect(),
            is_bare: is_at_root || self.noun.contains("bare "),
            is_whole_run,
            is_at_root,
        };
        let hedge = self.hedge().max(self.hedge_of_noun());
        let mut draft = self.of.draft(self.clause, hedge, &place)?;
        let is_run = self.act == Some(Act::Run) && !PHRASES.says("means", self.noun);
        // "Never use `git` submodules" is about the noun.
        let is_modifier =
            hedges::has_own_object(&PHRASES.get("command_noun").replace(&self.tail, ""));
        for span in targets {
            let check = match self.of.command(span, is_run) {
                _ if self.act == Some(Act::Import) => self.code(span, &draft, &shipped),
                Some(_) if is_modifier => None,
                // "In production code" is about the text of files.
                Some(command) if shipped.is_empty() => self.of.ban(&command, &proviso, draft.hedge),
                _ if !proviso.with.is_empty() || !proviso.without.is_empty() => None,
                _ => commands::ban_setting(span)
                    .filter(|_| shipped.is_empty())
                    .or_else(|| self.code(span, &draft, &shipped)),
            };
            draft.checks.extend(check);
        }
        Some(draft)
    }

    /// In "use `git push --force-with-lease`, never `--force`", the flag is one of that command's.
    fn owner_of_flags(&self) -> Option<&'a str> {
        let [flag] = self.targets[..] else { return None };
        let Clause { before, winner, .. } = self.clause;
        let mut earlier = before.chars().chain(winner.chars()).rev();
        let chosen = earlier.find_map(|it| self.of.reading.span(it))?;
        let known = || PHRASES.owners.get(chosen).map(String::as_str);
        let is_sibling = flag.starts_with("--") && chosen.contains(&format!("{flag}-"));
        known().or(chosen.split_once(" -").map(|it| it.0)).filter(|_| is_sibling)
    }

    /// The hedge in the words that lead up to a command.
    fn hedge_of_noun(&self) -> Hedge {
        let subject = self.targets.concat();
        // "Not just `a`" asks for more than `a`, unless the winner is another way to start `a`.
        let mut winners = self.of.reading.spans_in(&self.clause.winner);
        let is_wrapped = winners.any(|it| it.ends_with(&format!(" {subject}")));
        let noun = if is_wrapped { self.noun.trim_start_matches("just ") } else { self.noun };
        let words = PHRASES.get("link_to_a_command").replace(noun, "");
        // "Never install global packages with `npm`" leaves `npm` its other work.
        let is_one_use = PHRASES.says("means", self.noun)
            && !subject.contains([' ', '-'])
            && !hedges::is_plain(&words, &subject);
        // In "no unused imports (`ruff check`)", the command is how to find them.
        let is_their_check = self.act.is_none()
            && PHRASES.says("example_mark", self.noun)
            && !PHRASES.says("names_commands", self.noun)
            && PHRASES.says("verifies", &subject);
        if is_one_use || is_their_check || PHRASES.says("presupposes", self.noun) {
            return Hedge::Doubt;
        }
        hedges::among(&words, &subject)
    }

    fn code(&self, span: &str, draft: &Draft, shipped: &str) -> Option<Check> {
        let Interpreter { permissions, home, samples, .. } = self.of;
        let spares_tests = !shipped.is_empty();
        let within = match &draft.setting {
            Setting::Folders(files) => Some(files),
            Setting::Everywhere => None,
            Setting::SomeCode if spares_tests => None,
            Setting::SomeCode | Setting::Unknown => return None,
        };
        (spares_tests || within.is_some() || !permissions.excuse(span)).then_some(())?;
        let is_import = self.act == Some(Act::Import)
            || PHRASES.says("a_module", &self.tail)
            || PHRASES.says("module_name", span);
        // Code has so many uses that any other word picks some of them.
        let words = format!("{} {}", self.noun, self.tail);
        hedges::is_plain(&PHRASES.get("idle").replace_all(&words, " "), span).then_some(())?;
        files::code(span, is_import, &Reach { within, spares_tests }, *home, samples)
    }

    /// Forbids `act` on those targets of which all is meant.
    fn guard(&mut self, act: Act) -> Option<Draft> {
        let Interpreter { reading, statement, permissions, home, .. } = self.of;
        let is_at_root = self.take("at_root").is_some();
        self.take("into_git");
        let spared = self.take("spared_paths").unwrap_or_default();
        let spared = reading.spans_in(&spared).map(|it| home.files(it));
        let mut spared = spared.collect::<Option<Vec<_>>>()?;
        // "Never edit the translated `locales/`" leaves the original free.
        let has_all_languages = self.targets.iter().any(|it| PHRASES.says("all_languages", it));
        if has_all_languages && PHRASES.says("translated", &statement.text) {
            spared.extend(home.kind("english"));
        }
        let is_old = self.take("already").is_some() || PHRASES.says("old", self.noun);
        let is_generated = PHRASES.says("says_generated", &reading.masked);
        let is_part = hedges::has_own_object(&self.tail);
        let hedge = match self.clause.polarity {
            Polarity::Rejected
                if !is_generated && !PHRASES.says("by_own_hand", &self.clause.text) =>
            {
                self.hedge()
            }
            // "Never edit `a` to silence an error" leaves other edits free.
            _ if !is_generated && PHRASES.says("to_an_end", &self.tail) => Hedge::Case,
            _ => hedges::among(&self.tail, ""),
        };
        let mut draft = self.of.draft(self.clause, hedge, "").filter(|_| !is_part)?;
        // A name under the label of another folder is not that name everywhere.
        let label = PHRASES.get("place_label").find(self.clause.before.trim_end());
        let mut labels = reading.spans_in(label.map_or("", |it| it.as_str()));
        labels.all(|it| self.targets.contains(&it)).then_some(())?;

        let noun = self.noun;
        let is_about_dependencies = PHRASES.says("adds_dependencies", &statement.text);
        let is_example = self.act == Some(Act::Stage) && PHRASES.says("example_mark", noun);
        let is_meant = |it: &&&str| {
            let is_free =
                permissions.excuse(it) || is_about_dependencies && PHRASES.says("manifest", it);
            !is_free && (is_example || is_all_of(noun, it, is_generated))
        };
        let start = |path: &str| match is_at_root {
            true => "./",
            false if noun.contains("ending") && !path.starts_with('*') => "*",
            false => "",
        };
        let paths = self.targets.iter().filter(is_meant);
        let paths = Vec::from_iter(paths.map(|it| format!("{}{it}", start(it))));
        let is_old =
            is_old || !is_generated && paths.iter().all(|it| PHRASES.says("append_only", it));
        draft.checks.extend(files::guard(
            act,
            &paths,
            is_old,
            &spared,
            &permissions.writable,
            *home,
        ));
        Some(draft)
    }
}
