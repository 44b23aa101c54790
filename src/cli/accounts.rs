//! `harness accounts`.

use std::io::{self, BufRead, IsTerminal, Read};

use harness_core::model::Access;
use harness_core::text::decode_utf8_lossy;
use harness_hook::Installation;
use harness_store::Store;
use harness_store::accounts::{self, Account, Role, Token, tokens};
use harness_store::administration;
use harness_tools::passwords;
use serde_json::json;

use super::database::{self, SignIn, keyword};
use super::report::{Failure, Outcome, Status, print, print_json, print_table, tell};

const LONGEST_LINE: u64 = 8 << 10;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Add an account
    ///
    /// It asks for the new password. Without a terminal it reads each password from a line of
    /// stdin, that of `--as` first.
    #[command(verbatim_doc_comment)]
    Add {
        /// The name to sign in with
        name: String,
        /// A viewer only looks, an approver also approves and rejects, and an admin also changes
        /// policies and accounts
        #[arg(long, default_value = "approver", value_parser = keyword::<Role>())]
        role: Role,
        /// Give it no password, so that it can own tokens but cannot sign in
        #[arg(long)]
        no_password: bool,
        #[command(flatten)]
        sign_in: SignIn,
    },
    /// Show the accounts
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Change an account's role or password
    #[command(group(clap::ArgGroup::new("change").required(true).multiple(true)))]
    Set {
        /// The account
        name: String,
        /// Its new role
        #[arg(long, group = "change", value_parser = keyword::<Role>())]
        role: Option<Role>,
        /// Ask for a new password, or read it from a line of stdin
        #[arg(long, group = "change")]
        password: bool,
        #[command(flatten)]
        sign_in: SignIn,
    },
    /// Remove an account and its tokens
    Remove {
        /// The account
        name: String,
        #[command(flatten)]
        sign_in: SignIn,
    },
    /// Manage the bearer tokens with which agents call over HTTP
    #[command(subcommand)]
    Token(TokenCommand),
}

#[derive(clap::Subcommand)]
pub(super) enum TokenCommand {
    /// Make a token, and print it this once
    Add {
        /// The account that owns it
        account: String,
        /// `read` may call tools that read, and `write` may also propose writes. No token can
        /// approve
        #[arg(long, default_value = "read", value_parser = keyword::<Access>())]
        scope: Access,
        /// The surface, or named set of tools, that it sees [default: the project's
        /// `default_surface`]
        #[arg(long)]
        surface: Option<String>,
        /// Limit it to the tools that this skill allows
        #[arg(long)]
        skill: Option<String>,
        #[command(flatten)]
        sign_in: SignIn,
    },
    /// Show the tokens, without their secrets
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Withdraw a token
    Remove {
        /// Its id, as `list` shows it
        id: String,
        #[command(flatten)]
        sign_in: SignIn,
    },
}

pub(super) fn run(command: &Command, installation: Installation) -> Outcome {
    let store = &database::open(installation)?;
    match command {
        Command::Add { name, role, no_password, sign_in } => {
            let admin = sign_in.person(store)?;
            let hash = (!no_password).then(|| new_password(name)).transpose()?;
            administration::add_account(store, &admin, name, *role, hash.as_deref())?;
            print(format_args!("added {name} as {role}"));
        }
        Command::List { json } => match store.read(accounts::list)? {
            all if *json => print_json(&json!({ "accounts": all })),
            all => {
                table(["NAME", "ROLE"], all, |Account { name, role, .. }| [name, role.to_string()])
            }
        },
        Command::Set { name, role, password, sign_in } => {
            let person = sign_in.person(store)?;
            let hash = password.then(|| new_password(name)).transpose()?;
            administration::change_account(store, &person, name, *role, hash.as_deref())?;
            print(format_args!("changed {name}"));
        }
        Command::Remove { name, sign_in } => {
            administration::remove_account(store, &sign_in.person(store)?, name)?;
            print(format_args!("removed {name}"));
        }
        Command::Token(command) => token(store, command)?,
    }
    Ok(Status::Success)
}

fn token(store: &Store, command: &TokenCommand) -> Result<(), Failure> {
    match command {
        TokenCommand::Add { account, scope, surface, skill, sign_in } => {
            let (admin, surface, skill) =
                (sign_in.person(store)?, surface.as_deref(), skill.as_deref());
            let (token, secret) = tokens::add(store, &admin, account, *scope, surface, skill)?;
            tell(format_args!("added the token {}; its secret is shown only now", token.id));
            print(secret);
        }
        TokenCommand::List { json } => match store.read(tokens::list)? {
            all if *json => print_json(&json!({ "tokens": all })),
            all => table(["ID", "ACCOUNT", "SCOPE", "SURFACE", "SKILL"], all, |token| {
                let Token { id, account, scope, surface, skill, .. } = token;
                let [surface, skill] = [surface, skill].map(Option::unwrap_or_default);
                [id, account, scope.to_string(), surface, skill]
            }),
        },
        TokenCommand::Remove { id, sign_in } => {
            tokens::remove(store, &sign_in.person(store)?, id)?;
            print(format_args!("removed the token {id}"));
        }
    }
    Ok(())
}

fn table<T, const COLUMNS: usize>(
    header: [&str; COLUMNS],
    all: Vec<T>,
    row: impl Fn(T) -> [String; COLUMNS],
) {
    if all.is_empty() {
        return print("there are none");
    }
    print_table(header, all.into_iter().map(row));
}

fn new_password(name: &str) -> Result<String, Failure> {
    let password = read_password(&format!("New password of {name}"))?;
    if io::stdin().is_terminal() && read_password("The same again")? != password {
        return Err(Failure::new("the two passwords differ", "try again"));
    }
    passwords::hash(&password)
        .map_err(|cause| Failure::new(cause, "type one, or send it as a line of stdin"))
}

/// Reads from the terminal or stdin. Other processes can see arguments and environment variables.
pub(super) fn read_password(prompt: &str) -> Result<String, Failure> {
    let mut line = String::new();
    let read = if io::stdin().is_terminal() {
        rpassword::prompt_password(format!("{prompt}: "))
    } else {
        let read = io::stdin().lock().take(LONGEST_LINE).read_line(&mut line);
        read.map(|_| decode_utf8_lossy(line.as_bytes()).trim_end_matches(['\r', '\n']).to_owned())
    };
    read.map_err(|cause| {
        Failure::new(format!("cannot read a password: {cause}"), "send it as a line of UTF-8")
    })
}
