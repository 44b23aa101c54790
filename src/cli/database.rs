//! Opens the project's database for a command, and says who is at the terminal.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use harness_core::compile::find_root;
use harness_core::keyword::Keyword;
use harness_hook::Installation;
use harness_store::accounts::Person;
use harness_store::{Location, Store};

use super::project;
use super::report::Failure;

#[derive(clap::Args)]
pub(super) struct SignIn {
    /// Sign in to this account for this one command. The password is asked for, or is read from the
    /// first line of stdin
    #[arg(id = "as", long = "as", value_name = "ACCOUNT")]
    account: Option<String>,
}

/// The database of the enclosing project, or the user's own outside any project.
pub(super) fn location() -> Result<Location, Failure> {
    Ok(Location::of_project(find_root(&project::working_folder()?).as_deref())?)
}

pub(super) fn open(installation: Installation) -> Result<Store, Failure> {
    Ok(Store::open(&location()?, installation.postgres)?)
}

/// Reads a flag's value as one of an enum's words.
pub(super) fn keyword<K: Keyword + Send + Sync>() -> impl TypedValueParser<Value = K> {
    PossibleValuesParser::new(K::words()).try_map(|word| K::from_word(&word).ok_or("unknown word"))
}

impl SignIn {
    pub(super) fn person(&self, store: &Store) -> Result<Person, Failure> {
        self.account.as_deref().map_or_else(|| Ok(Person::local()), |name| sign_in(store, name))
    }
}

#[cfg(feature = "tools")]
fn sign_in(store: &Store, name: &str) -> Result<Person, Failure> {
    let password = super::accounts::read_password(&format!("Password of {name}"))?;
    harness_tools::passwords::sign_in(store, name, &password)?
        .ok_or_else(|| Failure::new("wrong account or password", "see `harness accounts list`"))
}

#[cfg(not(feature = "tools"))]
fn sign_in(_: &Store, _: &str) -> Result<Person, Failure> {
    Err(Failure::new("this binary has no accounts", "turn on the `tools` feature of `harness`"))
}
