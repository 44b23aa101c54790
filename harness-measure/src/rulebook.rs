//! A project's rules and detectors, in the form in which a scan runs them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use harness_core::check::Budget;
use harness_core::compile::Compilation;
use harness_core::detect::{Criterion, Detector, Matcher};
use harness_core::document::Node;
use harness_core::event::McpTool;
use harness_core::finding::{Findings, suggest};
use harness_core::function::{Callable, Session, Signature};
use harness_core::judge::{self, Scope, Violation};
use harness_core::model::{Condition, DetectorUse, Enforce, Logic, Measure, Primitive, Rule};
use harness_core::resolve::Personal;
use harness_core::text::digest;
use harness_project::handover::Evaluator;

/// Everything that is measured in one project.
#[derive(Debug, Default)]
pub struct Rulebook {
    /// The project's folder.
    pub root: PathBuf,
    /// Every rule in force.
    pub rules: Vec<MeasuredRule>,
    /// Each rule's detectors, and then those that belong only to a stance.
    pub detectors: Vec<MeasuredDetector>,
}

/// What a report says of a rule besides its counts.
#[derive(Debug)]
pub struct MeasuredRule {
    /// Its bare id.
    pub id: String,
    /// What it tells an agent.
    pub text: String,
    /// What the hook does on a violation.
    pub enforce: Option<Enforce>,
    /// Why it has no detector.
    pub opt_out: Option<String>,
    /// The tokens that its text adds to a context.
    pub tokens: usize,
}

/// One detector, as one rule or stance uses it.
#[derive(Debug)]
pub struct MeasuredDetector {
    /// Its id; a rule's own detector has the rule's.
    pub id: String,
    /// The id of the rule that it serves; `None` if it belongs to a stance.
    pub rule: Option<String>,
    /// Changes with its matchers, source or scope, but not with a TOML rule's text or examples.
    pub digest: String,
    /// Where and when it applies.
    pub scope: Scope,
    /// The project's `[[mcp_tools]]` settings.
    pub(super) mcp_tools: Vec<McpTool>,
    /// How it decides.
    pub decider: Decider,
    /// The occasions on which it applies.
    pub(super) opportunity: Option<Matcher>,
    /// Like `digest`, but also changes with the binary (for a Rust detector) and the MCP settings.
    /// A new revision makes a scan read transcripts again.
    pub(super) revision: String,
}

/// How a detector decides.
#[derive(Debug)]
pub enum Decider {
    /// By its matchers.
    Matchers(Box<Detector>),
    /// By a Rust function.
    Function(Box<dyn Callable + Send>),
    /// By the function of this name, for which no binary has been [connected](Rulebook::connect).
    Missing(String),
}

/// Why [`Rulebook::select`] found no detector for a name.
#[derive(Debug)]
pub struct Unselectable {
    /// What is wrong.
    pub message: String,
    /// What to do next.
    pub help: String,
}

impl Rulebook {
    /// The rulebook of the project at `root`.
    pub fn of(root: &Path, compilation: &Compilation) -> Rulebook {
        let (catalog, builder) = (&compilation.catalog, Builder::new(root, compilation));
        let mut detectors = Vec::new();
        for rule in &catalog.rules {
            detectors.extend(rule.detectors().iter().filter_map(|used| match used {
                DetectorUse::Own(logic) => {
                    let document = rule.declaration.document.as_ref();
                    let written = document.and_then(|document| document.get("detector"));
                    Some(builder.detector(rule.id(), Some(rule), logic, written, &Condition::new()))
                }
                DetectorUse::Named(name) => builder.named(&name.text, Some(rule)),
            }));
        }
        for named in catalog.detectors.iter().filter(|named| !named.when.is_empty()) {
            if detectors.iter().all(|used| used.id != named.id()) {
                let detector = builder.named(named.id(), None);
                detectors.extend(detector.filter(|detector| !detector.scope.when.is_empty()));
            }
        }
        let rules = catalog.rules.iter().map(|rule| MeasuredRule {
            id: rule.id().to_owned(),
            text: rule.text.text().to_owned(),
            enforce: rule.enforce,
            opt_out: match &rule.measure {
                Measure::OptOut(reason) => Some(reason.clone()),
                Measure::Detectors(_) => None,
            },
            tokens: Budget::tokens_in(rule.text.text()),
        });
        Rulebook { root: root.to_owned(), rules: rules.collect(), detectors }
    }

    /// The rulebook of the one rule called `name`, or else of that detector, used by a rule or not.
    ///
    /// A leading `rules/` or `detectors/` says which is meant.
    pub fn select(
        root: &Path,
        compilation: &Compilation,
        name: &str,
    ) -> Result<Rulebook, Unselectable> {
        let [rule, detector] =
            ["rules/", "detectors/"].map(|folder| name.strip_prefix(folder).unwrap_or(name));
        let mut rulebook = Rulebook::of(root, compilation);
        rulebook.rules.retain(|each| each.id == rule);
        rulebook.detectors.retain(|each| each.rule.as_deref() == Some(rule));
        if rulebook.detectors.is_empty() {
            let builder = Builder::new(root, compilation);
            rulebook.detectors.extend(builder.named(detector, None));
        }
        if !rulebook.detectors.is_empty() {
            return Ok(rulebook);
        }
        let catalog = &compilation.catalog;
        let rules = catalog.rules.iter().map(Primitive::id);
        let known = rules.chain(catalog.detectors.iter().map(Primitive::id));
        let (message, help) = if rulebook.rules.is_empty() {
            (format!("unknown rule or detector `{name}`"), suggest(name, known))
        } else {
            let help = "give it one in place of `opt_out`";
            (format!("the rule `{rule}` has no detector"), help.into())
        };
        Err(Unselectable { message, help })
    }

    /// Why a scan runs none of its detectors, if it runs none.
    pub fn why_unmeasured(&self) -> Option<String> {
        let reasons = Option::<Vec<_>>::from_iter(
            self.detectors.iter().map(MeasuredDetector::why_unmeasured),
        );
        reasons?.into_iter().next()
    }

    /// Has `evaluator` run the functions that are among `held`, under the project's own stances.
    pub fn connect(&mut self, evaluator: &Evaluator, held: &[String], compilation: &Compilation) {
        let session = Session::new(self.root.clone(), compilation.facts.rendered.clone());
        for detector in &mut self.detectors {
            if let Decider::Missing(name) = &detector.decider
                && held.contains(name)
            {
                let function = evaluator.detector(name, session.clone());
                detector.decider = Decider::Function(Box::new(function));
                // A function may call any code in its binary, so each new build reruns it.
                detector.revision =
                    digest((detector.revision.clone() + &evaluator.build()).as_bytes());
            }
        }
    }

    /// The functions that its detectors need, and for which it has no binary.
    pub fn missing_functions(&self) -> Vec<String> {
        let names = self.detectors.iter().filter_map(|detector| match &detector.decider {
            Decider::Missing(name) => Some(name.clone()),
            _ => None,
        });
        names.collect()
    }
}

impl MeasuredDetector {
    /// The detector as the judge takes it; `None` if no binary holds its function.
    pub(crate) fn to_rule(&self) -> Option<judge::Rule<'_>> {
        let violation = match &self.decider {
            Decider::Matchers(detector) => Violation::Declared(&detector.violation),
            Decider::Function(function) => Violation::Function(&**function),
            Decider::Missing(_) => return None,
        };
        Some(judge::Rule {
            id: self.rule_id(),
            scope: &self.scope,
            violation,
            opportunity: self.opportunity.as_ref(),
        })
    }

    /// `None` for a Rust function.
    pub(crate) fn criterion(&self) -> Option<&Criterion> {
        match &self.decider {
            Decider::Matchers(detector) => Some(&detector.violation),
            Decider::Function(_) | Decider::Missing(_) => None,
        }
    }

    /// The id of its rule, or its own if it serves none.
    pub fn rule_id(&self) -> &str {
        self.rule.as_ref().unwrap_or(&self.id)
    }

    /// Why no scan runs it, if none does.
    pub fn why_unmeasured(&self) -> Option<String> {
        let id = &self.id;
        match (&self.decider, self.criterion()) {
            (Decider::Missing(name), _) => Some(format!("no binary holds the detector `{name}`")),
            (_, Some(criterion)) if !criterion.judges_a_transcript() => {
                Some(match criterion.judges_a_diff() {
                    true => format!(
                        "a transcript cannot show `{id}`; try `harness backtest {id} --commits 100`"
                    ),
                    false => format!("a transcript cannot show `{id}`"),
                })
            }
            _ => None,
        }
    }

    /// The parameters of its function, if it is one.
    pub(crate) fn signature(&self) -> Option<Signature> {
        match &self.decider {
            Decider::Matchers(_) => None,
            Decider::Function(function) => Some(function.signature()),
            Decider::Missing(name) => Some(Signature::of_name(name)),
        }
    }

    pub(crate) fn is_duty(&self) -> bool {
        matches!(self.criterion(), Some(Criterion::Duty(_)))
    }

    /// Whether it must be told how each call ended, or on which branch it ran.
    pub(crate) fn needs_outcomes(&self) -> bool {
        let violation = self.criterion().and_then(Criterion::as_matcher);
        self.is_duty()
            || self.signature().is_some_and(|it| it.is_stateful() || it.takes_session)
            || violation.into_iter().chain(&self.opportunity).any(Matcher::asks_for_the_branch)
    }

    /// Whether it has an `opportunity` matcher. A duty needs none, as it applies whenever it falls due.
    pub(crate) fn has_opportunity(&self) -> bool {
        self.is_duty() || self.opportunity.is_some()
    }

    /// Whether it applies under these stances; `None` if one that it depends on is unknown.
    pub fn is_on(&self, stances: &BTreeMap<String, String>) -> Option<bool> {
        self.scope.holds_under(|axis| stances.get(axis).map(String::as_str))
    }

    /// A name that stays the same across the detector's versions.
    pub(super) fn name(&self) -> String {
        format!("{}/{}", self.rule.as_deref().unwrap_or_default(), self.id)
    }
}

struct Builder<'a> {
    root: &'a Path,
    compilation: &'a Compilation,
    /// The user's descriptions and the project's, as the hook has them.
    mcp_tools: Vec<McpTool>,
}

impl<'a> Builder<'a> {
    fn new(root: &'a Path, compilation: &'a Compilation) -> Builder<'a> {
        let mut mcp_tools = Personal::load(&mut Findings::default()).user.mcp_tools;
        mcp_tools.extend_from_slice(&compilation.config.mcp_tools);
        Builder { root, compilation, mcp_tools }
    }

    fn named(&self, id: &str, rule: Option<&Primitive<Rule>>) -> Option<MeasuredDetector> {
        let named = self.compilation.catalog.detector(id)?;
        let written = named.declaration.document.as_ref();
        Some(self.detector(id, rule, &named.logic, written, &named.when))
    }

    fn detector(
        &self,
        id: &str,
        rule: Option<&Primitive<Rule>>,
        logic: &Logic,
        written: Option<&Node>,
        when: &Condition,
    ) -> MeasuredDetector {
        let (decider, opportunity, meaning) = match logic {
            Logic::Matcher { detector, written: violation } => {
                let opportunity = written.and_then(|table| table.get("opportunity"));
                let matchers =
                    serde_json::json!([violation.to_json(), opportunity.map(Node::to_json)]);
                (
                    Decider::Matchers(detector.clone()),
                    detector.opportunity.clone(),
                    matchers.to_string(),
                )
            }
            Logic::Function { name, opportunity, .. } => {
                let meaning = format!("{name} {}", self.source_of(name));
                (Decider::Missing(name.clone()), opportunity.as_deref().cloned(), meaning)
            }
        };
        let mut scope = Scope::of(rule, when);
        // A condition on an undefined stance counts as met. Drop it, or `is_on` would report it as
        // unknown.
        scope.when.retain(|axis, _| self.compilation.catalog.stance(axis).is_some());
        let places = scope.paths.iter().chain(&scope.directory).chain(&scope.runtimes);
        let own =
            digest(format!("{meaning} {}", Vec::from_iter(places.cloned()).join("\n")).as_bytes());
        let mcp_tools = self.mcp_tools.clone();
        MeasuredDetector {
            id: id.to_owned(),
            rule: rule.map(|rule| rule.id().to_owned()),
            revision: digest(format!("{own}  {}", serde_json::json!(mcp_tools)).as_bytes()),
            digest: own,
            scope,
            mcp_tools,
            decider,
            opportunity,
        }
    }

    /// The text of the file that declares a function of the project's own crate.
    fn source_of(&self, function: &str) -> String {
        let mut declarations = self.compilation.scan.declarations.iter();
        let declaration = declarations.find(|declaration| {
            declaration.function.as_ref().is_some_and(|name| name.text == function)
        });
        let path = declaration.map(|declaration| self.root.join(&*declaration.span.path));
        path.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default()
    }
}
