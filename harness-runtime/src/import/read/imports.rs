//! Follows `@` imports, so that each runtime that loaded a file still gets its text, once.
//!
//! An import is relative to the file that holds it. Where the generated file lies in another folder,
//! or the imported one is itself replaced, the text is copied; elsewhere the import goes on working.

use std::ops::Range;
use std::path::Path;

use harness_core::event::path::{normalize, slashed};

use super::{Part, Reader, Scope, front_matter, outline};
use crate::import::outline::Block;
use crate::import::sources::{Holds, Landing, Runtimes, SOURCES};

/// As far as any runtime follows them.
const MOST_HOPS: usize = 5;

struct Walk<'a> {
    scope: &'a Scope,
    parts: Vec<Part>,
    /// The real path of each file that was loaded.
    seen: Vec<String>,
}

impl Reader<'_> {
    /// The file's text, with that of its imports in their places.
    pub(super) fn parts(&mut self, text: &str, scope: &Scope) -> Vec<Part> {
        let seen = Vec::from_iter(self.tree.real(self.path));
        let mut walk = Walk { scope, parts: Vec::new(), seen };
        self.expand(&mut walk, self.path, text, &self.audience.readers.clone(), 0);
        walk.parts
    }

    fn expand(&mut self, walk: &mut Walk, file: &str, text: &str, readers: &Runtimes, hops: usize) {
        let importers = readers & &self.source.importers;
        for mut block in self.blocks(file, text).into_iter().flat_map(set_imports_apart) {
            let follows = !block.is_verbatim && !importers.is_empty() && hops < MOST_HOPS;
            let mentions = if follows { mentions(&block.text) } else { Vec::new() };
            let (mut hearers, mut copies) = (readers.clone(), Vec::new());
            for range in mentions.into_iter().rev() {
                let written = block.text[range.start + 1..range.end].to_owned();
                let Some(target) = self.resolve(file, &written) else { continue };
                let is_alone = block.text.trim().len() == range.len();
                let is_replaced = SOURCES.of(&target).is_some_and(|source| {
                    source.tool.is_none()
                        && matches!(source.holds, Holds::Instructions | Holds::Rules)
                });
                let finds_it = |runtime: &&String| {
                    let folder = landing(runtime, file, readers, walk.scope);
                    folder.is_some_and(|folder| join(&folder, &written) == target)
                };
                let live = Runtimes::from_iter(importers.iter().filter(finds_it).cloned());
                let copied = if is_replaced {
                    readers.clone()
                } else if is_alone && importers == *readers {
                    importers.clone()
                } else {
                    &importers - &live
                };
                if is_alone {
                    hearers = readers - &copied;
                } else if is_replaced && !live.is_empty() {
                    block.text.replace_range(range, &format!("`{written}`"));
                    self.notes.push(format!(
                        "`@{written}` in {file} would load its text twice, so the rule has no `@`"
                    ));
                }
                copies.push((target, copied, is_replaced));
            }
            walk.push(file, block, hearers);
            for (target, copied, is_replaced) in copies.into_iter().rev() {
                let real = self.tree.real(&target).unwrap_or_default();
                if copied.is_empty() || walk.seen.contains(&real) || self.project.generates(&target)
                {
                    continue;
                }
                walk.seen.push(real);
                if !is_replaced {
                    self.notes.push(format!("{file} imports {target}, so the rules hold a copy of it, which does not follow later edits"));
                }
                let text = self.tree.text(&target).unwrap_or_default();
                self.expand(walk, &target, front_matter::split(&text).1, &copied, hops + 1);
            }
        }
    }

    /// The project's file that an import names, if its text may be taken.
    fn resolve(&mut self, file: &str, written: &str) -> Option<String> {
        let target = join(file.rsplit_once('/').map_or("", |(folder, _)| folder), written);
        let depth = file.matches('/').count();
        let reason = if written.starts_with(['~', '/']) || written.matches("../").count() > depth {
            "it is not in the project".to_owned()
        } else if !self.tree.has(&target) || self.tree.root.join(&target).is_dir() {
            return None;
        } else {
            match self.tree.bar(&target).map(str::to_owned).or(self.tree.text(&target).err()) {
                Some(reason) => reason,
                None => return Some(target),
            }
        };
        self.notes
            .push(format!("`@{written}` in {file} is kept as written and not followed: {reason}"));
        None
    }
}

impl Walk<'_> {
    fn push(&mut self, file: &str, block: Block, readers: Runtimes) {
        match self.parts.last_mut().filter(|part| part.file == file && part.readers == readers) {
            Some(part) => part.blocks.push(block),
            None if readers.is_empty() => {}
            None => self.parts.push(Part { file: file.to_owned(), blocks: vec![block], readers }),
        }
    }
}

/// The folder in which `runtime` gets the text of `file`; `None` if that depends on the project.
fn landing(runtime: &str, file: &str, readers: &Runtimes, scope: &Scope) -> Option<String> {
    let owner = SOURCES.of(file).and_then(|source| source.owner.as_ref());
    match SOURCES.landings.get(runtime) {
        Some(Landing::Shared { with }) if !readers.contains(with) && owner != Some(with) => None,
        Some(Landing::Own { scoped, .. }) if !scope.paths.is_empty() => Some(scoped.clone()),
        Some(Landing::Own { always, .. }) => Some(join(&scope.directory, always)),
        _ => Some(scope.directory.clone()),
    }
}

fn join(folder: &str, written: &str) -> String {
    slashed(&normalize(&Path::new(folder).join(written)))
}

/// Gives a line that is only an import a block of its own.
fn set_imports_apart(block: Block) -> Vec<Block> {
    let is_import = |line: &str| line.starts_with('@') && !line.trim_end().contains(' ');
    if block.is_verbatim || !block.text.lines().any(is_import) {
        return vec![block];
    }
    let lines = Vec::from_iter(block.text.split_inclusive('\n'));
    let runs = lines
        .chunk_by(|line, next| next.trim().is_empty() || !(is_import(line) || is_import(next)));
    runs.flat_map(|run| outline::blocks(&run.concat())).collect()
}

/// Each `@path` outside a code span.
fn mentions(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let (mut is_in_code, mut last) = (false, ' ');
    for (start, next) in text.char_indices() {
        is_in_code ^= next == '`' && last != '`';
        if next == '@' && !is_in_code && (last.is_whitespace() || "(*[".contains(last)) {
            let word = text[start..].split(|it: char| it.is_whitespace() || it == ']').next();
            let word =
                word.unwrap_or_default().trim_end_matches(['.', ',', ';', ':', ')', '*', '!', '?']);
            found.extend(
                (word.len() > 1 && !word[1..].contains('@')).then_some(start..start + word.len()),
            );
        }
        last = next;
    }
    found
}
