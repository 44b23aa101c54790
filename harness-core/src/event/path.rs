//! One spelling for each written path, so that `./src/../src/a.rs` matches `src/**`.

use std::path::{Component, Path, PathBuf};

/// `path` resolved against `cwd`: relative to `root` if inside it, otherwise whole. Touches no file.
///
/// ```
/// use std::path::Path;
/// use harness_core::event::path::within_project;
///
/// let (root, cwd) = (Path::new("/app"), Path::new("/app/web"));
/// assert_eq!(within_project("../src/./a.rs", root, cwd), "src/a.rs");
/// assert_eq!(within_project("../../etc/hosts", root, cwd), "/etc/hosts");
/// assert_eq!(within_project("~/.profile", root, cwd), "~/.profile");
/// ```
pub fn within_project(path: &str, root: &Path, cwd: &Path) -> String {
    let resolved = if path.starts_with("~/") {
        normalize(Path::new(path))
    } else {
        normalize(&cwd.join(path))
    };
    slashed(resolved.strip_prefix(root).unwrap_or(&resolved))
}

/// The path with `.` and `..` folded away.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(name))) if name != "~" => {
                normal.pop();
            }
            _ => normal.push(component),
        }
    }
    normal
}

/// The path with forward slashes on every platform.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether `path` matches `glob`. As in `.gitignore`, a glob with no slash matches in any folder.
pub(crate) fn matches_glob(glob: &str, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    fast_glob::glob_match(glob, if glob.contains('/') { path } else { name })
}
