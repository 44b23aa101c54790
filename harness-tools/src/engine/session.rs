//! One run in progress: its subject, its trace, and the guarded calls that both engines make.

use std::cell::{Cell, RefCell};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use harness_core::model::{Access, Pii};
use harness_core::text::shorten;
use harness_core::toolset::SkillEntry;
use serde_json::Value;

use super::intake::{LinkedIntake, Subject, Triage};
use crate::registry::{CallError, Caller, Error, Gateway, Guardrail, Reply, Tool};
use crate::runs::{Action, Event, Step};

/// The most characters of one text that a trace keeps.
pub(super) const LONGEST_EXCERPT: usize = 2000;
/// What a tool gets even after the deadline, so that a late run can still be escalated.
const LEAST_TOOL_TIME: Duration = Duration::from_secs(2);

pub(super) struct Session<'a> {
    pub(super) gateway: &'a Gateway,
    pub(super) intake: &'a LinkedIntake,
    pub(super) subject: &'a dyn Subject,
    /// Bound to the subject's scope, and under no skill yet.
    pub(super) caller: Caller,
    pub(super) started: Instant,
    /// When the engine at work reaches its `run_timeout`.
    pub(super) deadline: Cell<Instant>,
    pub(super) trace: RefCell<Vec<Step>>,
}

impl<'a> Session<'a> {
    /// The skills that inputs on this surface are routed to.
    pub(super) fn skills(&self) -> impl Iterator<Item = &'a SkillEntry> {
        let skills = self.gateway.registry().skills().iter();
        skills.filter(|skill| skill.surface == self.caller.surface && !skill.handles.is_empty())
    }

    pub(super) fn route(&self, triage: Option<&Triage>) -> Option<&'a SkillEntry> {
        let category = triage.map(|triage| &triage.category);
        let skill = category.and_then(|it| self.skills().find(|skill| skill.handles.contains(it)));
        let (category, id) = (category.cloned(), skill.map(|skill| skill.id.clone()));
        self.record(Event::Triage { category, skill: id });
        skill
    }

    /// The skill's enabled tools with this access, without the closing tools and those outside the scope.
    pub(super) fn tools(&self, skill: &SkillEntry, access: Access) -> Result<Vec<&'a Tool>, Error> {
        let mut tools = self.gateway.tools(&self.caller_for(Some(skill)))?;
        tools.retain(|tool| {
            tool.access == access
                && !self.intake.closes_with(&tool.name)
                && !self.escapes_scope(tool)
        });
        Ok(tools)
    }

    pub(super) fn read(
        &self,
        skill: &SkillEntry,
        tool: &str,
        input: &Value,
    ) -> Result<Value, CallError> {
        let reader = Caller { may_write: false, ..self.caller_for(Some(skill)) };
        let output = self.guard(&reader, tool, || {
            match self.in_time(Gateway::call, &reader, tool, input)? {
                Reply::Read(output) => Ok(output),
                Reply::Proposed(_) => unreachable!("a caller who may not write proposes nothing"),
            }
        });
        if let Ok(output) = &output {
            self.record_call(tool, input, Ok(output));
        } else if let Err(CallError::Failed(error)) = &output {
            self.record_call(tool, input, Err(error));
        }
        output
    }

    /// Previews a write as an action. Nothing is queued.
    pub(super) fn preview(
        &self,
        skill: Option<&SkillEntry>,
        tool: &str,
        input: Value,
    ) -> Result<Action, CallError> {
        let caller = self.caller_for(skill);
        let preview =
            self.guard(&caller, tool, || self.in_time(Gateway::preview, &caller, tool, &input));
        if let Err(CallError::Failed(error)) = &preview {
            self.record_call(tool, &input, Err(error));
        }
        Ok(Action { id: None, tool: tool.to_owned(), summary: preview?.summary, input })
    }

    /// Queues previewed actions as one plan. Every check runs again, since the data may have changed.
    pub(super) fn queue(
        &self,
        skill: Option<&SkillEntry>,
        actions: &[Action],
    ) -> Result<Vec<Action>, CallError> {
        let (caller, mut writes) = (self.caller_for(skill), Vec::new());
        for Action { tool, input, .. } in actions {
            let preview =
                self.guard(&caller, tool, || self.gateway.preview(&caller, tool, input))?;
            writes.push((tool.as_str(), input, preview));
        }
        let queued = self.gateway.propose_plan(&caller, &writes)?.into_iter();
        Ok(Vec::from_iter(queued.map(|step| Action {
            id: Some(step.id),
            tool: step.tool,
            input: step.input,
            summary: step.preview.summary,
        })))
    }

    pub(super) fn record_diagnosis(&self, root_cause: Option<&str>, summary: &str) {
        let summary = shorten(summary, LONGEST_EXCERPT);
        self.record(Event::Diagnosis { root_cause: root_cause.map(str::to_owned), summary });
    }

    /// Records a refusal, and returns it as a line for whoever must correct the plan.
    pub(super) fn refuse(&self, name: impl ToString, tool: Option<&str>, message: &str) -> String {
        let (name, message) = (name.to_string(), shorten(message, LONGEST_EXCERPT));
        let line = format!("{name}: {message}");
        self.record(Event::Guardrail { name, tool: tool.map(|it| shorten(it, 80)), message });
        line
    }

    pub(super) fn record(&self, event: Event) {
        self.trace.borrow_mut().push(Step { at_ms: self.elapsed_ms(), event });
    }

    pub(super) fn elapsed_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }

    fn caller_for(&self, skill: Option<&SkillEntry>) -> Caller {
        Caller { skill: skill.map(|skill| skill.id.clone()), ..self.caller.clone() }
    }

    /// Makes a read or a preview, and stops waiting for it at the deadline. A thread cannot be
    /// killed, so the tool runs on, but its snapshot takes no write.
    fn in_time<T: Send + 'static>(
        &self,
        call: fn(&Gateway, &Caller, &str, &Value) -> Result<T, CallError>,
        caller: &Caller,
        tool: &str,
        input: &Value,
    ) -> Result<T, CallError> {
        let (sender, outcome) = mpsc::channel();
        let (gateway, caller) = (self.gateway.clone(), caller.clone());
        let (name, input) = (tool.to_owned(), input.clone());
        let work = move || drop(sender.send(call(&gateway, &caller, &name, &input)));
        thread::Builder::new().spawn(work).map_err(Error::new)?;
        let time_left = self.deadline.get().saturating_duration_since(Instant::now());
        let late = |_| Error::new(format!("`{tool}` did not finish within the `run_timeout`"));
        outcome.recv_timeout(time_left.max(LEAST_TOOL_TIME)).map_err(late)?
    }

    /// Runs `call` unless the tool reaches personal data outside the scope, and records any refusal.
    fn guard<T>(
        &self,
        caller: &Caller,
        name: &str,
        call: impl FnOnce() -> Result<T, CallError>,
    ) -> Result<T, CallError> {
        let registry = self.gateway.registry();
        let outcome = match registry.tool(name).filter(|tool| self.escapes_scope(tool)) {
            Some(tool) => caller.check_allowed(tool, registry).and_then(|()| {
                let message = format!("`{name}` reaches personal data beyond this run's scope");
                Err(Guardrail::OutOfScope.refuses(message))
            }),
            None => call(),
        };
        if let Err(CallError::Refused { guardrail, message }) = &outcome {
            self.refuse(guardrail, Some(name), message);
        }
        outcome
    }

    /// Whether the tool reads personal data and takes no field of the scope, and so sees everyone's data.
    fn escapes_scope(&self, tool: &Tool) -> bool {
        let (scope, sources) = (&self.caller.scope, self.gateway.registry().context());
        let takes = |field: &String| {
            let schema = tool.input_schema();
            schema["properties"].get(field).is_some() || every_variant_requires(schema, field)
        };
        let is_personal = |id| sources.get(id).is_some_and(|source| source.pii != Pii::None);
        !scope.is_empty() && !scope.keys().any(takes) && tool.context.iter().any(is_personal)
    }

    fn record_call(&self, tool: &str, input: &Value, output: Result<&Value, &Error>) {
        let text = output.map_or_else(Error::to_string, Value::to_string);
        self.record(Event::ToolCall {
            tool: tool.to_owned(),
            input: input.clone(),
            output: shorten(&text, LONGEST_EXCERPT),
            is_error: output.is_err(),
        });
    }
}

fn every_variant_requires(schema: &Value, field: &str) -> bool {
    let requires = |variant: &Value| {
        variant["required"].as_array().is_some_and(|names| names.iter().any(|name| name == field))
    };
    let variants = schema["oneOf"].as_array().or(schema["anyOf"].as_array());
    variants.is_some_and(|variants| variants.iter().all(requires))
}
