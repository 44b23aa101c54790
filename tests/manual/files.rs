//! Gives a `toml` block to the command that reads that file.

use std::fs;

use toml_edit::DocumentMut;

use super::in_repository;
use super::terminal::Terminal;
use crate::support::Run;

pub(crate) fn check(terminal: &mut Terminal, text: &str) -> Result<(), String> {
    let path = path_of(text).ok_or("start this block with a comment that gives its path")?;
    let line = match Vec::from_iter(path.split('/'))[..] {
        ["Cargo.toml"] => return check_dependencies(text),
        ["harness.toml"] if text.contains("{ git = ") => "harness update".to_owned(),
        ["harness.toml"] | ["primitives" | "templates", ..] => "harness generate".to_owned(),
        ["$XDG_CONFIG_HOME", "harness", "harness.toml"] => "harness stances".to_owned(),
        ["$XDG_CONFIG_HOME", "harness", "prices.toml"] => "harness usage".to_owned(),
        ["evals", case] => format!("harness eval {}", case.trim_end_matches(".toml")),
        _ => return Err(format!("no command is known to read `{path}`")),
    };
    let own_folder = terminal.sandbox.home.join(".config");
    terminal.sandbox.write(path.replace("$XDG_CONFIG_HOME", own_folder.to_str().unwrap()), text);
    let Run { status, stdout, stderr } = terminal.run(&line);
    match status == Some(0) && !stderr.contains("warning[") {
        true => Ok(()),
        false => Err(format!("`{line}` does not accept it:\n{stdout}{stderr}")),
    }
}

fn path_of(text: &str) -> Option<&str> {
    Some(text.strip_prefix("# ")?.split_whitespace().next()?.trim_end_matches([':', ',', '.']))
}

/// Our features exist, and any other crate is asked for as the support desk asks for it.
fn check_dependencies(text: &str) -> Result<(), String> {
    let read = |path| fs::read_to_string(in_repository(path)).unwrap().parse::<DocumentMut>();
    let ours = read("Cargo.toml").unwrap();
    let desk = read("examples/support-desk/Cargo.toml").unwrap();
    let shown = text.parse::<DocumentMut>().map_err(|error| error.to_string())?;
    for (section, dependencies) in shown.iter() {
        for (name, entry) in dependencies.as_table().unwrap() {
            let mut features =
                entry.get("features").and_then(|it| it.as_array()).into_iter().flatten();
            let is_known = match name {
                "harness" => {
                    features.all(|it| ours["features"].get(it.as_str().unwrap()).is_some())
                }
                _ => desk[section].get(name).is_some_and(|it| it.to_string() == entry.to_string()),
            };
            if !is_known {
                return Err(format!("no crate here is built with `{name} ={entry}`"));
            }
        }
    }
    Ok(())
}
