//! From the catalog to each runtime's files, through the templates.
//!
//! Rendering returns paths and bytes and writes nothing. It knows no runtime by name: each is a
//! folder under `templates/`, described by its `runtime.toml`.

mod bounded;
mod expansion;
mod filters;
mod limits;
mod loss;
mod native;
mod output;
mod placement;
mod registration;
mod runtime;
mod templates;
pub(crate) mod user;
mod variables;
mod view;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use crate::settings::{Document, SettingsRules};
pub use filters::Unquoted;
pub(crate) use limits::check_limits;
pub(crate) use registration::Registration;
pub use runtime::{Feature, Runtime};
pub use templates::Templates;
pub use user::UserLevel;
pub(crate) use view::Subject;

use crate::finding::{Findings, Lint, Span};
use crate::links;
use crate::lock::Loss;
use crate::model::{Catalog, Declaration, Key, Kind};
use crate::source::{is_contained, under};
use output::{Each, Output};
use placement::Placement;
use view::View;

/// Everything that a project generates, by path relative to the project.
#[derive(Debug, Default)]
pub struct Projection {
    /// The files.
    pub outputs: BTreeMap<String, Rendered>,
    /// What the runtimes cannot express.
    pub losses: Vec<Loss>,
    /// Which primitives went where.
    pub landings: Vec<Landing>,
}

/// A generated file, the primitives in it, and who loads it.
#[derive(Debug)]
pub struct Landing {
    /// Relative to the project.
    pub path: String,
    /// The primitives that it was written for.
    pub held: Vec<Rc<Declaration>>,
    /// The names of the runtimes that load it.
    pub readers: Rc<[String]>,
    /// Whether it is a file of instructions, which holds any number of rules.
    pub gathers_rules: bool,
}

/// What belongs at one path.
#[derive(Debug)]
pub struct Rendered {
    /// What goes there.
    pub content: Content,
    /// Where to report a collision on this path.
    source: Span,
}

impl Rendered {
    /// Whether the stock catalog or templates ask for it, not a primitive of the project or the user.
    pub fn is_stock(&self) -> bool {
        self.source.path.starts_with('<')
    }

    pub(crate) fn is_settings(&self) -> bool {
        matches!(self.content, Content::Settings { .. })
    }
}

/// A file that is wholly ours, or our entries in one that is shared.
#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    /// A whole file.
    File {
        /// Its bytes.
        bytes: Vec<u8>,
        /// Whether it may be run.
        is_executable: bool,
    },
    /// Entries of a settings file.
    Settings {
        /// The file as it would be with nothing else in it.
        entries: serde_json::Value,
        /// How the runtime treats that file.
        rules: SettingsRules,
    },
}

/// The file that a registered hook prints when it cannot find `harness`.
const INSTALL_FILE: &str = ".harness/install";

/// Renders every output of every runtime.
pub(crate) fn render(
    subject: &Subject,
    templates: &Templates,
    findings: &mut Findings,
) -> Projection {
    let mut projection = Projection::default();
    let shadowed = check_shadowed_workflows(subject.catalog, findings);
    native::check_aims(subject.catalog, templates, findings);
    let placement = Placement::of(subject.catalog, subject.config, &templates.runtimes);
    for runtime in &templates.runtimes {
        for output in runtime.active_outputs() {
            let readers = templates.runtimes.iter().filter(|reader| reader.loads(&output.path));
            let readers: Rc<[String]> = readers.map(|reader| reader.name.clone()).collect();
            for view in subject.views(runtime, output, &placement, findings) {
                if output.each == Each::Workflow && shadowed.contains(&view.id()) {
                    continue;
                }
                let inner_path = view.path(output);
                let path = under(&subject.config.out, &inner_path);
                let source = view.declaration.map_or(&output.span, |declaration| &declaration.span);
                let Some(text) = findings.take(templates.render(output, &view.context)) else {
                    continue;
                };
                // A user's files lie in no project, and an agent works from the project's root.
                let holder = if runtime.is_user_level { "" } else { &inner_path };
                let text = links::localize(&text, holder);
                let Some(content) = content_of(output, &view, text, findings) else { continue };
                projection.add(path.clone(), content, source, findings);

                let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
                let skill = view.declaration.filter(|_| output.takes_files);
                for file in skill.iter().flat_map(|skill| &skill.files) {
                    let content = Content::File {
                        bytes: file.bytes.to_vec(),
                        is_executable: file.is_executable,
                    };
                    projection.add(under(folder, &file.path), content, source, findings);
                }
                let (held, readers) = (view.held, readers.clone());
                let gathers_rules = output.each == Each::Instructions;
                projection.landings.push(Landing { path, held, readers, gathers_rules });
            }
        }
        projection.losses.extend(loss::losses(subject, runtime, &placement));
    }
    limits::drop_notices_over_limit(templates, &mut projection);
    projection.losses.extend(loss::for_unlisted_runtimes(&placement));
    if let Some(advice) = subject.install.filter(|_| subject.hook.is_some()) {
        let content = Content::File { bytes: advice.into(), is_executable: false };
        let source = Span::file(crate::model::Config::FILE);
        projection.add(under(&subject.config.out, INSTALL_FILE), content, &source, findings);
    }
    projection
}

/// Reports workflows that share a skill's id. Runtimes have one namespace for both, and the skill
/// silently wins.
fn check_shadowed_workflows<'a>(catalog: &'a Catalog, findings: &mut Findings) -> Vec<&'a str> {
    let shadowed = catalog.workflows.iter().filter_map(|workflow| {
        let skill = catalog.declarations.get(&Key::new(Kind::Skill, workflow.id()))?;
        let mut pair = [skill, &workflow.declaration];
        pair.sort_by_key(|declaration| &declaration.origin);
        let [other, blamed] = pair;
        let message = format!("`{}` and `{}` would go by one name", blamed.key, other.key);
        let help = format!("rename it, or add `{}` to `disable`", other.key);
        findings.report(Lint::OutputCollision, &blamed.span, message, help);
        Some(workflow.id())
    });
    shadowed.collect()
}

/// The content for a rendered template; `None` if it is blank, in which case no file is written.
fn content_of(
    output: &Output,
    view: &View,
    text: String,
    findings: &mut Findings,
) -> Option<Content> {
    if text.trim().is_empty() {
        return None;
    }
    if output.each != Each::Settings {
        let text = native::overlay(text, &output.path, &view.native);
        let text = format!("{}\n", text.trim_start_matches('\n').trim_end());
        return Some(Content::File { bytes: text.into_bytes(), is_executable: false });
    }
    match Document::parse(&output.path, text.as_bytes()) {
        Ok(document) => {
            let mut entries = document.to_json();
            if let Some(servers) = output.servers.as_ref().and_then(|table| entries.get_mut(table))
            {
                native::overlay_servers(servers, &view.native);
            }
            Some(Content::Settings { entries, rules: output.rules.clone() })
        }
        Err(finding) => {
            let message = format!(
                "this does not render valid settings: {} (line {} of the result)",
                finding.message, finding.span.line
            );
            findings.report(
                Lint::BrokenTemplate,
                &Span::file(format!("templates/{}", output.template)),
                message,
                "fix the template",
            );
            None
        }
    }
}

impl Content {
    /// Merges another output for the same path; false if the two disagree.
    fn absorb(&mut self, other: Content) -> bool {
        use serde_json::Value::Object;
        match (self, other) {
            (
                Content::Settings { entries: Object(ours), rules },
                Content::Settings { entries: Object(theirs), rules: more },
            ) => {
                if *rules == SettingsRules::default() {
                    *rules = more;
                }
                theirs
                    .into_iter()
                    .all(|(key, value)| *ours.entry(key).or_insert(value.clone()) == value)
            }
            (ours, theirs) => *ours == theirs,
        }
    }
}

impl Projection {
    fn add(&mut self, path: String, content: Content, source: &Span, findings: &mut Findings) {
        if !is_contained(&path) {
            let help = "use a relative path with no `..`, `:` or backslash";
            let message = format!("`{path}` cannot be an output");
            return findings.report(Lint::InvalidValue, source, message, help);
        }
        match self.outputs.entry(path) {
            Entry::Vacant(vacant) => {
                vacant.insert(Rendered { content, source: source.clone() });
            }
            Entry::Occupied(mut taken) => {
                if taken.get_mut().content.absorb(content) {
                    return;
                }
                let mut sources = [&taken.get().source, source];
                sources.sort_by_key(|span| span.path.starts_with('<'));
                let message = format!(
                    "`{}` would get different content from here and from {}",
                    taken.key(),
                    sources[1]
                );
                let help = "rename one of them, or disable the other";
                findings.report(Lint::OutputCollision, sources[0], message, help);
            }
        }
    }
}
