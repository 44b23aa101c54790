//! Cuts a Markdown text into statements: sentences, bullets, table rows and lines of code blocks.

use harness_core::markdown::{Line, classify};

use super::phrases::PHRASES;

/// One statement, with as much of its surroundings as can change its meaning.
#[derive(Clone, Default)]
pub(super) struct Statement {
    /// The line on which its paragraph, bullet or row starts.
    pub(super) line: usize,
    /// As written, on one line.
    pub(super) text: String,
    pub(super) form: Form,
    /// The headings above it, outermost first.
    pub(super) headings: Vec<String>,
    /// The heading that opens the file and names it, if any.
    pub(super) title: String,
    /// What introduces its list or block, outermost first: a sentence, and the bullets above it.
    pub(super) intros: Vec<String>,
    /// The item above it, if both are steps of one numbered list.
    pub(super) step_before: String,
    /// The sentences of its paragraph that come before it.
    pub(super) earlier: String,
    /// The sentence that follows it in its paragraph, or an exception just below that.
    pub(super) next: String,
    /// The same for all statements of one list or code block.
    pub(super) group: usize,
    /// How many bullets, rows or lines of code that group has.
    pub(super) entries: usize,
    /// Whether that group is a block with lines that are neither commands nor paths.
    pub(super) is_illustration: bool,
    /// Whether the last of `intros` is a comment in its code block.
    pub(super) is_commented: bool,
    /// Whether it is the first sentence under its heading.
    pub(super) opens_section: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Form {
    #[default]
    Sentence,
    /// The first sentence of a bullet, which may complete what introduces it.
    Item,
    /// A cell, under its column's title.
    Cell { column: String },
    /// A line of a code block, without the comment at its end.
    Code { code: String, comment: String, is_shell: bool },
}

const SHELLS: [&str; 8] = ["", "bash", "sh", "shell", "zsh", "console", "text", "powershell"];
const ABBREVIATIONS: [&str; 4] = ["e.g.", "i.e.", " vs.", " incl."];

#[derive(Default)]
struct Splitter {
    statements: Vec<Statement>,
    line: usize,
    group: usize,
    title: String,
    headings: Vec<(usize, String)>,
    /// The last sentence of the last paragraph.
    intro: Option<String>,
    /// The indent and the last sentence of each open bullet.
    bullets: Vec<(usize, String)>,
    /// The unfinished paragraph or bullet: its line, its indent if it is a bullet, and its text.
    open: Option<(usize, Option<usize>, String)>,
    step_before: String,
    columns: Vec<String>,
    /// The comment above the current line of code.
    comment: Option<String>,
    /// Whether another comment came right after it.
    is_comment_a_title: bool,
    /// Whether a line of code has come since the last comment.
    follows_code: bool,
    /// The start of a line of code that ends in a backslash.
    continued: String,
    is_in_comment: bool,
    /// The folder that a drawn tree starts from.
    top: String,
    /// The column and the name of each folder above the tree's current line.
    folders: Vec<(usize, String)>,
}

pub(super) fn statements(text: &str) -> Vec<Statement> {
    let mut splitter = Splitter::default();
    for (line, kind) in classify(text) {
        splitter.line += 1;
        match kind {
            Line::Text => splitter.prose(line),
            Line::Opening => {
                splitter.close();
                splitter.group += 1;
                if !line.starts_with([' ', '\t']) && !splitter.bullets.is_empty() {
                    splitter.intro = splitter.bullets.pop().map(|(_, text)| text);
                    splitter.bullets.clear();
                }
            }
            Line::Code { language } => splitter.code(line, SHELLS.contains(&&*language)),
            Line::Closing => {
                splitter.comment = None;
                if splitter.bullets.is_empty() {
                    splitter.intro = Some(String::new());
                }
            }
        }
    }
    splitter.close();
    let mut all = splitter.statements;
    for group in all.chunk_by_mut(|a, b| a.group == b.group) {
        let entries = group.iter().filter(|it| it.form != Form::Sentence).count();
        let is_illustration = group.iter().any(|it| {
            matches!(&it.form, Form::Code { code, .. } if PHRASES.get("no_shell").is_match(code))
        });
        for statement in group {
            (statement.entries, statement.is_illustration) = (entries, is_illustration);
        }
    }
    for index in 1..all.len() {
        if PHRASES.says("exception_below", &all[index].text) {
            all[index - 1].next = all[index].text.clone();
        }
    }
    all
}

impl Splitter {
    fn prose(&mut self, line: &str) {
        let line = line.strip_prefix('>').map_or(line, |it| it.strip_prefix(' ').unwrap_or(it));
        let text = line.trim();
        let level = text.len() - text.trim_start_matches('#').len();
        let is_commented = self.is_in_comment || text.starts_with("<!--");
        self.is_in_comment = is_commented && !text.contains("-->");
        if !text.starts_with('|') {
            self.columns.clear();
        }
        let is_tag = text.starts_with('<') && text.ends_with('>');
        if is_commented || is_tag || !text.contains(char::is_alphanumeric) {
            self.close();
        } else if level > 0 && text[level..].starts_with(' ') {
            self.close();
            if level == 1 && self.headings.is_empty() {
                text[level..].trim().clone_into(&mut self.title);
            }
            self.headings.retain(|(above, _)| *above < level);
            self.bullets.clear();
            (self.intro, self.group) = (None, self.group + 1);
            self.add(self.line, text[level..].trim(), Form::Sentence);
            self.headings.push((level, text[level..].trim().to_owned()));
        } else if text.starts_with('|') {
            self.close();
            self.row(text.trim_matches('|').trim());
        } else if let Some(mark) = PHRASES.get("bullet").find(text) {
            self.close();
            let indent = line.len() - line.trim_start().len();
            let is_step = text.starts_with(|it: char| it.is_ascii_digit());
            let before = self.bullets.iter().find(|(above, _)| is_step && *above == indent);
            self.step_before = before.map(|(_, text)| text.clone()).unwrap_or_default();
            self.bullets.retain(|(above, _)| *above < indent);
            self.open = Some((self.line, Some(indent), text[mark.end()..].to_owned()));
        } else if let Some((_, _, open)) = self.open.as_mut().filter(|_| !starts_anew(text)) {
            open.extend([" ", text]);
        } else {
            self.close();
            if !line.starts_with([' ', '\t']) {
                self.bullets.clear();
                (self.intro, self.group) = (Some(String::new()), self.group + 1);
            }
            self.open = Some((self.line, None, text.to_owned()));
        }
    }

    fn close(&mut self) {
        let Some((line, indent, text)) = self.open.take() else { return };
        let last =
            self.add(line, &text, if indent.is_some() { Form::Item } else { Form::Sentence });
        match indent {
            Some(indent) => self.bullets.push((indent, last)),
            None if self.bullets.is_empty() => self.intro = Some(last),
            None => {}
        }
    }

    fn row(&mut self, row: &str) {
        let cells = Vec::from_iter(row.split('|').map(|cell| cell.trim().to_owned()));
        let has = |name| self.columns.iter().any(|it| PHRASES.says(name, it));
        if self.columns.is_empty() {
            if PHRASES.says("change_column", row) {
                (self.intro, self.bullets) = (Some(row.to_owned()), Vec::new());
            }
            self.step_before.clear();
            self.columns = cells;
        } else if has("bad_column") && !has("condition_column") {
            for (cell, column) in cells.iter().zip(self.columns.clone()) {
                self.add(self.line, cell, Form::Cell { column });
            }
        } else {
            self.add(self.line, row, Form::Item);
        }
    }

    fn code(&mut self, line: &str, is_shell: bool) {
        let column = line.chars().take_while(|it| !['├', '└'].contains(it)).count();
        let line = line.trim();
        if let Some(start) = line.strip_suffix('\\') {
            return self.continued.push_str(start);
        }
        let line = std::mem::take(&mut self.continued) + line;
        let mark = if is_shell { "#" } else { "//" };
        if line.is_empty() {
            self.comment = None;
        } else if let Some(comment) = line.strip_prefix(mark).or(line.strip_prefix("# ")) {
            if is_shell {
                self.add(self.line, comment.trim(), Form::Sentence);
            }
            // Of several lines, the one that names an occasion or a ban says the most.
            let is_cue = |it: &str| PHRASES.says("lead_cue", it);
            let earlier = self.comment.take().filter(|it| is_cue(it) && !is_cue(comment));
            // One that stands right above a command is about that, and not about the rest of the block.
            let earlier = earlier.filter(|_| self.is_comment_a_title || !self.follows_code);
            (self.is_comment_a_title, self.follows_code) = (earlier.is_some(), false);
            self.comment = earlier.or(Some(comment.trim().to_owned()));
        } else {
            let described = || PHRASES.get("described_path").captures(&line).map(|it| it.extract());
            let (code, comment) = line
                .split_once(&format!(" {mark} "))
                .or_else(|| described().map(|(_, [path, words])| (path, words)))
                .unwrap_or((&line, ""));
            let code = code.trim().trim_start_matches("$ ");
            let subshell = code.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
            let code = self.path_in_tree(column, subshell.unwrap_or(code));
            let form = Form::Code { code, comment: comment.trim().to_owned(), is_shell };
            let text = Vec::from_iter(line.split_whitespace()).join(" ");
            let mut statement = Statement { text, form, ..self.here(self.line) };
            statement.intros.extend(self.comment.clone());
            (statement.is_commented, self.follows_code) = (self.comment.is_some(), true);
            self.statements.push(statement);
        }
    }

    /// The whole path, if `code` is an entry of a drawn tree; else `code`.
    fn path_in_tree(&mut self, column: usize, code: &str) -> String {
        let Some((_, name)) = code.split_once("─ ") else {
            if code.starts_with('│') {
                return String::new();
            }
            // The top line is often the repository's own name, which is no folder in it.
            self.top = if PHRASES.says("tree_top", code) { code.to_owned() } else { String::new() };
            self.folders.clear();
            return code.to_owned();
        };
        self.folders.retain(|(above, _)| *above < column);
        let folders = String::from_iter(self.folders.iter().map(|(_, it)| &**it));
        let path = format!("{}{folders}{name}", self.top);
        self.folders.push((column, format!("{}/", name.trim_end_matches('/'))));
        path
    }

    /// Adds each sentence of `text`, the first in `form`. Returns the one that introduces what follows.
    fn add(&mut self, line: usize, text: &str, mut form: Form) -> String {
        let sentences = sentences(text);
        let follows = |it: &Statement| self.headings.last().is_some_and(|(_, own)| *own == it.text);
        let opens_section = self.statements.last().is_some_and(follows);
        for (index, sentence) in sentences.iter().enumerate() {
            self.statements.push(Statement {
                text: sentence.clone(),
                // A bullet's title is not yet what the bullet says.
                form: if PHRASES.get("title").is_match(sentence) {
                    form.clone()
                } else {
                    std::mem::take(&mut form)
                },
                opens_section: index == 0 && opens_section,
                earlier: sentences[index.saturating_sub(3)..index].join(" "),
                next: sentences.get(index + 1).cloned().unwrap_or_default(),
                ..self.here(line)
            });
        }
        // "Run these first. They are quick." introduces a list by its first sentence.
        if let [.., lead, last] = &sentences[..]
            && PHRASES.says("only_points", last)
        {
            return lead.clone();
        }
        let leads = sentences.iter().filter(|it| PHRASES.says("points_ahead", it));
        let lead = leads.max_by_key(|it| PHRASES.says("lead_cue", it));
        lead.or(sentences.last()).cloned().unwrap_or_default()
    }

    fn here(&self, line: usize) -> Statement {
        let bullets = self.bullets.iter().map(|(_, text)| text);
        Statement {
            line,
            group: self.group,
            title: self.title.clone(),
            step_before: self.step_before.clone(),
            headings: self.headings.iter().map(|(_, text)| text.clone()).collect(),
            intros: self.intro.iter().chain(bullets).cloned().collect(),
            ..Statement::default()
        }
    }
}

/// People put marked or labelled lines under one another with no blank line between.
fn starts_anew(line: &str) -> bool {
    PHRASES.get("label").is_match(line)
}

/// A sentence that only refers back, such as "Do not edit it.", stays with the one that names the thing.
fn sentences(text: &str) -> Vec<String> {
    let mut sentences = vec![String::new()];
    let mut is_code = false;
    for word in text.split_whitespace() {
        let Some(last) = sentences.last_mut() else { break };
        last.extend([if last.is_empty() { "" } else { " " }, word]);
        is_code ^= word.matches('`').count() % 2 == 1;
        let is_end = word.trim_end_matches(['*', '_', ')']).ends_with(['.', '!', '?']);
        let goes_on = || {
            ABBREVIATIONS.iter().any(|it| last.ends_with(it))
                || PHRASES.says("asks_of_a_change", last)
        };
        if is_end && !is_code && !goes_on() {
            sentences.push(String::new());
        }
    }
    sentences.retain(|sentence| !sentence.is_empty());
    for index in (1..sentences.len()).rev() {
        let Some(later) = sentences.get(index).filter(|it| PHRASES.says("refers_back", it)) else {
            continue;
        };
        let named = (index.saturating_sub(2)..index).rfind(|it| sentences[*it].contains('`'));
        let first = named.filter(|_| later.len() < 200).unwrap_or(index);
        let joined = sentences[first..=index].join(" ");
        sentences.splice(first..=index, [joined]);
    }
    sentences
}
