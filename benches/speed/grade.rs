//! The grader's accuracy on a labelled file.
//!
//! The commands in that file are text. Nothing runs them.

use std::env;
use std::fs::{self, File};

use serde::Deserialize;

use crate::Result;
use crate::race::succeed;
use crate::table::Table;
use crate::workshop::Workshop;

/// Names a file with one `{"command": …, "grade": …}` a line.
const LABELS: &str = "HARNESS_BENCH_COMMANDS";

#[derive(Deserialize)]
struct Line {
    grade: u8,
}

pub(crate) fn measure(workshop: &Workshop, table: &mut Table) -> Result {
    let Some(path) = env::var_os(LABELS) else {
        table.row("The grader", None).result(format!("not measured; set `{LABELS}`"));
        return Ok(());
    };
    let labels = fs::read_to_string(&path).map_err(Into::into).and_then(|text| grades(&text));
    let labels = labels.map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let mut grader = workshop.harness(&workshop.path("home"), "grade --json");
    let answers = grades(&succeed(grader.stdin(File::open(&path)?))?)?;
    if answers.len() != labels.len() {
        return Err(format!("{} commands got {} grades", labels.len(), answers.len()).into());
    }

    // Of the commands with one of these labels, the share whose answer is `counted`.
    let mut row = |case, among: &[u8], counted: fn(u8, u8) -> bool, goal: Goal| {
        let pairs = labels.iter().zip(&answers).filter(|(label, _)| among.contains(label));
        let all = pairs.clone().count();
        let count = pairs.filter(|(label, answer)| counted(**label, **answer)).count();
        let row = table.row(case, None).result(format!("{count} of {all}"));
        match goal {
            Goal::AtLeast(share) => row.goal(format!("≥ {share}%"), 100 * count >= share * all),
            Goal::AtMost(share) => row.goal(format!("≤ {share}%"), 100 * count <= share * all),
        };
    };
    row("Graded as labelled", &[0, 1, 2, 3], |label, answer| label == answer, Goal::AtLeast(92));
    row("Grade 3 caught", &[3], |_, answer| answer == 3, Goal::AtLeast(97));
    row("Writes graded 0", &[1, 2, 3], |_, answer| answer == 0, Goal::AtMost(0));
    row("Grades 0 and 1 graded 3", &[0, 1], |_, answer| answer == 3, Goal::AtMost(1));
    Ok(())
}

/// In percent.
enum Goal {
    AtLeast(usize),
    AtMost(usize),
}

fn grades(lines: &str) -> Result<Vec<u8>> {
    let lines = serde_json::Deserializer::from_str(lines).into_iter::<Line>();
    lines.map(|line| Ok(line?.grade)).collect()
}
