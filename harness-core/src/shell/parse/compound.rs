//! Compound commands: groups, conditionals, loops, tests and function definitions.

use std::rc::Rc;

use super::{Parser, is_metacharacter};
use crate::shell::gap::Gap;
use crate::shell::syntax::{Chain, Expansion, List, Node, Part, Pipeline, Stage, Word};

const OPENERS: [&str; 9] = ["{", "if", "while", "until", "for", "select", "case", "[[", "function"];

impl Parser<'_> {
    pub(super) fn is_at_compound(&self) -> bool {
        self.peek() == Some(b'(') || OPENERS.contains(&self.keyword())
    }

    pub(super) fn compound(&mut self) -> Option<Node> {
        if !self.is_at_compound() {
            return None;
        }
        self.nested(|parser| {
            let keyword = parser.keyword();
            parser.at += keyword.len();
            parser.skip_blanks();
            match keyword {
                "{" => Node::Group(parser.body("}")),
                "if" => parser.conditional(),
                "while" | "until" => Node::Branches(vec![(parser.body("do"), parser.body("done"))]),
                "for" | "select" => parser.each(),
                "case" => parser.case(),
                "[[" => parser.test(),
                "function" => parser.function(),
                _ => parser.parenthesised(),
            }
        })
    }

    fn parenthesised(&mut self) -> Node {
        if let Some(expression) = self.arithmetic() {
            return Node::Expansions(vec![expression]);
        }
        self.expect("(");
        let list = self.commands();
        self.expect(")");
        Node::Subshell(list)
    }

    /// A list that may not be empty.
    fn commands(&mut self) -> List {
        let list = self.list();
        if list.is_empty() {
            self.report_unexpected();
        }
        list
    }

    fn body(&mut self, closer: &'static str) -> List {
        let list = self.commands();
        self.expect_keyword(closer);
        list
    }

    fn conditional(&mut self) -> Node {
        let mut arms = vec![(self.body("then"), self.commands())];
        while self.eat_keyword("elif") {
            arms.push((self.body("then"), self.commands()));
        }
        if self.eat_keyword("else") {
            arms.push((List::new(), self.commands()));
        }
        self.expect_keyword("fi");
        Node::Branches(arms)
    }

    fn each(&mut self) -> Node {
        if let Some(header) = self.arithmetic() {
            return Node::Branches(vec![(expansions(vec![header]), self.loop_body())]);
        }
        let name = self.take_until(is_metacharacter).to_owned();
        self.skip_lines();
        let mut words = Vec::new();
        if self.eat_keyword("in") {
            while let Some(word) = self.word() {
                words.push(word);
                self.skip_blanks();
            }
        } else {
            let kind = Expansion::Variable { name: "@".to_owned(), modifier: Word::new() };
            words.push(vec![Part::Expansion { kind, source: "$@".to_owned(), is_quoted: true }]);
        }
        Node::Each { name, words, body: self.loop_body() }
    }

    fn loop_body(&mut self) -> List {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines();
        if self.eat_keyword("{") {
            return self.body("}");
        }
        self.expect_keyword("do");
        self.body("done")
    }

    fn case(&mut self) -> Node {
        let mut arms = vec![(expansions(self.word().into_iter().collect()), List::new())];
        self.skip_lines();
        self.expect_keyword("in");
        loop {
            self.skip_lines();
            if self.keyword() == "esac" || self.peek().is_none() {
                break;
            }
            arms.push((expansions(self.patterns()), self.list()));
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&")) {
                break;
            }
        }
        self.expect_keyword("esac");
        Node::Branches(arms)
    }

    fn patterns(&mut self) -> Vec<Word> {
        self.eat("(");
        let mut patterns = Vec::new();
        loop {
            self.skip_blanks();
            match self.word() {
                Some(pattern) => patterns.push(pattern),
                None => self.report_unexpected(),
            }
            self.skip_blanks();
            if !self.eat("|") {
                self.expect(")");
                return patterns;
            }
        }
    }

    /// Inside `[[ … ]]` the shell's operators compare and group; none redirects or ends a command.
    fn test(&mut self) -> Node {
        let mut words = vec![vec![Part::Quoted("[[".to_owned())]];
        loop {
            self.skip_lines();
            if self.eat_keyword("]]") {
                break;
            }
            if let Some(word) = self.word() {
                words.push(word);
            } else if self.take_character().is_empty() {
                self.budget.report(Gap::Missing("]]"));
                break;
            } else {
                // In a regular expression such as `(#|x)`, this starts no comment.
                self.eat("#");
            }
        }
        Node::Simple { assignments: Vec::new(), words }
    }

    fn function(&mut self) -> Node {
        let name = self.take_until(is_metacharacter).to_owned();
        self.skip_blanks();
        self.eat_empty_parentheses();
        self.function_body(name)
    }

    pub(super) fn eat_empty_parentheses(&mut self) -> bool {
        let inside = self.rest().strip_prefix('(').map(|rest| rest.trim_start_matches([' ', '\t']));
        let Some(rest) = inside.and_then(|inside| inside.strip_prefix(')')) else { return false };
        self.at = self.text.len() - rest.len();
        true
    }

    pub(super) fn function_body(&mut self, name: String) -> Node {
        self.skip_lines();
        if !self.is_at_compound() {
            self.budget.report(Gap::Missing("{"));
        }
        match self.nested(Self::stage) {
            Some(body) => Node::Function { name, body: Rc::new(body) },
            None => Node::Group(List::new()),
        }
    }
}

/// A list that only expands `words`.
fn expansions(words: Vec<Word>) -> List {
    let stages = vec![Stage { node: Node::Expansions(words), redirects: Vec::new() }];
    vec![Chain { pipelines: vec![Pipeline { stages, is_fallback: false }], in_background: false }]
}
