//! The pages of the manual, as they are built into the binary.

/// The hook pays at each start for every pointer in static data, so all paths share one string, and all
/// texts another.
macro_rules! pages {
    ($($page:ident = $path:literal,)+) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Page {
            $($page,)+
        }

        impl Page {
            pub(super) const ALL: &[Page] = &[$(Page::$page),+];
            const PATHS: &str = concat!($("docs/", $path, "\0"),+);
            const TEXTS: &str = concat!($(include_str!(concat!("../../docs/", $path)), "\0"),+);
        }
    };
}

pages! {
    Cli = "cli.md",
    Check = "guide/check.md",
    Cookbook = "guide/cookbook.md",
    Doctor = "guide/doctor.md",
    EditorsAndCi = "guide/editors-and-ci.md",
    Enforce = "guide/enforce.md",
    Import = "guide/import.md",
    Install = "guide/install.md",
    Rules = "guide/rules.md",
    Rust = "guide/rust.md",
    Sharing = "guide/sharing.md",
    Sync = "guide/sync.md",
    Approvals = "reference/approvals.md",
    Changes = "reference/changes.md",
    Checks = "reference/checks.md",
    Compatibility = "reference/compatibility.md",
    Configuration = "reference/configuration.md",
    Console = "reference/console.md",
    Delegation = "reference/delegation.md",
    Detectors = "reference/detectors.md",
    Engines = "reference/engines.md",
    Evals = "reference/evals.md",
    Experiments = "reference/experiments.md",
    Formats = "reference/formats.md",
    GeneratedFiles = "reference/generated-files.md",
    Grading = "reference/grading.md",
    Hook = "reference/hook.md",
    Limits = "reference/limits.md",
    Lint = "reference/lint.md",
    McpTools = "reference/mcp-tools.md",
    Mcp = "reference/mcp.md",
    Primitives = "reference/primitives.md",
    Reports = "reference/reports.md",
    Security = "reference/security.md",
    Shells = "reference/shells.md",
    Storage = "reference/storage.md",
    Tasks = "reference/tasks.md",
    Tools = "reference/tools.md",
    Usage = "reference/usage.md",
    Validity = "reference/validity.md",
    Adapters = "internals/adapters.md",
    Performance = "internals/performance.md",
}

impl Page {
    /// The page with this name, or at this path or link.
    pub(super) fn find(name: &str) -> Option<Page> {
        Page::ALL.iter().copied().find(|page| page.name() == name_in(name))
    }

    /// What `harness manual` calls it.
    pub(super) fn name(self) -> &'static str {
        name_in(self.path())
    }

    /// Where it is in a checkout.
    pub(super) fn path(self) -> &'static str {
        self.part_of(Page::PATHS)
    }

    pub(super) fn text(self) -> &'static str {
        self.part_of(Page::TEXTS)
    }

    pub(super) fn title(self) -> &'static str {
        self.text().lines().find_map(|line| line.strip_prefix("# ")).unwrap_or_default()
    }

    fn part_of(self, all: &'static str) -> &'static str {
        all.split('\0').nth(self as usize).unwrap_or_default()
    }
}

/// `hook`, of `../reference/hook.md#rules`.
fn name_in(link: &str) -> &str {
    let path = link.split_once('#').map_or(link, |(path, _)| path);
    let file = path.rsplit_once('/').map_or(path, |(_, file)| file);
    file.strip_suffix(".md").unwrap_or(file)
}
