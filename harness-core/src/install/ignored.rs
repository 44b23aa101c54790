//! Finds generated files that git ignores, and that a clone therefore lacks.

use std::path::Path;

use crate::finding::{Findings, Lint, Span, quoted_list};
use crate::model::Config;
use crate::source::Ignores;

/// Reports, in one finding, those of `outputs` that git ignores.
pub(crate) fn check_ignored<'a>(
    root: &Path,
    outputs: impl Iterator<Item = &'a str>,
    findings: &mut Findings,
) {
    let ignores = Ignores::of(root);
    // A project that is kept out of the repository as a whole is one person's.
    if ignores.ignores(Config::FILE, false) {
        return;
    }
    let ignored = Vec::from_iter(outputs.filter(|path| ignores.ignores(path, false)));
    let Some(first) = ignored.first() else { return };
    let named = quoted_list(ignored.iter().copied());
    let message = format!(
        "git ignores {named}, so a clone lacks what is generated there, and fails `harness generate --check`"
    );
    let help = format!(
        "`git check-ignore -v {first}` shows the pattern to narrow; if every clone generates for itself, \
         set `ignored-output = \"allow\"` under `[lints]`"
    );
    findings.report(Lint::IgnoredOutput, &Span::file(Config::FILE), message, help);
}
