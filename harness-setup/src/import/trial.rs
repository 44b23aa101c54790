//! Compiles the drafts in place before anything is written, and leaves out each that would stop `generate`.

use std::collections::BTreeMap;

use harness_core::compile::{Compilation, Request, compile_with};
use harness_core::finding::Findings;
use harness_core::install::{Imported, OnConflict};
use harness_core::model::{Config, Kind};
use harness_core::source::SourceFile;

use super::config::Settings;
use super::draft::{Draft, text_file};
use super::drafter::draft;
use super::edits::Edits;
use super::original::Original;
use super::project::Project;
use super::record::{record, tool_outputs};
use super::report::Report;
use super::sources::{Runtimes, SOURCES};
use super::tree::{Reason, Tree};

/// What every trial starts from.
#[derive(Clone, Copy)]
pub(super) struct Start<'a> {
    pub(super) tree: &'a Tree,
    pub(super) project: &'a Project,
    pub(super) stock: &'a [SourceFile],
    pub(super) edits: &'a Edits,
}

pub(super) struct Trial {
    pub(super) in_force: Runtimes,
    /// The runtimes that are enabled only because they read other runtimes' files, and would lose that text.
    pub(super) indirect_readers: Runtimes,
    pub(super) drafts: Vec<Draft>,
    /// The files of the drafts, and of the primitives whose text was edited.
    pub(super) sources: Vec<SourceFile>,
    pub(super) settings: Settings,
    pub(super) record: Imported,
    pub(super) compilation: Compilation,
    /// Holds the differences between the originals that are left.
    pub(super) comparison: Report,
    /// Ignored files that are assumed to be another generator's output, and are replaced without being read.
    pub(super) tool_outputs: Vec<String>,
}

impl Trial {
    /// Compiles `originals` repeatedly, removing those that fail, until the rest pass.
    pub(super) fn settle(
        start: Start,
        originals: &mut Vec<Original>,
        report: &mut Report,
    ) -> Result<Trial, Findings> {
        loop {
            keep_links_whole(start.tree, start.project, originals, report);
            let trial = Trial::run(start, originals, Runtimes::new())?;
            let failures = trial.failures(originals);
            if failures.is_empty() {
                return match trial.compilation.findings.has_errors() {
                    true => Err(trial.compilation.findings),
                    false => Ok(trial.widen(start, originals)),
                };
            }
            for (index, reason) in failures.into_iter().rev() {
                report.leave(&originals.remove(index).label(), reason);
            }
        }
    }

    /// Enables each runtime that would lose text, unless a person chose the runtimes, or that adds errors or conflicts.
    fn widen(self, start: Start, originals: &[Original]) -> Trial {
        // Whoever read a pointer also reads the file that it points at.
        let is_pointer =
            |file: &String| originals.iter().any(|it| it.is_pointer && it.path == *file);
        let drafts = self.drafts.iter().filter(|draft| !draft.from.iter().all(is_pointer));
        let indirect_readers = self.runtimes_losing_text(drafts, originals);
        if indirect_readers.is_empty() || !start.project.is_fresh() {
            return self;
        }
        let is_sound = |Trial { compilation, .. }: &Trial| {
            !compilation.findings.has_errors()
                && compilation.plan.conflicts.len() <= self.compilation.plan.conflicts.len()
        };
        let wider = Trial::run(start, originals, indirect_readers).ok().filter(is_sound);
        wider.unwrap_or(self)
    }

    /// The runtimes that are not enabled, loaded an imported rule before, and would load none of its generated files.
    pub(super) fn runtimes_losing_text<'a>(
        &self,
        drafts: impl Iterator<Item = &'a Draft>,
        originals: &[Original],
    ) -> Runtimes {
        let mut runtimes_losing_text = Runtimes::new();
        for draft in drafts.filter(|draft| draft.key.kind == Kind::Rule) {
            let sources = draft.originals.iter().map(|index| &originals[*index]);
            let loaded = sources.filter(|it| it.source.tool.is_none()).flat_map(|it| &it.readers);
            let landings = self.compilation.landings.iter();
            let files = Vec::from_iter(
                landings.filter(|it| it.held.iter().any(|held| held.key == draft.key)),
            );
            let loses_text = |runtime: &&String| {
                draft.readers.contains(*runtime)
                    && !self.in_force.contains(*runtime)
                    && !files.iter().any(|file| SOURCES.is_read_by(&file.path, runtime))
            };
            runtimes_losing_text.extend(loaded.filter(loses_text).cloned());
        }
        runtimes_losing_text
    }

    fn run(
        start: Start,
        originals: &[Original],
        indirect_readers: Runtimes,
    ) -> Result<Trial, Findings> {
        let Start { tree, project, stock, edits } = start;
        let mut in_force = &project.runtimes() | &indirect_readers;
        in_force.extend(originals.iter().flat_map(|original| original.owners.clone()));
        if in_force.is_empty() {
            in_force.extend(project.before.runtimes.iter().map(|runtime| runtime.name.clone()));
        }
        let mut comparison = Report::default();
        let drafts = draft(originals, project, &in_force, &mut comparison);
        let settings = Settings::new(project, &in_force);
        let tool_outputs = tool_outputs(tree, project, originals);
        let record = record(tree, project, originals, &tool_outputs);
        let read =
            edits.accepted().filter(|(path, _)| originals.iter().any(|it| it.path == **path));
        let edited = BTreeMap::from_iter(read.flat_map(|(_, edit)| edit.sources.clone()));
        let edited = edited.into_iter().map(|(path, text)| text_file(path, text));
        let sources = Vec::from_iter(drafts.iter().flat_map(Draft::files).chain(edited));
        let mut files = sources.clone();
        files.extend([
            text_file(Config::FILE, settings.lenient()),
            text_file(Imported::FILE, record.to_text()),
        ]);
        let request =
            Request { root: &tree.root, stock, packs: None, plan: Some(OnConflict::Keep) };
        let compilation = compile_with(request, &files)?;
        Ok(Trial {
            in_force,
            indirect_readers,
            drafts,
            sources,
            settings,
            record,
            compilation,
            comparison,
            tool_outputs,
        })
    }

    /// For each draft at fault, the last original that went into it.
    fn failures(&self, originals: &[Original]) -> BTreeMap<usize, Reason> {
        let mut failures = BTreeMap::new();
        let mut blame = |draft: Option<&Draft>, reason| {
            if let Some(index) = draft.and_then(|draft| draft.originals.last()) {
                failures.entry(*index).or_insert(reason);
            }
        };
        for error in self.compilation.findings.iter().filter(|finding| finding.is_error()) {
            let is_named = |it: &&Draft| {
                // Two servers of one name meet in a file that their runtimes share.
                let server = it.get("name").filter(|_| it.key.kind == Kind::Mcp);
                let name = server.and_then(|name| name.as_str());
                name.is_some_and(|name| error.message.contains(&format!("`{name}`")))
                    || it.holds(&error.span.path)
                    || it.from.contains(&*error.span.path)
                    || error.message.contains(&it.path())
            };
            let reason = format!("as a primitive it fails `{}`: {}", error.lint, error.message);
            blame(self.drafts.iter().rfind(is_named), reason);
        }
        for conflict in &self.compilation.plan.conflicts {
            let is_in_the_way = |draft: &&Draft| {
                let named = draft.originals.first().and_then(|index| originals[*index].named());
                named.is_some_and(|named| match named.kind {
                    Kind::Mcp => conflict.problem.ends_with(&format!(".{}`", named.name)),
                    _ => [&named.name, &draft.key.id].iter().any(|name| {
                        ['/', '.']
                            .iter()
                            .any(|end| conflict.path.contains(&format!("/{name}{end}")))
                    }),
                })
            };
            let reason = format!("{} {}", conflict.path, conflict.problem);
            blame(self.drafts.iter().rfind(is_in_the_way), reason);
        }
        failures
    }
}

/// A linked folder is moved aside as a whole, so either all its files are imported or none is.
fn keep_links_whole(
    tree: &Tree,
    project: &Project,
    originals: &mut Vec<Original>,
    report: &mut Report,
) {
    let is_left = |path: &&String| {
        SOURCES.of(path).is_some()
            && !project.knows(path)
            && originals.iter().all(|it| it.path != **path)
    };
    let left = tree.files.keys().filter(is_left);
    let needed = BTreeMap::from_iter(left.filter_map(|path| Some((tree.link_to(path)?, path))));
    originals.retain(|original| {
        let link = tree.link_to(&original.path).filter(|_| original.source.tool.is_none());
        let other = link.and_then(|link| needed.get(link));
        if let Some(other) = other {
            report.leave(&original.label(), format!("it lies behind one link with {other}"));
        }
        other.is_none()
    });
}
