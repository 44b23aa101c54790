//! Under `delegation = "tiered"`, puts a spawn on the role and the model that the posture chooses.
//!
//! A client refuses a role that it has not loaded, and a model that its spawn call cannot name. So
//! wherever there is doubt, the spawn stays as the agent made it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use harness_adapters::port::{Rewrite, Routing, Start};
use harness_core::lock::{Details, RuntimeDetail};
use harness_core::model::Class;
use harness_core::panic::catch_panic;
use harness_core::posture::{DELEGATION, Posture, TIERED};
use harness_core::source::SourceFile;
use harness_project::paths::canonical;

use crate::context::HookContext;
use crate::opinion::{Opinion, Opinions, Ruling};

const NAME: &str = "routing";
/// A session is offered its roles near the start of its transcript.
const LONGEST_TRANSCRIPT: u64 = 16 << 20;

/// Notes which workers a starting client loads. A definition that appears later is not among them.
pub(super) fn remember_workers(context: &HookContext) -> Opinions {
    let remember = || {
        context.adapter.routing()?;
        let details = context.details().ok()?;
        let workers = details.costs.values().filter_map(|table| table.default_worker.clone());
        let mut loaded: BTreeSet<String> =
            workers.filter(|worker| is_installed(worker, details, context)).collect();
        match context.hook.start? {
            Start::Startup => {}
            // A session can be resumed inside a client that has been running for days.
            Start::Resume => loaded.retain(|worker| context.record.workers.contains(worker)),
            Start::Clear | Start::Compact | Start::Fork => return None,
        }
        let is_news = loaded != context.record.workers;
        is_news.then(|| context.session.update(|record| record.workers = loaded))
    };
    let _ = catch_panic(NAME, remember);
    Ok(Vec::new())
}

/// The role and the model to put in place of those that the agent asked for.
pub(super) fn route(
    context: &HookContext,
    details: &Details,
    posture: &Posture,
    asked: Option<&str>,
) -> Option<Rewrite> {
    let is_tiered = context.stances.variant(DELEGATION) == Some(TIERED);
    let routing = context.adapter.routing().filter(|_| is_tiered)?;
    let runtime = details.runtimes.get(context.adapter.name())?;
    let is_general = asked.is_none_or(|role| routing.general_roles.contains(&role));
    let worker = posture.default_worker.as_deref();
    let worker =
        worker.filter(|worker| is_general && can_take_over(worker, routing, details, context));

    let role = worker.or(asked);
    let class = role.and_then(|role| posture.roles.get(role)?.class);
    let class = match context.event()?.argument("model") {
        Some(model) => {
            let declared =
                role.and_then(|role| details.roles.get(role)).and_then(|role| role.class);
            let is_too_costly = is_frontier(model, runtime) && declared != Some(Class::Frontier);
            is_too_costly.then(|| class.unwrap_or(Class::Strong))
        }
        // The role's generated file already has the project's model, so rewrite only for a personal
        // choice.
        None => class.filter(|class| Some(*class) != defined_class(role, details, context)),
    };
    let model = class.and_then(|class| runtime.models.get(&class));
    let model = model.filter(|model| routing.models.contains(&model.as_str())).cloned();
    Some(Rewrite { role: worker.map(str::to_owned), model, ..Rewrite::default() })
}

pub(super) fn opinion(route: Rewrite) -> Option<Opinion> {
    let changes = Vec::from_iter(route.role.iter().chain(&route.model).cloned()).join(" on ");
    (!changes.is_empty()).then(|| Ruling::Rewrite(route).by(NAME).because(changes))
}

fn is_frontier(model: &str, runtime: &RuntimeDetail) -> bool {
    let classes = runtime.models.iter().filter(|(_, named)| *named == model);
    classes.map(|(class, _)| *class).eq([Class::Frontier])
}

fn defined_class(role: Option<&str>, details: &Details, context: &HookContext) -> Option<Class> {
    let rendered = &context.project.enforcement.facts.rendered;
    Posture::resolve(details, |axis| rendered.get(axis).map(String::as_str)).roles.get(role?)?.class
}

fn can_take_over(
    worker: &str,
    routing: &Routing,
    details: &Details,
    context: &HookContext,
) -> bool {
    // A subagent's own definition may limit which roles it starts.
    context.hook.subagent.is_none()
        && context.record.workers.contains(worker)
        && is_installed(worker, details, context)
        // The user's settings can disable either role, and routing must not bypass that.
        && offered_roles(routing, context).is_none_or(|offered| {
            let general = routing.general_roles.first().copied();
            general.into_iter().chain([worker]).all(|role| offered.contains(role))
        })
}

/// Whether the definition is where this client reads it, and is still what was generated.
fn is_installed(role: &str, details: &Details, context: &HookContext) -> bool {
    let root = &context.project.root;
    let is_intact = || {
        let pattern = details.runtimes.get(context.adapter.name())?.role_path.as_ref()?;
        let path = pattern.replace("{id}", role);
        let file = SourceFile::read(root, &path).ok()??;
        Some(details.is_intact(&path, &file.bytes))
    };
    let launch = context.adapter.launch_folder();
    launch.is_none_or(|launch| canonical(&launch).starts_with(canonical(root)))
        && is_intact() == Some(true)
}

/// The roles that the client has offered the model, if its transcript says.
fn offered_roles(routing: &Routing, context: &HookContext) -> Option<BTreeSet<String>> {
    let path = context.hook.transcript.as_ref().filter(|path| path.is_file())?;
    let lines = BufReader::new(File::open(path).ok()?.take(LONGEST_TRANSCRIPT)).lines();
    let offers = lines.map_while(Result::ok).filter_map(|line| (routing.read_offer)(&line));
    offers.fold(None, |offered, offer| {
        let mut offered: BTreeSet<String> = offered.filter(|_| !offer.is_whole).unwrap_or_default();
        offered.retain(|role| !offer.removed.contains(role));
        offered.extend(offer.added);
        Some(offered)
    })
}
