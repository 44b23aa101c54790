//! The whole pipeline, from a project's folder to findings and a plan. It writes nothing.
//!
//! `cargo build` and every command call [`compile`], which is why they agree byte for byte.

mod details;
mod facts;
mod gather;
mod include;
mod installer;
mod locking;
mod user;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use installer::from_git as install_from_git;
pub(crate) use installer::{from_path as install_from_path, install_command};
pub use user::{UserCompilation, UserRequest, compile_user, compile_user_with};

use self::locking::Previous;
use crate::check::{Budget, check, check_config_texts, check_experiments, check_tools};
use crate::document::{Node, Value, parse_toml};
use crate::finding::{Finding, Findings, Lint, Span};
use crate::install::{Imported, OnConflict, Plan, check_ignored};
use crate::lock::{self, Details, Facts, Lock, Loss, Owned, Pack};
use crate::model::{Catalog, Config};
use crate::parse::config;
use crate::parse::rust::{Manifest, Scan};
use crate::render::{
    Landing, Projection, Registration, Rendered, Runtime, Subject, Templates, check_limits, render,
};
use crate::resolve::{Layer, Stances, axes};
use crate::source::{SourceFile, Sources, find_misnamed};

/// What to compile.
#[derive(Debug)]
pub struct Request<'a> {
    /// The folder with `harness.toml`.
    pub root: &'a Path,
    /// The stock `primitives/` and `templates/`.
    pub stock: &'a [SourceFile],
    /// The packs that Cargo supplied; `None` to use those in the lock file.
    pub packs: Option<Vec<Pack>>,
    /// How to plan for conflicts; `None` to check the sources without looking at the output.
    pub plan: Option<OnConflict>,
}

/// The result of compiling a project.
#[derive(Debug)]
pub struct Compilation {
    /// The project's settings.
    pub config: Config,
    /// The primitives in force.
    pub catalog: Catalog,
    /// The size of the always-loaded text.
    pub budget: Budget,
    /// The runtimes in force.
    pub runtimes: Vec<Runtime>,
    /// What they cannot express.
    pub losses: Vec<Loss>,
    /// Which primitives went into which files.
    pub landings: Vec<Landing>,
    /// Every mistake, sorted by position.
    pub findings: Findings,
    /// What would bring the output up to date. Empty after an error: a failed check writes nothing.
    pub plan: Plan,
    /// What the lock file records as generated before the plan.
    pub written: Owned,
    /// Whether the instructions have the sections that the lock file records, and no other.
    pub has_same_sections: bool,
    /// Every generated path, relative to the project.
    pub outputs: Vec<String>,
    /// What belongs at each of those paths. Empty if a plan was asked for, as the plan takes it.
    pub rendered: BTreeMap<String, Rendered>,
    /// Whether the runtimes are told to call the hook.
    pub registers_hook: bool,
    /// What the hook is told.
    pub facts: Facts,
    /// The text of the lock file.
    pub lock: String,
    /// The project's crate, if it has one.
    pub manifest: Option<Manifest>,
    /// What that crate's source holds.
    pub scan: Scan,
    /// The packs in force.
    pub packs: Vec<Pack>,
}

impl Compilation {
    /// The findings for settings that disable the hook. They are warnings in a build and errors in
    /// a check.
    pub fn inert_hooks(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.lint == Lint::InertHook)
    }

    /// The files and folders that it was compiled from, or would have been, relative to the project.
    pub fn inputs(&self) -> Vec<String> {
        let of_crate = self.manifest.iter().flat_map(|_| ["Cargo.toml", "src"]);
        [Config::FILE, lock::FILE, ".gitignore", crate::parse::files::FOLDER, Templates::FOLDER]
            .into_iter()
            .map(str::to_owned)
            .chain(of_crate.map(|path| crate::source::under(&self.config.crate_folder, path)))
            .chain(self.config.git_includes.first().map(|_| crate::pin::FILE.to_owned()))
            .chain(self.scan.files.iter().cloned())
            .chain(self.catalog.included_folders.iter().cloned())
            .collect()
    }
}

/// The nearest folder at or above `start` that has a `harness.toml`.
pub fn find_root(start: &Path) -> Option<PathBuf> {
    start.ancestors().find(|folder| is_root(folder)).map(Path::to_owned)
}

/// Whether `folder` is a project's root: it has `harness.toml`, or a lock file and a misnamed one.
///
/// Counting the misnamed file makes it an error. Otherwise its rules would silently stop applying.
pub fn is_root(folder: &Path) -> bool {
    folder.join(Config::FILE).exists()
        || (folder.join(lock::FILE).exists() && find_misnamed(folder, Config::FILE).is_some())
}

/// Compiles a project. Fails outright only if `harness.toml` cannot be parsed, as all else depends on it.
pub fn compile(request: Request) -> Result<Compilation, Finding> {
    compile_with(request, &[])
}

/// Compiles a project as it would be with `drafts` written: primitives, its settings, its pins or its import record.
pub fn compile_with(request: Request, drafts: &[SourceFile]) -> Result<Compilation, Finding> {
    let Request { root, stock, packs, plan } = request;
    let findings = &mut Findings::default();
    let read = |path: &str| match drafts.iter().find(|draft| draft.path == path) {
        Some(draft) => Ok(Some(draft.clone())),
        None => SourceFile::read(root, path),
    };
    let sources = Sources::of_project(root);
    if root.join(Config::FILE).is_symlink() {
        sources.follow(Config::FILE)?;
    }
    let written = match drafts.iter().find(|draft| draft.path == Config::FILE) {
        Some(draft) => Some(parse_toml(Config::FILE, &draft.text(Config::FILE)?)?),
        None => config::load(root, Config::FILE)?,
    };
    let written =
        written.unwrap_or(Node { value: Value::Table(Vec::new()), span: Span::file(Config::FILE) });
    let config = config::read_config(&written, findings);
    check_config_texts(&written, findings);
    let mut refuse = |table: &str, span: &Span, message: &str| {
        let place = "your own `harness/harness.toml`, under `$XDG_CONFIG_HOME`";
        findings.report(Lint::InvalidValue, span, message, format!("move `[{table}]` to {place}"));
    };
    if let Some((axis, _)) = config.floors.first() {
        refuse("floors", &axis.span, "a floor is a user's, not a project's");
    }
    if let Some(endpoint) = &config.export_endpoint {
        refuse("export", &endpoint.span, "a project cannot say where a user's counts go");
    }
    if let Some(identity) = written.get("identity") {
        refuse("identity", &identity.span, "an identity is a user's, not a project's");
    }
    let plan = plan.filter(|_| !config.is_pack);
    let needs_lock = plan.is_some() || (packs.is_none() && !config.packs.is_empty());
    let mut previous = if needs_lock {
        findings.take(Previous::read(root)).unwrap_or_default()
    } else {
        Previous::default()
    };
    let imported = plan.and_then(|_| findings.take(read(Imported::FILE).and_then(Imported::parse)));
    previous.lock.owned.imported = imported.unwrap_or_default().replaced;

    let packs =
        gather::select_packs(&config, packs, std::mem::take(&mut previous.lock.packs), findings);
    let gather::Gathered { catalog, manifest, scan } =
        gather::gather(&sources, stock, drafts, &config, &packs, findings);
    let stances = resolve(&catalog, &config, findings);
    check(root, &catalog, &stances, findings);
    check_experiments(&config, &catalog, findings);
    check_tools(&config, &catalog, &scan, findings);
    let mut templates = Templates::load(&sources, stock, &config, &catalog, findings);
    for runtime in &mut templates.runtimes {
        runtime.adopt_other_names(|path| sources.has(&crate::source::under(&config.out, path)));
    }
    let budget = Budget::check(&catalog, config.caps, &written, &templates.runtimes, findings);

    let guards = lock::guards(&catalog);
    let facts =
        facts::facts(&guards, &catalog, &stances, &templates.runtimes, &scan, &config, findings);
    let hook = Registration::of(&guards, &catalog, &config, &templates.runtimes);
    let install = installer::install_advice(&config, manifest.as_ref());
    let subject = Subject {
        config: &config,
        catalog: &catalog,
        stances: &stances,
        hook,
        install: install.as_deref(),
    };
    let mut projection = render(&subject, &templates, findings);
    check_limits(root, &config, &templates, &projection, findings);

    let (losses, outputs): (_, Vec<String>) =
        (projection.losses.clone(), projection.outputs.keys().cloned().collect());
    let landings = std::mem::take(&mut projection.landings);
    let rendered =
        if plan.is_none() { std::mem::take(&mut projection.outputs) } else { BTreeMap::new() };
    let before = &previous.lock.owned;
    let planned = plan
        .map(|on_conflict| Plan::new(root, projection, &landings, before, on_conflict, findings));
    let (mut changes, mut owned) = planned.unwrap_or_default();
    locking::name_sections(&mut owned, &catalog);
    let has_same_files = owned.has_same_files(before);
    let has_same_sections = owned.sections.keys().eq(before.sections.keys());
    let written = before.clone();
    let lock = Lock {
        guards,
        facts: facts.clone(),
        details: Details {
            arm_texts: lock::arm_texts(&config, &catalog, &stances),
            ..details::details(&catalog, &templates.runtimes)
        },
        primitives: details::primitives(&catalog),
        packs: packs.clone(),
        losses: losses.clone(),
        owned,
    };
    let lock = lock.into_text();
    locking::check_size(&lock, findings);
    if plan.is_some() {
        include::prune_pins(root, &config, &mut changes);
        previous.replace(&mut changes, &lock, has_same_files);
        let pins = config.git_includes.first().map(|_| crate::pin::FILE);
        check_ignored(
            root,
            [lock::FILE].into_iter().chain(pins).chain(outputs.iter().map(String::as_str)),
            findings,
        );
    }

    if scan.is_partial {
        findings.drop_unknown_names();
    }
    findings.settle(|lint| config.level(lint));
    let plan = if findings.has_errors() { Plan::default() } else { changes };
    let (findings, runtimes, registers_hook) =
        (std::mem::take(findings), templates.runtimes, hook.is_some() && !config.is_pack);
    Ok(Compilation {
        config,
        catalog,
        budget,
        runtimes,
        losses,
        landings,
        findings,
        plan,
        written,
        has_same_sections,
        outputs,
        rendered,
        registers_hook,
        facts,
        lock,
        manifest,
        scan,
        packs,
    })
}

/// The plan that removes everything the lock file records as generated. It works even if the
/// sources are invalid.
pub fn plan_uninstall(root: &Path, findings: &mut Findings) -> Plan {
    let Some(previous) = findings.take(Previous::read(root)) else { return Plan::default() };
    let owned = &previous.lock.owned;
    let (mut plan, _) =
        Plan::new(root, Projection::default(), &[], owned, OnConflict::Keep, findings);
    if plan.conflicts.is_empty() {
        plan.changes.extend(previous.removals());
    }
    plan
}

/// Resolves stances from the defaults and the project only, so that teammates get the same files.
fn resolve(catalog: &Catalog, config: &Config, findings: &mut Findings) -> Stances {
    let axes = axes(catalog);

    let mut selection = config.stances.clone();
    selection.retain(|(axis, _)| !catalog.is_invalid_stance(&axis.text));
    Stances::resolve(&axes, &[(Layer::Project, &selection)], findings)
}
