//! The stock templates with a project's overrides laid over them.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use tera::{Context, ErrorKind, Tera};

use super::bounded::{self, Failure, LONGEST_RENDERING};
use super::filters;
use super::output::{Each, Output};
use super::runtime::Runtime;
use crate::document::{Node, Spanned, parse_toml};
use crate::finding::{Finding, Findings, Lint, Span, suggest};
use crate::model::{Catalog, Config};
use crate::source::{LARGEST_FILE, SourceFile, Sources, entries_in};

/// The folder of files that several runtimes read.
const CROSS_RUNTIME: &str = "cross-runtime";
const MANIFEST: &str = "runtime.toml";
/// How findings begin the name of a stock file.
const STOCK: &str = "<stock>/";

/// A project's runtimes and their compiled templates.
#[derive(Debug)]
pub struct Templates {
    /// The runtimes in force, by name.
    pub runtimes: Vec<Runtime>,
    /// The name of every runtime that the project could list.
    pub(super) known: Vec<String>,
    /// `None` if a template does not compile.
    tera: Option<Arc<Tera>>,
    /// The stock templates loop only over the catalog, so they need no limit on time.
    is_all_stock: bool,
    /// After one template has run out of time no other is tried, as each could take as long.
    has_timed_out: Cell<bool>,
}

/// Files by their paths under `templates/`, each with the name that findings carry.
type Files = BTreeMap<String, (String, SourceFile)>;

impl Templates {
    /// The folder that holds templates, in a project and in the stock catalog.
    pub const FOLDER: &'static str = "templates";

    pub(crate) fn load(
        sources: &Sources,
        stock: &[SourceFile],
        config: &Config,
        catalog: &Catalog,
        findings: &mut Findings,
    ) -> Templates {
        let name_of = |file: &SourceFile| Some(file.path.strip_prefix("templates/")?.to_owned());
        let mut files: Files = stock
            .iter()
            .filter_map(|file| {
                Some((name_of(file)?, (format!("{STOCK}{}", file.path), file.clone())))
            })
            .collect();
        let stock_names: Vec<String> = files.keys().cloned().collect();
        // Only the project itself may replace a stock template.
        for (shown_as, file) in &catalog.templates {
            let Some(name) = name_of(file) else { continue };
            let (first, _) = files.entry(name).or_insert_with(|| (shown_as.clone(), file.clone()));
            if first != shown_as {
                let help = "a pack or an included folder can add a runtime, and not change one";
                let message = format!("`{first}` is used in place of this");
                findings.report(Lint::IgnoredFile, &Span::file(&**shown_as), message, help);
            }
        }
        let known = known_runtimes(&sources.root, &files);
        let names = runtime_names(&known, &files, config, findings);

        // A crate may keep its own web templates here too, so only these folders are read.
        let folders = || names.iter().map(String::as_str).chain([CROSS_RUNTIME]);
        for folder in folders() {
            let overrides = sources.read_folder(&format!("{}/{folder}", Self::FOLDER), findings);
            for file in overrides {
                files.extend(name_of(&file).map(|name| (name, (file.path.to_string(), file))));
            }
        }
        files.retain(|name, _| folders().any(|folder| name.split('/').next() == Some(folder)));
        let texts: BTreeMap<&str, String> = files
            .iter()
            .filter_map(|(name, (shown_as, file))| {
                Some((name.as_str(), findings.take(file.text(shown_as))?))
            })
            .collect();
        check_used(&files, &texts, &stock_names, findings);

        let read_runtime = |name: &String| {
            let path = format!("{name}/{MANIFEST}");
            let manifest =
                findings.take(parse_toml(&files.get(&path)?.0, texts.get(path.as_str())?))?;
            Runtime::read(name, &manifest, findings)
        };
        let mut runtimes: Vec<Runtime> = names.iter().filter_map(read_runtime).collect();
        runtimes.iter_mut().for_each(|runtime| runtime.disable_redundant_outputs(&names));
        // A project's own template may include any other, and is checked even where it is not used.
        let is_all_stock = files.values().all(|(shown_as, _)| shown_as.starts_with(STOCK));
        let is_needed = |name: &str| {
            name.ends_with(".tera") && !(is_all_stock && is_unused(name, &runtimes, catalog))
        };
        let mut tera = Tera::default();
        tera.autoescape_on(Vec::<&'static str>::new());
        filters::register(&mut tera);
        let compiled = tera.add_raw_templates(texts.iter().filter(|(name, _)| is_needed(name)));
        let compiled = findings
            .take(compiled.map_err(|error| broken_template(&error, &Span::file(Self::FOLDER))));
        let tera = compiled.map(|()| Arc::new(tera));
        Templates { runtimes, known, tera, is_all_stock, has_timed_out: Cell::new(false) }
    }

    /// The files of each runtime that `sources` define, for other projects to use.
    pub(crate) fn of_runtimes_in(sources: &Sources, findings: &mut Findings) -> Vec<SourceFile> {
        let folders = known_runtimes(&sources.root, &Files::new()).into_iter();
        folders
            .flat_map(|name| sources.read_folder(&format!("{}/{name}", Self::FOLDER), findings))
            .collect()
    }

    pub(super) fn render(&self, output: &Output, context: &Context) -> Result<String, Finding> {
        let Some(tera) = self.tera.as_ref().filter(|_| !self.has_timed_out.get()) else {
            return Ok(String::new());
        };
        let template = &output.template;
        let rendered = if self.is_all_stock {
            bounded::render(tera, template, context)
        } else {
            bounded::render_in_time(tera, template, context)
        };
        rendered.map_err(|failure| match failure {
            Failure::TooLarge => Finding::new(
                Lint::BrokenTemplate,
                &output.span,
                format!("`{template}` renders more than {} MiB", LARGEST_FILE >> 20),
                "shorten the text that goes into it, or the template's loops",
            ),
            Failure::TooSlow => {
                self.has_timed_out.set(true);
                let seconds = LONGEST_RENDERING.as_secs();
                Finding::new(
                    Lint::BrokenTemplate,
                    &Span::file(format!("{}/{template}", Self::FOLDER)),
                    format!("`{template}` passes the limit of {seconds} seconds for one file"),
                    "shorten its loops, or nest fewer of them",
                )
            }
            Failure::Broken(error) => broken_template(&error, &output.span),
        })
    }
}

/// The folders with a manifest, among `files` and in the project.
fn known_runtimes(root: &Path, files: &Files) -> Vec<String> {
    let supplied = files.keys().filter_map(|name| name.strip_suffix(MANIFEST)?.strip_suffix('/'));
    let own = entries_in(root.join(Templates::FOLDER))
        .filter(|folder| folder.path().join(MANIFEST).is_file())
        .filter_map(|folder| folder.file_name().into_string().ok())
        .filter(|name| crate::parse::check_id(name, &Span::file(Templates::FOLDER)).is_ok());
    Vec::from_iter(BTreeSet::from_iter(supplied.map(str::to_owned).chain(own)))
}

fn runtime_names(
    known: &[String],
    files: &Files,
    config: &Config,
    findings: &mut Findings,
) -> Vec<String> {
    let is_default = |name: &&String| {
        let manifest = files
            .get(&format!("{name}/{MANIFEST}"))
            .filter(|(shown_as, _)| shown_as.starts_with(STOCK));
        let manifest = manifest
            .and_then(|(shown_as, file)| parse_toml(shown_as, &file.text(shown_as).ok()?).ok());
        manifest
            .is_some_and(|manifest| manifest.get("default").map(Node::boolean) == Some(Ok(true)))
    };
    let Some(listed) = &config.runtimes else {
        return known.iter().filter(is_default).cloned().collect();
    };
    check_runtime_names(listed, known, findings);
    known.iter().filter(|name| listed.iter().any(|each| each.text == **name)).cloned().collect()
}

pub(super) fn check_runtime_names<'a>(
    names: impl IntoIterator<Item = &'a Spanned>,
    known: &[String],
    findings: &mut Findings,
) {
    for Spanned { text, span } in names.into_iter().filter(|name| !known.contains(&name.text)) {
        let help = suggest(text, known.iter().map(String::as_str));
        findings.report(Lint::UnknownRuntime, span, format!("unknown runtime `{text}`"), help);
    }
}

/// Whether only outputs with no primitive to render use this template, so it need not be compiled.
fn is_unused(template: &str, runtimes: &[Runtime], catalog: &Catalog) -> bool {
    let outputs = runtimes.iter().flat_map(|runtime| &runtime.outputs);
    let mut uses = outputs.filter(|output| output.template == template).peekable();
    uses.peek().is_some()
        && uses.all(|output| match output.each {
            Each::Instructions | Each::Settings | Each::Plugin => false,
            Each::ScopedRule => catalog
                .rules
                .iter()
                .all(|rule| rule.scope().is_empty() && !rule.aim.is_runtime_specific()),
            Each::Role => catalog.roles.is_empty(),
            Each::Skill => catalog.skills.is_empty(),
            Each::Workflow => catalog.workflows.is_empty(),
            Each::Presentation => catalog.presentations.is_empty(),
        })
}

/// Reports templates that nothing uses, such as an override with a misspelt name.
fn check_used(
    files: &Files,
    texts: &BTreeMap<&str, String>,
    stock_names: &[String],
    findings: &mut Findings,
) {
    for (name, (shown_as, _)) in files.iter().filter(|(name, _)| !stock_names.contains(name)) {
        let base = name.rsplit('/').next().unwrap_or(name);
        let quoted = [base, name].map(|name| [format!("\"{name}\""), format!("'{name}'")]);
        let is_named = |text: &String| quoted.iter().flatten().any(|name| text.contains(name));
        if base != MANIFEST && !texts.values().any(is_named) {
            let help = suggest(name, stock_names.iter().map(String::as_str));
            let message = "this overrides no template, and nothing names it";
            findings.report(Lint::IgnoredFile, &Span::file(&**shown_as), message, help);
        }
    }
}

fn broken_template(error: &tera::Error, fallback: &Span) -> Finding {
    let (span, message) = match error.kind() {
        ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
            let path = format!("{}/{}", Templates::FOLDER, report.filename());
            let span = Span::at(path, report.span().start_line, report.span().start_col + 1);
            (span, report.message().to_owned())
        }
        _ => {
            // Some of tera's errors are preformatted, with the position on a `-->` line.
            let drawn = error.to_string();
            let place = drawn.lines().find_map(|line| {
                let mut parts = line.trim().strip_prefix("--> ")?.split(':');
                let path = format!("{}/{}", Templates::FOLDER, parts.next()?);
                Some(Span::at(path, parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
            });
            let message =
                drawn.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned();
            (place.unwrap_or_else(|| fallback.clone()), message)
        }
    };
    let (first, rest) = message.split_at_checked(1).unwrap_or(("", &message));
    let message = first.to_lowercase() + rest.trim_end_matches('.');
    let help = "fix the template, or delete it to use the stock one";
    Finding::new(Lint::BrokenTemplate, &span, message, help)
}
