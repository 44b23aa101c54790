//! What a file says, apart from the layout that a formatter such as Prettier may change.
//!
//! Two texts with one gist differ only in ways that a formatter could have caused. In Markdown that
//! leaves every word, sign and link. In code it leaves all but quotes, parentheses and separators.

use std::fmt::Write;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::text::{decode, digest};

const GITHUB_FLAVOUR: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_FOOTNOTES);

/// A language that formatters rewrite, in a file or in a fenced block.
#[derive(Clone, Copy, PartialEq)]
enum Language {
    Markdown,
    Data,
    Script,
    Style,
}

impl Language {
    fn of_file(path: &str) -> Option<Language> {
        Language::named(path.rsplit_once('.')?.1)
    }

    /// By the text that follows a fence's opening marks.
    fn of_fence(label: &str) -> Option<Language> {
        Language::named(label.split(|next: char| !next.is_alphanumeric()).next()?)
    }

    fn named(name: &str) -> Option<Language> {
        Some(match name.to_ascii_lowercase().as_str() {
            "md" | "mdc" | "mdx" | "markdown" => Language::Markdown,
            "json" | "jsonc" | "json5" | "yaml" | "yml" | "toml" => Language::Data,
            "js" | "jsx" | "mjs" | "cjs" | "javascript" | "ts" | "tsx" | "mts" | "cts"
            | "typescript" | "graphql" | "gql" => Language::Script,
            "css" | "scss" | "less" | "html" | "vue" | "svelte" | "hbs" | "handlebars" => {
                Language::Style
            }
            _ => return None,
        })
    }
}

/// A digest that formatting the file at `path` leaves as it is; `None` if no formatter takes such a file.
///
/// ```
/// use harness_core::gist::gist;
///
/// let of = |text: &str| gist("AGENTS.md", text.as_bytes());
/// assert_eq!(of("## Tests\n* Run *all*\n  of them."), of("## Tests\n\n- Run _all_ of them.\n"));
/// assert_ne!(of("Keep it < 5."), of("Keep it > 5."));
/// ```
pub fn gist(path: &str, bytes: &[u8]) -> Option<String> {
    let language = Language::of_file(path)?;
    let text = decode(bytes)?;
    let said = match language {
        Language::Markdown => markdown(&text, Language::Markdown),
        _ => code(&text, language),
    };
    Some(digest(said.as_bytes()))
}

/// The code in `text`, of the file at `path`, that a formatter may rewrite: each such fenced block, or the whole.
///
/// Unlike prose, code can change its meaning and keep its gist.
pub(crate) fn code_in(path: &str, text: &str) -> Vec<String> {
    match Language::of_file(path) {
        None => return Vec::new(),
        Some(Language::Markdown) => {}
        Some(_) => return vec![text.trim_end().to_owned()],
    }
    let (mut blocks, mut open) = (Vec::new(), None::<String>);
    for event in Parser::new_ext(split_front_matter(text).1, GITHUB_FLAVOUR) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                open = Language::of_fence(label.trim()).map(|_| String::new());
            }
            Event::Text(lines) => open.iter_mut().for_each(|block| block.push_str(&lines)),
            Event::End(TagEnd::CodeBlock) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

/// The parts of a Markdown text that each start at a heading, and what precedes the first.
pub(crate) fn sections(text: &str) -> Vec<&str> {
    let (front_matter, body) = split_front_matter(text);
    let (mut starts, mut depth) = (vec![0], 0_usize);
    for (event, range) in Parser::new_ext(body, GITHUB_FLAVOUR).into_offset_iter() {
        if depth == 0 && matches!(event, Event::Start(Tag::Heading { .. })) {
            starts.push(front_matter.len() + range.start);
        }
        depth += usize::from(matches!(event, Event::Start(_)));
        depth -= usize::from(matches!(event, Event::End(_)));
    }
    starts.push(text.len());
    let sections = starts.windows(2).map(|ends| text[ends[0]..ends[1]].trim());
    sections.filter(|section| !section.is_empty()).collect()
}

/// `quoted` is how to read a fenced block of Markdown, which bounds the nesting.
fn markdown(text: &str, quoted: Language) -> String {
    let (front_matter, body) = split_front_matter(text);
    let mut said = code(front_matter, Language::Data);
    let parser = Parser::new_ext(body, GITHUB_FLAVOUR);
    // A definition that nothing uses makes no event.
    let definitions = parser.reference_definitions().iter();
    let mut definitions = Vec::from_iter(
        definitions
            .map(|(name, it)| format!("[{name}]{}{}", it.dest, it.title.as_deref().unwrap_or(""))),
    );
    definitions.sort();
    let mut block: Option<(Option<Language>, String)> = None;
    for event in parser {
        match (event, &mut block) {
            (Event::Text(text), Some((_, lines))) => *lines += &text,
            (Event::Start(Tag::CodeBlock(kind)), _) => {
                let name = match &kind {
                    CodeBlockKind::Fenced(name) => name.trim(),
                    CodeBlockKind::Indented => "",
                };
                mark(&mut said, format_args!("code {name}"));
                block = Some((Language::of_fence(name), String::new()));
            }
            (Event::End(TagEnd::CodeBlock), Some((language, lines))) => {
                said += &match *language {
                    Some(Language::Markdown) if quoted == Language::Markdown => {
                        markdown(lines, Language::Script)
                    }
                    Some(language) => code(lines, language),
                    None => Vec::from_iter(lines.trim_end().lines().map(str::trim_end)).join("\n"),
                };
                mark(&mut said, "end");
                block = None;
            }
            (Event::Text(text) | Event::Html(text) | Event::InlineHtml(text), _) => {
                push_words(&mut said, &text)
            }
            (Event::Code(text), _) => push_words(&mut said, &format!("`{text}`")),
            (Event::FootnoteReference(name) | Event::Start(Tag::FootnoteDefinition(name)), _) => {
                push_words(&mut said, &format!("[^{name}]"))
            }
            // Emphasis counts as its marks, as formatters disagree with the standard on where it is.
            (Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis), _) => said.push('*'),
            (Event::Start(Tag::Strong) | Event::End(TagEnd::Strong), _) => said += "**",
            (
                Event::Start(
                    Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. },
                ),
                _,
            ) => mark(&mut said, format_args!("link {dest_url} {title}")),
            // Formatters wrap lines, and put blank ones between a list's items.
            (
                Event::SoftBreak
                | Event::HardBreak
                | Event::Start(Tag::Paragraph | Tag::HtmlBlock)
                | Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock),
                _,
            ) => push_words(&mut said, " "),
            (Event::Start(tag), _) => mark(&mut said, name_of(tag.to_end())),
            (Event::End(_), _) => mark(&mut said, "end"),
            (Event::TaskListMarker(is_done), _) => mark(&mut said, is_done),
            _ => mark(&mut said, "rule"),
        }
    }
    said.trim_end().to_owned() + &definitions.concat()
}

/// Gists are stored, so they must not depend on how the parser prints its tags.
fn name_of(tag: TagEnd) -> &'static str {
    match tag {
        TagEnd::Heading(level) => &"######"[..level as usize],
        TagEnd::BlockQuote(_) => "quote",
        TagEnd::List(true) => "steps",
        TagEnd::Strikethrough => "struck",
        _ => "part",
    }
}

/// Adds a piece of structure, around which white space means nothing.
fn mark(said: &mut String, name: impl std::fmt::Display) {
    said.truncate(said.trim_end_matches(' ').len());
    let _ = write!(said, "\0{name}\0");
}

/// Adds `text` with one space for each run of white space.
fn push_words(said: &mut String, text: &str) {
    for character in text.chars() {
        if !character.is_ascii_whitespace() {
            said.push(character);
        } else if !said.is_empty() && !said.ends_with([' ', '\0']) {
            said.push(' ');
        }
    }
}

fn code(text: &str, language: Language) -> String {
    let optional = if language == Language::Data { "'\"\\," } else { "'\"\\,;()" };
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let (mut said, mut is_apart) = (String::with_capacity(text.len()), false);
    for character in text.chars() {
        // A long union type gets a bar before its first member too.
        let is_leading_bar =
            character == '|' && language != Language::Data && !said.ends_with(is_word);
        if character.is_whitespace() || optional.contains(character) || is_leading_bar {
            is_apart = true;
            continue;
        }
        if is_apart && is_word(character) && said.ends_with(is_word) {
            said.push(' ');
        }
        is_apart = false;
        said.push(character);
    }
    match language {
        Language::Data => said,
        // JSX spells a space at a line's end as `{" "}`, and numbers get a leading zero.
        Language::Script | Language::Markdown => said.replace("{}", "").replace("0.", "."),
        Language::Style => said.to_lowercase().replace("0.", ".").replace("/>", ">"),
    }
}

fn split_front_matter(text: &str) -> (&str, &str) {
    let end = text.strip_prefix("---\n").and_then(|rest| rest.find("\n---"));
    text.split_at(end.map_or(0, |end| end + "---\n\n---".len()))
}

#[cfg(test)]
mod tests {
    use super::{gist, sections};

    fn is_same(path: &str, [left, right]: [&str; 2]) -> bool {
        gist(path, left.as_bytes()).unwrap() == gist(path, right.as_bytes()).unwrap()
    }

    #[test]
    fn layout_is_no_part_of_the_gist() {
        for pair in [
            ["Title\n=====\n+ a\n+ b\n\n***", "# Title\n\n- a\n\n- b\n\n---\n"],
            ["1) a\n1) b", "1. a\n2. b"],
            ["__a__ *b* 2 * 3 snake_case_", "**a** _b_ 2 \\* 3\nsnake_case\\_"],
            ["a|b\n-|-\n1|2", "| a   | b   |\n| --- | --- |\n| 1   | 2   |"],
            ["~~~js\nf('a',x=>1)\n~~~", "```js\nf(\n  \"a\",\n  (x) => 1,\n);\n```"],
            [
                "---\na: \"it's\"\nb: [c, d]\n---\nText",
                "---\na: 'it''s'\nb:\n  [\n    c,\n    d,\n  ]\n---\n\nText",
            ],
        ] {
            assert!(is_same("a.md", pair), "{pair:?}");
        }
        assert!(is_same("a.toml", ["a=['b','c']", "a = [\n  \"b\",\n  \"c\",\n]\n"]));
    }

    #[test]
    fn every_word_sign_and_link_is_part_of_it() {
        for pair in [
            ["You must.", "You MUST."],
            ["Stop.", "Stop!"],
            ["`rm -rf /a`", "`rm -rf / a`"],
            ["Use `a`.", "Use a."],
            ["[a](b)", "[a](c)"],
            ["- a\n- b", "- a\n  - b"],
            ["- [ ] a", "- [x] a"],
            ["a", "~~a~~"],
            ["a", "a\n\n<!-- b -->"],
            ["a", "a\n\n[note]: b"],
            ["```py\nif a:\n  b\nc\n```", "```py\nif a:\n  b\n  c\n```"],
            ["```js\na < b\n```", "```js\na > b\n```"],
            ["---\na: b\n---", "---\na: b\n# c\n---"],
        ] {
            assert!(!is_same("a.md", pair), "{pair:?}");
        }
        assert_eq!(gist("run.py", b"a"), None);
    }

    #[test]
    fn only_a_heading_of_the_text_itself_starts_a_section() {
        let text = "---\n# a\n---\n# b\n```\n# c\n```\n> # d\n\ne\n-\n";
        assert_eq!(sections(text), ["---\n# a\n---", "# b\n```\n# c\n```\n> # d", "e\n-"]);
    }
}
