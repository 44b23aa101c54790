//! Where blocking work runs. Tools and the database block, and may start async runtimes of their own.

use rmcp::ErrorData;
use tokio::sync::{mpsc, oneshot};

pub(super) struct Job {
    pub(super) start: Start,
    pub(super) work: Box<dyn FnOnce() + Send>,
}

/// When a queued job begins, once it is its turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    AtOnce,
    /// When every message that has arrived is read, since one of them may cancel it.
    AfterInput,
}

#[derive(Clone)]
pub(super) enum Worker {
    /// On tokio's pool, many at once.
    Pool,
    /// One at a time, on the thread that receives from the channel.
    Queue(mpsc::UnboundedSender<Job>),
}

impl Worker {
    pub(super) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        self.run_from(Start::AtOnce, work).await
    }

    pub(super) async fn run_from<T: Send + 'static>(
        &self,
        start: Start,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let (sender, outcome) = oneshot::channel();
        let job = move || drop(sender.send(work()));
        match self {
            Worker::Pool => drop(tokio::task::spawn_blocking(job)),
            Worker::Queue(queue) => drop(queue.send(Job { start, work: Box::new(job) })),
        }
        outcome.await.map_err(|_| ErrorData::internal_error("the call was cut short", None))
    }
}
