//! Finds the manual's pages, and the parts of each that can be checked.

use std::fs;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::in_repository;

pub(crate) const COMMAND_REFERENCE: &str = "docs/cli.md";
const PARTS: [&str; 3] = ["docs/guide", "docs/reference", "docs/internals"];

#[derive(Default)]
pub(crate) struct Page {
    pub(crate) path: String,
    /// The code blocks in order, with one step for each command of a shell block.
    pub(crate) steps: Vec<Step>,
    pub(crate) code_spans: Vec<String>,
    pub(crate) links: Vec<String>,
    pub(crate) headings: Vec<String>,
}

pub(crate) struct Step {
    /// The page and the line.
    pub(crate) place: String,
    /// `sh` for any command, and empty for an indented block.
    pub(crate) language: String,
    pub(crate) text: String,
    /// What a `console` block shows under its command.
    pub(crate) output: String,
}

impl Page {
    pub(crate) fn all() -> Vec<Page> {
        let names = |folder: &str| {
            let entries = fs::read_dir(in_repository(folder)).unwrap();
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap())
        };
        let paths = ["README.md", COMMAND_REFERENCE]
            .map(str::to_owned)
            .into_iter()
            .chain(PARTS.iter().flat_map(|part| names(part).map(move |it| format!("{part}/{it}"))))
            .chain(names("examples").map(|name| format!("examples/{name}/README.md")));
        let pages = paths.filter(|path| path.ends_with(".md") && in_repository(path).exists());
        pages.map(|path| Page::read(&path)).collect()
    }

    pub(crate) fn read(path: &str) -> Page {
        Page::parse(path, &fs::read_to_string(in_repository(path)).unwrap())
    }

    pub(crate) fn parse(path: &str, source: &str) -> Page {
        let mut page = Page { path: path.to_owned(), ..Page::default() };
        let (mut language, mut text) = (String::new(), String::new());
        for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    (language, text) = (info.into_string(), String::new());
                }
                Event::Start(Tag::CodeBlock(_) | Tag::Heading { .. }) => {
                    (language, text) = Default::default();
                }
                Event::End(TagEnd::CodeBlock) => {
                    page.add_block(&language, &text, source[..range.start].split('\n').count());
                }
                Event::End(TagEnd::Heading(_)) => page.headings.push(text.clone()),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Text(part) => text += &part,
                Event::Code(span) => {
                    text += &span;
                    page.code_spans.push(span.into_string());
                }
                _ => {}
            }
        }
        page
    }

    fn add_block(&mut self, language: &str, text: &str, first_line: usize) {
        let step = |language: &str, text: &str, line: usize| Step {
            place: format!("{}:{line}", self.path),
            language: language.to_owned(),
            text: text.to_owned(),
            output: String::new(),
        };
        let prompt = match language {
            "sh" => "",
            "console" if text.starts_with("$ ") => "$ ",
            _ => return self.steps.push(step(language, text, first_line)),
        };
        for (line, number) in text.lines().zip(first_line + 1..) {
            match line.strip_prefix(prompt) {
                Some("") => {}
                Some(command) => self.steps.push(step("sh", command, number)),
                None => self.steps.last_mut().unwrap().output += &format!("{line}\n"),
            }
        }
    }
}

impl Step {
    /// A command without its comment.
    pub(crate) fn command(&self) -> &str {
        self.text.split(" # ").next().unwrap().trim()
    }
}
