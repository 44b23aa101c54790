//! `harness.lock`: what the build tells the hook, the stock binary and the next build.
//!
//! The file is JSON Lines, one record a line, so that it diffs and merges well and the hook can skip
//! a guard without parsing it. These types are the stored format; the model never is.

mod details;
mod experiment;
mod guard;
mod owned;
mod pack;
mod reader;
mod user;
mod writer;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use details::{Details, RoleDetail, RuntimeDetail};
pub(crate) use experiment::arm_texts;
pub use experiment::{ArmTexts, Experiment};
pub use guard::{Check, Guard};
pub(crate) use guard::{Triggered, guards};
pub use owned::{Owned, Shared};
pub(crate) use owned::{Part, WHOLE_FILE};
pub use pack::Pack;
pub use reader::{Enforcement, read_details, read_enforcement};
pub use user::{Section, UserDetails, UserFacts};
pub(crate) use writer::{have_one_gist, unfinished_text};

use crate::conflict::Side;
use crate::finding::{Finding, Lint, Span};
use crate::resolve::Axes;
use crate::source::SourceFile;
use crate::text::decode_utf8_lossy;

/// The name of the file, which lies beside `harness.toml`.
pub const FILE: &str = "harness.lock";
/// Lies beside it while a run writes, and says what that run will own. If the run is killed, the next
/// one knows its output by this.
pub const UNFINISHED: &str = "harness.lock.new";
/// Version 1 had no slots, sections or gists, and reads as this one does.
const VERSION: u32 = 2;

/// The whole file.
#[derive(Debug, Default)]
pub struct Lock {
    pub(crate) guards: Vec<Triggered>,
    pub(crate) facts: Facts,
    pub(crate) details: Details,
    pub(crate) primitives: Vec<Listed>,
    pub(crate) packs: Vec<Pack>,
    pub(crate) losses: Vec<Loss>,
    pub(crate) owned: Owned,
}

/// What the hook needs on every call, besides the guards.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Facts {
    /// The choices that the stances offer.
    pub stances: Axes,
    /// Whether a guard that can stop a call, and is under no experiment, looks at shell commands.
    pub guards_shell: bool,
    /// The variant of each stance that the generated instructions hold.
    pub rendered: BTreeMap<String, String>,
    /// Globs of the files through which a runtime gets its hooks, instructions and roles, and of
    /// the sources of primitives that are neither in `primitives/` nor a binary's.
    pub controls: Vec<String>,
    /// The project's own policies, as its binary names them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub policies: Vec<String>,
    /// The experiments that run. What they vary is in no instruction file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub experiments: Vec<Experiment>,
    /// The project's own binary, if a guard needs it or it holds tools.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub binary: Option<Binary>,
    /// What a user-level install adds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<UserFacts>,
}

/// The binary that holds a project's Rust.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Binary {
    /// Its name, as Cargo builds it; `None` if the crate has no such binary.
    pub name: Option<String>,
    /// Whether it answers as an [evaluator](crate::evaluator). If not, the hook hands the whole event over to it.
    #[serde(default)]
    pub evaluates: bool,
    /// The functions that it must hold.
    pub functions: Vec<String>,
    /// The files that declare Rust primitives, lead to them or hold their helpers, relative to the project.
    pub sources: Vec<String>,
}

/// One primitive in force.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub(crate) key: String,
    pub(crate) source: String,
    pub(crate) digest: String,
}

/// Something that a runtime cannot express.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Loss {
    /// The runtime's name.
    pub runtime: String,
    /// What happens instead.
    pub outcome: String,
    /// The keys of the primitives that it affects.
    pub primitives: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(rename = "harness-lock")]
    version: u32,
    #[serde(default)]
    note: String,
}

impl Header {
    const KIND: &str = "harness-lock";
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum LockLine {
    Slot(u8),
    Needs(Need),
    Facts(Facts),
    Detail(details::Detail),
    Primitive(Listed),
    Pack(pack::PackLine),
    Loss(Loss),
    File {
        path: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        digest: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        gist: Option<String>,
    },
    Section {
        #[serde(flatten)]
        part: Part,
        digest: String,
    },
    Settings {
        path: String,
        #[serde(flatten)]
        shared: Shared,
    },
    Writer(u32),
}

/// One item of a [`Binary`]. Each has its own line, so that two branches can each add one.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Need {
    Function(String),
    Source(String),
}

impl Lock {
    /// Adds what the next build needs of an existing lock file: its packs and what it owns.
    ///
    /// Every side of a merge conflict is read, so that a build resolves the conflict.
    pub(crate) fn absorb(&mut self, file: &SourceFile) -> Result<(), Finding> {
        let text = file.text(&file.path)?;
        self.absorb_text(&text).map_err(|mut finding| {
            finding.span.path = (*file.path).into();
            finding
        })
    }

    fn absorb_text(&mut self, text: &str) -> Result<(), Finding> {
        const DERIVED: [&str; 7] = ["on", "slot", "needs", "facts", "detail", "primitive", "loss"];
        let (owned, mut side, mut has_header) = (&mut self.owned, Side::Both, false);
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let kind = kind_of(line);
            if let Some(next) = side.after(line) {
                side = next;
            } else if !has_header || kind == Header::KIND {
                check_header(line)?;
                has_header = true;
            } else if !DERIVED.contains(&kind) && (side != Side::Base || !kind.is_empty()) {
                match serde_json::from_str(line).map_err(|error| damaged(number, &error))? {
                    LockLine::File { path, digest, gist } => {
                        owned.gists.extend(digest.clone().zip(gist));
                        let digests = owned.files.entry(path).or_default();
                        digests.extend(digest.filter(|digest| !digests.contains(digest)));
                    }
                    LockLine::Section { part, digest } => drop(owned.sections.insert(digest, part)),
                    LockLine::Settings { path, shared } if owned.settings.contains_key(&path) => {
                        owned.rival_settings.push((path, shared))
                    }
                    LockLine::Settings { path, shared } => {
                        drop(owned.settings.insert(path, shared))
                    }
                    LockLine::Writer(process) => owned.writers.push(process),
                    LockLine::Pack(record) if side != Side::Base => {
                        Pack::absorb(&mut self.packs, record)
                    }
                    _ => {}
                }
            }
        }
        if has_header { Ok(()) } else { check_header("") }
    }
}

/// The first key of a line, which says what it records.
fn kind_of(line: &str) -> &str {
    line.strip_prefix("{\"").and_then(|rest| rest.split('"').next()).unwrap_or_default()
}

/// Whether a later release wrote the lock file that starts with `first_line`.
pub fn is_newer(first_line: &str) -> bool {
    serde_json::from_str(first_line).is_ok_and(|Header { version, .. }| version > VERSION)
}

fn check_header(line: &str) -> Result<(), Finding> {
    let Header { version, .. } = serde_json::from_str(&decode_utf8_lossy(line.as_bytes()))
        .map_err(|error| damaged(1, &error))?;
    if (1..=VERSION).contains(&version) {
        return Ok(());
    }
    let message = format!("this is format {version}, and this `harness` reads format {VERSION}");
    Err(Finding::new(Lint::InvalidValue, &Span::file(FILE), message, "upgrade `harness`"))
}

fn damaged(line: usize, cause: &dyn std::fmt::Display) -> Finding {
    let help =
        "restore it with `git checkout -- harness.lock`, or delete it; then run `harness generate`";
    let message = format!("the lock file is damaged: {cause}");
    Finding::new(Lint::InvalidSyntax, &Span::at(FILE, line, 1), message, help)
}
