//! One test for each page. Its function sets the scene, and checks what a [`Reader`] cannot check alone.

mod desk;
mod project;
mod readme;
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
    "README.md" => readme::readme,
    "docs/reference/approvals.md" => desk::approvals,
    "docs/guide/check.md" => project::check,
    "docs/reference/checks.md" => project::checks,
    "docs/reference/console.md" => desk::console,
    "docs/reference/delegation.md" => project::delegation,
    "docs/reference/detectors.md" => project::detectors,
    "docs/guide/doctor.md" => start::doctor,
    "docs/guide/editors-and-ci.md" => project::editors_and_ci,
    "docs/guide/enforce.md" => start::enforce,
    "docs/reference/engines.md" => desk::engines,
    "docs/reference/evals.md" => desk::evals,
    "docs/reference/experiments.md" => sessions::experiments,
    "docs/reference/generated-files.md" => project::generated_files,
    "docs/guide/import.md" => start::import,
    "docs/reference/mcp.md" => desk::mcp,
    "docs/reference/primitives.md" => project::primitives,
    "docs/reference/reports.md" => sessions::reports,
    "docs/guide/rules.md" => sessions::rules,
    "docs/guide/rust.md" => start::rust,
    "docs/guide/sharing.md" => sharing::sharing,
    "docs/guide/sync.md" => start::sync,
    "docs/reference/tasks.md" => project::tasks,
    "docs/reference/tools.md" => project::tools,
    "docs/reference/usage.md" => sessions::usage,
    "docs/reference/validity.md" => sessions::validity,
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
