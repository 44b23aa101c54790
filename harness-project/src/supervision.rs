//! Runs a child process, streams its output, and kills it when its owner is done with it.
//!
//! Nothing here waits for a program without a bound, and nothing keeps more of its output than was asked for.

use std::io::{self, PipeReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{mem, thread};

use harness_core::text::decode_utf8_lossy;

/// The longest that [`Process::poll`] waits. Output, and the end of output, interrupt the wait.
const POLL: Duration = Duration::from_millis(5);
/// How many times output is polled after the exit. A daemon outside the group can hold the pipe open for ever.
const POLLS_AFTER_EXIT: u32 = 100;
/// How long after closing its output a program is expected to exit.
const EXIT_DELAY: Duration = Duration::from_millis(1);
const CHUNK_BYTES: usize = 64 << 10;
const MOST_UNREAD_CHUNKS: usize = 16;
const LONGEST_LINE: usize = 1 << 20;

/// The whole standard output of a command that succeeds in time.
pub fn output(mut command: Command, deadline: Instant) -> Option<Vec<u8>> {
    command.stdin(Stdio::null()).stderr(Stdio::null());
    let mut process = Process::start(command).ok()?;
    let (status, output) = process.collect(usize::MAX, || Instant::now() >= deadline).ok()??;
    status.success().then_some(output)
}

/// A running program, which is killed on drop.
///
/// Its standard output is always captured. Set its input and its standard error on the [`Command`]: a
/// piped input is for [`send`](Process::send), and piped errors are for [`last_line`](Process::last_line).
#[derive(Debug)]
pub struct Process {
    child: Child,
    /// Leads the process group, and kills it once its own input closes.
    watchdog: Option<Child>,
    chunks: Receiver<(Stream, Vec<u8>)>,
    /// The latest bytes of both streams.
    tail: Vec<u8>,
    /// Output that [`Process::poll_line`] has not returned yet.
    unread: Vec<u8>,
    closed_at: Option<Instant>,
    polls_after_exit: u32,
}

/// What a program did next.
#[derive(Debug)]
pub enum Activity {
    /// It wrote this to its standard output.
    Output(Vec<u8>),
    /// Nothing yet.
    Quiet,
    /// It has exited, and all its output has been returned.
    Ended(ExitStatus),
}

#[derive(Debug, Clone, Copy)]
enum Stream {
    Output,
    Error,
}

impl Process {
    /// Starts the program in a process group of its own, on Unix.
    ///
    /// The whole group is killed when the program exits, on drop, and even if this process is killed.
    pub fn start(mut command: Command) -> io::Result<Process> {
        let (output, watchdog) = (pipe_output(&mut command)?, start_watchdog(&mut command)?);
        Process::spawn(command, output, watchdog)
    }

    /// As [`Process::start`], with standard error merged into the output.
    pub fn start_merged(mut command: Command) -> io::Result<Process> {
        let (output, writer) = io::pipe()?;
        command.stdout(writer.try_clone()?).stderr(writer);
        let watchdog = start_watchdog(&mut command)?;
        Process::spawn(command, output, watchdog)
    }

    /// Starts the program in this process's group. That saves a process, but its children are not killed.
    pub fn start_ungrouped(mut command: Command) -> io::Result<Process> {
        let output = pipe_output(&mut command)?;
        Process::spawn(command, output, None)
    }

    /// Takes the command, so that this process's copy of the pipe's writing end is closed.
    fn spawn(
        mut command: Command,
        output: PipeReader,
        mut watchdog: Option<Child>,
    ) -> io::Result<Process> {
        let child = command.spawn().inspect_err(|_| drop(watchdog.as_mut().map(Child::wait)))?;
        let (sender, chunks) = mpsc::sync_channel(MOST_UNREAD_CHUNKS);
        let mut process = Process {
            child,
            watchdog,
            chunks,
            tail: Vec::new(),
            unread: Vec::new(),
            closed_at: None,
            polls_after_exit: 0,
        };
        if let Some(errors) = process.child.stderr.take() {
            forward(errors, Stream::Error, sender.clone())?;
        }
        forward(output, Stream::Output, sender).map(|()| process)
    }

    /// Writes a short message and a line break. Errors are ignored, since a program may stop reading.
    pub fn send(&mut self, message: impl std::fmt::Display) {
        if let Some(input) = &mut self.child.stdin {
            let _ = input.write_all(format!("{message}\n").as_bytes());
        }
    }

    /// Writes the rest of the input, of any size, in the background, and then closes it.
    pub fn send_and_close(&mut self, bytes: Vec<u8>) -> io::Result<()> {
        let Some(mut input) = self.child.stdin.take() else { return Ok(()) };
        thread::Builder::new().spawn(move || input.write_all(&bytes)).map(drop)
    }

    /// Closes the program's input.
    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// Waits a few milliseconds at most for more output, or for the exit.
    pub fn poll(&mut self) -> io::Result<Activity> {
        let status = self.child.try_wait()?;
        if let Some(status) = status {
            // Processes that it left running would hold the output pipe open.
            self.kill_group();
            self.polls_after_exit += 1;
            if self.polls_after_exit > POLLS_AFTER_EXIT {
                return Ok(Activity::Ended(status));
            }
        }
        match (self.chunks.recv_timeout(POLL), status) {
            (Ok((stream, chunk)), _) => {
                self.tail.drain(..self.tail.len().saturating_sub(CHUNK_BYTES));
                self.tail.extend(&chunk);
                if let Stream::Output = stream {
                    return Ok(Activity::Output(chunk));
                }
            }
            (Err(RecvTimeoutError::Timeout), _) => {}
            (Err(RecvTimeoutError::Disconnected), Some(status)) => {
                return Ok(Activity::Ended(status));
            }
            // The exit usually follows within microseconds, and a sleep here would delay the hook.
            (Err(RecvTimeoutError::Disconnected), None) => {
                let is_exiting =
                    self.closed_at.get_or_insert_with(Instant::now).elapsed() < EXIT_DELAY;
                if is_exiting { thread::yield_now() } else { thread::sleep(POLL) }
            }
        }
        Ok(Activity::Quiet)
    }

    /// As [`Process::poll`], but each output is one line. A line over 1 MiB comes in pieces.
    pub fn poll_line(&mut self) -> io::Result<Activity> {
        if let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
            return Ok(Activity::Output(self.unread.drain(..=end).collect()));
        }
        if self.unread.len() < LONGEST_LINE {
            match self.poll()? {
                Activity::Output(chunk) => {
                    self.unread.extend(chunk);
                    return Ok(Activity::Quiet);
                }
                Activity::Ended(_) if !self.unread.is_empty() => {}
                other => return Ok(other),
            }
        }
        Ok(Activity::Output(mem::take(&mut self.unread)))
    }

    /// Closes the input, and passes the output to `receive` until the program ends.
    ///
    /// Returns `None` if `is_cancelled` becomes true while it is still running.
    pub fn finish(
        &mut self,
        is_cancelled: impl Fn() -> bool,
        mut receive: impl FnMut(&[u8]),
    ) -> io::Result<Option<ExitStatus>> {
        self.close_input();
        while self.polls_after_exit > 0 || !is_cancelled() {
            match self.poll()? {
                Activity::Output(chunk) => receive(&chunk),
                Activity::Quiet => {}
                Activity::Ended(status) => return Ok(Some(status)),
            }
        }
        Ok(None)
    }

    /// As [`Process::finish`], and also returns the first `limit` bytes of the output.
    pub fn collect(
        &mut self,
        limit: usize,
        is_cancelled: impl Fn() -> bool,
    ) -> io::Result<Option<(ExitStatus, Vec<u8>)>> {
        let mut output = Vec::new();
        let keep = |chunk: &[u8]| output.extend(&chunk[..chunk.len().min(limit - output.len())]);
        Ok(self.finish(is_cancelled, keep)?.map(|status| (status, output)))
    }

    /// The last line that is not blank, on either stream. It often says why the program failed.
    pub fn last_line(&self) -> Option<String> {
        let text = decode_utf8_lossy(&self.tail);
        text.trim_end().lines().next_back().map(|line| line.trim().to_owned())
    }

    /// `problem`, followed by the [last line](Process::last_line) if there is one.
    pub fn explain(&self, problem: &str) -> String {
        let with_line = |line| format!("{problem}; it last printed: {line}");
        self.last_line().map_or_else(|| problem.to_owned(), with_line)
    }

    fn kill_group(&mut self) {
        // `wait` first closes the watchdog's input, which makes it kill the group.
        let _ = self.watchdog.take().map(|mut watchdog| watchdog.wait());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill_group();
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn pipe_output(command: &mut Command) -> io::Result<PipeReader> {
    let (reader, writer) = io::pipe()?;
    command.stdout(writer);
    Ok(reader)
}

/// The thread is never joined, since a daemon that left the group can hold the pipe open.
fn forward(
    mut pipe: impl Read + Send + 'static,
    stream: Stream,
    chunks: SyncSender<(Stream, Vec<u8>)>,
) -> io::Result<()> {
    let copy = move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        while let Ok(length @ 1..) = pipe.read(&mut buffer)
            && chunks.send((stream, buffer[..length].to_vec())).is_ok()
        {}
    };
    thread::Builder::new().spawn(copy).map(drop)
}

/// Starts a shell that leads a new process group, and makes `command` join that group.
#[cfg(unix)]
fn start_watchdog(command: &mut Command) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;

    let mut watchdog = Command::new("/bin/sh");
    watchdog.args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"]).env_clear();
    watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let watchdog = watchdog.process_group(0).spawn()?;
    command.process_group(watchdog.id().cast_signed());
    Ok(Some(watchdog))
}

#[cfg(not(unix))]
fn start_watchdog(_: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]).stdin(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[test]
    fn input_and_output_larger_than_a_pipe_pass_whole_up_to_the_limit() -> io::Result<()> {
        for (limit, kept) in [(usize::MAX, 3 << 20), (10, 10)] {
            let mut process = Process::start_ungrouped(shell("cat; exit 3"))?;
            process.send_and_close(vec![b'a'; 3 << 20])?;
            let ended = process.collect(limit, || false)?;
            assert_eq!(ended.map(|(status, it)| (status.code(), it.len())), Some((Some(3), kept)));
        }
        Ok(())
    }

    #[test]
    fn lines_come_one_at_a_time_and_errors_only_explain() -> io::Result<()> {
        let mut process = Process::start(shell(r#"read -r line; printf '%s\nb\nc' "$line""#))?;
        process.send("a");
        let mut lines = Vec::new();
        while let activity @ (Activity::Output(_) | Activity::Quiet) = process.poll_line()? {
            if let Activity::Output(line) = activity {
                lines.push(line);
            }
        }
        assert_eq!(lines, [&b"a\n"[..], b"b\n", b"c"]);

        let mut process = Process::start(shell(r"printf 'first\nlast\n\n' >&2"))?;
        assert_eq!(process.collect(10, || false)?.map(|(_, output)| output), Some(Vec::new()));
        assert_eq!(process.explain("failed"), "failed; it last printed: last");
        Ok(())
    }

    #[test]
    fn a_cancelled_program_is_killed_with_its_children() -> io::Result<()> {
        let (mut reader, writer) = io::pipe()?;
        let mut command = shell("sleep 600 & echo started; wait");
        command.stderr(writer);
        let (mut process, has_started) = (Process::start(command)?, std::cell::Cell::new(false));
        assert_eq!(process.finish(|| has_started.get(), |_| has_started.set(true))?, None);
        drop(process);
        // The pipe ends only when the child that inherited it is gone.
        assert_eq!(reader.read(&mut [0])?, 0);
        Ok(())
    }
}
