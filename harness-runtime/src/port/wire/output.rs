//! Writes a reply that has `hookSpecificOutput`, `decision` and their kin.
//!
//! Clients run the call when a denial has a null, an unknown key or no reason, so each moment
//! gets its own keys and no others.

use harness_core::event::{Action, Call, Event};
use serde::Serialize;
use serde_json::Value as Json;

use crate::port::{Decision, Hook, Moment, Reply};

const NO_REASON: &str = "held by a `harness` rule";
const CUT: &str = "\n[cut]";

/// What differs between the clients that take these replies.
pub(crate) struct Dialect {
    /// The longest text that the client passes on whole.
    pub(crate) text_limit: usize,
    /// How much of that limit a character uses.
    pub(crate) width: fn(char) -> usize,
    /// The word that must accompany a rewrite, if the client wants one.
    pub(crate) rewrite_decision: Option<&'static str>,
    /// The argument of a spawn that holds its role.
    pub(crate) role_key: &'static str,
    /// The argument of a spawn that holds its brief.
    pub(crate) brief_key: &'static str,
}

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Output<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hook_specific_output: Option<Specific<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
    /// The same answer in the keys of another caller.
    #[serde(flatten)]
    pub(crate) extra: serde_json::Map<String, Json>,
}

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Specific<'a> {
    hook_event_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) permission_decision_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) additional_context: Option<String>,
}

impl Dialect {
    /// As much of `reply` as `event` can carry.
    pub(crate) fn output<'a>(
        &self,
        event: &'a str,
        moment: Moment,
        hook: Option<&Hook>,
        reply: &Reply,
    ) -> Output<'a> {
        let reason = match &reply.decision {
            Decision::Silent => None,
            Decision::Ask(reason) | Decision::Deny(reason) => {
                Some(if reason.trim().is_empty() { NO_REASON } else { reason })
            }
        };
        let (context, notice) = (reply.context.as_deref(), reply.notice.as_deref());
        let mut output = Output { system_message: self.fit([notice]), ..Output::default() };
        let mut specific = Specific::default();
        match moment {
            Moment::BeforeTool => {
                specific.additional_context = self.fit([context]);
                specific.permission_decision_reason = self.fit([reason]);
                specific.updated_input = hook.and_then(|hook| self.rewritten_input(hook, reply));
                specific.permission_decision = match reply.decision {
                    Decision::Ask(_) if hook.is_some_and(|hook| hook.can_ask) => Some("ask"),
                    Decision::Ask(_) | Decision::Deny(_) => Some("deny"),
                    Decision::Silent => specific.updated_input.as_ref().and(self.rewrite_decision),
                };
            }
            // Context alone would force another turn, or fail the hook, so it rides on a block.
            Moment::Stop | Moment::SubagentStop => {
                output.decision = reason.and(Some("block"));
                output.reason = reason.and(self.fit([reason, context]));
            }
            // A block here would drop the prompt, end the turn or replace the tool's result.
            Moment::SessionStart | Moment::Prompt | Moment::AfterTool | Moment::SubagentStart => {
                specific.additional_context = self.fit([reason, context]);
            }
            // A client can paste whatever a compaction's hook prints into the request for a summary.
            Moment::Compaction | Moment::SessionEnd | Moment::Other => return Output::default(),
        }
        if specific != Specific::default() {
            output.hook_specific_output = Some(Specific { hook_event_name: event, ..specific });
        }
        output
    }

    /// The call's whole input with the changes made, since clients replace it and do not merge.
    fn rewritten_input(&self, hook: &Hook, reply: &Reply) -> Option<Json> {
        let is_wanted = hook.can_rewrite && reply.decision == Decision::Silent;
        let rewrite = reply.rewrite.as_ref().filter(|_| is_wanted)?;
        let Call { input, action, .. } = hook.event.as_ref().and_then(Event::as_call)?;
        let changes: &[_] = match action {
            Action::Shell { .. } => &[("command", rewrite.command.as_deref())],
            Action::Spawn { brief, .. } => &[
                (self.role_key, rewrite.role.as_deref()),
                ("model", rewrite.model.as_deref()),
                (self.brief_key, brief.as_ref().and(rewrite.brief.as_deref())),
            ],
            _ => return None,
        };
        let mut changed = input.as_object()?.clone();
        changed.extend(changes.iter().filter_map(|&(key, new)| Some((key.into(), new?.into()))));
        Some(Json::Object(changed)).filter(|changed| changed != input)
    }

    /// The texts as paragraphs, cut to the client's limit; `None` if all are blank.
    fn fit<const N: usize>(&self, texts: [Option<&str>; N]) -> Option<String> {
        let texts = texts.into_iter().flatten().filter(|text| !text.trim().is_empty());
        let mut text = texts.map(str::to_owned).reduce(|all, next| all + "\n\n" + &next)?;
        let first_beyond = |limit: usize| {
            let mut used = 0;
            text.char_indices().find_map(|(at, character)| {
                used += (self.width)(character);
                (used > limit).then_some(at)
            })
        };
        if first_beyond(self.text_limit).is_some()
            && let Some(end) = first_beyond(self.text_limit - CUT.len())
        {
            text.replace_range(end.., CUT);
        }
        Some(text)
    }
}

impl Output<'_> {
    /// One line of JSON, or nothing.
    pub(crate) fn to_stdout(&self) -> String {
        if *self == Output::default() {
            return String::new();
        }
        serde_json::to_string(self).expect("strings and JSON values always serialise") + "\n"
    }
}
