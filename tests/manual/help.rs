//! Reads what `--help` prints.

use crate::support::Sandbox;

/// Clap indents an entry by at most this much, and the further lines of its text by more.
const DEEPEST_ENTRY: usize = 6;

#[derive(Default)]
pub(crate) struct Help {
    /// Such as `harness task save`.
    pub(crate) command: String,
    pub(crate) about: String,
    pub(crate) usage: String,
    pub(crate) lists: Vec<List>,
    /// What follows the lists.
    pub(crate) closing: String,
}

/// The arguments, the options or some commands.
pub(crate) struct List {
    pub(crate) heading: String,
    pub(crate) entries: Vec<Entry>,
}

pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) lines: Vec<String>,
}

impl Help {
    pub(crate) fn of(command: &str) -> Help {
        let run = Sandbox::empty().run(&format!("{} --help", &command["harness".len()..]));
        let (about, rest) = run.expect(0).stdout.split_once("\n\nUsage: ").unwrap();
        let (usage, rest) = rest.split_once("\n\n").unwrap();
        let [command, about, usage] = [command, about, usage].map(str::to_owned);
        let mut help = Help { command, about, usage, ..Help::default() };
        rest.lines().filter(|line| !line.trim().is_empty()).for_each(|line| help.add(line));
        help
    }

    /// The names of the commands that it lists.
    pub(crate) fn commands(&self) -> impl Iterator<Item = String> {
        self.lists.iter().flat_map(List::commands)
    }

    /// This help, and then that of every command below it.
    pub(crate) fn with_descendants(self) -> Vec<Help> {
        let children = self.commands().map(|name| Help::of(&format!("{} {name}", self.command)));
        let descendants = Vec::from_iter(children.flat_map(Help::with_descendants));
        [self].into_iter().chain(descendants).collect()
    }

    fn add(&mut self, line: &str) {
        let text = line.trim_start();
        let entries = self.lists.last_mut().map(|list| &mut list.entries);
        match (line.len() - text.len(), text.strip_suffix(':')) {
            (0, Some(heading)) => {
                self.lists.push(List { heading: heading.to_owned(), entries: Vec::new() });
            }
            (0, None) => self.closing += &format!("{text}\n"),
            (1..=DEEPEST_ENTRY, _) => {
                let mut parts = text.splitn(2, "  ").map(|part| part.trim().to_owned());
                entries
                    .unwrap()
                    .push(Entry { name: parts.next().unwrap(), lines: parts.collect() });
            }
            _ => entries.unwrap().last_mut().unwrap().lines.push(text.to_owned()),
        }
    }
}

impl List {
    pub(crate) fn has_commands(&self) -> bool {
        !["Arguments", "Options"].contains(&self.heading.as_str())
    }

    pub(crate) fn commands(&self) -> impl Iterator<Item = String> {
        let names = self.entries.iter().map(|entry| entry.name.clone());
        names.filter(|name| self.has_commands() && name != "help")
    }
}
