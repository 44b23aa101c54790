//! An empty database of each kind, gone after the test.

use harness_store::{Location, Store};
use tempfile::TempDir;

pub(crate) struct Database {
    pub(crate) location: Location,
    _folder: Option<TempDir>,
    schema: Option<String>,
}

pub(crate) fn each() -> impl Iterator<Item = Database> {
    [Database::sqlite()].into_iter().chain(server().map(|_| Database::postgres())).inspect(
        |database| {
            println!("on {}", database.location);
        },
    )
}

impl Database {
    pub(crate) fn sqlite() -> Database {
        let folder = tempfile::tempdir().unwrap();
        let location = Location::Sqlite(folder.path().join("test.sqlite"));
        Database { location, _folder: Some(folder), schema: None }
    }

    pub(crate) fn postgres() -> Database {
        let url =
            server().expect("HARNESS_TEST_DATABASE_URL is not set; see docs/reference/storage.md");
        let schema = format!("test_{:x}", fastrand::u64(..));
        administer(&format!("CREATE SCHEMA {schema}"));
        let separator = if url.contains('?') { '&' } else { '?' };
        let url =
            format!("{url}{separator}application_name={schema}&options=-csearch_path%3D{schema}");
        Database { location: Location::Postgres(url), _folder: None, schema: Some(schema) }
    }

    /// A store with connections of its own, as another server would have.
    pub(crate) fn open(&self) -> Store {
        Store::open(&self.location, Some(harness_tools::postgres::connect)).unwrap()
    }

    pub(crate) fn url(&self) -> String {
        match &self.location {
            Location::Sqlite(path) => path.display().to_string(),
            Location::Postgres(url) => url.clone(),
        }
    }

    /// Has PostgreSQL close this test's connections, as a restart would.
    pub(crate) fn disconnect(&self) {
        let name = self.schema.as_ref().unwrap();
        administer(&format!(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = '{name}'"
        ));
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some(schema) = &self.schema {
            administer(&format!("DROP SCHEMA {schema} CASCADE"));
        }
    }
}

fn server() -> Option<String> {
    std::env::var("HARNESS_TEST_DATABASE_URL").ok().filter(|url| !url.is_empty())
}

fn administer(sql: &str) {
    let mut client = postgres::Client::connect(&server().unwrap(), postgres::NoTls).unwrap();
    client.batch_execute(sql).unwrap();
}
