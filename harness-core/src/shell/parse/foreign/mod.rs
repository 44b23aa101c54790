//! Finds the plain commands of PowerShell, cmd, fish, csh and nushell.
//!
//! The five share pipelines, lists and redirects, and get the same syntax tree as bash. Their
//! expressions are not evaluated: they are only searched for commands, and each block is one that
//! may run.

mod statement;
mod word;

use super::{Parser, only};
use crate::shell::dialect::Dialect;
use crate::shell::syntax::{Chain, Expansion, List, Node, Part, Pipeline, Redirect, Stage, Word};

/// The words that end a body in fish and csh.
const CLOSERS: [&str; 5] = ["end", "endif", "endsw", "else", "case"];

/// The rest of one statement.
#[derive(Default)]
struct Arguments {
    words: Vec<Word>,
    blocks: Vec<List>,
    redirects: Vec<Redirect>,
}

impl Parser<'_> {
    pub(super) fn foreign_list(&mut self) -> List {
        let mut list = List::new();
        loop {
            self.skip_foreign_lines();
            if self.eat(";") {
                continue;
            }
            let is_closed = match self.dialect {
                Dialect::Fish | Dialect::Csh => CLOSERS.contains(&self.keyword()),
                _ => self.has_blocks() && self.peek() == Some(b'}'),
            };
            if is_closed || matches!(self.peek(), None | Some(b')')) {
                return list;
            }
            let start = self.at;
            list.push(Chain { pipelines: self.foreign_pipelines(), in_background: false });
            if !self.eat("&") && self.at == start {
                self.report_unexpected();
                self.take_character();
            }
        }
    }

    fn foreign_pipelines(&mut self) -> Vec<Pipeline> {
        let (mut pipelines, mut is_fallback) = (Vec::new(), false);
        loop {
            let mut stages = vec![self.foreign_stage()];
            while !self.rest().starts_with("||") && ["|&", "&|", "|"].iter().any(|it| self.eat(it))
            {
                self.skip_foreign_lines();
                stages.push(self.foreign_stage());
            }
            pipelines.push(Pipeline { stages, is_fallback, prefix: None });
            is_fallback = self.eat("||");
            if !is_fallback && !self.eat("&&") {
                return pipelines;
            }
            self.skip_foreign_lines();
        }
    }

    fn foreign_stage(&mut self) -> Stage {
        let stage = self.nested(Self::statement);
        self.skip_foreign_blanks();
        stage.unwrap_or_else(|| Node::Group(List::new()).into())
    }

    /// Reads to the end of the statement, which a keyword's block is too if `ends_at_block`.
    fn arguments(&mut self, ends_at_block: bool) -> Arguments {
        let mut arguments = Arguments::default();
        loop {
            self.skip_foreign_blanks();
            if self.dialect == Dialect::PowerShell && self.eat(",") {
                self.skip_foreign_lines();
            } else if let Some(redirect) = self.foreign_redirect() {
                arguments.redirects.push(redirect);
            } else if self.has_blocks() && self.peek() == Some(b'{') {
                arguments.blocks.push(self.block());
                if ends_at_block {
                    return arguments;
                }
            } else if let Some(mut word) = self.foreign_word() {
                // `@("a", "b")` is two arguments.
                if let [Part::Expansion { kind: Expansion::Command(list), .. }] = &mut *word
                    && let Some(values) = values_of(list)
                {
                    arguments.words.append(values);
                } else {
                    arguments.words.push(word);
                }
            } else {
                return arguments;
            }
        }
    }

    fn block(&mut self) -> List {
        self.expect("{");
        self.skip_foreign_lines();
        // The parameters of nushell's `{ |file| … }`.
        if self.eat("|") {
            self.take_until(|byte| byte == b'|');
            self.expect("|");
        }
        let list = self.foreign_list();
        self.expect("}");
        list
    }

    /// The commands up to a closing parenthesis.
    fn parenthesised_list(&mut self) -> List {
        self.open_substitutions += 1;
        let list = self.foreign_list();
        self.open_substitutions -= 1;
        self.expect(")");
        list
    }

    fn foreign_redirect(&mut self) -> Option<Redirect> {
        if self.eat("<") {
            self.skip_foreign_blanks();
            return Some(Redirect::Read(self.redirect_target()));
        }
        let rest = self.rest();
        let streams = ["", "1", "*", "&", "o", "out", "o+e", "2", "3", "e", "err"];
        let stream = streams
            .iter()
            .find(|it| rest.strip_prefix(**it).is_some_and(|it| it.starts_with('>')))?;
        let is_stdout = !matches!(*stream, "2" | "3" | "e" | "err");
        self.at += stream.len();
        let operator = self.take_until(|byte| !b">&!".contains(&byte));
        self.skip_foreign_blanks();
        let target = self.redirect_target();
        Some(match operator.contains('&') {
            true => Redirect::Copy { target, is_stdout },
            false => Redirect::Write { target, is_stdout, keeps_text: operator.contains(">>") },
        })
    }

    fn redirect_target(&mut self) -> Word {
        self.foreign_word().unwrap_or_else(|| {
            self.report_unexpected();
            Word::new()
        })
    }

    fn has_blocks(&self) -> bool {
        matches!(self.dialect, Dialect::PowerShell | Dialect::Nu)
    }

    /// Skips spaces, continuations and comments, stopping at the end of the line.
    fn skip_foreign_blanks(&mut self) {
        loop {
            self.take_until(|byte| !b" \t\r".contains(&byte));
            let continued = self.rest().get(1..).filter(|_| self.peek() == self.escape());
            if continued.is_some_and(|rest| rest.starts_with('\n') || rest.starts_with("\r\n")) {
                self.take_through("\n");
            } else if self.dialect == Dialect::PowerShell && self.eat("<#") {
                self.take_through("#>");
            } else {
                break;
            }
        }
        if self.dialect != Dialect::Cmd && self.peek() == Some(b'#') {
            self.take_until(|byte| byte == b'\n');
        }
    }

    fn skip_foreign_lines(&mut self) {
        self.skip_foreign_blanks();
        while self.eat("\n") {
            self.skip_foreign_blanks();
        }
    }
}

impl Arguments {
    /// The statement whose words `node` makes sense of, followed by its blocks.
    fn into_stage(self, node: impl FnOnce(Vec<Word>) -> Node) -> Stage {
        let Arguments { words, blocks, redirects } = self;
        if blocks.is_empty() {
            return Stage { node: node(words), redirects };
        }
        let mut list = only(node(words));
        list.extend(blocks.into_iter().flat_map(|block| only(super::maybe(block))));
        Stage { node: Node::Group(list), redirects }
    }
}

/// The words of a list that is nothing but values.
fn values_of(list: &mut List) -> Option<&mut Vec<Word>> {
    let [Chain { pipelines, .. }] = list.as_mut_slice() else { return None };
    let [Pipeline { stages, .. }] = pipelines.as_mut_slice() else { return None };
    match stages.as_mut_slice() {
        [Stage { node: Node::Values(words), redirects }] if redirects.is_empty() => Some(words),
        _ => None,
    }
}

/// The words that `list` stands for: its values, or else its output.
fn words_of(mut list: List, source: &str) -> Vec<Word> {
    if let Some(words) = values_of(&mut list) {
        return std::mem::take(words);
    }
    let (kind, source) = (Expansion::Command(list), source.trim().to_owned());
    vec![vec![Part::Expansion { kind, source, is_quoted: true }]]
}
