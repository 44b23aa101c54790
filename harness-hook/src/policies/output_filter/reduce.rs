//! Picks the lines of a test's or a build's output that say what went wrong and how it ended.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use harness_core::text::{decode_utf8_lossy, shorten, without_escapes};

/// How many lines at the end are always kept.
const TAIL: usize = 20;
/// How many failure lines are kept from the start, and again from just before the tail.
const HALF: usize = 100;
/// How many lines after a failure are kept as its explanation. A progress line ends it early.
const EXPLANATION: usize = 12;
const LONGEST_LINE: usize = 500;

const FAILURES: [&str; 14] = [
    "error",
    "errors",
    "err",
    "fail",
    "failed",
    "failing",
    "failure",
    "failures",
    "fatal",
    "panic",
    "panicked",
    "traceback",
    "assertion",
    "warning",
];
const FAILURE_MARKS: [&str; 6] = ["E  ", "not ok", "●", "✕", "✗", "×"];
const PROGRESS_STARTS: [&str; 9] =
    ["Compiling ", "Checking ", "Download", "ok ", "PASS", "--- PASS", "=== RUN", "✓", "✔"];

/// What is kept of one output.
#[derive(Default)]
pub(super) struct Reduction {
    /// How many lines the output has.
    pub(super) total: usize,
    first: Vec<Line>,
    last: VecDeque<Line>,
    tail: VecDeque<Line>,
}

struct Line {
    number: usize,
    text: String,
    matters: bool,
}

impl Reduction {
    /// Reads output of any size in bounded memory.
    pub(super) fn of(mut output: impl BufRead) -> io::Result<Reduction> {
        let (mut reduction, mut bytes, mut explaining) = (Reduction::default(), Vec::new(), 0);
        while output.by_ref().take(8 * LONGEST_LINE as u64).read_until(b'\n', &mut bytes)? > 0 {
            if !bytes.ends_with(b"\n") {
                output.skip_until(b'\n')?;
            }
            let text = shorten(&plain(&decode_utf8_lossy(&bytes)), LONGEST_LINE);
            explaining = match text.trim_start() {
                text if is_progress(text) => 0,
                text if is_failure(text) && !is_summary(text) => 1 + EXPLANATION,
                _ => usize::saturating_sub(explaining, 1),
            };
            let matters = explaining > 0 || is_summary(&text);
            reduction.total += 1;
            reduction.push(Line { number: reduction.total, text, matters });
            bytes.clear();
        }
        Ok(reduction)
    }

    fn push(&mut self, line: Line) {
        self.tail.push_back(line);
        let passed = if self.tail.len() > TAIL { self.tail.pop_front() } else { None };
        match passed.filter(|line| line.matters) {
            Some(line) if self.first.len() < HALF => self.first.push(line),
            Some(line) => self.last.push_back(line),
            None => {}
        }
        if self.last.len() > HALF {
            self.last.pop_front();
        }
    }

    /// The kept lines, with the numbers of those left out between them.
    pub(super) fn to_text(&self) -> String {
        let (mut text, mut next) = (String::new(), 1);
        for line in self.first.iter().chain(&self.last).chain(&self.tail) {
            if line.number > next {
                text += &format!("[lines {next}-{} left out]\n", line.number - 1);
            }
            text.extend([&line.text, "\n"]);
            next = line.number + 1;
        }
        text
    }
}

/// The line as a terminal would leave it: no colours, and only the last state of a progress bar.
fn plain(line: &str) -> String {
    without_escapes(line.trim_end().rsplit('\r').next().unwrap_or_default())
}

fn is_progress(line: &str) -> bool {
    PROGRESS_STARTS.iter().any(|start| line.starts_with(start))
        || line.ends_with("... ok")
        || line.contains(" PASSED")
}

fn is_failure(line: &str) -> bool {
    let is_failure_word = |word: &str| {
        FAILURES.iter().any(|failure| word.eq_ignore_ascii_case(failure))
            || word.ends_with("Error")
            || word.ends_with("Exception")
    };
    FAILURE_MARKS.iter().any(|mark| line.starts_with(mark))
        || line
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .any(is_failure_word)
}

fn is_summary(line: &str) -> bool {
    ["test result:", "Tests:", "Test Suites:", "Ran "].iter().any(|start| line.starts_with(start))
}
