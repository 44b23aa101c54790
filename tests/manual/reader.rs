//! Follows one page, step by step, and fails on a step that it cannot check.

use std::collections::VecDeque;

use super::markdown::{Page, Step};
use super::terminal::Terminal;
use super::{files, in_repository, not_run, prose, shown, snippets};
use crate::support::{Run, Sandbox, snapshot};

pub(crate) struct Reader {
    pub(crate) terminal: Terminal,
    steps: VecDeque<Step>,
    /// The page's examples of what differs on each machine, and what each is on this one.
    real_values: Vec<(String, String)>,
}

impl Reader {
    /// Starts at the top of `page`, in an empty folder.
    pub(crate) fn new(page: Page) -> Reader {
        Reader { terminal: Terminal::new(), steps: page.steps.into(), real_values: Vec::new() }
    }

    pub(crate) fn sandbox(&self) -> &Sandbox {
        &self.terminal.sandbox
    }

    pub(crate) fn write(&mut self, path: &str, content: impl AsRef<[u8]>) -> &mut Reader {
        self.sandbox().write(path, content);
        self
    }

    /// Copies a folder of the repository into the project.
    pub(crate) fn copy(&mut self, from: &str, to: &str) {
        for (path, content) in snapshot(&in_repository(from)) {
            self.write(&format!("{to}/{path}"), content);
        }
    }

    /// Runs a line that is not on the page, and must succeed.
    #[track_caller]
    pub(crate) fn run(&mut self, line: &str) -> Run {
        let run = self.terminal.run(line);
        run.expect(0);
        run
    }

    /// From here on, `example` on the page stands for `real`.
    pub(crate) fn let_stand(&mut self, example: &str, real: &str) {
        self.real_values.push((example.to_owned(), real.to_owned()));
    }

    /// Follows the page up to the step that holds `text`, and stops before it.
    #[track_caller]
    pub(crate) fn follow_to(&mut self, text: &str) -> &mut Reader {
        let count = self.steps.iter().position(|step| step.text.contains(text));
        for _ in 0..count.unwrap_or_else(|| panic!("no later block holds `{text}`")) {
            self.follow_one();
        }
        self
    }

    pub(crate) fn follow_to_end(&mut self) {
        while !self.steps.is_empty() {
            self.follow_one();
        }
    }

    /// Follows the next step, and gives its text.
    pub(crate) fn follow_one(&mut self) -> String {
        let step = self.steps.pop_front().unwrap();
        self.check(&step).unwrap_or_else(|fault| panic!("{}: {fault}", step.place));
        step.text
    }

    /// Follows the next command, which must end with `status`. Gives the command and all that it printed.
    pub(crate) fn record(&mut self, status: i32) -> String {
        let step = self.steps.pop_front().unwrap();
        let run = self.terminal.run(&format!("{} 2>&1", step.command()));
        let printed = &run.expect(status).stdout;
        let outcome = shown::check(&step.output, printed);
        outcome.unwrap_or_else(|fault| panic!("{}: {fault}", step.place));
        format!("$ {}\n{printed}", step.command())
    }

    /// Gives the next step's text to a caller that checks it in its own way.
    pub(crate) fn take(&mut self) -> String {
        self.steps.pop_front().unwrap().text
    }

    /// Holds the next step to be what `printed` is.
    pub(crate) fn shows(&mut self, printed: &str) {
        let step = self.steps.pop_front().unwrap();
        let outcome = shown::check(&self.with_real_values(&step.text), printed);
        outcome.unwrap_or_else(|fault| panic!("{}: {fault}", step.place));
    }

    pub(crate) fn check(&mut self, step: &Step) -> Result<(), String> {
        match step.language.as_str() {
            "sh" if not_run::lists(step) => prose::check_line(step.command()),
            _ if not_run::lists(step) => Ok(()),
            "sh" => self.check_command(step),
            "toml" => files::check(&mut self.terminal, &step.text),
            "rust" => snippets::check(&step.text),
            "" => Err("fence this block, and name its language".to_owned()),
            other => Err(format!("nothing checks this `{other}` block; see tests/manual/pages/")),
        }
    }

    fn check_command(&mut self, step: &Step) -> Result<(), String> {
        let line = self.with_real_values(step.command());
        if line.contains("://") {
            return Err("a line with an address belongs in tests/manual/not_run.rs".to_owned());
        }
        let Run { status, stdout, stderr } = self.terminal.run(&line);
        match (status, step.output.as_str()) {
            (Some(0), "") => Ok(()),
            (Some(0), output) => shown::check(&self.with_real_values(output), &(stdout + &stderr)),
            _ => Err(format!("`{line}` ended with {status:?}:\n{stdout}{stderr}")),
        }
    }

    fn with_real_values(&self, text: &str) -> String {
        let values = self.real_values.iter();
        values.fold(text.to_owned(), |text, (example, real)| text.replace(example, real))
    }
}

#[test]
fn a_block_that_is_wrong_or_of_no_known_kind_fails() {
    let mut reader = Reader::new(Page::default());
    reader.write("harness.toml", "catalog = false");
    for (block, fault) in [
        ("```json\n{}\n```", "nothing checks"),
        ("```console\nharness lint\n```", "nothing checks"),
        ("    harness lint", "fence this block"),
        ("```sh\nharness lnit\n```", "ended with Some(2)"),
        ("```sh\nnpm --version\n```", "ended with Some(127)"),
        ("```sh\necho a://b\n```", "belongs in"),
        ("```sh\ncargo install a && harness lint --jsno\n```", "--jsno"),
        ("```console\n$ echo one\ntwo\n```", "it printed"),
        ("```rust\nfn never_compiled() {}\n```", "no excerpt"),
        ("```toml\ncatalog = false\n```", "its path"),
        ("```toml\n# harness.toml\ncatlog = false\n```", "unknown-key"),
    ] {
        let outcome = reader.check(&Page::parse("page.md", block).steps[0]);
        assert!(outcome.as_ref().is_err_and(|it| it.contains(fault)), "{block}: {outcome:?}");
    }
}
