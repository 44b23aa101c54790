//! The ways in which one text comes to be saved.

use std::collections::BTreeMap;

use crate::support::{Sandbox, snapshot};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Saved {
    Clean,
    WithMark,
    WithCrlf,
    WithCr,
    Unended,
    BetweenBlankLines,
    WithTrailingSpaces,
    AsUtf16Le,
    AsUtf16Be,
}

impl Saved {
    /// All but [`Saved::Clean`].
    pub(crate) const OTHERWISE: [Saved; 8] = [
        Saved::WithMark,
        Saved::WithCrlf,
        Saved::WithCr,
        Saved::Unended,
        Saved::BetweenBlankLines,
        Saved::WithTrailingSpaces,
        Saved::AsUtf16Le,
        Saved::AsUtf16Be,
    ];

    pub(crate) fn bytes(self, text: &str) -> Vec<u8> {
        let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        match self {
            Saved::Clean => text.into(),
            Saved::WithMark => format!("\u{FEFF}{text}").into(),
            Saved::WithCrlf => text.replace('\n', "\r\n").into(),
            Saved::WithCr => text.replace('\n', "\r").into(),
            Saved::Unended => text.trim_end().into(),
            Saved::BetweenBlankLines => format!("\n\n{text}\n\n").into(),
            Saved::WithTrailingSpaces => text.replace('\n', " \t\n").into(),
            Saved::AsUtf16Le => windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Saved::AsUtf16Be => windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    pub(crate) fn is_utf16(self) -> bool {
        matches!(self, Saved::AsUtf16Le | Saved::AsUtf16Be)
    }

    /// Whether it changes what a text says, where white space is part of that.
    pub(crate) fn adds_white_space(self) -> bool {
        matches!(self, Saved::BetweenBlankLines | Saved::WithTrailingSpaces)
    }

    /// A project of `files`, each saved in this way.
    pub(crate) fn project(self, files: &[(&str, &str)]) -> Sandbox {
        let project = Sandbox::empty();
        files.iter().fold(&project, |project, (path, text)| project.write(path, self.bytes(text)));
        project
    }
}

pub(crate) fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| u8::try_from(character).unwrap()).collect()
}

/// The text of each file in the project that is not one of `inputs`.
pub(crate) fn outputs(project: &Sandbox, inputs: &[(&str, &str)]) -> BTreeMap<String, String> {
    let files = snapshot(&project.root).into_iter();
    let files = files.filter(|(path, _)| inputs.iter().all(|(input, _)| input != path));
    files.map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned())).collect()
}
