//! Commands as files write them, and the detectors that forbid them.

use serde_json::{Value as Json, json};

use super::check::{Check, distinct, one_or_many};
use super::phrases::PHRASES;

/// A ban with more exceptions than this contradicts its file.
const MOST_EXCEPTIONS: usize = 4;

/// A command as an instruction file writes it, up to its first placeholder.
pub(super) struct Written<'a> {
    pub(super) words: Vec<&'a str>,
    pub(super) has_placeholder: bool,
}

impl<'a> Written<'a> {
    /// `None` unless `span` is one plain command. After "run", an unknown program will do.
    pub(super) fn parse(span: &'a str, is_run: bool) -> Option<Written<'a>> {
        let all = Vec::from_iter(span.trim_start_matches("$ ").split_whitespace());
        let end = all.iter().position(|word| PHRASES.get("placeholder").is_match(word));
        let words = all[..end.unwrap_or(all.len())].to_vec();
        // `pnpm test*` is more than `pnpm`.
        end.is_none_or(|it| it > 1 || !all[it].ends_with('*')).then_some(())?;
        let program = if is_run { "any_program" } else { "known_program" };
        let is_plain = PHRASES.get(program).is_match(words.first()?)
            && words.iter().all(|word| PHRASES.get("plain_word").is_match(word))
            && !all.iter().any(|word| ["|", "&&", "||", ";", ">"].contains(word))
            && !span.contains("$(");
        is_plain.then_some(Written { words, has_placeholder: end.is_some() })
    }

    pub(super) fn text(&self) -> String {
        self.words.join(" ")
    }

    fn operands(&self) -> usize {
        self.words.iter().skip(1).filter(|word| !word.starts_with('-')).count()
    }

    /// The command, and each that `spellings` makes the same.
    pub(super) fn spellings(&self) -> Vec<String> {
        let mut all = vec![self.text()];
        for group in &PHRASES.spellings {
            let pairs = group.iter().flat_map(|from| group.iter().map(move |to| (from, to)));
            let more =
                pairs.flat_map(|(from, to)| all.iter().filter_map(move |it| respell(it, from, to)));
            all = distinct([all.clone(), more.collect()].concat());
        }
        all
    }
}

/// `line` with `to` in place of `from`, whose leading words it starts with and whose flags it has.
fn respell(line: &str, from: &str, to: &str) -> Option<String> {
    let mut words = Vec::from_iter(line.split(' '));
    for wanted in from.split(' ') {
        let index = words.iter().position(|word| *word == wanted)?;
        (index == 0 || wanted.starts_with('-')).then(|| words.remove(index))?;
    }
    words.insert(0, to);
    Some(words.join(" "))
}

/// What a ban must leave alone.
#[derive(Clone)]
pub(super) struct Allowed<'a> {
    /// The commands that the files recommend where the ban applies.
    pub(super) lines: Vec<&'a str>,
    /// Those of each file further down, with its folder.
    pub(super) nested: Vec<(&'a str, Vec<&'a str>)>,
}

/// The flags that narrow a ban, as in "never run `a` with `-b`".
#[derive(Default)]
pub(super) struct Proviso<'a> {
    pub(super) with: Vec<&'a str>,
    pub(super) without: Vec<&'a str>,
    /// Only the command with no further operand is meant.
    pub(super) is_bare: bool,
    /// The ban is on running everything, so that even a lone program is free with an operand.
    pub(super) is_whole_run: bool,
    /// Only a run at the project's root is meant.
    pub(super) is_at_root: bool,
}

/// Forbids `command`, but for the forms of it that the files recommend, or its sentence does `instead`.
pub(super) fn ban(
    command: &Written,
    proviso: &Proviso,
    instead: &[&str],
    allowed: &Allowed,
) -> Option<Check> {
    let mut command = Written { words: [&command.words[..], &proviso.with].concat(), ..*command };
    let mut violation = json!({});
    let mut example = command.text();
    if command.words.last() == Some(&"--") {
        command.words.pop();
        violation["argument"] = json!("^--$");
        example += " x";
    } else if command.has_placeholder && command.operands() + 1 == command.words.len() {
        // `git checkout <file>` does not say how a file differs from a branch.
        let is_task = command.words.len() > 1 || PHRASES.says("package_manager", command.words[0]);
        (is_task && command.words[0] != "git").then_some(())?;
        violation["not"] =
            json!({ "shell": one_or_many(command.spellings()), "operands": command.operands() });
        example += " x";
    }
    // "`python3`, not `python`" tells two spellings apart.
    let mut spellings = command.spellings();
    spellings.retain(|it| *it == command.text() || !instead.contains(&it.as_str()));
    violation["shell"] = one_or_many(spellings.clone());
    if !proviso.without.is_empty() {
        let short = proviso.without.iter().filter_map(|it| PHRASES.short_flags.get(*it));
        let flags = proviso.without.iter().map(|it| (*it).to_owned()).chain(short.cloned());
        violation["without_flags"] = json!(distinct(flags));
    }
    let mut check = Check {
        name: format!("no {}", command.text()),
        table: json!({ "violation": violation, "fires": [example] }),
    };
    let words = Vec::from_iter(
        spellings.iter().filter_map(|it| it.split([' ', '/']).find(|it| *it != ".")),
    );
    let held = |check: &Check, lines: &[&str]| {
        let near = lines.iter().copied().filter(|line| words.iter().any(|it| line.contains(it)));
        Vec::from_iter(check.holds(&Vec::from_iter(near)).into_iter().map(str::to_owned))
    };

    // A runner such as `uv run` is looked through, so it has to be let off by name.
    let runners = instead.iter().filter_map(|it| PHRASES.get("runner").find(it));
    let is_wrapped = |it: &&str| !it.starts_with(command.words[0]);
    let mut exceptions =
        Vec::from_iter(runners.map(|it| it.as_str()).filter(is_wrapped).map(str::to_owned));
    exceptions.retain(|_| PHRASES.get("run_by_runner").is_match(command.words[0]));
    let harmless = Vec::from_iter(PHRASES.harmless.iter().map(String::as_str));
    let is_longer = |it: &String| it.starts_with(&format!("{} ", command.text()));
    exceptions.extend(
        held(&check, &harmless).into_iter().filter(|it| command.words.len() > 1 && is_longer(it)),
    );
    // A toolchain is a global option, and so is looked through as well.
    let toolchain = instead.iter().find_map(|it| it.strip_prefix("cargo +")?.split(' ').next());
    if let Some(name) = toolchain.filter(|_| !command.text().contains('+')) {
        check.table["violation"]["not"] =
            json!({ "shell": "cargo", "argument": format!(r"^\+{name}") });
    }
    let recommended = held(&check, &allowed.lines);
    let mut is_bare = (proviso.is_whole_run || proviso.is_bare && command.words.len() > 1)
        && !command.has_placeholder;
    for line in &recommended {
        let runner = PHRASES.get("runner").find(line).map(|it| it.as_str()).filter(is_wrapped);
        let rest = Vec::from_iter(line.split_whitespace().skip_while(|it| *it != command.words[0]));
        let flag = rest
            .iter()
            .find(|it| it.starts_with('-') && **it != "--" && !command.words.contains(it));
        let verb = rest.get(1).filter(|it| command.words.len() == 1 && !it.starts_with('-'));
        match (runner, verb, flag) {
            (Some(runner), ..) => exceptions.push(runner.to_owned()),
            // An example for one file stands for every file.
            (_, Some(file), _) if file.contains(['/', '.']) => is_bare = true,
            (_, Some(verb), flag) => {
                let words = [&rest[0], verb].into_iter().chain(flag).copied();
                exceptions.push(Vec::from_iter(words).join(" "));
            }
            (_, _, Some(flag)) => exceptions.push(format!("{} {flag}", command.text())),
            _ => is_bare = true,
        }
    }
    let exceptions = distinct(exceptions);
    let violation = &mut check.table["violation"];
    if is_bare {
        violation["operands"] = json!(command.operands());
    }
    if !exceptions.is_empty() {
        let spelled =
            |it: &String| Written::parse(it, true).map_or(vec![it.clone()], |it| it.spellings());
        // `python -m pytest` is a spelling of `pytest`, and letting it off must not free both.
        let free = exceptions.iter().flat_map(spelled).filter(|it| *it != command.text());
        let own = json!({ "shell": one_or_many(distinct(free)) });
        violation["not"] = violation.get("not").map_or(own.clone(), |other| json!([other, own]));
    }
    let exempt = allowed.nested.iter().filter(|(_, lines)| !held(&check, lines).is_empty());
    let exempt = Vec::from_iter(exempt.map(|(folder, _)| format!("!{folder}/")));
    if proviso.is_at_root {
        check.table["violation"]["cwd"] = json!(".");
    } else if !exempt.is_empty() {
        check.table["violation"]["cwd"] = one_or_many(exempt);
    }
    let instead = instead.iter().filter(|it| Written::parse(it, false).is_some());
    let quiet = recommended.iter().cloned().chain(instead.map(|it| (*it).to_owned()));
    let mut quiet = distinct(quiet.chain([format!("echo {}", command.text())]));
    quiet.truncate(2);
    check.table["quiet"] = json!(quiet);
    let is_sound = exceptions.len() <= MOST_EXCEPTIONS && held(&check, &allowed.lines).is_empty();
    is_sound.then_some(check)
}

/// `check` for an act that the user may request. Asking about one just requested would only nag.
pub(super) fn unless_requested(mut check: Check) -> Option<Check> {
    if PHRASES.says("always_asked", &check.name) {
        return Some(check);
    }
    ["shell", "any", "path"].iter().find_map(|key| check.criterion().get(key))?;
    let word = PHRASES.get("requested_word").captures(&check.name)?[1].to_owned();
    let words = PHRASES.requests.get(&word).unwrap_or(&word);
    check.table["violation"]["not_after"] = json!({ "prompt": format!(r"(?i)\b{words}") });
    let requested = json!([{ "prompt": format!("Please {word}.") }, check.table["fires"][0]]);
    check.table["quiet"].as_array_mut()?.push(requested);
    Some(check)
}

/// Forbids a long flag or a variable's value, whichever command gets it.
pub(super) fn ban_setting(span: &str) -> Option<Check> {
    let (violation, example) = if PHRASES.get("own_flag").is_match(span) {
        (!PHRASES.get("common_flag").is_match(span)).then_some(())?;
        (json!({ "flags": span }), format!("tool {span}"))
    } else {
        PHRASES.get("variable").is_match(span).then_some(())?;
        (json!({ "env": span }), format!("{span} tool"))
    };
    let table = json!({ "violation": violation, "fires": [example], "quiet": ["tool"] });
    Some(Check { name: format!("no {span}"), table })
}

/// Bans that differ only in their command become one detector.
pub(super) fn merge(checks: &mut Vec<Check>) {
    let is_plain =
        |it: &Check| it.criterion().as_object().is_some_and(|it| it.keys().eq(["shell"]));
    let items = |it: &Json| match it {
        Json::Array(items) => items.iter().filter_map(Json::as_str).map(str::to_owned).collect(),
        other => Vec::from_iter(other.as_str().map(str::to_owned)),
    };
    checks.dedup_by(|later, earlier| {
        let can_merge = is_plain(later) && is_plain(earlier);
        for pointer in ["/violation/shell", "/fires"].into_iter().filter(|_| can_merge) {
            if let Some((own, more)) =
                earlier.table.pointer_mut(pointer).zip(later.table.pointer(pointer))
            {
                *own = json!(distinct([items(own), items(more)].concat()));
            }
        }
        can_merge
    });
}
