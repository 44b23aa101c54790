//! A recursive-descent parser. This file has bash's lists, pipelines and simple commands.
//!
//! It never fails. The first mistake is noted, and parsing goes on past it so that the rest of the
//! line is still seen.

mod compound;
mod foreign;
mod redirect;
mod resemblance;
mod word;
mod zsh;

use super::dialect::Dialect;
use super::gap::{Budget, Gap, STEP};
use super::syntax::{
    Assignment, Chain, List, Node, Part, Pipeline, Prefix, Stage, Word, name_length,
};

/// Reserved words that end a list.
const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

/// A syntax tree, and what else the parser saw.
pub(super) struct Parsed<T> {
    pub(super) tree: T,
    pub(super) mistake: Option<Gap>,
    /// The Windows shell that text which came as bash seems to be for.
    pub(super) resembles: Option<Dialect>,
}

pub(super) fn script(text: &str, dialect: Dialect, budget: &mut Budget) -> Parsed<List> {
    let parsed = Parser::new(text, dialect, budget).script();
    if dialect != Dialect::Posix || parsed.mistake.is_none() || budget.gap.is_some() {
        return parsed;
    }
    let as_zsh = Parser { is_zsh: true, ..Parser::new(text, dialect, budget) }.script();
    if as_zsh.mistake.is_none() { as_zsh } else { parsed }
}

/// The body of a heredoc whose delimiter is unquoted.
pub(super) fn heredoc(text: &str, budget: &mut Budget) -> Parsed<Word> {
    let (mut word, mut parser) = (Word::new(), Parser::new(text, Dialect::Posix, budget));
    parser.interpolated(&mut word, None);
    Parsed { tree: word, mistake: parser.mistake, resembles: None }
}

struct Parser<'a> {
    text: &'a str,
    /// Always on a character boundary.
    at: usize,
    dialect: Dialect,
    is_zsh: bool,
    heredocs: Vec<redirect::PendingHeredoc>,
    open_substitutions: usize,
    open_foreach: usize,
    open_tables: usize,
    mistake: Option<Gap>,
    resembles: Option<Dialect>,
    budget: &'a mut Budget,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, dialect: Dialect, budget: &'a mut Budget) -> Self {
        Parser {
            text,
            at: 0,
            dialect,
            is_zsh: false,
            heredocs: Vec::new(),
            open_substitutions: 0,
            open_foreach: 0,
            open_tables: 0,
            mistake: None,
            resembles: None,
            budget,
        }
    }

    fn script(mut self) -> Parsed<List> {
        let list = if self.dialect == Dialect::Posix { Self::list } else { Self::foreign_list };
        let mut tree = list(&mut self);
        while self.peek().is_some() {
            self.report_unexpected();
            self.at += self.next_token().len();
            tree.append(&mut list(&mut self));
        }
        // No Windows shell has heredocs, and their text must not be taken for its commands.
        let resembles = self.resembles.filter(|_| !self.text.contains("<<"));
        Parsed { tree, mistake: self.mistake, resembles }
    }

    fn list(&mut self) -> List {
        let mut list = List::new();
        loop {
            self.skip_lines();
            if self.is_at_list_end() {
                return list;
            }
            let pipelines = self.pipelines();
            let in_background = self.is_zsh && (self.eat("&!") || self.eat("&|")) || self.eat("&");
            if in_background && self.is_zsh {
                self.skip_blanks();
                self.eat(";");
            }
            list.push(Chain { pipelines, in_background });
            if self.is_at_list_end() {
                return list;
            }
            if !(in_background || self.eat(";") || self.peek() == Some(b'\n')) {
                self.skip_unexpected();
            }
        }
    }

    fn is_at_list_end(&self) -> bool {
        match self.rest().as_bytes() {
            [] | [b')', ..] | [b';', b';' | b'&' | b'|', ..] => true,
            _ => {
                CLOSERS.contains(&self.keyword())
                    || self.open_foreach > 0 && self.keyword() == "end"
            }
        }
    }

    fn pipelines(&mut self) -> Vec<Pipeline> {
        let mut pipelines = vec![self.pipeline()];
        loop {
            let is_fallback = self.eat("||");
            if !is_fallback && !self.eat("&&") {
                return pipelines;
            }
            self.skip_lines();
            pipelines.push(Pipeline { is_fallback, ..self.pipeline() });
        }
    }

    fn pipeline(&mut self) -> Pipeline {
        let prefix = self.skip_prefixes();
        let mut stages = vec![self.stage()];
        while !self.rest().starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines();
            stages.push(self.stage());
        }
        Pipeline { stages, is_fallback: false, prefix }
    }

    fn stage(&mut self) -> Stage {
        self.skip_prefixes();
        let Some(node) = self.compound() else { return self.simple() };
        let mut redirects = Vec::new();
        loop {
            self.skip_blanks();
            match self.redirect() {
                Some(redirect) => redirects.push(redirect),
                None => return Stage { node, redirects },
            }
        }
    }

    /// Skips `!`, `coproc`, and a `time` that is not simply the wrapper of one command.
    fn skip_prefixes(&mut self) -> Option<Prefix> {
        let mut prefix = None;
        loop {
            self.skip_blanks();
            let start = self.at;
            if self.eat_keyword("coproc") {
                prefix = Some(Prefix::Coprocess);
                let unnamed = self.at;
                self.at += name_length(self.rest());
                self.skip_blanks();
                if self.keyword() != "{" {
                    self.at = unnamed;
                }
            } else if self.eat_keyword("time") {
                self.eat_keyword("-p");
                if !self.is_at_compound() && self.keyword() != "!" {
                    self.at = start;
                    return prefix;
                }
            } else if self.eat_keyword("!") {
                prefix = prefix.xor(Some(Prefix::Not));
            } else {
                return prefix;
            }
        }
    }

    fn simple(&mut self) -> Stage {
        if CLOSERS.contains(&self.keyword()) || matches!(self.keyword(), "in" | "]]") {
            self.report_unexpected();
        }
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            self.skip_blanks();
            if let Some(redirect) = self.redirect() {
                redirects.push(redirect);
                continue;
            }
            let start = self.at;
            let word = if words.is_empty() { self.first_word() } else { self.argument() };
            let Some(mut word) = word else { break };
            let written = &self.text[start..self.at];
            self.note_resemblance(written, words.len());
            // Zsh needs no space after a group's brace, so this is not the program's name.
            if words.is_empty() && written.starts_with('{') && !written.contains('}') {
                self.report(Gap::Unexpected("{".to_owned()));
            }
            match words.is_empty().then(|| take_assignment(&mut word)).flatten() {
                Some(assignment) => assignments.push(assignment),
                None => words.push(word),
            }
        }
        if let [word] = words.as_slice()
            && let [Part::Bare(name)] = word.as_slice()
            && self.eat_empty_parentheses()
        {
            return Stage { node: self.function_body(name.clone()), redirects };
        }
        if assignments.is_empty() && words.is_empty() && redirects.is_empty() {
            self.report_unexpected();
        }
        Stage { node: Node::Simple { assignments, words }, redirects }
    }

    /// Runs `parse` one level deeper, or gives up on the rest of the text.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if !self.budget.descend() {
            self.at = self.text.len();
            return None;
        }
        let parsed = parse(self);
        self.budget.ascend();
        Some(parsed)
    }

    fn spend(&mut self, work: usize) {
        if !self.budget.spend(work) {
            self.at = self.text.len();
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn take_character(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    /// Takes the text up to the first byte that `stops`, which must be ASCII.
    fn take_until(&mut self, stops: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        self.take(rest.bytes().position(stops).unwrap_or(rest.len()))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.at += length;
        taken
    }

    /// The next word, if it is short enough to be a reserved one.
    fn keyword(&self) -> &'a str {
        let rest = self.rest();
        match rest.bytes().take("function ".len()).position(is_metacharacter) {
            Some(length) => &rest[..length],
            None if rest.len() <= "function".len() => rest,
            None => "",
        }
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.keyword() == keyword && self.eat(keyword);
        if found {
            self.skip_blanks();
        }
        found
    }

    fn expect(&mut self, token: &'static str) {
        if !self.eat(token) {
            self.report(Gap::Missing(token));
        }
    }

    fn expect_keyword(&mut self, keyword: &'static str) {
        if !self.eat_keyword(keyword) {
            self.report(Gap::Missing(keyword));
        }
    }

    /// Skips spaces, continuations and a comment, stopping at the end of the line.
    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.peek() == Some(b'#') {
            self.take_until(|byte| byte == b'\n');
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_heredocs();
            self.skip_blanks();
        }
    }

    fn next_token(&self) -> &'a str {
        match self.keyword() {
            "" => &self.rest()[..self.rest().chars().next().map_or(0, char::len_utf8)],
            keyword => keyword,
        }
    }

    fn report(&mut self, mistake: Gap) {
        self.mistake.get_or_insert(mistake);
    }

    fn report_unexpected(&mut self) {
        self.report(Gap::Unexpected(self.next_token().to_owned()));
        self.spend(STEP);
    }

    fn skip_unexpected(&mut self) {
        self.report_unexpected();
        if CLOSERS.contains(&self.keyword()) || self.peek().is_some_and(is_metacharacter) {
            self.at += self.next_token().len();
        }
    }
}

/// A list of one node.
fn only(node: Node) -> List {
    let pipelines = vec![Pipeline { stages: vec![node.into()], is_fallback: false, prefix: None }];
    vec![Chain { pipelines, in_background: false }]
}

/// A body that may not run.
fn maybe(body: List) -> Node {
    Node::Branches(vec![(only(Node::Expansions(Vec::new())), body)])
}

fn is_metacharacter(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

/// Takes `name=value`, `name+=value` or `name[index]=value` out of `word`.
fn take_assignment(word: &mut Word) -> Option<Assignment> {
    let Some(Part::Bare(first)) = word.first() else { return None };
    let (name, rest) = first.split_at(name_length(first));
    let is_element = rest.starts_with('[')
        && word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains("]=")));
    let appends = is_element || rest.starts_with("+=");
    if name.is_empty() || !(appends || rest.starts_with('=')) {
        return None;
    }
    let name = name.to_owned();
    word[0] = Part::Bare(rest.split_once('=').map_or("", |(_, value)| value).to_owned());
    let value = std::mem::take(word);
    let value = if is_element { vec![Part::Array(vec![value])] } else { value };
    Some(Assignment { name, appends, value })
}
