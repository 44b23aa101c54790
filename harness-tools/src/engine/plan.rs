//! The last stage of both engines: check the whole plan, and only then propose it.

use harness_core::finding::{quoted_list, suggest};
use harness_core::text::shorten;
use harness_core::toolset::SkillEntry;

use super::diagnoser::Diagnosis;
use super::intake::Triage;
use super::session::{LONGEST_EXCERPT, Session};
use crate::registry::{CallError, Guardrail};
use crate::runs::{Action, Event, Outcome, Status};

const UNKNOWN_CAUSE: &str = "unknown_cause";
const REQUIRED_ACTIONS: &str = "required_actions";
/// The guardrails on a whole plan. Those on each call are the registry's.
pub(crate) const PLAN_GUARDRAILS: [&str; 2] = [UNKNOWN_CAUSE, REQUIRED_ACTIONS];

/// What an engine made of the input. Nothing has been proposed yet.
pub(super) struct Conclusion<'a> {
    pub(super) triage: Option<Triage>,
    pub(super) skill: Option<&'a SkillEntry>,
    pub(super) verdict: Verdict,
}

pub(super) enum Verdict {
    Unrouted,
    Unsure(String),
    Plan { root_cause: Option<String>, reply: String, actions: Vec<Action> },
}

impl Session<'_> {
    /// Previews every write and the resolving tool. On failure, returns every problem found.
    pub(super) fn check_plan(
        &self,
        skill: &SkillEntry,
        diagnosis: Diagnosis,
    ) -> Result<Verdict, Vec<String>> {
        let mut problems = Vec::from_iter(self.check_cause(skill, &diagnosis).err());
        let Diagnosis { root_cause, reply, mut writes, .. } = diagnosis;
        for (tool, _) in writes.extract_if(.., |(tool, _)| self.intake.closes_with(tool)) {
            let message = format!("the engine adds `{tool}` itself");
            problems.push(self.refuse(Guardrail::ToolNotAllowed, Some(&tool), &message));
        }
        writes.extend(self.intake.resolve.map(|it| (it.to_owned(), self.subject.resolve(&reply))));
        let mut actions = Vec::new();
        for (tool, input) in writes {
            match self.preview(Some(skill), &tool, input) {
                Ok(action) => actions.push(action),
                Err(error) => problems.push(error.to_string()),
            }
        }
        if problems.is_empty() {
            Ok(Verdict::Plan { root_cause, reply, actions })
        } else {
            Err(problems)
        }
    }

    fn check_cause(&self, skill: &SkillEntry, diagnosis: &Diagnosis) -> Result<(), String> {
        let id = match &diagnosis.root_cause {
            None if skill.causes.is_empty() => return Ok(()),
            id => id.as_deref().unwrap_or_default(),
        };
        let Some(cause) = skill.causes.iter().find(|cause| cause.id == id) else {
            let help = suggest(id, skill.causes.iter().map(|cause| cause.id.as_str()));
            let message = format!("the plan names none of the causes of `{}`; {help}", skill.id);
            return Err(self.refuse(UNKNOWN_CAUSE, None, &message));
        };
        let mut required = Vec::from_iter(cause.requires.iter().map(String::as_str));
        let mut planned = Vec::from_iter(diagnosis.writes.iter().map(|(tool, _)| tool.as_str()));
        required.sort_unstable();
        planned.sort_unstable();
        if required == planned {
            return Ok(());
        }
        let (required, planned) = (list_tools(required), list_tools(planned));
        let message = format!("`{id}` requires {required}, and the plan has {planned}");
        Err(self.refuse(REQUIRED_ACTIONS, None, &message))
    }

    /// Proposes what was concluded, and fills in `outcome` as it goes.
    pub(super) fn close(
        &self,
        conclusion: Conclusion,
        outcome: &mut Outcome,
    ) -> Result<(), CallError> {
        let Conclusion { triage, skill, verdict } = conclusion;
        outcome.skill = skill.map(|skill| skill.id.clone());
        if let Some(Triage { category, priority, parameters }) = triage {
            (outcome.category, outcome.priority) = (Some(category), priority);
            outcome.parameters = parameters;
        }
        let actions = match verdict {
            Verdict::Plan { root_cause, reply, actions } => {
                outcome.status =
                    if actions.is_empty() { Status::Answered } else { Status::Proposed };
                (outcome.root_cause, outcome.reply) = (root_cause, reply);
                actions
            }
            Verdict::Unrouted if self.intake.escalate.is_none() => {
                (outcome.status, outcome.reply) = (Status::Unrouted, self.examples());
                Vec::new()
            }
            Verdict::Unrouted => self.escalate(None, "No skill handles this.", outcome)?,
            Verdict::Unsure(reason) => self.escalate(skill, &reason, outcome)?,
        };
        // An eval has no run id, and queues nothing even on its fixture.
        outcome.actions =
            if self.caller.run.is_some() { self.queue(skill, &actions)? } else { actions };
        outcome.actions.iter().for_each(|action| self.record(Event::Proposal(action.clone())));
        Ok(())
    }

    fn escalate(
        &self,
        skill: Option<&SkillEntry>,
        reason: &str,
        outcome: &mut Outcome,
    ) -> Result<Vec<Action>, CallError> {
        (outcome.status, outcome.reply) = (Status::Escalated, shorten(reason, LONGEST_EXCERPT));
        let input = || self.subject.escalate(outcome.category.as_deref(), &outcome.reply);
        match self.intake.escalate.iter().map(|tool| self.preview(skill, tool, input())).collect() {
            // The input is settled already, as it often is by the time of a replay.
            Err(CallError::Refused { guardrail: Guardrail::Conflict, message }) => {
                outcome.status = Status::Answered;
                outcome.reply = format!("Nothing is proposed: {message}.\n{}", outcome.reply);
                Ok(Vec::new())
            }
            actions => actions,
        }
    }

    fn examples(&self) -> String {
        let examples = self.skills().flat_map(|skill| &skill.examples);
        let lines = String::from_iter(examples.map(|example| format!("\n- {example}")));
        format!("No skill handles this.{}{lines}", if lines.is_empty() { "" } else { " Try:" })
    }
}

pub(super) fn list_tools<'a>(tools: impl IntoIterator<Item = &'a str>) -> String {
    Some(quoted_list(tools)).filter(|list| !list.is_empty()).unwrap_or("no action".to_owned())
}
