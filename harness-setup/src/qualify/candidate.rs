//! Runs the trials on one installed client.
//!
//! A client takes seconds to start, so trials share a session for as long as they pass.

use harness_adapters::port::{self, Capabilities, Support};

use super::Product;
use super::client::{Client, Launch};
use super::project::{self, CONTROL, DENIED, GATED, REVISE, VERIFY};
use super::report::{Capability, Shortfall, Verdict};
use super::rig::Rig;
use super::session::Session;
use super::trials::{Stage, Trial};

/// An installed client, and the product that it is tried with.
pub(super) struct Candidate<'a> {
    client: &'static dyn Client,
    capabilities: &'a Capabilities,
    product: Product<'a>,
    /// The session that the next trial reuses, or the reason why none can start.
    stage: Option<Result<Stage, Shortfall>>,
}

impl<'a> Candidate<'a> {
    pub(super) fn new(
        client: &'static dyn Client,
        capabilities: &'a Capabilities,
        product: Product<'a>,
    ) -> Self {
        Candidate { client, capabilities, product, stage: None }
    }

    pub(super) fn run_trial(&mut self, capability: Capability, trial: Trial) -> Verdict {
        if let Some(cause) = self.reason_untested(capability) {
            return Err(Shortfall::Untested(cause.to_owned()));
        }
        let stage = self.stage.take().unwrap_or_else(|| self.start_session());
        let stage = self.stage.insert(stage).as_mut().map_err(|cause| cause.clone())?;
        let verdict = trial(stage);
        if verdict.is_err() || stage.session.has_ended() {
            self.stage = None;
        }
        verdict
    }

    fn reason_untested(&self, capability: Capability) -> Option<&'static str> {
        let is_withheld = capability == Capability::Rewrite
            && self.client.announces_version()
            && self.capabilities.support(port::Capability::Rewrite) == Support::Unavailable;
        let reason_untested = self.client.reason_untested(capability, self.capabilities.version());
        reason_untested.or(is_withheld.then_some("the hook rewrites no call on this version"))
    }

    /// Starts a session and runs the control call. If a later call does not run, the hook stopped it.
    fn start_session(&self) -> Result<Stage, Shortfall> {
        let mut rig = Rig::new(self.product.binary)?;
        project::generate(&rig, self.product.stock)?;
        rig.set_variable(project::STANCE.0, project::STANCE.1);
        let allowed = &[CONTROL.line, DENIED.line, GATED.line, REVISE, VERIFY];
        let launch = Launch { allowed, version: self.capabilities.version() };
        let mut session = Session::start(self.client, &rig, launch)?;
        let result = session.run(CONTROL.line)?;
        if CONTROL.take(&rig) {
            return Ok(Stage { session, rig, can_ask: self.client.can_ask() });
        }
        let cause = format!("the control call did not run: {result}");
        let is_hook_fault = result.contains("hook") || result.contains("broken installation");
        Err(if is_hook_fault { Shortfall::Failed(cause) } else { Shortfall::Blocked(cause) })
    }
}
