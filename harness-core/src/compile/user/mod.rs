//! The pipeline for one user: their own configuration and primitives, for the runtimes on this machine.
//!
//! It writes nothing, and compares nothing with the runtimes' folders.

mod personal;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{details, facts, gather};
use crate::check::{Budget, check};
use crate::document::{Node, Spanned};
use crate::event::path::slashed;
use crate::finding::{Findings, Level, Lint, Span};
use crate::lock::{self, Lock, Loss, Owned, UserDetails, UserFacts};
use crate::model::{Catalog, Config, Key, Selection};
use crate::parse::config::read_config;
use crate::render::user::locate;
use crate::render::{Registration, Rendered, Runtime, Subject, Templates, render};
use crate::resolve::{Personal, axes};
use crate::source::{SourceFile, Sources};

/// What to compile for a user.
#[derive(Debug)]
pub struct UserRequest<'a> {
    /// The folder with the user's `harness.toml` and `primitives/`, which may not exist.
    pub folder: &'a Path,
    /// That `harness.toml`, parsed.
    pub written: &'a Node,
    /// The user's home folder.
    pub home: &'a Path,
    /// The stock `primitives/` and `templates/`.
    pub stock: &'a [SourceFile],
}

/// The result of compiling a user's sources.
#[derive(Debug)]
pub struct UserCompilation {
    /// The runtimes to install into.
    pub runtimes: Vec<Runtime>,
    /// What belongs in their folders.
    pub outputs: BTreeMap<PathBuf, Rendered>,
    /// By runtime: the file for the user's instructions. It is absent from `outputs` if they have
    /// none.
    pub instructions: BTreeMap<String, PathBuf>,
    /// What the runtimes cannot express.
    pub losses: Vec<Loss>,
    /// Every mistake, sorted by position, with absolute paths.
    pub findings: Findings,
    /// The user's settings.
    pub config: Config,
    /// The primitives in force.
    pub catalog: Catalog,
    /// What the hook is told.
    pub lock: Lock,
}

/// Compiles the user's own sources.
pub fn compile_user(request: &UserRequest) -> UserCompilation {
    compile_user_with(request, &[])
}

/// Compiles the user's own sources as they would be with `drafts` written.
pub fn compile_user_with(request: &UserRequest, drafts: &[SourceFile]) -> UserCompilation {
    let &UserRequest { folder, written, home, stock } = request;
    let findings = &mut Findings::default();
    let config = Config {
        out: String::new(),
        crate_folder: String::new(),
        experiments: Vec::new(),
        ..read_config(written, findings)
    };
    let gather::Gathered { catalog, scan, .. } =
        gather::gather(&Sources::unrestricted(folder), stock, drafts, &config, &[], findings);
    let personal = Personal { user: config.clone(), session: Selection::new() };
    let stances = personal.resolve(&axes(&catalog), &Selection::new(), findings);
    check(folder, &catalog, &stances, findings);
    personal::check_stance_context_size(&catalog, &stances, findings);

    let installed = personal::installed(folder, &catalog, &config, findings);
    let mut templates = user_templates(request, &config, &installed, findings);
    let guards = lock::guards(&catalog);
    let mut facts =
        facts::facts(&guards, &catalog, &stances, &templates.runtimes, &scan, &config, findings);
    let role_path = |it: &Runtime| Some((it.name.clone(), it.role_path()?.to_owned()));
    let project_role_paths = templates.runtimes.iter().filter_map(role_path).collect();
    templates.runtimes.iter_mut().for_each(|runtime| runtime.switch_to_user_level(home));
    Budget::check(&catalog, config.caps, written, &templates.runtimes, findings);

    // Every event is registered, because a project may have no hook registration of its own.
    let subject = Subject {
        config: &config,
        catalog: &installed,
        stances: &stances,
        hook: Some(Registration::EVERY_EVENT),
        install: None,
    };
    let projection = render(&subject, &templates, findings);
    let runtimes = templates.runtimes;
    let place = |path: &str| locate(path, &runtimes, home);
    let instructions: BTreeMap<String, PathBuf> = runtimes
        .iter()
        .filter_map(|runtime| Some((runtime.name.clone(), place(runtime.instructions_path()?))))
        .collect();
    let outputs: BTreeMap<PathBuf, Rendered> =
        projection.outputs.into_iter().map(|(path, rendered)| (place(&path), rendered)).collect();

    let controls = outputs.iter().filter(|(_, rendered)| rendered.is_settings());
    let controls = controls.map(|(path, _)| path).chain(instructions.values());
    facts.controls.extend(controls.map(|path| format!("/{}", slashed(path))));
    let own_rules = catalog.rules.iter().filter(|rule| personal::is_personal(&rule.declaration));
    let own_stances =
        catalog.stances.iter().filter(|it| personal::is_personal_addition(&it.declaration));
    facts.user = Some(UserFacts {
        runtimes: runtimes.iter().map(|runtime| runtime.name.clone()).collect(),
        own_rules: own_rules.map(|rule| rule.id().to_owned()).collect(),
        own_stances: own_stances.map(|stance| stance.id().to_owned()).collect(),
    });
    let mut details = details::details(&catalog, &runtimes);
    for path in details.runtimes.values_mut().filter_map(|runtime| runtime.role_path.as_mut()) {
        *path = place(path).display().to_string();
    }
    let shown = |(name, path): (&String, &PathBuf)| (name.clone(), path.display().to_string());
    details.user = Some(UserDetails {
        sections: personal::sections(&catalog, &stances),
        instructions: instructions.iter().map(shown).collect(),
        project_role_paths,
    });
    let primitives = details::primitives(&catalog);
    UserCompilation {
        lock: Lock { guards, facts, details, primitives, ..Lock::default() },
        findings: finalize_findings(findings, folder, &config),
        losses: own_losses(projection.losses, &catalog),
        runtimes,
        outputs,
        instructions,
        catalog,
        config,
    }
}

impl Lock {
    /// The text of a user-level lock file, once it is known which files are ours.
    pub fn into_user_text(self, owned: &Owned) -> String {
        Lock { owned: Owned { files: owned.files.clone(), ..Owned::default() }, ..self }.into_text()
    }
}

/// The runtimes that the user lists, or else each one whose home folder exists.
fn user_templates(
    request: &UserRequest,
    config: &Config,
    catalog: &Catalog,
    findings: &mut Findings,
) -> Templates {
    let stock_names = request.stock.iter().filter_map(|file| {
        let name = file.path.strip_prefix("templates/")?.strip_suffix("/runtime.toml")?;
        Some(Spanned { text: name.to_owned(), span: Span::file(Config::FILE) })
    });
    let candidates = config.runtimes.clone().unwrap_or_else(|| stock_names.collect());
    let wide = Config { runtimes: Some(candidates), ..config.clone() };
    let sources = Sources::unrestricted(request.folder);
    let mut templates = Templates::load(&sources, request.stock, &wide, catalog, findings);
    templates.runtimes.retain(|runtime| {
        let listed = config.runtimes.iter().flatten().find(|name| name.text == runtime.name);
        match (&runtime.user, listed) {
            (Some(user), _) => listed.is_some() || user.home(request.home).is_dir(),
            (None, Some(name)) => {
                let message = format!("{} has no user-level install", runtime.title);
                let help = "list it in a project's `harness.toml` instead";
                findings.report(Lint::UnknownRuntime, &name.span, message, help);
                false
            }
            (None, None) => false,
        }
    });
    templates
}

/// Keeps only losses of the user's own primitives, which the stock ones would otherwise bury.
fn own_losses(mut losses: Vec<Loss>, catalog: &Catalog) -> Vec<Loss> {
    let is_own = |key: &String| {
        Key::parse(key)
            .and_then(|key| catalog.declarations.get(&key))
            .is_some_and(|it| personal::is_personal(it))
    };
    losses.retain_mut(|loss| {
        loss.primitives.retain(is_own);
        !loss.primitives.is_empty()
    });
    losses
}

/// Makes paths absolute and applies lint levels. `home-path` and `missing-path` are allowed,
/// because a user's files belong to no repository.
fn finalize_findings(findings: &Findings, folder: &Path, config: &Config) -> Findings {
    let mut settled = Findings::default();
    for mut finding in findings.iter().cloned() {
        if !finding.span.path.starts_with('<') {
            finding.span.path = folder.join(&*finding.span.path).display().to_string().into();
        }
        settled.push(finding);
    }
    settled.settle(|lint| match lint {
        Lint::HomePath | Lint::MissingPath => Level::Allow,
        lint => config.level(lint),
    });
    settled
}
