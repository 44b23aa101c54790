//! Reads `include`, and declares the primitives that its entries bring.

use std::sync::Arc;

use super::files::{FOLDER, attach, declare};
use super::read_string;
use crate::document::{Node, Spanned, Table, Value};
use crate::finding::{Finding, Findings, Lint, Span, quoted_list};
use crate::model::{Declaration, GitInclude, GitSource, Origin, Reference};
use crate::secret::user_of_url;
use crate::source::{SourceFile, is_contained};
use crate::text::is_hidden;

const SCHEMES: [&str; 5] = ["https", "ssh", "http", "git", "file"];
/// The lengths of a commit's hash, from git's usual abbreviation to a whole SHA-256.
const HASH_LENGTHS: std::ops::RangeInclusive<usize> = 7..=64;

/// The folders and the repositories that `include` lists, each once.
pub(super) fn read_includes(table: &mut Table) -> (Vec<Spanned>, Vec<GitInclude>) {
    let (mut folders, mut repositories) = (Vec::<Spanned>::new(), Vec::<GitInclude>::new());
    for node in table.get("include").map_or(&[][..], Node::one_or_many) {
        if matches!(node.value, Value::Table(_)) {
            let read = read_repository(node, table.findings);
            let read = read.filter(|new| repositories.iter().all(|it| it.source != new.source));
            repositories.extend(read);
        } else {
            let read = table.findings.take(read_folder(node));
            let read = read.filter(|new| folders.iter().all(|it| it.text != new.text));
            folders.extend(read);
        }
    }
    (folders, repositories)
}

/// Accepts only a relative path: it goes into the lock file, which must be the same for everyone.
fn read_folder(node: &Node) -> Result<Spanned, Finding> {
    let Spanned { text, span } = node.spanned()?;
    if text.contains("://") || text.starts_with("git@") {
        let help = "write `{ git = \"<url>\", branch = \"main\" }`, then run `harness update`";
        return Err(node.invalid("this is a URL, and not a relative folder", help));
    }
    if text.starts_with(['/', '~']) || text.contains([':', '\\']) {
        let help = "use a path from `harness.toml`, with forward slashes, such as `../house-rules`";
        return Err(node.invalid(format!("`{text}` is not a relative folder"), help));
    }
    Ok(Spanned { text: text.trim_end_matches('/').to_owned(), span })
}

fn read_repository(node: &Node, findings: &mut Findings) -> Option<GitInclude> {
    let own = &mut Findings::default();
    let mut table = Table::open(node, &["git", "branch", "tag", "rev", "path"], own);
    let written_url = table.required("git", read_url);
    let references = [
        table.optional("branch", read_name).map(Reference::Branch),
        table.optional("tag", read_name).map(Reference::Tag),
        table.optional("rev", read_hash).map(Reference::Rev),
    ];
    let path = table.optional("path", read_path).unwrap_or_default();
    let mut references = references.into_iter().flatten();
    let reference = references.next();
    if references.next().is_some() {
        own.push(node.invalid("`branch`, `tag` and `rev` do not go together", "keep one of them"));
    }
    // An entry with a mistake is left out, or it would be reported as unpinned too.
    let is_valid = !own.has_errors();
    findings.append(std::mem::take(own));
    let written_url = written_url.filter(|_| is_valid)?;
    let mut url = written_url.clone();
    if let Some(user) = user_of_url(&url).filter(|_| !url.starts_with("ssh:")) {
        url.replace_range(user.start..=user.end, "");
    }
    Some(GitInclude {
        source: GitSource { url, reference, path },
        written_url,
        span: node.span.clone(),
    })
}

/// No message quotes the URL, since it may hold a credential.
fn read_url(node: &Node) -> Result<String, Finding> {
    let url = read_string(node)?;
    let (scheme, rest) = url.split_once("://").unwrap_or(("ssh", &url));
    let has_password = {
        let user = user_of_url(&url).map(|user| &url[user]);
        // Someone may also have left out the scheme.
        let bare = || rest.split('/').next()?.rsplit_once('@').map(|(user, _)| user);
        user.or_else(bare).is_some_and(|user| user.contains(':'))
    };
    if has_password || (scheme != "file" && rest.contains('?')) {
        let help = "remove the password or the query; git signs in with your credential helper, \
                    your SSH key or `url.<base>.insteadOf`";
        let message = format!("the URL on line {} holds credentials", node.span.line);
        let span = Span::unquoted(node.span.path.clone());
        return Err(Finding::new(Lint::InvalidValue, &span, message, help));
    }
    // git reads `name::address` as a program to run, and ssh reads a host such as `-oX` as an option.
    let is_helper = url.split(['/', '[']).next().is_some_and(|start| start.contains("::"));
    let is_option = rest.starts_with('-') || rest.contains("@-");
    if !SCHEMES.contains(&scheme) || is_helper || is_option || url.contains(is_hidden) {
        let help = format!("use `user@host:path`, a path, or a URL of {}", quoted_list(SCHEMES));
        return Err(node.invalid("this is not the URL of a git repository", help));
    }
    Ok(url)
}

/// Refuses what git would read as an option, a pattern or a second reference.
fn read_name(node: &Node) -> Result<String, Finding> {
    let name = read_string(node)?;
    let is_special = |it: char| is_hidden(it) || " ~^:?*[\\".contains(it);
    if name.starts_with('-') || name.contains(is_special) || name.contains("..") {
        let message = format!("`{name}` cannot name a branch or a tag");
        return Err(node.invalid(message, "give the name alone, such as `main` or `v1.2`"));
    }
    Ok(name)
}

fn read_hash(node: &Node) -> Result<String, Finding> {
    let hash = read_string(node)?;
    if HASH_LENGTHS.contains(&hash.len()) && hash.bytes().all(|it| it.is_ascii_hexdigit()) {
        return Ok(hash.to_ascii_lowercase());
    }
    let help = "give seven or more of its digits; for a name, use `branch` or `tag`";
    Err(node.invalid(format!("`{hash}` is not a commit's hash"), help))
}

fn read_path(node: &Node) -> Result<String, Finding> {
    let written = read_string(node)?;
    let path = Vec::from_iter(written.split('/').filter(|it| !matches!(*it, "" | "."))).join("/");
    if written.starts_with('/')
        || !(path.is_empty() || is_contained(&path))
        || path.contains(is_hidden)
    {
        let message = format!("`{written}` is not a folder inside the repository");
        return Err(node.invalid(message, "use a relative path without `..`"));
    }
    Ok(path)
}

/// The declarations among an included folder's `files`, which lie under `primitives/` or else
/// directly in the folders of their kinds. `origin` is given the name of the folder that holds the kinds.
pub(crate) fn declare_included(
    name: &str,
    mut files: Vec<SourceFile>,
    origin: impl FnOnce(Arc<str>) -> Origin,
    findings: &mut Findings,
) -> Vec<Declaration> {
    let has_layout = files.iter().any(|file| file.path.starts_with(FOLDER));
    for file in files.iter_mut().filter(|_| !has_layout) {
        file.path = format!("{FOLDER}/{}", file.path).into();
    }
    let folder = if has_layout { format!("{name}/{FOLDER}") } else { name.to_owned() };
    let (mut declarations, skill_files) = declare(files, &origin(folder.into()), findings);
    attach(&mut declarations, skill_files, findings);
    declarations
}
