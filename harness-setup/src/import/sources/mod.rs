//! Which files each runtime reads, as data. No other part of the importer knows a runtime by name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use harness_core::source::under;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

/// Runtimes, by name.
pub(super) type Runtimes = BTreeSet<String>;

/// Stands for a workflow's arguments in a primitive.
pub(super) const ARGUMENTS: &str = "{{arguments}}";

pub(super) static SOURCES: LazyLock<Sources> = LazyLock::new(|| {
    toml::from_str(include_str!("sources.toml")).expect("the embedded table is valid")
});

/// The whole of `sources.toml`, whose comments explain the lists.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sources {
    homes: Vec<String>,
    others: Vec<String>,
    pub(super) scratch: Vec<String>,
    pub(super) stamps: Vec<String>,
    pub(super) speakers: Vec<String>,
    pub(super) landings: BTreeMap<String, Landing>,
    pub(super) aliases: BTreeMap<String, String>,
    pub(super) tools: BTreeMap<String, Tool>,
    #[serde(rename = "listing")]
    pub(super) listings: Vec<Listing>,
    #[serde(rename = "source")]
    pub(super) rows: Vec<Source>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Landing {
    /// In these folders.
    Own { always: String, scoped: String },
    /// In their original folder, but only if they are also for this other runtime.
    Shared { with: String },
}

/// Another generator, whose `config` lists its targets under `key`.
#[derive(Deserialize)]
pub(super) struct Tool {
    pub(super) config: String,
    pub(super) key: String,
    pub(super) default: Runtimes,
}

#[derive(Deserialize)]
pub(super) struct Listing {
    pub(super) runtime: String,
    pub(super) config: String,
    pub(super) pointers: Vec<String>,
}

/// One kind of file. A later row with the same `path` only adds runtimes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Source {
    /// A `*` stands for the name, which may hold folders unless this is `flat` or a skill.
    pub(super) path: String,
    flat: bool,
    except: Option<String>,
    pub(super) holds: Holds,
    /// Whether a subfolder may have one too.
    nested: bool,
    /// Files, at the root or beside this one, whose presence cancels the row.
    pub(super) unless: Vec<String>,
    /// The runtime that a project with such a file is assumed to use.
    pub(super) owner: Option<String>,
    /// The other runtimes that load it.
    pub(super) readers: Runtimes,
    /// The runtimes that follow an `@` import in it.
    pub(super) importers: Runtimes,
    /// The generator that reads it, in place of a runtime.
    pub(super) tool: Option<String>,
    /// The key that holds a rule's globs, and the one that overrules them.
    pub(super) scope: Option<String>,
    pub(super) always: Option<String>,
    /// Whether a rule with neither is loaded only when the model or the user asks for it.
    pub(super) on_request: bool,
    /// Whether the runtime skips a file with no `name` key.
    pub(super) needs_name: bool,
    /// In a TOML file, the key that holds the text.
    pub(super) text: Option<String>,
    /// What stands for a workflow's arguments.
    pub(super) arguments: Option<String>,
    /// What the runtime assumes, where the stock template would say otherwise.
    pub(super) implied: Map<String, Json>,
    /// The table of servers, and the key of a remote one's address if it is not `url`.
    pub(super) table: String,
    pub(super) address: Option<String>,
    /// What opens the name of a variable in a server's values, if it is not `${`.
    pub(super) variable: Option<String>,
}

#[derive(Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Holds {
    #[default]
    Instructions,
    Rules,
    Role,
    Skill,
    Workflow,
    Servers,
}

impl Sources {
    /// The first row that `path` matches.
    pub(super) fn of(&self, path: &str) -> Option<&Source> {
        self.rows.iter().find(|row| row.name_in(path).is_some())
    }

    /// The first row whose pattern `path` fits when letter case is ignored.
    pub(super) fn of_any_case(&self, path: &str) -> Option<&Source> {
        self.rows.iter().find(|row| row.has_shape(path, str::eq_ignore_ascii_case))
    }

    /// Whether `runtime` may load the file at `path`.
    pub(super) fn is_read_by(&self, path: &str, runtime: &String) -> bool {
        let mut rows = self.rows.iter().filter(|row| row.name_in(path).is_some());
        rows.any(|row| row.owner.as_ref() == Some(runtime) || row.readers.contains(runtime))
    }

    /// Whether two runtimes take their skills from one folder.
    pub(super) fn share_skills(&self, one: &String, other: &String) -> bool {
        let reads = |row: &Source, runtime: &String| {
            row.owner.as_ref() == Some(runtime) || row.readers.contains(runtime)
        };
        self.rows
            .iter()
            .any(|row| row.holds == Holds::Skill && reads(row, one) && reads(row, other))
    }

    /// The folder of agent files that `path` is or lies in, at any depth.
    pub(super) fn home_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        let padded = format!("/{path}/");
        let end_of = |home: &String| Some(padded.find(&format!("/{home}/"))? + home.len());
        self.homes.iter().filter_map(end_of).min().map(|end| &path[..end])
    }

    /// Whether some agent may read the file.
    pub(super) fn concerns(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        self.home_of(path).is_some()
            || self.others.iter().any(|other| other == name)
            || self.of(path).is_some()
    }

    pub(super) fn runtimes(&self) -> Runtimes {
        self.aliases.values().cloned().collect()
    }
}

impl Source {
    /// Replaces the runtime's placeholder with ours, unless it is escaped or selects a single argument.
    pub(super) fn portable(&self, text: String) -> String {
        let Some(placeholder) = self.arguments.as_deref() else { return text };
        let mut pieces = text.split(placeholder);
        let mut portable = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let is_special = portable.ends_with('\\') || piece.starts_with('[');
            portable.extend([if is_special { placeholder } else { ARGUMENTS }, piece]);
        }
        portable
    }

    /// Whether `path` has the fixed parts of this row's pattern, as compared by `eq`.
    pub(super) fn has_shape(&self, path: &str, eq: fn(&str, &str) -> bool) -> bool {
        let Some((start, end)) = self.path.split_once('*') else {
            let name = path.rsplit('/').next().filter(|_| self.nested);
            return eq(name.unwrap_or(path), &self.path);
        };
        path.get(..start.len()).is_some_and(|it| eq(it, start))
            && path.get(path.len().saturating_sub(end.len())..).is_some_and(|it| eq(it, end))
    }

    /// What `*` stands for in `path`; for a row with none, the folder that a nested file is in.
    pub(super) fn name_in<'a>(&self, path: &'a str) -> Option<&'a str> {
        let Some((start, end)) = self.path.split_once('*') else {
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            let is_nested =
                self.nested && path == under(folder, &self.path) && SOURCES.home_of(path).is_none();
            return if path == self.path { Some("") } else { is_nested.then_some(folder) };
        };
        let name = path.strip_prefix(start)?.strip_suffix(end)?;
        let is_flat = self.flat || self.holds == Holds::Skill;
        let is_excepted = self.except.as_ref().is_some_and(|except| path.starts_with(except));
        (!(name.is_empty() || is_excepted || is_flat && name.contains('/'))).then_some(name)
    }
}
