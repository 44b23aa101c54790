//! The input of every policy. Each policy sees the original call, without another's rewrite.

use std::cell::{Cell, OnceCell};
use std::path::PathBuf;
use std::rc::Rc;

use harness_adapters::port::{Adapter, Hook, Moment, Start};
use harness_core::detect::Criterion;
use harness_core::document::Spanned;
use harness_core::event::{Call, Event};
use harness_core::finding::{Finding, Findings, Span};
use harness_core::lock::Details;
use harness_core::model::Config;
use harness_core::resolve::{Personal, Stances};
use harness_project::Project;
use harness_project::error::EnforcementError;
use harness_project::handover::Evaluator;
use harness_project::paths::canonical;
use harness_project::state::session::{Session, SessionState, claim_next_stances};

use crate::Installation;
use crate::enrolment::Enrolment;
use crate::grade::Place;
use crate::tree::{self, Tree};

pub(crate) struct HookContext {
    pub(crate) adapter: &'static dyn Adapter,
    /// The payload, with written paths relative to the project.
    pub(crate) hook: Rc<Hook>,
    pub(crate) project: Project,
    /// The user's own settings.
    pub(crate) user: Config,
    pub(crate) stances: Stances,
    /// The session's experiment arms. `stances` already includes them.
    pub(crate) enrolment: Enrolment,
    pub(crate) installation: Installation,
    pub(crate) session: Rc<Session>,
    /// The session's state when this event arrived.
    pub(crate) record: SessionState,
    /// An error, found before any policy ran, that prevents full enforcement.
    pub(crate) error: Option<EnforcementError>,
    /// Runs the project's functions, if the event may concern one.
    pub(crate) evaluator: Option<Evaluator>,
    /// Whether the binary with those functions is older than the project's sources.
    pub(crate) is_stale: bool,
    /// Whether a guard that depends on order or count applies to this event. If so, the event must
    /// be stored in the session's state.
    pub(crate) has_stateful_guards: Cell<bool>,
    /// Caches whether this session loads the project's generated instructions.
    pub(crate) has_project_text: OnceCell<bool>,
    /// Each guard's criterion, parsed on first use. A Rust function has none.
    pub(crate) criteria: Vec<OnceCell<Result<Option<Criterion>, Finding>>>,
    pub(crate) tree: Tree,
    place: OnceCell<Place>,
    details: OnceCell<Details>,
}

impl HookContext {
    pub(super) fn new(
        adapter: &'static dyn Adapter,
        mut hook: Hook,
        mut project: Project,
        installation: Installation,
        error: Option<EnforcementError>,
        is_stale: bool,
        tree: Tree,
    ) -> HookContext {
        let session = Rc::new(Session::new(&hook.session));
        let mut record = session.read();
        if hook.moment == Moment::SessionStart && matches!(hook.start, None | Some(Start::Startup))
        {
            record.stances.extend(claim_next_stances(&project.root).unwrap_or_default());
        }
        hook.can_rewrite &= !record.is_client_untested;

        for guard in project.enforcement.guards.iter_mut().filter(|it| it.watches_when_due) {
            guard.watches = tree::is_due(&hook);
        }

        let findings = &mut Findings::default();
        let personal = personal(&record, findings);
        let facts = &project.enforcement.facts;
        let enrolment = Enrolment::of(&hook, facts, &personal);
        let chosen = [&project.config.stances[..], &enrolment.stances].concat();
        let stances = personal.resolve(&facts.stances, &chosen, findings);
        let error = error.or_else(|| {
            findings.iter().find(|finding| finding.is_error()).cloned().map(EnforcementError::from)
        });
        HookContext {
            adapter,
            hook: Rc::new(hook),
            criteria: vec![OnceCell::new(); project.enforcement.guards.len()],
            tree,
            project,
            user: personal.user,
            stances,
            enrolment,
            installation,
            session,
            record,
            error,
            evaluator: None,
            is_stale,
            has_stateful_guards: Cell::new(false),
            has_project_text: OnceCell::new(),
            place: OnceCell::new(),
            details: OnceCell::new(),
        }
    }

    /// The context of the same event under `project`, the user's install, without this project's
    /// settings.
    pub(super) fn baseline(&self, project: Project, hook: Rc<Hook>) -> HookContext {
        // `self.error` already reports any mistake in the user's settings.
        let findings = &mut Findings::default();
        let personal = personal(&self.record, findings);
        HookContext {
            adapter: self.adapter,
            hook,
            criteria: vec![OnceCell::new(); project.enforcement.guards.len()],
            tree: self.tree.afresh(),
            stances: personal.resolve(&project.enforcement.facts.stances, &Vec::new(), findings),
            project,
            user: personal.user,
            enrolment: Enrolment::default(),
            installation: self.installation,
            session: Rc::clone(&self.session),
            record: self.record.clone(),
            error: None,
            evaluator: None,
            is_stale: false,
            has_stateful_guards: Cell::new(false),
            has_project_text: OnceCell::new(),
            place: OnceCell::new(),
            details: OnceCell::new(),
        }
    }

    /// The context of the same event under another project of the repository, which keeps its own state.
    pub(super) fn neighbour(
        &self,
        hook: Hook,
        project: Project,
        error: Option<EnforcementError>,
        mut tree: Tree,
    ) -> HookContext {
        let session = Session::in_neighbour(&hook.session, &project.root);
        // The user's choices are for the session's project, which reports any mistake in them.
        let findings = &mut Findings::default();
        let axes = &project.enforcement.facts.stances;
        let stances =
            personal(&self.record, findings).resolve(axes, &project.config.stances, findings);
        // All projects share the hook's time, and its count of blocked stops.
        tree.started = self.tree.started;
        let record = SessionState { blocked_stops: self.record.blocked_stops, ..session.read() };
        let session = Rc::new(session);
        HookContext {
            stances,
            session,
            record,
            error,
            tree,
            ..self.baseline(project, Rc::new(hook))
        }
    }

    /// The part of the lock file that few events need, read on first use: variants' texts and
    /// roles.
    pub(crate) fn details(&self) -> Result<&Details, EnforcementError> {
        if let Some(details) = self.details.get() {
            return Ok(details);
        }
        let details = self.project.details(self.adapter.name())?;
        Ok(self.details.get_or_init(|| details))
    }

    /// The folder in which the session started.
    pub(crate) fn launch_folder(&self) -> PathBuf {
        let launch = self.adapter.launch_folder().or_else(|| std::env::current_dir().ok());
        launch.unwrap_or_else(|| self.project.root.clone())
    }

    pub(crate) fn event(&self) -> Option<&Event> {
        self.hook.event.as_ref()
    }

    /// The call that is about to run.
    pub(crate) fn call(&self) -> Option<&Call> {
        self.event()?.as_call().filter(|_| self.hook.moment == Moment::BeforeTool)
    }

    /// Where a shell call starts, for the grader.
    pub(crate) fn place(&self) -> &Place {
        self.place.get_or_init(|| {
            let root = &self.project.root;
            // The runtime may spell the same folder through a link.
            let real = |cwd: PathBuf| if cwd.starts_with(root) { cwd } else { canonical(&cwd) };
            Place::in_project(root, self.hook.cwd.clone().map(real))
        })
    }
}

/// The user's settings, and the variants chosen for the session with this record.
fn personal(record: &SessionState, findings: &mut Findings) -> Personal {
    let mut personal = Personal::load(findings);
    let spanned =
        |text: &String| Spanned { text: text.clone(), span: Span::file("harness stances --set") };
    // These override the environment variables, which a runtime's daemon can pass on stale.
    let chosen = record.stances.iter().map(|(axis, variant)| (spanned(axis), spanned(variant)));
    personal.session.extend(chosen);
    personal
}
