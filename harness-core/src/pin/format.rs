//! The text of `harness.pins`. It reads well in a diff, and gives back each file's exact bytes.
//!
//! ```text
//! {"harness-pins":1,"note":"…"}
//!
//! {"include":{"git":"https://example.com/rules.git","branch":"main"},"commit":"…","sha256":"…"}
//! {"file":"primitives/rules/brief.toml"}
//! | text = "Be brief."
//! "opt_out = \"taste\" \r\n"
//! ```
//!
//! A line that a checkout or an editor might change is a JSON string, and so is one with a hidden
//! character. So the file's own line ends, blank lines and trailing spaces mean nothing.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use super::{FILE, Pin, Pins};
use crate::conflict::Side;
use crate::finding::{Finding, Lint, Span};
use crate::model::GitSource;
use crate::source::{SourceFile, is_contained};
use crate::text::{decode_lossy, is_hidden};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Record {
    Text(String),
    Header {
        #[serde(rename = "harness-pins")]
        version: u32,
        #[serde(default)]
        note: String,
    },
    Pin {
        include: GitSource,
        commit: String,
        sha256: String,
    },
    File {
        file: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        executable: bool,
        /// The content of a file that is not text.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        base64: String,
    },
}

pub(super) fn write(pins: &[Pin]) -> String {
    let note = "Written by `harness update`. Commit it; do not edit it.".to_owned();
    let mut lines = vec![to_line(&Record::Header { version: VERSION, note })];
    for pin in pins {
        let (include, commit) = (pin.source.clone(), pin.commit.clone());
        lines.push(String::new());
        lines.push(to_line(&Record::Pin { include, commit, sha256: pin.digest() }));
        for SourceFile { path, bytes, is_executable } in &pin.files {
            let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
            lines.push(to_line(&Record::File {
                file: path.to_string(),
                executable: *is_executable,
                base64: if text.is_some() { String::new() } else { STANDARD.encode(bytes) },
            }));
            lines.extend(text.unwrap_or_default().split_inclusive('\n').map(quote));
        }
    }
    lines.join("\n") + "\n"
}

fn quote(line: &str) -> String {
    match line.strip_suffix('\n').filter(|it| it.trim_end() == *it && !it.contains(is_hidden)) {
        Some("") => "|".to_owned(),
        Some(plain) => format!("| {plain}"),
        None => to_line(&Record::Text(line.to_owned())),
    }
}

/// JSON, with every hidden character spelt out for whoever reviews it.
fn to_line(record: &Record) -> String {
    let json = serde_json::to_string(record).expect("a record has string keys");
    let mut line = String::with_capacity(json.len());
    for character in json.chars() {
        if is_hidden(character) {
            let mut units = [0; 2];
            line.extend(character.encode_utf16(&mut units).iter().map(|it| format!("\\u{it:04x}")));
        } else {
            line.push(character);
        }
    }
    line
}

fn from_line(line: &str) -> Option<Record> {
    match line.strip_prefix("| ").or((line == "|").then_some("")) {
        Some(plain) => Some(Record::Text(format!("{plain}\n"))),
        None => serde_json::from_str(line).ok(),
    }
}

/// A pin as it was read, before its digest is checked.
struct Claim {
    pin: Pin,
    sha256: String,
    line: usize,
}

pub(super) fn read(bytes: &[u8]) -> Result<Pins, Finding> {
    let (mut claims, mut conflict, mut stray) = (Vec::new(), None, None);
    let (text, mut side) = (decode_lossy(bytes), Side::Both);
    for (number, line) in (1..).zip(text.lines().map(str::trim_end)) {
        if let Some(next) = side.after(line) {
            (side, conflict) = (next, conflict.or(Some(number)));
            continue;
        }
        let record = from_line(line);
        if let Some(Record::Header { version, .. }) = record
            && version > VERSION
        {
            let message =
                format!("this is format {version}, and this `harness` reads format {VERSION}");
            let span = Span::file(FILE);
            return Err(Finding::new(Lint::InvalidValue, &span, message, "upgrade `harness`"));
        }
        if !line.is_empty() && record.and_then(|it| absorb(&mut claims, it, number)).is_none() {
            stray = stray.or(Some(number));
        }
    }
    let (intact, broken): (Vec<_>, Vec<_>) =
        claims.into_iter().partition(|claim| claim.pin.digest() == claim.sha256);
    let edit = broken.first().map(|Claim { pin, line, .. }| {
        edited(
            *line,
            format!("the pinned copy of `{}` does not match its digest", pin.source.name()),
        )
    });
    let stray =
        stray.map(|line| edited(line, "`harness update` did not write this line".to_owned()));
    let pins = |claims: Vec<Claim>| claims.into_iter().map(|claim| claim.pin).collect();
    Ok(Pins {
        fault: conflict.map(in_conflict).or(stray).or(edit),
        has_conflict: conflict.is_some(),
        intact: pins(intact),
        broken: pins(broken),
    })
}

/// `None` if the record is out of place or invalid.
fn absorb(claims: &mut Vec<Claim>, record: Record, line: usize) -> Option<()> {
    match record {
        Record::Header { .. } => {}
        Record::Pin { include: source, commit, sha256 } => {
            claims.push(Claim { pin: Pin { source, commit, files: Vec::new() }, sha256, line });
        }
        Record::File { file, executable, base64 } => {
            claims.last_mut()?.pin.files.push(SourceFile {
                path: Some(file).filter(|path| is_contained(path))?.into(),
                bytes: STANDARD.decode(base64).ok()?.into(),
                is_executable: executable,
            });
        }
        Record::Text(text) => {
            claims.last_mut()?.pin.files.last_mut()?.bytes.to_mut().extend(text.bytes());
        }
    }
    Some(())
}

fn edited(line: usize, message: String) -> Finding {
    let help = "undo the edit, or fetch it again with `harness update --force`; \
                to change a shared primitive, declare your own with `overrides = true`";
    Finding::new(Lint::EditedPin, &Span::at(FILE, line, 1), message, help)
}

fn in_conflict(line: usize) -> Finding {
    let help = "run `harness update`, or take one side with `git checkout --theirs harness.pins`";
    Finding::new(Lint::EditedPin, &Span::at(FILE, line, 1), "the pins have a merge conflict", help)
}
