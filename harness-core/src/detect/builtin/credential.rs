//! Credentials on their way into a repository. These deny calls, so doubt means no hit.

use super::{Builtin, EventKind, Verdict, git};
use crate::event::{Event, Write};
use crate::secret;

pub(super) const SECRET_TEXT: Builtin = Builtin {
    name: "secret-text",
    kind: EventKind::Write,
    triggers: &[],
    test: |event, _| Verdict::any(event.writes().iter().map(writes_secret)),
    notes: None,
};

pub(super) const SECRET_FILE_STAGED: Builtin = Builtin {
    name: "secret-file-staged",
    kind: EventKind::Shell,
    triggers: &["git"],
    test: |event, _| stages_secret_file(event).into(),
    notes: None,
};

/// Words in the name of a file that is made to be committed.
const SHARED: [&str; 16] = [
    "example",
    "examples",
    "sample",
    "template",
    "tmpl",
    "tpl",
    "dist",
    "default",
    "defaults",
    "schema",
    "enc",
    "encrypted",
    "gpg",
    "age",
    "sops",
    "vault",
];
/// Extensions that make `.env.*` a document or a program.
const SOURCES: [&str; 9] = ["md", "txt", "rst", "js", "mjs", "cjs", "ts", "py", "j2"];
const PUBLIC: [&str; 12] = [
    "pub",
    "public",
    "pubkey",
    "cert",
    "certs",
    "certificate",
    "crt",
    "ca",
    "cacert",
    "chain",
    "fullchain",
    "bundle",
];
const SSH_KEYS: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];

fn writes_secret(write: &Write) -> Verdict {
    if write.path.as_deref().is_some_and(|path| is_environment_file(&file_name(path))) {
        return Verdict::No;
    }
    Verdict::of(write.content.as_deref(), |content| !secret::find(content).is_empty())
}

fn stages_secret_file(event: &Event) -> bool {
    git(event, &["add", "stage"])
        .filter(|command| !command.has_flag("-n") && !command.has_flag("--dry-run"))
        .flat_map(|command| command.operands().skip(1))
        .filter(|path| ![":!", ":^", ":(exclude"].iter().any(|magic| path.starts_with(magic)))
        .any(is_secret_file)
}

fn is_secret_file(path: &str) -> bool {
    let name = file_name(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_ssh_key = || SSH_KEYS.iter().any(|key| stem.contains(key));
    let is_secret = match extension {
        "p12" | "pfx" => true,
        "pem" | "key" => {
            let is_key = extension == "key" || has_word(stem, &["key", "private", "privkey"]);
            !has_word(stem, if is_key { &PUBLIC[..3] } else { &PUBLIC })
        }
        "json" | "yml" | "yaml" | "toml" | "ini" | "csv" => {
            // Under `locales/` it names a page of the product.
            matches!(stem, "credentials" | ".credentials") && !has_word(path, &["locales", "i18n"])
        }
        // Further down a tree, a bare `credentials` is more often a folder of code.
        "" => {
            matches!(path, "credentials" | "./credentials")
                || path.ends_with(".aws/credentials")
                || is_ssh_key()
        }
        "bak" | "old" => is_ssh_key(),
        _ => matches!(name.as_str(), ".git-credentials" | ".netrc" | ".pgpass"),
    };
    is_environment_file(&name) || (is_secret && !has_word(&name, &SHARED))
}

/// `.env` and its variants, which by convention hold secrets and stay untracked.
fn is_environment_file(name: &str) -> bool {
    let is_private = |variant: &str| !has_word(variant, &SHARED) && !has_word(variant, &SOURCES);
    name == ".env" || name.strip_prefix(".env.").is_some_and(is_private)
}

fn file_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase()
}

fn has_word(name: &str, words: &[&str]) -> bool {
    name.split(['.', '-', '_', '/']).any(|word| words.contains(&word))
}
