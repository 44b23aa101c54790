//! Carries a person's edits of a generated file back into the primitives that it came from.

mod attribution;

use std::collections::BTreeMap;

use harness_core::gist::gist;
use harness_core::links::localize;
use harness_core::model::{Declaration, Key, Origin};
use harness_core::parse::files::FOLDER;
use harness_core::source::SourceFile;
use harness_core::text::decode;
use harness_project::git;
use toml_edit::{DocumentMut, value};

use self::attribution::{Attribution, Line, Source, attribute, lines};
use super::project::{MARK, Project};
use super::sources::{self, ARGUMENTS, Holds, SOURCES};
use super::tree::{Reason, Tree};

/// How many commits of a file are searched for the text that was last generated.
const MOST_COMMITS: &str = "20";

/// What was found in the generated files that somebody edited.
#[derive(Default)]
pub(super) struct Edits {
    /// By the path of the edited file.
    pub(super) files: BTreeMap<String, Result<Edit, Reason>>,
}

/// The edits of one file.
#[derive(Default)]
pub(super) struct Edit {
    /// The primitives whose text changes.
    pub(super) keys: Vec<Key>,
    /// The new content of their source files, by path.
    pub(super) sources: BTreeMap<String, String>,
    /// The new lines that are part of no primitive.
    pub(super) loose: String,
    pub(super) notes: Vec<String>,
}

/// One text that a generated file may hold.
struct Text<'a> {
    declaration: &'a Declaration,
    /// For a stance, the variant that it is the text of.
    variant: Option<&'a str>,
    written: &'a str,
    /// The file that it is written in.
    file: &'a str,
}

struct EditedFile<'a> {
    tree: &'a Tree,
    stock: &'a [SourceFile],
    path: &'a str,
    source: &'a sources::Source,
}

impl Edits {
    pub(super) fn find(tree: &Tree, project: &Project, stock: &[SourceFile]) -> Edits {
        let mut edits = Edits::default();
        for (path, expected) in project.edited() {
            let Some(source) = SOURCES.of(path) else { continue };
            let file = EditedFile { tree, stock, path, source };
            let Some(edit) = file.read(project, expected) else { continue };
            let edit = edit.and_then(|edit| edits.check_agreement(&edit).map(|()| edit));
            edits.files.insert(path.to_owned(), edit);
        }
        edits
    }

    pub(super) fn accepted(&self) -> impl Iterator<Item = (&String, &Edit)> {
        self.files.iter().filter_map(|(path, edit)| Some((path, edit.as_ref().ok()?)))
    }

    fn check_agreement(&self, edit: &Edit) -> Result<(), Reason> {
        for (path, earlier) in self.accepted() {
            for (source, text) in &edit.sources {
                if earlier.sources.get(source).is_some_and(|other| other != text) {
                    return Err(format!(
                        "it and {path} edit {source} differently; make this one's change there"
                    ));
                }
            }
        }
        Ok(())
    }
}

impl EditedFile<'_> {
    /// `None` if the edits cannot be told from changes of the primitives.
    fn read(&self, project: &Project, expected: &str) -> Option<Result<Edit, Reason>> {
        let generated = last_generated(self.tree, project, self.path, expected)?;
        let edited = self.tree.text(self.path).ok()?;
        let is_replaced_whole = generated.contains(MARK) && !edited.contains(MARK);
        if is_replaced_whole {
            return None;
        }
        let landing = project.before.landings.iter().find(|landing| landing.path == self.path)?;
        let texts = Vec::from_iter(landing.held.iter().flat_map(|held| Text::all_of(held)));
        let rendered = Vec::from_iter(texts.iter().map(|text| {
            let mark = self.source.arguments.as_deref().unwrap_or(ARGUMENTS);
            localize(&text.written.replace(ARGUMENTS, mark), self.path)
        }));
        let is_shared = self.source.holds == Holds::Instructions;
        let attribution = attribute(&generated, &edited, &rendered, is_shared)?;
        let has_stray_change = attribution.removed.contains(&None)
            || attribution.lines.iter().any(|(_, source)| *source == Source::Loose);
        (is_shared || !has_stray_change).then(|| self.edit(&attribution, &texts))
    }

    fn edit(&self, attribution: &Attribution, texts: &[Text]) -> Result<Edit, Reason> {
        let loose = attribution.lines.iter().filter(|(_, source)| *source == Source::Loose);
        let mut edit = Edit { loose: join(loose.map(|(line, _)| *line)), ..Edit::default() };
        for (index, text) in texts.iter().enumerate() {
            let own = || attribution.lines.iter().filter(|(_, it)| it.text() == Some(index));
            let is_written = own().any(|(_, source)| matches!(source, Source::Written { .. }));
            if !is_written && !attribution.removed.contains(&Some(index)) {
                continue;
            }
            let key = &text.declaration.key;
            if own().next().is_none() {
                edit.notes.push(format!(
                    "{} no longer has `{key}`, which `generate` puts back; to be rid of it, delete or disable it",
                    self.path
                ));
                continue;
            }
            // An untouched line keeps its own spelling, which has no escape.
            let written = lines(text.written);
            let new = join(own().map(|(line, source)| match source {
                Source::Kept { line: at, .. } => Line { text: written[*at].text, ..*line },
                _ => *line,
            }));
            let new = self.source.portable(new);
            let new = self.tree.anchor_links(&new, self.path);
            let is_only_formatted =
                gist(".md", new.as_bytes()) == gist(".md", text.written.as_bytes());
            if is_only_formatted {
                continue;
            }
            edit.sources.extend([self.rewrite(text, &new)?]);
            edit.keys.push(key.clone());
        }
        Ok(edit)
    }

    /// The path and content of the file that gives `text` its `new` wording.
    fn rewrite(&self, text: &Text, new: &str) -> Result<(String, String), Reason> {
        let Declaration { key, origin, span, .. } = text.declaration;
        let (path, toml) = match origin {
            Origin::Project if text.file.ends_with(".md") => {
                return Ok((text.file.to_owned(), new.to_owned()));
            }
            Origin::Project if text.file.ends_with(".toml") => {
                (text.file.to_owned(), self.tree.text(text.file).ok())
            }
            Origin::Stock => {
                let path = format!("{FOLDER}/{key}.toml");
                let toml = self.stock.iter().find(|file| file.path == path);
                let toml = toml.and_then(|file| decode(&file.bytes));
                (path, toml.map(|toml| format!("overrides = true\n{toml}")))
            }
            _ => Default::default(),
        };
        let mut document: DocumentMut = toml.and_then(|it| it.parse().ok()).ok_or_else(|| {
            format!("its edit is to `{key}`, which `import` cannot write; make it in {}", span.path)
        })?;
        let item = match text.variant {
            Some(variant) => &mut document["variants"][variant]["text"],
            None => &mut document["text"],
        };
        let comments = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
        *item = value(if text.written.ends_with('\n') { new } else { new.trim_end() });
        item.as_value_mut().into_iter().for_each(|new| new.decor_mut().clone_from(&comments));
        Ok((path, document.to_string()))
    }
}

impl<'a> Text<'a> {
    fn all_of(declaration: &'a Declaration) -> Vec<Text<'a>> {
        let variants = declaration.get("variants").and_then(|node| node.entries().ok());
        let variants = variants.unwrap_or_default().iter();
        let nodes = variants.map(|(id, node)| (Some(id.text.as_str()), node.get("text")));
        let texts = nodes.chain([(None, declaration.get("text"))]).filter_map(|(variant, node)| {
            Some(Text {
                declaration,
                variant,
                written: node?.string().ok()?,
                file: &node?.span.path,
            })
        });
        texts.collect()
    }
}

fn join<'a>(lines: impl Iterator<Item = Line<'a>>) -> String {
    let text = String::from_iter(lines.map(|it| format!("{}{}\n", "\n".repeat(it.gap), it.text)));
    text.trim_start_matches('\n').to_owned()
}

/// The text that `generate` last wrote at `path`. It is `expected` unless a primitive has changed
/// since, and then git may have it.
fn last_generated(tree: &Tree, project: &Project, path: &str, expected: &str) -> Option<String> {
    let was_written = |text: &String| project.before.written.includes(path, text.as_bytes());
    let ask =
        |arguments: &[&str]| decode(&git::command(&tree.root, arguments).output().ok()?.stdout);
    // After a run that kept the edited file, the lock file has the old sections and the new.
    let current = project.before.has_same_sections.then(|| expected.to_owned());
    current.filter(was_written).or_else(|| {
        let commits = ask(&["rev-list", "-n", MOST_COMMITS, "HEAD", "--", path])?;
        // No name stands for the index.
        let commits = [""].into_iter().chain(commits.lines());
        commits
            .filter_map(|it| ask(&["cat-file", "blob", &format!("{it}:./{path}")]))
            .find(was_written)
    })
}
