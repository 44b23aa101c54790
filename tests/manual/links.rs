//! Relative links, and their anchors.

use super::markdown::Page;
use super::{assert_none, in_repository};

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut faults = Vec::new();
    for page in Page::all().into_iter().chain([Page::read("ARCHITECTURE.md")]) {
        let relative = page.links.iter().filter(|link| !link.starts_with("https://"));
        let dead = relative.filter(|link| !resolves(&page, link));
        faults.extend(dead.map(|link| format!("{}: `{link}` leads nowhere", page.path)));
    }
    assert_none(&faults);
}

#[test]
fn the_readme_links_to_every_page() {
    let links = Page::read("README.md").links;
    let paths = Page::all().into_iter().map(|page| page.path);
    let unlisted = paths.filter(|path| path.starts_with("docs/") && !links.contains(path));
    assert_none(&Vec::from_iter(unlisted));
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let own = in_repository(&page.path);
    let target = if file.is_empty() { own } else { own.with_file_name(file) };
    let headings = || Page::read(target.to_str().unwrap()).headings;
    target.exists() && (anchor.is_empty() || headings().iter().any(|it| anchor_of(it) == anchor))
}

/// As GitHub makes it.
pub(crate) fn anchor_of(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
}
