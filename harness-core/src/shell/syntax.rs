//! The syntax tree of shell text, keeping only what decides which commands run with which words.

use std::cell::OnceCell;
use std::rc::Rc;

/// Chains separated by `;`, `&` or a newline.
pub(super) type List = Vec<Chain>;

/// Pipelines joined by `&&` and `||`.
pub(super) struct Chain {
    pub(super) pipelines: Vec<Pipeline>,
    pub(super) in_background: bool,
}

pub(super) struct Pipeline {
    pub(super) stages: Vec<Stage>,
    /// It follows `||`.
    pub(super) is_fallback: bool,
    pub(super) prefix: Option<Prefix>,
}

/// A reserved word that changes a pipeline's status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prefix {
    Not,
    Coprocess,
}

pub(super) struct Stage {
    pub(super) node: Node,
    pub(super) redirects: Vec<Redirect>,
}

impl From<Node> for Stage {
    fn from(node: Node) -> Stage {
        Stage { node, redirects: Vec::new() }
    }
}

pub(super) enum Node {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Group(List),
    Subshell(List),
    /// `if` and `case`: each arm is a condition and a body that may not run.
    Branches(Vec<(List, List)>),
    /// `while`, `until` and `for ((…))`: a condition, and a body that may run any number of times.
    While(List, List),
    /// `for` and `select`.
    Each {
        name: String,
        words: Vec<Word>,
        body: List,
    },
    Function {
        name: String,
        body: Rc<Stage>,
    },
    /// Words that are only expanded: arithmetic, and the subject and patterns of a `case`.
    Expansions(Vec<Word>),
    /// An expression of PowerShell or nushell, whose values are its output.
    Values(Vec<Word>),
}

pub(super) struct Assignment {
    pub(super) name: String,
    pub(super) appends: bool,
    pub(super) value: Word,
}

pub(super) enum Redirect {
    Read(Word),
    Write {
        target: Word,
        is_stdout: bool,
        /// It is `>>` or `<>`, which do not empty the file first.
        keeps_text: bool,
    },
    /// `>&word`: a descriptor copy, or a write if the word is no number.
    Copy {
        target: Word,
        is_stdout: bool,
    },
    HereString(Word),
    /// The body is filled in once the parser reaches the end of the line.
    Heredoc {
        body: Rc<OnceCell<String>>,
        expands: bool,
    },
}

pub(super) type Word = Vec<Part>;

pub(super) enum Part {
    Bare(String),
    Quoted(String),
    Expansion {
        kind: Expansion,
        source: String,
        is_quoted: bool,
    },
    /// The `(a b)` of an array assignment.
    Array(Vec<Word>),
}

pub(super) enum Expansion {
    /// `$name` or `${name…}`; the modifier is whatever follows the name.
    Variable {
        name: String,
        modifier: Word,
    },
    Command(List),
    /// Shell text between backticks, which bash too parses only when it runs.
    Backticks(String),
    Arithmetic(Word),
    /// `<(…)`
    ProcessOutput(List),
    /// `>(…)`
    ProcessInput(List),
}

/// The length of the variable name that `text` starts with.
pub(super) fn name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}
