//! Cuts Markdown where a person would: into sections by heading, and those into blocks.

use harness_core::markdown::{Line, classify};
use harness_core::text::single_spaced;

/// A longer section is cut again at its subheadings.
const LONGEST_SECTION: usize = 60;
/// A file with more is no outline, and stays whole.
const MOST_SECTIONS: usize = 500;

/// A heading, a list item, a sentence that ends its line, a table or a fenced block, with the blank lines after it.
#[derive(Clone, Default)]
pub(super) struct Block {
    pub(super) text: String,
    /// Its words, which two copies share however they are wrapped.
    pub(super) words: String,
    /// A heading's level.
    pub(super) level: Option<usize>,
    /// Whether it is a fenced block or a comment.
    pub(super) is_verbatim: bool,
}

impl Block {
    pub(super) fn title(&self) -> Option<&str> {
        self.level.map(|_| self.words.trim_matches(['#', ' ']))
    }
}

pub(super) fn blocks(text: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let (mut is_in_comment, mut is_ended) = (false, true);
    for (line, kind) in classify(text) {
        let content = line.trim();
        if is_in_comment || content.is_empty() || matches!(kind, Line::Code { .. } | Line::Closing)
        {
            is_in_comment &= !content.contains("-->");
            is_ended = true;
        } else {
            is_in_comment = content.starts_with("<!--") && !content.contains("-->");
            let is_verbatim = kind == Line::Opening || content.starts_with("<!--");
            let level = heading_level(line);
            let is_indented = line.starts_with([' ', '\t']);
            let starts = !is_indented && (is_ended || starts_item(line));
            if starts
                || is_verbatim
                || level.is_some()
                || blocks.last().is_none_or(|it| it.is_verbatim || it.level.is_some())
            {
                blocks.push(Block { level, is_verbatim, ..Block::default() });
            }
            is_ended = content.ends_with(['.', '。', '!', '?']);
        }
        if let Some(block) = blocks.last_mut() {
            block.text.extend([line, "\n"]);
        }
    }
    for block in &mut blocks {
        // In code, indentation has meaning.
        block.words = if block.is_verbatim {
            Vec::from_iter(block.text.trim_end().lines().map(str::trim_end)).join("\n")
        } else {
            single_spaced(&block.text)
        };
    }
    blocks
}

fn heading_level(line: &str) -> Option<usize> {
    let title = line.trim_start_matches('#');
    Some(line.len() - title.len()).filter(|level| (1..=6).contains(level) && title.starts_with(' '))
}

pub(super) fn starts_item(line: &str) -> bool {
    let rest = line.trim_start_matches(|it: char| it.is_ascii_digit());
    let markers = if rest == line { ["- ", "* ", "+ "] } else { [". ", ") ", ". "] };
    markers.iter().any(|marker| rest.starts_with(marker))
}

/// The sections of a text. A heading with nothing under it goes with the next.
pub(super) fn sections(blocks: &[Block]) -> Vec<&[Block]> {
    let top = blocks.iter().filter_map(|block| block.level).min().unwrap_or_default();
    let mut sections = Vec::new();
    cut(blocks, top.max(2), &mut sections);
    if sections.len() > MOST_SECTIONS { vec![blocks] } else { sections }
}

fn cut<'a>(blocks: &'a [Block], level: usize, sections: &mut Vec<&'a [Block]>) {
    let stays = |block: &Block, next: &Block| {
        block.level.is_some() || next.level.is_none_or(|next| next > level)
    };
    for section in blocks.chunk_by(stays) {
        let lines: usize = section.iter().map(|block| block.text.lines().count()).sum();
        if lines > LONGEST_SECTION && level < 4 {
            cut(section, level + 1, sections);
        } else {
            sections.push(section);
        }
    }
}
