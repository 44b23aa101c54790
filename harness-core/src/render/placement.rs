//! Decides which files hold each primitive, given that runtimes share files and read one another's.
//!
//! A primitive always reaches every runtime that it is for. Where possible, it is also hidden from
//! other runtimes and loaded only once; where not, a loss is reported.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::native::Keys;
use super::output::{Each, Output};
use super::runtime::Runtime;
use crate::finding::quoted_list;
use crate::model::{Aim, Catalog, Config, Declaration, Key, Kind, Primitive, Rule};
use crate::toolset::Toolset;

/// The files of every primitive that can be aimed.
pub(super) struct Placement<'a> {
    runtimes: &'a [Runtime],
    placed: BTreeMap<&'a Key, Placed<'a>>,
}

struct Placed<'a> {
    declaration: &'a Declaration,
    aim: &'a Aim,
    /// The `path` of each output that holds it, and the runtime that the output is written for.
    files: BTreeSet<(&'a str, &'a str)>,
    /// The `path` of each file that tells a runtime to skip it, and that runtime.
    hidden: BTreeSet<(&'a str, &'a str)>,
    /// The runtimes that could scope this rule, but load it always from a file that they share.
    unscoped: BTreeSet<&'a str>,
}

/// Where one runtime could be given one primitive.
struct Choice<'a> {
    usual: Vec<&'a Output>,
    /// For when the usual files are shared with a runtime that it is not for.
    aimed: Vec<&'a Output>,
}

impl<'a> Placement<'a> {
    pub(super) fn of(
        catalog: &'a Catalog,
        config: &Config,
        runtimes: &'a [Runtime],
    ) -> Placement<'a> {
        let mut placement = Placement { runtimes, placed: BTreeMap::new() };
        let of = |each| move |runtime| Choice::among(runtime, |output| output.each == each);
        let aimed = catalog.rules.iter().filter(|rule| rule.aim.is_runtime_specific());
        let aimed_folders = BTreeSet::from_iter(aimed.filter_map(|rule| rule.directory.as_ref()));
        for rule in catalog.rules.iter().filter(|rule| rule.aim.source.is_none()) {
            let differs_by_runtime =
                rule.directory.as_ref().is_some_and(|folder| aimed_folders.contains(folder));
            placement.place(rule, |runtime| {
                let mut choice = Choice::for_rule(rule, runtime);
                // A runtime deduplicates a folder's files only if they are identical.
                if differs_by_runtime && !choice.aimed.is_empty() {
                    let is_duplicate = |output: &Output| {
                        output.is_nested()
                            && runtimes.iter().any(|other| other.reads.contains(&output.path))
                    };
                    choice.usual.retain(|output| !is_duplicate(output));
                }
                choice
            });
            placement.load_once(rule);
        }
        catalog.roles.iter().for_each(|role| placement.place(role, of(Each::Role)));
        let unserved = Toolset::unserved_skills(catalog, config);
        for skill in catalog.skills.iter().filter(|skill| !unserved.contains(skill.id())) {
            placement.place(skill, of(Each::Skill));
        }
        catalog.workflows.iter().for_each(|workflow| placement.place(workflow, of(Each::Workflow)));
        for server in &catalog.servers {
            placement
                .place(server, |runtime| Choice::among(runtime, |output| output.servers.is_some()));
        }
        placement
    }

    fn place<T>(
        &mut self,
        primitive: &'a Primitive<T>,
        choose: impl Fn(&'a Runtime) -> Choice<'a>,
    ) {
        let (runtimes, aim) = (self.runtimes, &primitive.aim);
        let readers =
            |output: &'a Output| runtimes.iter().filter(|other| other.loads(&output.path));
        let reaches_only_targets =
            |output: &&'a Output| readers(output).all(|each| aim.includes(&each.name));
        let file = |runtime: &'a Runtime, output: &'a Output| (&*output.path, &*runtime.name);

        let (mut files, mut waiting) = (BTreeSet::new(), Vec::new());
        for runtime in runtimes.iter().filter(|runtime| aim.includes(&runtime.name)) {
            let Choice { usual, aimed } = choose(runtime);
            if !aimed.is_empty() && (usual.is_empty() || !usual.iter().all(reaches_only_targets)) {
                waiting.push((runtime, aimed));
            } else {
                files.extend(usual.into_iter().map(|output| file(runtime, output)));
            }
        }
        // A file that serves two runtimes goes first, so that the second needs none of its own.
        waiting
            .sort_by_key(|(_, aimed)| Reverse(aimed.iter().flat_map(|each| readers(each)).count()));
        for (runtime, aimed) in waiting {
            let is_reached = files
                .iter()
                .any(|(path, written_for)| *written_for != runtime.name && runtime.loads(path));
            if !is_reached || aim.native(&runtime.name).is_some() {
                files.extend(aimed.into_iter().map(|output| file(runtime, output)));
            }
        }
        let (declaration, hidden, unscoped) =
            (&*primitive.declaration, BTreeSet::new(), BTreeSet::new());
        self.placed.insert(&declaration.key, Placed { declaration, aim, files, hidden, unscoped });
    }

    /// Keeps a rule's own files from each runtime that already gets it from a shared one.
    fn load_once(&mut self, rule: &Primitive<Rule>) {
        let Some(placed) = self.placed.get_mut(&rule.declaration.key) else { return };
        let outputs = self.runtimes.iter().flat_map(Runtime::active_outputs);
        let (alone, shared): (Vec<_>, Vec<_>) = outputs
            .filter(|output| placed.files.iter().any(|(path, _)| *path == output.path))
            .partition(|output| output.each == Each::ScopedRule);
        for runtime in self.runtimes.iter().filter(|runtime| rule.aim.includes(&runtime.name)) {
            let name = runtime.name.as_str();
            let is_shared = shared.iter().any(|output| runtime.loads(&output.path));
            // Native keys need the runtime's own file.
            let has_keys = rule.aim.native(name).is_some();
            for output in alone.iter().filter(|output| runtime.loads(&output.path)) {
                let file = (output.path.as_str(), name);
                let can_hide = output.hide.iter().any(|(reader, _)| reader.text == name);
                let is_spared = if can_hide {
                    (is_shared || has_keys) && placed.hidden.insert(file)
                } else {
                    is_shared && !has_keys && placed.files.remove(&file)
                };
                if is_spared && !has_keys && !rule.scope().is_empty() {
                    placed.unscoped.insert(name);
                }
            }
        }
    }

    /// The front matter with which `output` hides the rule from runtimes that get it elsewhere.
    pub(super) fn hiding_keys(&self, output: &Output, rule: &Primitive<Rule>) -> Keys {
        let placed = self.placed.get(&rule.declaration.key);
        let tables = output.hide.iter().filter(|(reader, _)| {
            placed.is_some_and(|it| it.hidden.contains(&(&*output.path, &*reader.text)))
        });
        let entries = tables.flat_map(|(_, table)| table.entries().unwrap_or_default());
        entries.map(|(key, value)| (key.text.clone(), value.to_json())).collect()
    }

    /// Whether `output` holds the primitive, for its own runtime or for one that shares it.
    pub(super) fn holds<T>(&self, output: &Output, primitive: &Primitive<T>) -> bool {
        let placed = self.placed.get(&primitive.declaration.key);
        placed.is_some_and(|placed| placed.files.iter().any(|(path, _)| *path == output.path))
    }

    /// The file in which `runtime` finds a skill.
    pub(super) fn skill_path(&self, id: &str, runtime: &Runtime) -> Option<String> {
        let Placed { declaration, files, .. } = self.placed.get(&Key::new(Kind::Skill, id))?;
        let own = files.iter().find(|(_, written_for)| *written_for == runtime.name);
        let (path, _) = own.or_else(|| files.iter().find(|(path, _)| runtime.loads(path)))?;
        let output = self.outputs().find(|it| it.each == Each::Skill && it.path == *path)?;
        Some(path.replace("{id}", output.name_of(declaration)))
    }

    /// The outputs of every runtime.
    pub(super) fn outputs(&self) -> impl Iterator<Item = &'a Output> {
        self.runtimes.iter().flat_map(Runtime::active_outputs)
    }

    /// The runtimes that write the file of `output`, whose native keys it therefore takes.
    pub(super) fn writers(&self, output: &Output) -> impl Iterator<Item = &'a Runtime> {
        self.runtimes.iter().filter(|runtime| runtime.writes(&output.path))
    }

    /// The primitives that `runtime` loads twice, incompletely or unintentionally, grouped by
    /// problem.
    pub(super) fn misdelivered(&self, runtime: &Runtime) -> BTreeMap<String, Vec<String>> {
        let mut misdelivered: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (key, placed) in &self.placed {
            if let Some(outcome) = placed.misdelivery(key.kind, runtime) {
                let outcome = outcome.replace('{', "<").replace('}', ">");
                misdelivered.entry(outcome).or_default().push(key.to_string());
            }
        }
        misdelivered
    }

    /// The primitives that are only for runtimes not in force, by the first of those.
    pub(super) fn for_unlisted_runtimes(&self) -> BTreeMap<&'a str, Vec<String>> {
        let mut by_runtime: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for (key, Placed { aim, .. }) in &self.placed {
            let is_wanted = self.runtimes.iter().any(|runtime| aim.includes(&runtime.name));
            if let Some(name) = aim.runtimes.first().filter(|_| !is_wanted) {
                by_runtime.entry(&name.text).or_default().push(key.to_string());
            }
        }
        by_runtime
    }
}

impl Placed<'_> {
    fn misdelivery(&self, kind: Kind, runtime: &Runtime) -> Option<String> {
        let paths = self.files.iter().map(|(path, _)| *path);
        let is_hidden = |path: &str| self.hidden.contains(&(path, &runtime.name));
        let loaded =
            BTreeSet::from_iter(paths.filter(|path| runtime.loads(path) && !is_hidden(path)));
        let mut foreign = loaded.iter().filter(|path| !self.files.contains(&(path, &runtime.name)));
        if !self.aim.includes(&runtime.name) {
            let path = foreign.next_back()?;
            return Some(format!(
                "it also reads `{path}`, so it sees what is meant for other runtimes"
            ));
        }
        let are_duplicates = loaded.iter().all(|path| path.starts_with(Output::DIRECTORY));
        match kind {
            Kind::Rule
                if self.aim.native(&runtime.name).is_some()
                    && !runtime.renders(Each::ScopedRule) =>
            {
                Some("a rule has no file of its own, so its native keys are left out".to_owned())
            }
            Kind::Rule if loaded.len() > 1 && !are_duplicates => foreign.next().map(|_| {
                format!("it gets the text twice, from {}", quoted_list(loaded.iter().copied()))
            }),
            Kind::Rule if self.unscoped.contains(&*runtime.name) => loaded.first().map(|path| {
                format!(
                    "it always loads a scoped rule from `{path}`, where another runtime needs it"
                )
            }),
            Kind::Workflow if loaded.len() > 1 => {
                foreign.find(|path| runtime.writes(path)).map(|path| {
                    format!("it also reads `{path}`, so the model may start a workflow as a skill")
                })
            }
            // For the other kinds, a runtime deduplicates by name.
            _ => None,
        }
    }
}

impl<'a> Choice<'a> {
    fn among(runtime: &'a Runtime, fits: impl Fn(&Output) -> bool) -> Choice<'a> {
        let fitting = runtime.active_outputs().filter(|output| fits(output));
        let (aimed, usual) = fitting.partition(|output| output.is_aimed);
        Choice { usual, aimed }
    }

    fn for_rule(rule: &Primitive<Rule>, runtime: &'a Runtime) -> Choice<'a> {
        let instructions = |is_nested| {
            Choice::among(runtime, |output| {
                output.each == Each::Instructions && output.is_nested() == is_nested
            })
        };
        let alone = Choice::among(runtime, |output| output.each == Each::ScopedRule);
        let nested = rule.directory.as_ref().map(|_| instructions(true));
        let nested = nested.filter(|nested| !nested.is_empty());
        let needs_front_matter = rule.aim.native(&runtime.name).is_some()
            || (nested.is_none() && !rule.scope().is_empty());
        if needs_front_matter && !alone.is_empty() {
            return alone;
        }
        let mut together = nested.unwrap_or_else(|| instructions(false));
        if together.aimed.is_empty() {
            together.aimed = if alone.usual.is_empty() { alone.aimed } else { alone.usual };
        }
        together
    }

    fn is_empty(&self) -> bool {
        self.usual.is_empty() && self.aimed.is_empty()
    }
}
