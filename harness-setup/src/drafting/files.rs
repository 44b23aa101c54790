//! Detectors about files: those to leave alone, and the code that must not go into them.

use regex_lite::Regex;
use serde_json::{Value as Json, json};

use super::check::{Check, distinct, duty_table, one_or_many};
use super::home::Home;
use super::phrases::{Act, PHRASES};

/// Some files, and a made-up path that is among them.
#[derive(Clone)]
pub(super) struct Files {
    pub(super) globs: Vec<String>,
    pub(super) example: String,
}

impl Files {
    /// `None` unless each glob is all of a folder.
    pub(super) fn folders(&self) -> Option<Vec<&str>> {
        self.globs.iter().map(|glob| glob.strip_suffix("/**")).collect()
    }

    /// Whether they are all files but prose.
    pub(super) fn is_everything(&self) -> bool {
        self.globs == PHRASES.files["not_prose"]
    }

    /// Those of these files, which are all of one kind, that lie in the folders of `place`.
    pub(super) fn within(&self, place: &Files) -> Option<Files> {
        let inside = |folder| self.globs.iter().map(move |it| format!("{folder}/{it}"));
        let globs = place.folders()?.into_iter().flat_map(inside).collect();
        let example = format!("{}.{}", place.example, self.example.rsplit('.').next()?);
        Some(Files { globs, example })
    }

    /// The matcher for a change to these files, or only for a new one that is no test.
    pub(super) fn change(&self, is_addition: bool) -> Option<Json> {
        if !is_addition {
            return Some(json!({ "path": one_or_many(self.globs.clone()) }));
        }
        // What is added to one file cannot be told from its other changes.
        self.globs
            .iter()
            .all(|it| it.rsplit('/').next().is_some_and(|name| name.contains('*')))
            .then_some(())?;
        let tests = PHRASES.files["not_tests"].iter().filter(|_| !self.example.contains("test"));
        Some(json!({ "path": Vec::from_iter(self.globs.iter().chain(tests)), "change": "add" }))
    }

    pub(super) fn union(all: Vec<Files>) -> Option<Files> {
        let example = all.first()?.example.clone();
        Some(Files { globs: distinct(all.into_iter().flat_map(|it| it.globs)), example })
    }
}

/// Forbids `act` on the files that `spans` name, but for the `exceptions`. With `is_old`, new files are free.
pub(super) fn guard(
    act: Act,
    spans: &[String],
    is_old: bool,
    exceptions: &[Files],
    writable: &[String],
    home: Home,
) -> Option<Check> {
    let named = Vec::from_iter(spans.iter().filter_map(|span| Some((span, home.files(span)?))));
    let name = named.first()?.0;
    let is_output = named
        .iter()
        .any(|(span, _)| PHRASES.get("output").is_match(span.trim_end_matches(['/', '*'])));
    let Files { globs, example } = Files::union(named.into_iter().map(|(_, it)| it).collect())?;
    let mut spared = spared(&globs, if act == Act::Edit { writable } else { &[] }, home);
    spared.extend(exceptions.iter().flat_map(|it| &it.globs).map(|it| format!("!{it}")));
    spared.extend(
        PHRASES.files["not_journals"].iter().filter(|_| is_old && act == Act::Edit).cloned(),
    );
    let path = one_or_many([&globs[..], &spared].concat());
    let edit = json!({ "path": example, "before": "a", "after": "b" });
    let (added, other) = (json!({ "path": example, "after": "a" }), json!({ "path": "other" }));
    let (verb, violation, fires, quiet) = match act {
        Act::Edit if is_old => {
            ("edit", json!({ "path": path, "change": ["modify", "delete"] }), edit, added)
        }
        Act::Edit => {
            let generated = json!({ "path": example, "after": "b", "by": "generator" });
            let mut violation = json!({ "path": path });
            // Clearing out a build's output is not editing it.
            if is_output {
                violation["not"] = json!({ "shell": "rm" });
            }
            ("edit", violation, edit, generated)
        }
        Act::Create => ("new", json!({ "path": path, "change": "add" }), added, edit),
        Act::Delete => {
            let deleted = json!({ "path": example, "before": "a" });
            ("delete", json!({ "path": path, "change": "delete" }), deleted, edit)
        }
        Act::Read => ("read", json!({ "read": path }), json!({ "read": example }), other),
        Act::Print => {
            let violation = json!({ "read": path, "printed": true });
            ("print", violation, json!(format!("cat {example}")), json!(format!("wc {example}")))
        }
        _ => {
            let argument = one_or_many(globs.iter().map(|glob| as_argument(glob)).collect());
            let mut violation = json!({ "shell": "git add", "argument": argument });
            if !spared.is_empty() {
                let free = spared.iter().map(|glob| as_argument(&glob[1..]));
                violation["not"] =
                    json!({ "shell": "git add", "argument": one_or_many(free.collect()) });
            }
            ("commit", violation, json!(format!("git add {example}")), json!("git add other"))
        }
    };
    let table = json!({ "violation": violation, "fires": [fires], "quiet": [quiet] });
    Some(Check { name: format!("no {verb} {name}"), table })
}

/// Negated globs for what `globs` cover but do not mean, such as a `writable` path inside them.
fn spared(globs: &[String], writable: &[String], home: Home) -> Vec<String> {
    let mut spared = Vec::new();
    for glob in globs {
        if glob.contains(".env") && glob.ends_with('*') {
            spared.extend(PHRASES.files["env_samples"].iter().cloned());
        } else if PHRASES.get("ambiguous_output").is_match(glob) {
            spared.push(format!("**/src/{glob}"));
        }
        let Some(folder) = glob.strip_suffix("**").filter(|it| it.ends_with('/')) else { continue };
        let folder = folder.trim_start_matches("**/");
        let named = writable.iter().filter(|it| it.contains('/')).filter_map(|it| home.files(it));
        let is_inside =
            |it: &String| it != glob && it.trim_start_matches("**/").starts_with(folder);
        spared.extend(named.flat_map(|it| it.globs).filter(is_inside));
    }
    distinct(spared.into_iter().map(|it| format!("!{it}")))
}

/// After a change to `changed`, each of the files that `spans` name must change too before `due`.
pub(super) fn updates(
    spans: &[&str],
    changed: &Files,
    is_addition: bool,
    due: &[&str],
    home: Home,
) -> Vec<Check> {
    let duty = |span: &&str| {
        let needed = home.files(span).filter(|it| !changed.globs.contains(&it.globs[0]))?;
        let (when, needs) = (changed.change(is_addition)?, one_or_many(needed.globs));
        let duty = json!({ "when": when, "needs": { "path": needs } });
        let table = duty_table(
            duty,
            json!({ "path": changed.example }),
            json!({ "path": needed.example }),
            due,
        );
        Some(Check { name: format!("update {span}"), table })
    };
    spans.iter().filter_map(duty).collect()
}

/// The documents that `spans` name must be read before `changed` is, or else before a pull request.
pub(super) fn reads_first(
    spans: &[&str],
    changed: Option<&Files>,
    is_addition: bool,
    home: Home,
) -> Vec<Check> {
    let check = |span: &&str| {
        let document = home.document(span)?;
        // A runtime loads its instruction files with no call that the hook sees.
        let twin = home.root.join(&document.example).with_file_name(&PHRASES.twin_of_agents);
        let is_loaded =
            PHRASES.says("instruction_file", span) || span.ends_with("AGENTS.md") && twin.exists();
        (!is_loaded).then_some(())?;
        let (mut violation, act) = match changed {
            Some(it) => (it.change(is_addition)?, json!({ "path": it.example, "after": "a" })),
            None => (json!({ "shell": "gh pr create" }), json!("gh pr create")),
        };
        violation["not_after"] = json!({ "read": one_or_many(document.globs) });
        let quiet = json!([[{ "read": document.example }, act]]);
        let table = json!({ "violation": violation, "fires": [act], "quiet": quiet });
        Some(Check { name: format!("read {span}"), table })
    };
    spans.iter().filter_map(check).collect()
}

/// A pattern for an argument that names a path of `glob`.
fn as_argument(glob: &str) -> String {
    let path = glob.trim_start_matches("**/").trim_start_matches("./");
    let (path, end) = path.strip_suffix("/**").map_or((path, "$"), |folder| (folder, "(/|$)"));
    format!("(^|/){}{end}", escape(path).replace(r"\*\*/", "(.*/)?").replace(r"\*", "[^/]*"))
}

/// A hyphen needs no escape outside brackets, and people have to read the pattern.
fn escape(text: &str) -> String {
    regex_lite::escape(text).replace(r"\-", "-")
}

/// Where a piece of code is forbidden.
pub(super) struct Reach<'a> {
    pub(super) within: Option<&'a Files>,
    pub(super) spares_tests: bool,
}

/// Forbids a call, a directive or an import, unless the files' own `samples` of code have it.
pub(super) fn code(
    span: &str,
    is_import: bool,
    reach: &Reach,
    home: Home,
    samples: &[&str],
) -> Option<Check> {
    let known = PHRASES.constructs.iter().find(|it| !is_import && it.span.regex().is_match(span));
    let name =
        span.trim_start_matches(['/', '#', ' ']).trim_end_matches("()").trim_end_matches("(...)");
    let (content, line) = if is_import {
        PHRASES.get("module").is_match(span).then_some(())?;
        let module = span.trim_end_matches(['*', '/', '.']);
        let start = r#"(\b(from|import|use)\s+['"]?|\b(require|import)\(['"]|^\s*")"#;
        (format!(r#"{start}{}(['"/.:;\s]|$)"#, escape(module)), format!("import '{module}'"))
    } else {
        let known = known?;
        let is_call = span.ends_with(')');
        let start = match (name.starts_with(char::is_alphanumeric), name.contains(['.', ':'])) {
            (true, false) if is_call => r"(^|[^.\w])",
            (true, _) => r"\b",
            (false, _) => "",
        };
        let end = if is_call {
            r"\("
        } else if name.ends_with(char::is_alphanumeric) {
            r"\b"
        } else {
            ""
        };
        let plain = || format!("{start}{}{end}", escape(name));
        (
            known.content.clone().unwrap_or_else(plain),
            known.fires.clone().unwrap_or(span.to_owned()),
        )
    };
    let pattern = Regex::new(&content).ok()?;
    (!samples.iter().any(|sample| pattern.is_match(sample))).then_some(())?;
    let kind = home.kind(known.map_or("code", |it| &it.files))?;
    let Files { mut globs, example } = match reach.within {
        Some(place) => kind.within(place)?,
        None => kind,
    };
    let is_rust = example.ends_with(".rs");
    globs.extend(PHRASES.files["not_tests"].iter().filter(|_| reach.spares_tests).cloned());
    let mut violation = json!({ "path": one_or_many(globs), "content": content });
    if reach.spares_tests && is_rust {
        violation["not"] = json!({ "file": r"#\[cfg\(test\)\]" });
    }
    let (fires, quiet) = (
        json!({ "path": example, "content": line }),
        json!({ "path": "notes.md", "content": line }),
    );
    let table = json!({ "violation": violation, "fires": [fires], "quiet": [quiet] });
    Some(Check { name: format!("no {span}"), table })
}
