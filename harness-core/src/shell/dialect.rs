//! The shells whose text is read, and how Windows spells programs and paths.

use super::command::base_name;
use super::options::PROGRAMS;
use super::value::Value;

/// The grammar of a piece of shell text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Bash, or zsh where bash finds a mistake.
    #[default]
    Posix,
    PowerShell,
    Cmd,
    Fish,
    Csh,
    Nu,
}

impl Dialect {
    /// The dialect of the shell with this name, or of a script with this extension.
    pub(super) fn of(name: &str) -> Dialect {
        match name.to_ascii_lowercase().as_str() {
            "pwsh" | "powershell" | "ps1" => Dialect::PowerShell,
            "cmd" | "bat" => Dialect::Cmd,
            "fish" => Dialect::Fish,
            "csh" | "tcsh" => Dialect::Csh,
            "nu" => Dialect::Nu,
            _ => Dialect::Posix,
        }
    }

    pub(super) fn is_windows(self) -> bool {
        matches!(self, Dialect::PowerShell | Dialect::Cmd)
    }

    /// Gives a word that is a Windows path its POSIX spelling. The word's text stays as written.
    pub(super) fn resolve_path(self, word: &mut Value) {
        let path = word.path();
        // Bash on Windows takes `C:/a` and `'C:\a'` too. PowerShell has drives such as `HKLM:`.
        let on_drive = path.split_once(':').filter(|(drive, rest)| {
            let is_rooted = rest.starts_with(['/', '\\']) && !rest.starts_with("//");
            drive.bytes().all(|byte| byte.is_ascii_alphabetic())
                && match drive.len() {
                    1 => is_rooted || self.is_windows(),
                    _ if drive.eq_ignore_ascii_case("env") => false,
                    _ => rest.starts_with('\\') && self.is_windows(),
                }
        });
        let posix = match on_drive {
            Some((_, rest)) => format!("/{}", rest.replace('\\', "/").trim_start_matches('/')),
            None if !self.is_windows() => return,
            None if ["nul", "$null"].iter().any(|it| word.text.eq_ignore_ascii_case(it)) => {
                "/dev/null".to_owned()
            }
            None if path.contains('\\') => path.replace('\\', "/"),
            None => return,
        };
        let lower_case = posix.to_ascii_lowercase();
        let temporary = ["/appdata/local/temp/", "/windows/temp/"]
            .iter()
            .find_map(|folder| Some(lower_case.find(folder)? + folder.len()))
            .filter(|_| !posix.contains(".."));
        word.resolved = Some(match temporary {
            Some(end) => format!("/tmp/{}", &posix[end..]),
            None => posix,
        });
    }

    /// The program that `name` starts: `C:\Git\GIT.EXE` is `git`.
    pub(super) fn program(self, name: &mut Value) -> String {
        let is_executable = without_extension(&name.text).is_some();
        if is_executable || self.is_windows() {
            name.text = name.text.replace('\\', "/");
        }
        // `$(which git)` is `git` too, and so is zsh's `=git`.
        let is_found = name.text.ends_with([')', '`']) && name.is_known();
        let written = base_name(if is_found { name.path() } else { &name.text });
        let written = written.strip_prefix('=').unwrap_or(written);
        let lower_case = without_extension(written).unwrap_or(written).to_ascii_lowercase();
        // The file systems of macOS and Windows find `Git` as well.
        let ignores_case = lower_case == written
            || is_executable
            || self.is_windows() && !is_cmdlet(written)
            || PROGRAMS.section(&lower_case).is_some();
        if ignores_case { lower_case } else { written.to_owned() }
    }
}

/// Whether `name` has PowerShell's form of `Verb-Noun`.
pub(super) fn is_cmdlet(name: &str) -> bool {
    let is_capital = |word: &str| word.starts_with(|first: char| first.is_ascii_uppercase());
    let is_word =
        |word: &str| is_capital(word) && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_capital(name)
        && name.split_once('-').is_some_and(|(verb, noun)| is_word(verb) && is_word(noun))
}

fn without_extension(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    ["exe", "cmd", "bat"].iter().any(|it| extension.eq_ignore_ascii_case(it)).then_some(stem)
}
