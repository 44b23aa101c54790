//! Every primitive in force in a project.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use super::{
    Aim, Constraint, ContextSource, Declaration, DetectorUse, Key, Kind, Logic, McpServer,
    NamedDetector, Policy, Presentation, Preset, Role, Rule, Skill, Stance, Tool, Workflow,
};
use crate::detect::Criterion;
use crate::source::SourceFile;

/// The primitives left after overriding and disabling, each list by origin and then by id.
///
/// A rule's `order` comes before both.
#[derive(Debug, Default)]
#[expect(missing_docs, reason = "each list is named for its kind")]
pub struct Catalog {
    /// Every declaration, those with mistakes included; the lists hold only what could be read.
    pub declarations: BTreeMap<Key, Rc<Declaration>>,
    /// Those that another with the same key replaced, lowest first.
    pub overridden: Vec<Declaration>,
    pub rules: Vec<Primitive<Rule>>,
    pub detectors: Vec<Primitive<NamedDetector>>,
    pub stances: Vec<Primitive<Stance>>,
    pub roles: Vec<Primitive<Role>>,
    pub skills: Vec<Primitive<Skill>>,
    pub workflows: Vec<Primitive<Workflow>>,
    pub presentations: Vec<Primitive<Presentation>>,
    pub constraints: Vec<Primitive<Constraint>>,
    pub presets: Vec<Primitive<Preset>>,
    pub servers: Vec<Primitive<McpServer>>,
    pub policies: Vec<Primitive<Policy>>,
    /// The templates that packs and included folders bring, each with the name that findings carry.
    pub templates: Vec<(String, SourceFile)>,
    /// The folders that were read for `include`.
    pub included_folders: Vec<String>,
    pub tools: Vec<Primitive<Tool>>,
    pub context: Vec<Primitive<ContextSource>>,
    /// The stances whose text the hook injects, and the instruction files omit.
    pub hook_only_stances: Vec<String>,
}

impl Catalog {
    /// Whether a primitive of `kind` has this id.
    pub fn declares(&self, kind: Kind, id: &str) -> bool {
        self.declarations.contains_key(&Key::new(kind, id))
    }

    /// The id of every primitive of `kind`.
    pub fn ids(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let keys = self.declarations.range(Key::new(kind, "")..).map(|(key, _)| key);
        keys.take_while(move |key| key.kind == kind).map(|key| key.id.as_str())
    }

    /// What breaks `rule`, by each of its detectors that is not a Rust function.
    pub(crate) fn criteria<'a>(&'a self, rule: &'a Rule) -> impl Iterator<Item = &'a Criterion> {
        rule.detectors().iter().filter_map(|detector| {
            let logic = match detector {
                DetectorUse::Own(logic) => &**logic,
                DetectorUse::Named(name) => &self.detector(&name.text)?.logic,
            };
            match logic {
                Logic::Matcher { detector, .. } => Some(&detector.violation),
                Logic::Function { .. } => None,
            }
        })
    }

    /// The stance with this id.
    pub fn stance(&self, id: &str) -> Option<&Primitive<Stance>> {
        self.stances.iter().find(|stance| stance.id() == id)
    }

    /// Whether this stance is declared but could not be read. Its mistake is already reported, so
    /// checks skip references to it.
    pub(crate) fn is_invalid_stance(&self, id: &str) -> bool {
        self.declares(Kind::Stance, id) && self.stance(id).is_none()
    }

    /// The tool with this name or id.
    pub fn tool(&self, name: &str) -> Option<&Primitive<Tool>> {
        let id = Tool::id(name);
        self.tools.iter().find(|tool| tool.id() == id)
    }

    /// The detector with this id.
    pub fn detector(&self, id: &str) -> Option<&Primitive<NamedDetector>> {
        self.detectors.iter().find(|detector| detector.id() == id)
    }
}

/// A primitive's typed keys, beside its declaration.
#[derive(Debug)]
pub struct Primitive<T> {
    /// Its name and origin.
    pub declaration: Rc<Declaration>,
    /// The runtimes that it is for.
    pub aim: Aim,
    /// Its keys.
    pub body: T,
}

impl<T> Primitive<T> {
    /// Its id within its kind.
    pub fn id(&self) -> &str {
        &self.declaration.key.id
    }

    /// Whether it is the project's own.
    pub fn is_own(&self) -> bool {
        self.declaration.is_own()
    }
}

impl<T> Deref for Primitive<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}
