//! Finds the declarations among the files under `primitives/`.

use std::collections::BTreeMap;

use crate::document::{Node, Spanned, Value, parse_toml};
use crate::finding::{Finding, Findings, Lint, Span, suggest};
use crate::keyword::Keyword;
use crate::model::{Declaration, Key, Kind, Origin};
use crate::source::SourceFile;

/// The folder that holds primitives, in a project and in the stock catalog.
pub const FOLDER: &str = "primitives";

/// Supporting files, by the id of their skill.
pub type SkillFiles = BTreeMap<String, Vec<SourceFile>>;

/// One declaration for each TOML file, with the text from a Markdown file beside it, and the supporting
/// files that lie beside skills.
pub fn declare(
    files: Vec<SourceFile>,
    origin: &Origin,
    findings: &mut Findings,
) -> (Vec<Declaration>, SkillFiles) {
    let (mut declarations, mut skill_files) = (Vec::new(), SkillFiles::new());
    let shown = |path: &str| match origin {
        Origin::Stock => format!("<stock>/{path}"),
        Origin::Included(folder) | Origin::Pinned { folder, .. } => {
            path.replacen(FOLDER, folder, 1)
        }
        Origin::Pack(_) | Origin::Project => path.to_owned(),
    };
    let (texts, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|it| is_text_file(&it.path));
    let mut texts = BTreeMap::from_iter(texts.into_iter().map(|file| (shown(&file.path), file)));
    for file in files {
        let shown_as = shown(&file.path);
        let span = Span::file(&*shown_as);
        match place(&file.path) {
            Place::Declaration(key) => {
                let stem = shown(&format!("{FOLDER}/{key}"));
                let document = file.text(&shown_as).and_then(|text| {
                    let mut document = parse_toml(&shown_as, &text)?;
                    fill_texts(&mut document, key.kind, &stem, &mut texts)?;
                    Ok(document)
                });
                let document = findings.take(document);
                if document.is_none() {
                    texts.retain(|path, _| !path.starts_with(&format!("{stem}.")));
                }
                declarations.push(Declaration::new(key, origin.clone(), span, document));
            }
            Place::InSkill { id, path } => {
                skill_files.entry(id).or_default().push(SourceFile { path: path.into(), ..file })
            }
            Place::UnknownFolder(folder) => {
                let message = format!("`{folder}` is not a kind of primitive");
                findings.report(Lint::UnknownKey, &span, message, suggest(&folder, Kind::words()));
            }
            Place::Misplaced => {
                let message = "this file is not directly in the folder of a kind, \
                               such as `primitives/rules/`";
                let help = "move it to `primitives/<kind>/<id>.toml`";
                findings.report(Lint::InvalidId, &span, message, help);
            }
            Place::Stray => {
                let help =
                    "declare it in `primitives/<kind>/<id>.toml`, or move it out of `primitives/`";
                let message = "this file is not a primitive, so no agent will see it";
                findings.report(Lint::IgnoredFile, &span, message, help);
            }
            Place::ReadmeOrHidden => {}
        }
    }
    for path in texts.keys().filter(|path| !is_readme_or_hidden(path)) {
        let message = "no primitive takes its text from this file, so no agent will see it";
        let help = "put a TOML file of the same name beside it, with no `text` key";
        findings.report(Lint::IgnoredFile, &Span::file(&**path), message, help);
    }
    (declarations, skill_files)
}

/// Whether `path` is a Markdown file directly in the folder of a kind that has a text.
fn is_text_file(path: &str) -> bool {
    let mut parts = path.split('/').skip(1);
    parts.next().and_then(Kind::from_word).is_some_and(Kind::has_text)
        && parts.next().is_some_and(|name| name.ends_with(".md"))
        && parts.next().is_none()
}

/// Moves `<stem>.md` into a document with no `text`. A stance's variant takes `<stem>.<variant>.md`.
fn fill_texts(
    document: &mut Node,
    kind: Kind,
    stem: &str,
    texts: &mut BTreeMap<String, SourceFile>,
) -> Result<(), Finding> {
    if kind != Kind::Stance {
        return fill_text(document, &format!("{stem}.md"), texts);
    }
    let tables = entries_of(document).filter(|(key, _)| key.text == "variants");
    let mut variants = tables.flat_map(|(_, table)| entries_of(table));
    variants.try_for_each(|(id, node)| fill_text(node, &format!("{stem}.{}.md", id.text), texts))
}

fn entries_of(node: &mut Node) -> std::slice::IterMut<'_, (Spanned, Node)> {
    match &mut node.value {
        Value::Table(entries) => entries.iter_mut(),
        _ => Default::default(),
    }
}

fn fill_text(
    table: &mut Node,
    path: &str,
    texts: &mut BTreeMap<String, SourceFile>,
) -> Result<(), Finding> {
    if table.get("text").is_none()
        && let Value::Table(entries) = &mut table.value
        && let Some(file) = texts.remove(path)
    {
        let text = file.text(path)?;
        let span = Span::whole(path, &text);
        let key = Spanned { text: "text".to_owned(), span: span.clone() };
        entries.push((key, Node { value: Value::String(text), span }));
    }
    Ok(())
}

/// Gives each skill its files, and reports files that have no skill.
pub fn attach(
    declarations: &mut [Declaration],
    mut skill_files: SkillFiles,
    findings: &mut Findings,
) {
    for skill in declarations.iter_mut().filter(|declaration| declaration.key.kind == Kind::Skill) {
        skill.files = skill_files.remove(&skill.key.id).unwrap_or_default();
    }
    for (id, files) in skill_files {
        let span = Span::file(format!(
            "{FOLDER}/skills/{id}/{}",
            files.first().map_or("", |file| &file.path)
        ));
        let help =
            format!("declare the skill in `{FOLDER}/skills/{id}.toml`, or remove the folder");
        let message = format!("this supports skill `{id}`, which the project does not declare");
        findings.report(Lint::UnknownSkill, &span, message, help);
    }
}

enum Place {
    Declaration(Key),
    InSkill { id: String, path: String },
    UnknownFolder(String),
    Misplaced,
    Stray,
    ReadmeOrHidden,
}

fn place(path: &str) -> Place {
    let parts: Vec<&str> = path.split('/').skip(1).collect();
    let name = parts.last().copied().unwrap_or_default();
    let stem = name
        .rsplit_once('.')
        .filter(|(_, extension)| extension.eq_ignore_ascii_case("toml"))
        .map(|(stem, _)| stem);
    match (parts.as_slice(), stem) {
        (["skills", id, rest @ ..], _) if !rest.is_empty() => {
            Place::InSkill { id: (*id).to_owned(), path: rest.join("/") }
        }
        _ if is_readme_or_hidden(path) => Place::ReadmeOrHidden,
        (_, None) => Place::Stray,
        ([folder, _], Some(id)) => match Kind::from_word(folder) {
            Some(kind) => Place::Declaration(Key::new(kind, id)),
            None => Place::UnknownFolder((*folder).to_owned()),
        },
        _ => Place::Misplaced,
    }
}

fn is_readme_or_hidden(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    name.starts_with('.') || (name.starts_with("readme.") && !name.ends_with(".toml"))
}
