//! What starts a statement: a keyword, an assignment, an expression or a command.

use super::words_of;
use crate::shell::dialect::Dialect;
use crate::shell::gap::{Gap, STEP};
use crate::shell::parse::{Parser, is_metacharacter, maybe, only};
use crate::shell::syntax::{Assignment, Chain, Expansion, List, Node, Part, Stage, Word};
use crate::text::is_listed;

/// The keywords of PowerShell and nushell that are followed by expressions and a block.
const BLOCK_KEYWORDS: &str = "if elseif else while until do for foreach loop switch match default \
    try catch finally trap function filter def param begin process end throw";

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Stage {
        self.spend(STEP / 4);
        self.skip_foreign_blanks();
        if self.dialect == Dialect::Cmd {
            self.eat("@");
        }
        let keyword = self.take_until(|byte| is_metacharacter(byte) || b"{\r".contains(&byte));
        let special = self.keyword_statement(&keyword.to_ascii_lowercase());
        special.unwrap_or_else(|| {
            self.at -= keyword.len();
            self.assignment().map_or_else(|| self.command_or_expression(), Stage::from)
        })
    }

    /// The rest of a statement that starts with `keyword`. If it is none, nothing is read.
    fn keyword_statement(&mut self, keyword: &str) -> Option<Stage> {
        use Dialect::{Cmd, Csh, Fish, Nu, PowerShell};
        let node = match (self.dialect, keyword) {
            (Cmd, "start") => {
                // Its switches and a window's title come before the command.
                self.skip_foreign_blanks();
                while self.rest().starts_with('/') || self.rest().starts_with("\"\"") {
                    self.foreign_word();
                    self.skip_foreign_blanks();
                }
                return Some(self.foreign_stage());
            }
            (PowerShell | Nu, "return") | (Cmd, "call") => {
                return Some(self.foreign_stage());
            }
            (Fish, "and" | "or" | "not" | "!") | (Cmd, "else") | (Csh, "then") => {
                maybe(self.one_pipeline())
            }
            (PowerShell, "foreach") if self.rest().trim_start().starts_with('(') => {
                self.powershell_loop()
            }
            (Nu, "let" | "mut" | "const") => {
                let name = self.take_through("=").trim().to_owned();
                self.assigned(name)
            }
            (PowerShell | Nu, _) if is_listed(keyword, BLOCK_KEYWORDS) => {
                return Some(self.arguments(true).into_stage(Node::Expansions));
            }
            (Cmd, "rem" | "::") => {
                self.take_until(|byte| byte == b'\n');
                Node::Group(List::new())
            }
            (Cmd, "if") => self.cmd_conditional(),
            (Cmd, "for") => self.cmd_loop(),
            (Cmd | Fish | Csh, "set" | "setenv") => self.set(keyword),
            (Fish, "for") | (Csh, "foreach") => return Some(self.loop_until_end()),
            (Csh, "if") => self.csh_conditional(),
            (Fish, "if" | "while" | "begin") => return Some(self.bodies_until_end()),
            (Fish | Csh, "switch" | "function" | "while") => {
                let header = Node::Expansions(self.arguments(false).words);
                let Stage { node, redirects } = self.bodies_until_end();
                let list = only(header).into_iter().chain(only(node)).collect();
                return Some(Stage { node: Node::Group(list), redirects });
            }
            _ => return None,
        };
        Some(node.into())
    }

    fn command_or_expression(&mut self) -> Stage {
        if !self.has_blocks() && self.dialect != Dialect::Fish && self.eat("(") {
            let list = self.parenthesised_list();
            let node =
                if self.dialect == Dialect::Cmd { Node::Group(list) } else { Node::Subshell(list) };
            self.skip_foreign_blanks();
            let redirects = std::iter::from_fn(|| self.foreign_redirect()).collect();
            return Stage { node, redirects };
        }
        let is_called = self.has_blocks() && ["&", ". ", "^"].iter().any(|it| self.eat(it));
        let after_digits = self.rest().trim_start_matches(|it: char| it.is_ascii_digit());
        let is_expression = self.has_blocks()
            && !is_called
            && (self.rest().starts_with(['$', '\'', '"', '[', '@', '(', '-', '!', '+'])
                || after_digits.len() < self.rest().len()
                    && !after_digits.starts_with(char::is_alphabetic));
        let arguments = self.arguments(false);
        if !is_expression {
            return arguments.into_stage(|words| Node::Simple { assignments: Vec::new(), words });
        }
        // A command may follow an assignment whose target was not recognised.
        if arguments.words.iter().any(|word| bare(word) == Some("=")) {
            self.report(Gap::Unexpected("=".to_owned()));
        }
        arguments.into_stage(|words| Node::Values(evaluated(words)))
    }

    /// `$name = …`, or `name = …` in a hash table.
    fn assignment(&mut self) -> Option<Node> {
        let rest = self.rest();
        let (target, after) = rest.split_at(rest.find(|it| "=;|&(){}\n".contains(it))?);
        let is_key = self.open_tables > 0 && !target.trim().contains(' ');
        let is_variable = target.starts_with(['$', '[']) && !target.contains(" -");
        if !self.has_blocks() || !after.starts_with('=') || !(is_key || is_variable) {
            return None;
        }
        self.at += target.len() + "=".len();
        let name = target.rsplit_once('$').map_or("", |(_, name)| name.trim());
        let (name, appends) = name.strip_suffix('+').map_or((name, false), |it| (it.trim(), true));
        let mut node = self.assigned(self.variable_name(name));
        if let Node::Simple { assignments, .. } = &mut node {
            assignments.iter_mut().for_each(|assignment| assignment.appends = appends);
        }
        let is_exported = name.get(..3).is_some_and(|scope| scope.eq_ignore_ascii_case("env"))
            && name[3..].starts_with([':', '.']);
        Some(if is_exported { exported(node, &self.variable_name(name)) } else { node })
    }

    /// Parses the pipeline after an `=`, and assigns its result to `name`.
    fn assigned(&mut self, name: String) -> Node {
        self.skip_foreign_lines();
        let start = self.at;
        let list = self.one_pipeline();
        self.spend(self.at - start);
        assign(name, words_of(list, &self.text[start..self.at.max(start)]))
    }

    /// `set -x name a b` in fish, `set name = a` or `setenv name a` in csh, `set name=a` in cmd.
    fn set(&mut self, keyword: &str) -> Node {
        let mut words = self.arguments(false).words;
        let is_flag = |word: &&Word| bare(word).is_some_and(|it| it.starts_with(['-', '/']));
        let count = words.iter().take_while(is_flag).count();
        let flags: String = words[..count].iter().filter_map(|word| bare(word)).collect();
        let only_asks = flags.contains('q');
        let Some(Part::Bare(first) | Part::Quoted(first)) =
            words.get_mut(count).and_then(|word| word.first_mut()).filter(|_| !only_asks)
        else {
            return Node::Expansions(words);
        };
        let (name, value) = first.split_once('=').unwrap_or((first.as_str(), ""));
        let name = self.variable_name(name);
        *first = value.to_owned();
        words.drain(..count);
        words.retain(|word| !matches!(bare(word), Some("" | "=")));
        let node = assign(name.clone(), words);
        let exports = keyword == "setenv" || self.dialect == Dialect::Cmd || flags.contains('x');
        if exports { exported(node, &name) } else { node }
    }

    /// `foreach ($name in …) { … }`.
    fn powershell_loop(&mut self) -> Node {
        self.take_through("$");
        let name = self.take_until(is_metacharacter);
        self.skip_foreign_lines();
        self.foreign_word();
        let start = self.at;
        let list = self.parenthesised_list();
        self.spend(self.at - start);
        let words = words_of(list, self.text[start..self.at].trim_end_matches(')'));
        self.skip_foreign_lines();
        Node::Each { name: self.variable_name(name), words, body: self.block() }
    }

    /// `for name in a b; …; end` or `foreach name (a b) … end`.
    fn loop_until_end(&mut self) -> Stage {
        self.skip_foreign_blanks();
        let name = self.take_until(is_metacharacter).to_owned();
        self.skip_foreign_blanks();
        self.expect(if self.dialect == Dialect::Csh { "(" } else { "in" });
        let words = self.arguments(false).words;
        if self.dialect == Dialect::Csh {
            self.expect(")");
        }
        let Stage { node, redirects } = self.bodies_until_end();
        Stage { node: Node::Each { name, words, body: only(node) }, redirects }
    }

    /// The bodies up to `end`, which `else` and `case` divide.
    fn bodies_until_end(&mut self) -> Stage {
        let mut list = only(maybe(self.foreign_list()));
        loop {
            if self.eat_keyword("case") {
                list.append(&mut only(Node::Expansions(self.arguments(false).words)));
            } else if self.eat_keyword("else") {
                self.eat_keyword("if");
            } else {
                break;
            }
            list.append(&mut only(maybe(self.foreign_list())));
        }
        if !["end", "endif", "endsw"].iter().any(|closer| self.eat_keyword(closer)) {
            self.report(Gap::Missing("end"));
        }
        Stage { node: Node::Group(list), redirects: self.arguments(false).redirects }
    }

    /// `if (…) command`, or `if (…) then … endif`.
    fn csh_conditional(&mut self) -> Node {
        self.skip_foreign_blanks();
        let condition = only(Node::Expansions(self.foreign_word().into_iter().collect()));
        self.skip_foreign_blanks();
        let is_long = self.keyword() == "then";
        let body = if is_long { only(self.bodies_until_end().node) } else { self.one_pipeline() };
        Node::Branches(vec![(condition, body)])
    }

    /// `if [not] exist path command`, `if a==b command` or `if a equ b command`.
    fn cmd_conditional(&mut self) -> Node {
        let mut left = 3;
        while left > 0 {
            self.skip_foreign_blanks();
            let start = self.at;
            self.foreign_word();
            left = match self.text[start..self.at].to_ascii_lowercase().as_str() {
                "not" | "/i" => left,
                "exist" | "defined" | "errorlevel" | "==" => 1,
                word if word.contains("==") => 0,
                _ => left - 1,
            };
        }
        maybe(self.one_pipeline())
    }

    /// `for %i in (a b) do command`. With a switch, the values are found by a search or a command.
    fn cmd_loop(&mut self) -> Node {
        let header = self.take_through("(");
        let name = header.rsplit_once('%').and_then(|(_, rest)| rest.get(..1)).unwrap_or_default();
        let words = if self.eat("'") {
            let text = self.take_through("'").to_owned();
            let source = text.clone();
            vec![vec![Part::Expansion {
                kind: Expansion::Backticks(text),
                source,
                is_quoted: true,
            }]]
        } else {
            self.open_substitutions += 1;
            let words = self.arguments(false).words;
            self.open_substitutions -= 1;
            words
        };
        self.expect(")");
        self.skip_foreign_blanks();
        self.foreign_word();
        Node::Each { name: self.variable_name(name), words, body: self.one_pipeline() }
    }

    fn one_pipeline(&mut self) -> List {
        vec![Chain { pipelines: self.foreign_pipelines(), in_background: false }]
    }
}

/// The values of an expression. `+` joins two, and any other operator makes the result unknown.
fn evaluated(words: Vec<Word>) -> Vec<Word> {
    if words.iter().filter_map(|word| bare(word)).any(|word| word.starts_with('-')) {
        let kind = Expansion::Arithmetic(words.into_iter().flatten().collect());
        return vec![vec![Part::Expansion { kind, source: "$(…)".to_owned(), is_quoted: true }]];
    }
    let (mut values, mut joins) = (Vec::<Word>::new(), false);
    for mut word in words {
        let is_plus = bare(&word) == Some("+");
        match values.last_mut() {
            _ if is_plus => {}
            Some(last) if joins => last.append(&mut word),
            _ => values.push(word),
        }
        joins = is_plus;
    }
    values
}

fn assign(name: String, words: Vec<Word>) -> Node {
    let assignment = Assignment { name, appends: false, value: vec![Part::Array(words)] };
    Node::Simple { assignments: vec![assignment], words: Vec::new() }
}

fn exported(assignment: Node, name: &str) -> Node {
    let words = ["export", name].map(|word| vec![Part::Bare(word.to_owned())]).into();
    let export = Node::Simple { assignments: Vec::new(), words };
    Node::Group(only(assignment).into_iter().chain(only(export)).collect())
}

fn bare(word: &[Part]) -> Option<&str> {
    match word {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}
