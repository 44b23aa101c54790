//! A sandbox in which Cargo runs, offline, with a target folder that every test shares.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::ops::Deref;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::support::{Run, Sandbox, run, snapshot};

pub(crate) const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

pub(crate) const BARE: &str = "runtimes = [\"claude-code\", \"codex\"]\ncatalog = false\n";
pub(crate) const BUILD_SCRIPT: &str = "fn main() { harness::build(); }\n";
pub(crate) const MAIN: &str = "fn main() -> std::process::ExitCode { harness::main!() }\n";
pub(crate) const NO_DBG: &str = r#"
/// Never leave `dbg!` in code that you write.
#[harness::rule(enforce = "deny")]
fn no_dbg(event: &harness::Event) -> bool {
    event.written_text().any(|text| text.contains("dbg!("))
}
"#;

pub(crate) struct Bench {
    sandbox: Sandbox,
    packages: RefCell<Vec<String>>,
    /// One test at a time: another's `HARNESS_BUILD` would rebuild `harness` under this one.
    _turn: File,
}

impl Bench {
    pub(crate) fn empty() -> Bench {
        fs::create_dir_all(shared("home")).unwrap();
        let turn = File::create(shared("turn")).unwrap();
        turn.lock().unwrap();
        // Cargo's own home lends its downloads and settings, and is spared the tests' git checkouts.
        let real = env::var_os("CARGO_HOME")
            .map_or_else(|| env::home_dir().unwrap().join(".cargo"), PathBuf::from);
        for name in ["registry", "config.toml"].into_iter().filter(|name| real.join(name).exists())
        {
            let _ = fs::remove_file(shared("home").join(name));
            symlink(real.join(name), shared("home").join(name)).unwrap();
        }
        let sandbox = Sandbox::empty();
        sandbox.write("Cargo.lock", fs::read(Path::new(CHECKOUT).join("Cargo.lock")).unwrap());
        Bench { sandbox, packages: RefCell::default(), _turn: turn }
    }

    /// A project without the stock catalog, whose crate has `library` and the hook's binary.
    pub(crate) fn consumer(name: &str, library: &str) -> Bench {
        let bench = Bench::empty();
        bench.package(".", name).write("harness.toml", BARE);
        bench.write("src/lib.rs", library).write("src/main.rs", MAIN);
        bench
    }

    /// Writes a manifest, whose last table is `[dependencies]`, a build script and an empty library.
    pub(crate) fn package(&self, folder: &str, name: &str) -> &Bench {
        let harness = format!("harness = {{ path = {CHECKOUT:?}, default-features = false");
        let manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n\
             [build-dependencies]\n{harness} }}\n\n\
             [dependencies]\n{harness}, features = [\"rules\"] }}\n"
        );
        self.write(format!("{folder}/Cargo.toml"), manifest)
            .write(format!("{folder}/build.rs"), BUILD_SCRIPT)
            .write(format!("{folder}/src/lib.rs"), "");
        self.will_build(name)
    }

    /// Has what Cargo builds for the package `name` removed when the test ends.
    pub(crate) fn will_build(&self, name: &str) -> &Bench {
        self.packages.borrow_mut().push(name.to_owned());
        self
    }

    #[track_caller]
    pub(crate) fn replace(&self, path: &str, old: &str, new: &str) -> &Bench {
        let text = self.read(path);
        assert!(text.contains(old), "no `{old}` in {path}:\n{text}");
        self.write(path, text.replace(old, new));
        self
    }

    pub(crate) fn append(&self, path: &str, text: &str) -> &Bench {
        self.write(path, self.read(path) + text);
        self
    }

    pub(crate) fn remove(&self, path: &str) -> &Bench {
        let path = self.root.join(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
        self
    }

    /// The files under `folder`, but for Cargo's and git's own.
    pub(crate) fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = snapshot(&self.root.join(folder));
        files.retain(|path, _| path != "Cargo.lock" && !path.starts_with(".git/"));
        files
    }

    /// Lets `command` find the toolchain that built these tests, whatever its `HOME`.
    pub(crate) fn with_toolchain(&self, mut command: Command) -> Command {
        let (_, path) = command.get_envs().find(|(name, _)| *name == "PATH").unwrap();
        let toolchain = Path::new(env!("CARGO")).parent().unwrap().to_owned();
        let path = env::join_paths([toolchain].into_iter().chain(env::split_paths(path.unwrap())));
        command.env("PATH", path.unwrap()).env("CARGO_HOME", shared("home"));
        command
    }

    /// `cargo` with `arguments`, which are split at spaces.
    pub(crate) fn cargo_command(&self, arguments: &str) -> Command {
        let mut command = self.with_toolchain(self.program(env!("CARGO")));
        command.args(arguments.split_whitespace()).env("CARGO_TARGET_DIR", shared("target"));
        command.env("CARGO_NET_OFFLINE", "true").env("CARGO_PROFILE_DEV_DEBUG", "false");
        command
    }

    pub(crate) fn cargo(&self, arguments: &str) -> Run {
        run(&mut self.cargo_command(arguments), "")
    }

    pub(crate) fn cargo_with(&self, variable: &str, value: &str, arguments: &str) -> Run {
        run(self.cargo_command(arguments).env(variable, value), "")
    }

    /// A build that succeeds without a warning.
    #[track_caller]
    pub(crate) fn build(&self) -> &Bench {
        self.cargo("build").expect(0).never_says("warning");
        self
    }

    #[track_caller]
    pub(crate) fn trust(&self) -> &Bench {
        run(&mut self.with_toolchain(self.command("trust")), "").expect(0);
        self
    }

    #[track_caller]
    pub(crate) fn git(&self, arguments: &str) -> &Bench {
        let mut git = self.program("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        run(git.args(arguments.split_whitespace()), "").expect(0);
        self
    }

    /// Fires the pre-tool hook for a write of `content`, in `session` and in the checkout at `folder`.
    pub(crate) fn before_write_in(&self, folder: &str, session: &str, content: &str) -> Run {
        let folder = self.root.join(folder).canonicalize().unwrap();
        let input = json!({ "file_path": folder.join("notes.rs"), "content": content });
        let call = json!({ "session_id": session, "cwd": folder, "tool_name": "Write", "tool_input": input });
        let payload = self.payload("PreToolUse", call).to_string();
        run(self.command("hook claude-code PreToolUse").current_dir(folder), payload)
    }
}

impl Deref for Bench {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

/// Each run builds in a new folder, which Cargo takes for a new package, so the target folder would only grow.
impl Drop for Bench {
    fn drop(&mut self) {
        let stems: Vec<String> =
            self.packages.borrow().iter().map(|name| name.replace('-', "_")).collect();
        for folder in ["", "deps", "build", ".fingerprint", "incremental"] {
            let entries = fs::read_dir(shared("target/debug").join(folder));
            for entry in entries.into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().replace('-', "_");
                if stems.iter().any(|stem| name.trim_start_matches("lib").starts_with(stem)) {
                    let _ = fs::remove_dir_all(entry.path()).or(fs::remove_file(entry.path()));
                }
            }
        }
    }
}

/// A path in the folder that outlives each test.
pub(crate) fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo").join(path)
}

/// A TOML rule that needs no detector.
pub(crate) fn toml_rule(text: &str) -> String {
    format!("text = \"{text}\"\nopt_out = \"it is a matter of taste\"\n")
}

/// A Rust rule that needs no detector, and whose text is `Obey <name>.`
pub(crate) fn rust_rule(name: &str) -> String {
    format!("/// Obey {name}.\n#[harness::rule(opt_out = \"taste\")]\nstruct {name};\n")
}
