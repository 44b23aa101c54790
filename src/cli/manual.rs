//! `harness manual`.

use harness_core::finding::suggest;

use super::pages::Page;
use super::report::{Failure, Outcome, Status, print, print_table};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// A page's name, such as `hook`, or its path, or a link to it from another page. Without one,
    /// the pages are listed
    page: Option<String>,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    match &flags.page {
        Some(name) => print(Page::find(name).ok_or_else(|| unknown(name))?.text().trim_end()),
        None => {
            let row = |page: &Page| [page.name(), page.title(), page.path()].map(str::to_owned);
            print_table(["PAGE", "TITLE", "FILE"], Page::ALL.iter().map(row));
        }
    }
    Ok(Status::Success)
}

fn unknown(name: &str) -> Failure {
    let nearest = suggest(name, Page::ALL.iter().map(|page| page.name()));
    let help = Some(&*nearest).filter(|it| it.starts_with("did you mean"));
    Failure::new(
        format!("there is no page `{name}`"),
        help.unwrap_or("`harness manual` lists them"),
    )
}
