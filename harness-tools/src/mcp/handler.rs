//! Answers MCP requests for one caller, or for whoever each request's token names.

use std::time::Duration;

use axum::http::request::Parts;
use harness_core::model::Access;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value as Json;

use super::wire;
use super::worker::{Start, Worker};
use crate::registry::{Caller, Gateway};

const INSTRUCTIONS: &str = "Read tools run at once. A write tool changes nothing: it files a proposal \
    that a person must approve. Do not report a write as done until `proposal_status` says so.";
/// Policies are changed by other processes, so they are polled.
const POLICY_POLL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) struct Handler {
    pub(super) gateway: Gateway,
    pub(super) worker: Worker,
    /// `None` over HTTP, where each request brings its own.
    pub(super) caller: Option<Caller>,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("harness", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.list(self.caller(&context)?).await?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (gateway, caller) = (self.gateway.clone(), self.caller(&context)?.clone());
        let input = Json::Object(request.arguments.unwrap_or_default());
        let is_write =
            gateway.registry().tool(&request.name).is_some_and(|it| it.access == Access::Write);
        let call = move || {
            if context.ct.is_cancelled() {
                return Err(ErrorData::internal_error("the call was cancelled", None));
            }
            wire::call(&gateway, &caller, &request.name, &input)
        };
        let start = if is_write { Start::AfterInput } else { Start::AtOnce };
        self.worker.run_from(start, call).await?.map(CallToolResponse::from)
    }

    /// Before protocol 2026-07-28, a session is told of changes without asking.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Some(caller) = &self.caller else { return };
        let notify = || async { context.peer.notify_tool_list_changed().await.is_ok() };
        self.watch(caller, notify).await;
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(asked.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let caller = self.caller(context.request_context())?;
        let notify = || async { context.sink().notify_tool_list_changed().await.is_ok() };
        tokio::select! {
            () = self.watch(caller, notify) => {}
            () = context.cancelled() => {}
        }
        Ok(())
    }
}

impl Handler {
    fn caller<'a>(
        &'a self,
        context: &'a RequestContext<RoleServer>,
    ) -> Result<&'a Caller, ErrorData> {
        let of_request = || context.extensions.get::<Parts>()?.extensions.get();
        let caller = self.caller.as_ref().or_else(of_request);
        caller.ok_or_else(|| ErrorData::internal_error("the request has no caller", None))
    }

    async fn list(&self, caller: &Caller) -> Result<Vec<rmcp::model::Tool>, ErrorData> {
        let (gateway, caller) = (self.gateway.clone(), caller.clone());
        self.worker.run(move || wire::list(&gateway, &caller)).await?
    }

    /// Calls `notify` whenever the caller's list changes, until that fails.
    async fn watch<F: Future<Output = bool>>(&self, caller: &Caller, notify: impl Fn() -> F) {
        let mut known = self.list(caller).await.ok();
        loop {
            tokio::time::sleep(POLICY_POLL).await;
            let Ok(current) = self.list(caller).await else { continue };
            if known.as_ref() != Some(&current) && !notify().await {
                return;
            }
            known = Some(current);
        }
    }
}
