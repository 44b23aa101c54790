//! One process for each event: read the payload, ask every policy, print one reply.
//!
//! Whatever goes wrong, the runtime gets a reply, and for a tool call that reply is a denial that
//! names the cause. The order in which policies speak is in [`crate::policies`].

#[cfg(unix)]
mod alarm;
mod exit;
pub(crate) mod opinion;
pub(crate) mod paths;
pub(crate) mod situation;

use std::io::{self, Read};
use std::path::Path;
use std::process::ExitCode;

use harness_core::detect::{EventWords, is_triggered};
use harness_core::event::{Event, Kind};
use harness_core::source::{SourceFile, read_lossy};

use self::exit::Exit;
pub(crate) use self::exit::guarded;
use self::situation::Situation;
use crate::adapters;
use crate::handover::{self, Handed};
use crate::outage::Outage;
use crate::policies;
use crate::port::setup::Level;
use crate::port::{Adapter, Hook, Host, MAX_PAYLOAD, Moment, Rejection, Reply};
use crate::project::Found;
use crate::registry::Function;
use crate::store::Connector;

/// What this binary has compiled in.
#[derive(Debug, Clone, Copy)]
pub struct Installation {
    /// The stock catalog and templates.
    pub stock: &'static [SourceFile],
    /// The Rust primitives.
    pub functions: &'static [Function],
    /// Its tools as the build saw them: a `Toolset`, as JSON that the hook never reads.
    pub toolset: &'static str,
    /// The way to PostgreSQL, in a binary with the `tools` feature.
    pub postgres: Option<Connector>,
}

/// Answers the hook for `event`, the runtime's own name for it, and ends the process.
pub fn run(adapter: &'static dyn Adapter, event: &str, installation: Installation) -> ExitCode {
    let Some(moment) = adapter.moment(event) else { return exit::unknown_event(adapter, event) };
    let exit = Exit::arm(adapter, event, moment);
    exit.finish(guarded("the hook", || answer(adapter, event, installation, exit.handed)).flatten())
}

fn answer(
    registered: &'static dyn Adapter,
    event: &str,
    installation: Installation,
    handed: Option<Handed>,
) -> Result<String, Outage> {
    let payload = read_payload()?;
    let (adapter, mut hook) =
        adapters::read(registered, event, &payload).map_err(Outage::Payload)?;
    let found = Found::for_session(adapter.launch_folder(), hook.cwd.clone());
    // A call is judged each time that it fires, so that neither registration depends on the other.
    let is_borrowed = adapter.name() != registered.name();
    if is_borrowed && hook.moment != Moment::BeforeTool && is_registered(adapter, &found.root) {
        return Ok(adapter.render(event, Some(&hook), &Reply::default()));
    }
    add_final_reply(adapter, &mut hook);
    // First, as the words that select guards include the folders of written paths.
    paths::locate(&mut hook, &found.root);
    let words = hook.event.as_ref().map(EventWords::of);
    let concerns = |trigger: &str| words.as_ref().is_some_and(|words| is_triggered(trigger, words));
    let (project, mut outage) = found.load(installation.stock, concerns);

    if let Some(binary) = &project.enforcement.facts.binary
        && let Some(lacking) = binary
            .functions
            .iter()
            .find(|name| installation.functions.iter().all(|held| held.name() != *name))
    {
        let reply = match handed {
            Some(_) => Err(Outage::MissingFunction(lacking.clone())),
            None => {
                let arguments = ["hook", adapter.name(), event];
                handover::hand_over(
                    &project,
                    binary,
                    &arguments,
                    &payload,
                    exit::patience(hook.moment),
                )
            }
        };
        match reply {
            Ok(reply) => return Ok(reply),
            Err(cause) => outage = outage.or(Some(cause)),
        }
    }
    let situation =
        Situation::new(adapter, hook, project, installation, outage, handed == Some(Handed::Stale));
    let reply = policies::decide(&situation);
    Ok(adapter.render(event, Some(&situation.hook), &reply))
}

/// Whether the project at `root`, or the user, has the runtime's own registration, which will answer the same event.
fn is_registered(adapter: &dyn Adapter, root: &Path) -> bool {
    let file = adapter.own_registration().and_then(|file| read_lossy(&root.join(file)));
    file.is_some_and(|text| text.contains(&format!("harness hook {} ", adapter.name())))
        || adapters::setup_of(adapter.name()).is_some_and(|setup| {
            setup.registrations(&Host, root).iter().any(|it| it.level == Level::User)
        })
}

fn add_final_reply(adapter: &dyn Adapter, hook: &mut Hook) {
    if hook.moment == Moment::Stop
        && let Some(text) = adapter.final_reply(hook)
    {
        let model = hook.model.clone();
        hook.event = Some(Event::new(Kind::Reply { text, model, is_final: true }));
    }
}

fn read_payload() -> Result<Vec<u8>, Outage> {
    let mut payload = Vec::with_capacity(4096);
    match io::stdin().lock().take(MAX_PAYLOAD as u64 + 1).read_to_end(&mut payload) {
        Ok(length) if length > MAX_PAYLOAD => Err(Outage::Payload(Rejection::Oversized)),
        Ok(_) => Ok(payload),
        Err(cause) => Err(Outage::Fault(format!("the payload could not be read: {cause}"))),
    }
}
