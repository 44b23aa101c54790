//! One test for each page. Its function sets the scene, and checks what a [`Reader`] cannot check alone.

mod desk;
mod project;
mod sessions;
mod sharing;
mod start;

use crate::manual::markdown::Page;
use crate::manual::reader::Reader;

macro_rules! pages {
    ($($path:literal => $module:ident::$page:ident,)+) => {
        const PREPARED: &[&str] = &[$($path),+];
        $(
            #[test]
            fn $page() {
                follow(Page::read($path), $module::$page);
            }
        )+
    };
}

pages! {
    "README.md" => start::readme,
    "docs/approvals.md" => desk::approvals,
    "docs/check.md" => project::check,
    "docs/checks.md" => project::checks,
    "docs/console.md" => desk::console,
    "docs/delegation.md" => project::delegation,
    "docs/detectors.md" => project::detectors,
    "docs/doctor.md" => start::doctor,
    "docs/editors-and-ci.md" => project::editors_and_ci,
    "docs/enforce.md" => start::enforce,
    "docs/engines.md" => desk::engines,
    "docs/evals.md" => desk::evals,
    "docs/experiments.md" => sessions::experiments,
    "docs/generated-files.md" => project::generated_files,
    "docs/import.md" => start::import,
    "docs/mcp.md" => desk::mcp,
    "docs/primitives.md" => project::primitives,
    "docs/reports.md" => sessions::reports,
    "docs/rust.md" => start::rust,
    "docs/sharing.md" => sharing::sharing,
    "docs/sync.md" => start::sync,
    "docs/tasks.md" => project::tasks,
    "docs/tools.md" => project::tools,
    "docs/usage.md" => sessions::usage,
    "docs/validity.md" => sessions::validity,
    "examples/support-desk/README.md" => desk::support_desk,
}

#[test]
fn every_other_page() {
    for page in Page::all().into_iter().filter(|page| !PREPARED.contains(&page.path.as_str())) {
        follow(page, |reader| _ = reader.write("harness.toml", ""));
    }
}

fn follow(page: Page, prepare: fn(&mut Reader)) {
    let mut reader = Reader::new(page);
    prepare(&mut reader);
    reader.follow_to_end();
}
