//! Runs a program so that neither it nor its children can outlast its time, or the hook.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use harness_core::model::Gate;

use crate::process_group::ProcessGroup;

const POLL: Duration = Duration::from_millis(2);
/// How long output may still arrive after the end. A daemon outside the group can hold it open for ever.
const GRACE: Duration = Duration::from_millis(250);
/// How much of the end of a gate's output is kept.
const KEPT_BYTES: usize = 256 << 10;

/// The gate's status and the end of its merged output; `None` if it timed out.
pub(super) fn run(gate: &Gate, root: &Path) -> io::Result<Option<(ExitStatus, String)>> {
    let (reader, writer) = io::pipe()?;
    let mut command = Command::new("bash");
    command.args(["-e", "-o", "pipefail", "-c", &gate.command]).current_dir(root);
    command.env_remove(crate::handover::VARIABLE).stdout(writer.try_clone()?).stderr(writer);
    let mut output = Vec::new();
    let status = supervise(command, reader, Instant::now() + gate.timeout, |chunk| {
        output.extend(chunk);
        if output.len() > 2 * KEPT_BYTES {
            output.drain(..KEPT_BYTES);
        }
    })?;
    Ok(status.map(|status| (status, String::from_utf8_lossy(&output).into_owned())))
}

/// The whole standard output of a command that succeeds in time.
pub(super) fn output(mut command: Command, deadline: Instant) -> Option<Vec<u8>> {
    let (reader, writer) = io::pipe().ok()?;
    command.stdout(writer).stderr(Stdio::null());
    let mut output = Vec::new();
    let status = supervise(command, reader, deadline, |chunk| output.extend(chunk)).ok()??;
    status.success().then_some(output)
}

fn supervise(
    mut command: Command,
    reader: io::PipeReader,
    deadline: Instant,
    mut receive: impl FnMut(Vec<u8>),
) -> io::Result<Option<ExitStatus>> {
    let chunks = read_in_background(reader)?;
    command.stdin(Stdio::null());
    let mut group = ProcessGroup::spawn(command)?;
    let mut status = None;
    while status.is_none() && Instant::now() < deadline {
        match chunks.recv_timeout(POLL) {
            Ok(chunk) => receive(chunk),
            Err(mpsc::RecvTimeoutError::Disconnected) => thread::sleep(POLL),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
        }
        status = group.child.try_wait()?;
    }
    drop(group);
    let end = Instant::now() + GRACE;
    while let Some(left) = end.checked_duration_since(Instant::now())
        && let Ok(chunk) = chunks.recv_timeout(left)
    {
        receive(chunk);
    }
    Ok(status)
}

fn read_in_background(mut reader: io::PipeReader) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::sync_channel(16);
    thread::Builder::new().spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = reader.read(&mut buffer)
            && sender.send(buffer[..length].to_vec()).is_ok()
        {}
    })?;
    Ok(receiver)
}
