//! Takes the primitives and templates out of a fetched commit, as an included folder's are taken from disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use harness_core::event::path::{normalize, slashed};
use harness_core::keyword::Keyword;
use harness_core::model::Kind;
use harness_core::parse::files::FOLDER;
use harness_core::render::Templates;
use harness_core::source::{SourceFile, is_contained, is_litter};
use harness_core::text::{decode_utf8_lossy, is_hidden, shorten};
use harness_project::git::batch::{self, Batch};

use super::Error;
use super::repository::Repository;

/// A link counts as a file too.
const MOST_FILES: usize = 5_000;
/// The copy is committed, and every build reads it.
const MOST_BYTES: usize = 8 << 20;
const DEEPEST_FOLDER: usize = 12;
const MOST_LINKS_IN_A_ROW: usize = 8;
/// The longest file name that common file systems hold.
const LONGEST_NAME: usize = 255;
const LONGEST_QUOTED_PATH: usize = 200;
/// In a generated skill, these would change how git treats the project's own checkout.
const GIT_FILES: [&str; 3] = [".gitattributes", ".gitignore", ".gitmodules"];
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// One line of `git ls-tree`.
struct Entry {
    mode: String,
    object: String,
    size: usize,
}

/// The entries of a tree, by path.
type Listing = BTreeMap<String, Entry>;

/// The files that an include of `folder` brings at `commit`, by path.
pub(super) fn read(
    repository: &Repository,
    commit: &str,
    folder: &str,
) -> Result<Vec<SourceFile>, Error> {
    let listing = list(repository, commit, folder)?;
    let mut walk =
        Walk { repository, listing: &listing, files: BTreeMap::new(), count: 0, bytes: 0 };
    for folder in source_folders(&listing) {
        walk.take(&folder, &folder, 0)?;
    }
    if walk.files.is_empty() {
        let help = "set `path` to the folder that holds `primitives/`";
        return Err(Error::new("it holds no primitive", help));
    }
    let mut seen = BTreeSet::new();
    if let Some(path) = walk.files.keys().find(|path| !seen.insert(path.to_lowercase())) {
        return Err(refuse(path, "differs from another file only in letter case", "rename one"));
    }
    let contents = read_objects(repository, Vec::from_iter(walk.files.values().copied()))?;
    let files = walk.files.into_iter().zip(contents).map(|((path, entry), bytes)| {
        if bytes.starts_with(LFS_POINTER) {
            return Err(refuse(&path, "is stored in Git LFS", "commit the file itself"));
        }
        let is_executable = entry.mode == "100755";
        Ok(SourceFile { path: path.into(), bytes: bytes.into(), is_executable })
    });
    files.collect()
}

fn list(repository: &Repository, commit: &str, folder: &str) -> Result<Listing, Error> {
    let tree = format!("{commit}:{folder}");
    if !repository.run(&["cat-file", "-t", &tree], Vec::new()).is_ok_and(|it| it == b"tree\n") {
        let message = format!("the commit {commit} has no folder `{folder}`");
        return Err(Error::new(
            message,
            "correct `path`; it cannot lead through a link or a submodule",
        ));
    }
    let printed =
        repository.run(&["ls-tree", "-r", "-z", "-l", "--full-tree", &tree], Vec::new())?;
    let printed = decode_utf8_lossy(&printed);
    let entries = printed.split('\0').filter_map(|line| {
        let (fields, path) = line.split_once('\t')?;
        let [mode, _, object, size] = Vec::from_iter(fields.split_whitespace())[..] else {
            return None;
        };
        let size = size.parse().unwrap_or_default();
        Some((path.to_owned(), Entry { mode: mode.to_owned(), object: object.to_owned(), size }))
    });
    Ok(entries.collect())
}

/// `primitives/` and each runtime's templates, or else the folder of each kind.
fn source_folders(listing: &Listing) -> Vec<String> {
    let runtimes = at(listing, Templates::FOLDER).filter_map(|(path, _)| {
        path.strip_suffix("/runtime.toml").filter(|folder| folder.matches('/').count() == 1)
    });
    let mut folders = Vec::from_iter(runtimes.map(str::to_owned));
    if folders.is_empty() && at(listing, FOLDER).next().is_none() {
        return Kind::words().map(str::to_owned).collect();
    }
    folders.push(FOLDER.to_owned());
    folders
}

/// The entry at `path`, or those under it.
fn at<'a>(
    listing: &'a Listing,
    path: &str,
) -> impl Iterator<Item = (&'a String, &'a Entry)> + use<'a> {
    // `0` is the character after `/`.
    let under = listing.range(format!("{path}/")..format!("{path}0"));
    listing.get_key_value(path).into_iter().chain(under)
}

struct Walk<'a> {
    repository: &'a Repository,
    listing: &'a Listing,
    /// By the path that each gets in the copy.
    files: BTreeMap<String, &'a Entry>,
    count: usize,
    bytes: usize,
}

impl Walk<'_> {
    /// Takes what lies at `real` as if it lay at `place`. The two differ behind a link.
    fn take(&mut self, real: &str, place: &str, links: usize) -> Result<(), Error> {
        for (found, entry) in at(self.listing, real) {
            let path = format!("{place}{}", &found[real.len()..]);
            if path.split('/').any(|name| is_litter(name) || GIT_FILES.contains(&name)) {
                continue;
            }
            check_path(&path)?;
            self.count += 1;
            self.bytes += entry.size;
            if self.count > MOST_FILES || self.bytes > MOST_BYTES {
                let limit =
                    format!("passes the limit of {MOST_FILES} files and {} MiB", MOST_BYTES >> 20);
                return Err(refuse(&path, &limit, "move data out of the primitives"));
            }
            match entry.mode.as_str() {
                "160000" => {
                    return Err(refuse(&path, "is a submodule", "commit its files instead"));
                }
                "120000" => self.follow(found, entry, &path, links + 1)?,
                _ => drop(self.files.insert(path, entry)),
            }
        }
        Ok(())
    }

    /// Follows a link within the commit. The disk is never asked.
    fn follow(
        &mut self,
        link: &str,
        entry: &Entry,
        place: &str,
        links: usize,
    ) -> Result<(), Error> {
        let target = read_objects(self.repository, vec![entry])?.concat();
        let target = slashed(&normalize(
            &Path::new(link).with_file_name("").join(&*decode_utf8_lossy(&target)),
        ));
        if links > MOST_LINKS_IN_A_ROW || at(self.listing, &target).next().is_none() {
            let problem = "is a link that leads out of the included folder, nowhere or in a circle";
            return Err(refuse(link, problem, "replace it with a copy"));
        }
        self.take(&target, place, links)
    }
}

fn check_path(path: &str) -> Result<(), Error> {
    let is_odd = |character| is_hidden(character) || character == char::REPLACEMENT_CHARACTER;
    let is_long = |name: &str| name.len() > LONGEST_NAME;
    if !is_contained(path) || path.contains(is_odd) || path.split('/').any(is_long) {
        return Err(refuse(path, "is not a name that every system can hold", "rename it"));
    }
    if path.matches('/').count() > DEEPEST_FOLDER + 1 {
        return Err(refuse(
            path,
            &format!("lies more than {DEEPEST_FOLDER} folders deep"),
            "move it up",
        ));
    }
    Ok(())
}

/// The bytes of each entry, exactly as they were committed.
fn read_objects(repository: &Repository, entries: Vec<&Entry>) -> Result<Vec<Vec<u8>>, Error> {
    let names = entries.iter().flat_map(|entry| entry.object.bytes().chain(*b"\n"));
    let mut batch = Batch::new(MOST_BYTES, <[u8]>::to_vec);
    batch.take(&repository.run(batch::ARGUMENTS, names.collect())?);
    let contents = batch.finish(entries.len()).and_then(|blobs| blobs.into_iter().collect());
    contents.ok_or_else(|| Error::new("git gave only part of it", "try again"))
}

fn refuse(path: &str, problem: &str, fix: &str) -> Error {
    let message = format!("`{}` {problem}", shorten(path, LONGEST_QUOTED_PATH));
    Error::new(message, format!("in the source, {fix}"))
}
