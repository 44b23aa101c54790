//! Reads what `include` names: folders, and the pinned copies of git repositories.

use std::fs;
use std::path::{Path, PathBuf};

use crate::document::Spanned;
use crate::event::path::slashed;
use crate::finding::{Finding, Findings, Lint};
use crate::install::Plan;
use crate::keyword::Keyword;
use crate::model::{Config, Declaration, GitInclude, Kind, Origin};
use crate::parse::files::FOLDER;
use crate::parse::include::declare_included;
use crate::pin::{self, Pins};
use crate::render::Templates;
use crate::source::{SourceFile, Sources, under};

/// What one entry of `include` brings.
pub(super) struct Included {
    pub(super) declarations: Vec<Declaration>,
    /// Each template, with the name that findings carry.
    pub(super) templates: Vec<(String, SourceFile)>,
    /// The folders that were read.
    pub(super) inputs: Vec<String>,
}

/// Reads each entry of `include`. A draft of the pins stands in for those on disk.
pub(super) fn include_all(
    sources: &Sources,
    config: &Config,
    drafts: &[SourceFile],
    findings: &mut Findings,
) -> Vec<Included> {
    let folders = config.include.iter().filter_map(|name| include_folder(sources, name, findings));
    let mut included = Vec::from_iter(folders);
    if config.git_includes.is_empty() {
        return included;
    }
    let pins = match drafts.iter().find(|draft| draft.path == pin::FILE) {
        None if sources.is_project => Pins::of_project(&sources.root),
        None => Pins::of_user(&sources.root),
        draft => Pins::parse(draft),
    };
    let Some(pins) = findings.take(pins) else { return included };
    if let Some(fault) = &pins.fault {
        findings.push(fault.clone());
    }
    let command = if sources.is_project { "harness update" } else { "harness update --user" };
    for GitInclude { source, span, .. } in &config.git_includes {
        if let Some(pin) = pins.get(source) {
            let named = |file: &SourceFile| (under(&source.folder(), &file.path), file.clone());
            let templates = pin.templates().map(named).collect();
            let declarations = pin.declarations(findings);
            included.push(Included { declarations, templates, inputs: Vec::new() });
        } else if pins.fault.is_none() {
            let message = format!("`{}` has no copy of {source}", pin::FILE);
            findings.report(Lint::UnpinnedInclude, span, message, format!("run `{command}`"));
        }
    }
    included
}

/// Adds to `plan` the removal of the pins that `include` no longer names.
pub(super) fn prune_pins(root: &Path, config: &Config, plan: &mut Plan) {
    if let Some(change) = Pins::of_project(root).ok().and_then(|it| it.prune(&config.git_includes))
    {
        plan.changes.push(change);
        plan.is_cosmetic = false;
    }
}

fn include_folder(project: &Sources, name: &Spanned, findings: &mut Findings) -> Option<Included> {
    let folder = findings.take(locate(&project.root, name))?;
    let (sources, unread) = (project.included(&folder), &mut Findings::default());
    let shown_as = |file: &SourceFile| format!("{}/{}", name.text, file.path);
    let has_layout = [FOLDER, Templates::FOLDER].iter().any(|each| folder.join(each).is_dir());
    let (files, inputs) = if has_layout {
        let inputs = [FOLDER, Templates::FOLDER].map(|each| slashed(&folder.join(each)));
        (sources.read_folder(FOLDER, unread), inputs.to_vec())
    } else {
        let kinds = Kind::words().flat_map(|kind| sources.read_folder(kind, unread));
        (kinds.collect(), vec![slashed(&folder)])
    };
    let templates = Templates::of_runtimes_in(&sources, unread);
    for mut finding in unread.iter().cloned() {
        finding.span.path = under(&name.text, &finding.span.path).into();
        findings.push(finding);
    }
    if files.is_empty() && templates.is_empty() {
        let message = format!("`{}` holds no primitive", name.text);
        let help = "put them under its `primitives/`; if it is a submodule, run `git submodule update --init`";
        findings.report(Lint::DanglingReference, &name.span, message, help);
    }

    let declarations = declare_included(&name.text, files, Origin::Included, findings);
    let templates = templates.into_iter().map(|file| (shown_as(&file), file)).collect();
    Some(Included { declarations, templates, inputs })
}

/// Finds an included folder. In a linked worktree a relative path such as `../rules` may not exist,
/// so it is also tried from the main checkout.
fn locate(root: &Path, name: &Spanned) -> Result<PathBuf, Finding> {
    let beside_main =
        || Some(in_main_checkout(root)?.join(&name.text)).filter(|path| path.is_dir());
    Some(root.join(&name.text)).filter(|path| path.is_dir()).or_else(beside_main).ok_or_else(|| {
        let message = format!("the included folder `{}` is not on this machine", name.text);
        let help =
            "clone or copy it to that place; until then, the generated files stay as they are";
        Finding::new(Lint::DanglingReference, &name.span, message, help)
    })
}

fn in_main_checkout(root: &Path) -> Option<PathBuf> {
    let checkout = root.ancestors().find(|folder| folder.join(".git").exists())?;
    let pointer = SourceFile::read(checkout, ".git").ok()??.text(".git").ok()?;
    let own = fs::canonicalize(checkout.join(pointer.strip_prefix("gitdir:")?.trim())).ok()?;
    let shared = own.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?;
    Some(shared.parent()?.join(root.strip_prefix(checkout).ok()?))
}
