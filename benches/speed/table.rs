//! The figures as a Markdown table, and the hardware that they came from.

use std::{fmt, fs, thread};

use crate::race::Figures;

#[derive(Default)]
pub(crate) struct Table {
    rows: Vec<Row>,
}

/// One case, and how it stands against its goals.
#[derive(Default)]
pub(crate) struct Row {
    case: String,
    figures: Option<Figures>,
    results: Vec<String>,
    /// Each goal, and whether it is met.
    goals: Vec<(String, bool)>,
}

impl Table {
    pub(crate) fn row(&mut self, case: impl Into<String>, figures: Option<Figures>) -> &mut Row {
        let index = self.rows.len();
        self.rows.push(Row { case: case.into(), figures, ..Row::default() });
        &mut self.rows[index]
    }
}

impl Row {
    pub(crate) fn result(&mut self, result: String) -> &mut Row {
        self.results.push(result);
        self
    }

    pub(crate) fn goal(&mut self, goal: String, is_met: bool) -> &mut Row {
        self.goals.push((goal, is_met));
        self
    }

    /// The goal of being `least` times faster than the peer `name`.
    pub(crate) fn faster(&mut self, ratio: f64, name: &str, least: f64) -> &mut Row {
        self.result(format!("{ratio:.1}× faster than {name}"))
            .goal(format!("≥ {least}× faster"), ratio >= least)
    }

    /// The goal of taking at most `most` times as long as `name`.
    pub(crate) fn within(&mut self, ratio: f64, name: &str, most: f64) -> &mut Row {
        self.result(format!("{ratio:.2}× {name}")).goal(format!("≤ {most}×"), ratio <= most)
    }

    pub(crate) fn under_megabytes(&mut self, most: f64) -> &mut Row {
        let is_met = self.figures.is_some_and(|figures| figures.peak_megabytes < most);
        self.goal(format!("< {most} MB"), is_met)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "| Case | Median | Peak memory | Result | Goal |")?;
        writeln!(formatter, "| --- | ---: | ---: | --- | --- |")?;
        self.rows.iter().try_for_each(|row| writeln!(formatter, "{row}"))
    }
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let median = self.figures.map(|figures| match figures.median.as_secs_f64() {
            seconds @ 1.0.. => format!("{seconds:.2} s"),
            seconds @ 0.01.. => format!("{:.0} ms", seconds * 1e3),
            seconds @ 0.0005.. => format!("{:.2} ms", seconds * 1e3),
            seconds => format!("{:.0} µs", seconds * 1e6),
        });
        let peak = self.figures.map(|figures| format!("{:.1} MB", figures.peak_megabytes));
        let goals = self.goals.iter().map(|(goal, is_met)| {
            format!("{goal}: {}", if *is_met { "met" } else { "**missed**" })
        });
        let cells = [
            self.case.clone(),
            median.unwrap_or_default(),
            peak.unwrap_or_default(),
            self.results.join("; "),
            Vec::from_iter(goals).join("; "),
        ];
        write!(formatter, "| {} |", cells.join(" | "))
    }
}

pub(crate) fn hardware() -> String {
    let processors = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model =
        processors.lines().find_map(|line| line.strip_prefix("model name")?.split(':').nth(1));
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let model = model.map_or("an unknown processor", str::trim);
    format!("Measured on {model}, {cores} cores, {} Linux, with Node 22.", std::env::consts::ARCH)
}
