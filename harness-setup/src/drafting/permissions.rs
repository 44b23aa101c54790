//! What the files expressly let an agent do, which a ban elsewhere in them must leave free.

use super::phrases::PHRASES;
use super::reading::Reading;

#[derive(Default)]
pub(super) struct Permissions {
    /// The code spans that are called fine in some case.
    granted: Vec<String>,
    /// The package managers that some part of the project uses.
    managers: Vec<String>,
    /// The paths that the agent may, or is told to, write.
    pub(super) writable: Vec<String>,
}

impl Permissions {
    pub(super) fn of<'a>(readings: impl Iterator<Item = &'a Reading>) -> Permissions {
        let mut all = Permissions::default();
        for reading in readings.filter(|it| it.spans_in(&it.masked).next().is_some()) {
            all.granted.extend(reading.endorsed_by("permission"));
            all.managers.extend(reading.endorsed_by("in_use"));
            all.writable.extend(reading.endorsed_by("written_to"));
        }
        all.managers.retain(|it| PHRASES.says("package_manager", it));
        all.writable.extend(all.granted.iter().cloned());
        all
    }

    /// Whether a ban on `span` has an exception that no detector can tell.
    pub(super) fn excuse(&self, span: &str) -> bool {
        let bare = |it: &str| it.trim_matches(['.', '(', ')']).to_owned();
        self.granted.iter().any(|it| bare(it) == bare(span))
            || self.managers.iter().any(|it| span.split(' ').next() == Some(it))
    }
}
