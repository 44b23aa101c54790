//! A desk with an empty database and a throw-away home, far from its source folder.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

const SERVER: &str = "HARNESS_TEST_DATABASE_URL";

pub struct Desk {
    home: TempDir,
    /// The test server's URL, and this desk's schema on it.
    postgres: Option<(String, String)>,
}

impl Desk {
    /// One on each database.
    pub fn each() -> impl Iterator<Item = Desk> {
        let has_server = std::env::var(SERVER).is_ok_and(|url| !url.is_empty());
        [Desk::on_sqlite()].into_iter().chain(has_server.then(Desk::on_postgres))
    }

    pub fn on_sqlite() -> Desk {
        Desk { home: tempfile::tempdir().unwrap(), postgres: None }
    }

    pub fn on_postgres() -> Desk {
        let server =
            std::env::var(SERVER).expect("there is no server; see docs/reference/storage.md");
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

    /// Runs a script behind the binary's back, on a database that it may not have made yet.
    pub fn execute(&self, script: &str) {
        if let Some((server, schema)) = &self.postgres {
            return administer(server, &format!("SET search_path = {schema}; {script}"));
        }
        let folder = self.home().join(".local/state/harness/databases");
        std::fs::create_dir_all(&folder).unwrap();
        let database = rusqlite::Connection::open(folder.join("no-project.sqlite")).unwrap();
        database.execute_batch(script).unwrap();
    }

    /// Runs `input`, and gives the ids of its plan's two steps.
    pub fn plan(&self, input: &str) -> [String; 2] {
        let run = self.json(&format!("run {input}"));
        [0, 1].map(|step| run["actions"][step]["id"].as_str().unwrap().to_owned())
    }

    /// The status of each action, as the queue lists them.
    pub fn statuses(&self) -> Vec<String> {
        let queue = self.json("approvals --all");
        let actions = queue["approvals"].as_array().unwrap().iter();
        actions.map(|action| action["status"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.output(&format!("{arguments} --json"), "")).unwrap()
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
