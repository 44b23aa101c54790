//! Runs contestants in turn, so that whatever else the machine does slows them all alike.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::Result;

/// One process to time, and the proof that it did its work.
pub(crate) struct Contestant<'a> {
    command: Command,
    input: Option<PathBuf>,
    prepare: Box<dyn Fn() -> Result + 'a>,
    check: Box<dyn Fn(&str) -> bool + 'a>,
    every: usize,
}

/// What a contestant's runs came to.
#[derive(Clone, Copy)]
pub(crate) struct Figures {
    pub(crate) median: Duration,
    pub(crate) peak_megabytes: f64,
}

impl Figures {
    /// How many times as long as `other` this took.
    pub(crate) fn over(self, other: Figures) -> f64 {
        self.median.div_duration_f64(other.median)
    }
}

/// Gives each contestant one run for its memory, which also warms the caches, and then times them.
pub(crate) fn race<const N: usize>(
    rounds: usize,
    mut contestants: [Contestant; N],
) -> Result<[Figures; N]> {
    let peaks = contestants.iter().map(Contestant::peak_megabytes).collect::<Result<Vec<_>>>()?;
    let mut times = [const { Vec::new() }; N];
    // Shuffled, so that nobody always inherits the caches of the same neighbour.
    let (mut order, mut random) = (Vec::from_iter(0..N), fastrand::Rng::with_seed(0));
    for round in 0..rounds {
        random.shuffle(&mut order);
        for &index in &order {
            if round % contestants[index].every == 0 {
                times[index].push(contestants[index].time()?);
            }
        }
    }
    let figures =
        |index: usize| Figures { median: median(&mut times[index]), peak_megabytes: peaks[index] };
    Ok(std::array::from_fn(figures))
}

impl<'a> Contestant<'a> {
    /// `check` gets the standard output of every run, and says whether the work was done.
    pub(crate) fn new(command: Command, check: impl Fn(&str) -> bool + 'a) -> Self {
        let (prepare, check) = (Box::new(|| Ok(())), Box::new(check));
        Contestant { command, input: None, prepare, check, every: 1 }
    }

    pub(crate) fn reading(self, input: PathBuf) -> Self {
        Contestant { input: Some(input), ..self }
    }

    /// `prepare` comes before every run, and is not timed.
    pub(crate) fn after(self, prepare: impl Fn() -> Result + 'a) -> Self {
        Contestant { prepare: Box::new(prepare), ..self }
    }

    /// Has a slow contestant take part in only one round of this many.
    pub(crate) fn every(self, every: usize) -> Self {
        Contestant { every, ..self }
    }

    fn time(&mut self) -> Result<Duration> {
        (self.prepare)()?;
        let input = self.open_input()?;
        self.command.stdin(input);
        let start = Instant::now();
        let stdout = succeed(&mut self.command)?;
        let elapsed = start.elapsed();
        if !(self.check)(&stdout) {
            return Err(format!("{:?} did not do its work: {stdout:.500}", self.command).into());
        }
        Ok(elapsed)
    }

    /// Asks GNU `time`, because a child of this process would count this process's memory as its own.
    fn peak_megabytes(&self) -> Result<f64> {
        (self.prepare)()?;
        let (command, report) = (&self.command, NamedTempFile::new()?);
        let mut timed = Command::new("time");
        timed.args(["--format=%M", "--output"]).arg(report.path());
        timed.arg(command.get_program()).args(command.get_args()).stdin(self.open_input()?);
        timed.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        if let Some(folder) = command.get_current_dir() {
            timed.current_dir(folder);
        }
        succeed(&mut timed)?;
        megabytes(&fs::read_to_string(report.path())?)
    }

    fn open_input(&self) -> Result<Stdio> {
        Ok(self.input.as_ref().map(File::open).transpose()?.map_or_else(Stdio::null, Stdio::from))
    }
}

pub(crate) fn median(times: &mut [Duration]) -> Duration {
    *times.select_nth_unstable(times.len() / 2).1
}

pub(crate) fn megabytes(kibibytes: &str) -> Result<f64> {
    Ok(kibibytes.trim().parse::<f64>()? * 1024.0 / 1e6)
}

/// The standard output of a command that must not fail.
pub(crate) fn succeed(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} failed: {stderr:.2000}").into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
