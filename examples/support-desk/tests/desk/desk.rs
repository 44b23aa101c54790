//! A desk with an empty database and a throw-away home, far from its source folder.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

pub struct Desk {
    home: TempDir,
    /// The test server's URL, and this desk's schema on it.
    postgres: Option<(String, String)>,
}

impl Desk {
    /// One on each database.
    pub fn each() -> impl Iterator<Item = Desk> {
        let server = std::env::var("HARNESS_TEST_DATABASE_URL").ok().filter(|url| !url.is_empty());
        [Desk::on_sqlite()].into_iter().chain(server.map(Desk::on_postgres))
    }

    pub fn on_sqlite() -> Desk {
        Desk { home: tempfile::tempdir().unwrap(), postgres: None }
    }

    fn on_postgres(server: String) -> Desk {
        let schema = format!("desk_{:x}", fastrand::u64(..));
        administer(&server, &format!("CREATE SCHEMA {schema}"));
        Desk { home: tempfile::tempdir().unwrap(), postgres: Some((server, schema)) }
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Its SQLite database, opened behind the binary's back.
    pub fn sqlite(&self) -> rusqlite::Connection {
        let files = self.home().join(".local/state/harness/databases").read_dir().unwrap();
        let mut paths = files.map(|file| file.unwrap().path());
        let path = paths.find(|path| path.extension().is_some_and(|it| it == "sqlite"));
        rusqlite::Connection::open(path.unwrap()).unwrap()
    }

    /// The binary with `arguments`, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_support-desk"));
        command.args(arguments.split_whitespace()).current_dir(self.home()).env_clear();
        command.env("HOME", self.home()).env("SUPPORT_DESK_OUTBOX", self.home().join("outbox"));
        if let Some((server, schema)) = &self.postgres {
            let separator = if server.contains('?') { '&' } else { '?' };
            let url = format!("{server}{separator}options=-csearch_path%3D{schema}");
            command.env("HARNESS_DATABASE_URL", url);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str, input: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        })
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub fn output(&self, arguments: &str, input: &str) -> String {
        let output = self.run(arguments, input);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        if let Some((server, schema)) = &self.postgres {
            administer(server, &format!("DROP SCHEMA {schema} CASCADE"));
        }
    }
}

fn administer(server: &str, sql: &str) {
    postgres::Client::connect(server, postgres::NoTls).unwrap().batch_execute(sql).unwrap();
}
