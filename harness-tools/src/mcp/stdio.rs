//! MCP on the standard streams, for one caller, on one thread.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rmcp::service::{RxJsonRpcMessage, ServerInitializeError, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::handler::Handler;
use super::worker::{Start, Worker};
use super::{LARGEST_MESSAGE, streams};
use crate::registry::{Caller, Gateway};

/// Turns of the runtime in which a message that has arrived is certain to be read.
const TURNS_TO_READ: usize = 4;

/// Serves until standard input ends and all that it held is answered.
pub fn serve_stdio(gateway: Gateway, caller: Caller) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (queue, mut jobs) = mpsc::unbounded_channel();
    let handler = Handler { gateway, worker: Worker::Queue(queue), caller: Some(caller) };
    let has_read = Arc::new(AtomicBool::default());
    let mut session = runtime.spawn(session(handler, has_read.clone()));
    // Each job runs on this thread, between two calls to `block_on`. Blocking code must run outside the
    // runtime, and waking another thread would take longer than most reads do.
    let ended = loop {
        let next = runtime.block_on(async {
            tokio::select! {
                Some(job) = jobs.recv() => Ok(job),
                ended = &mut session => Err(ended),
            }
        });
        match next {
            Ok(job) => {
                if job.start == Start::AfterInput {
                    runtime.block_on(catch_up(&has_read));
                }
                (job.work)();
            }
            Err(ended) => break ended,
        }
    };
    runtime.shutdown_background();
    ended?
}

/// Lets the session run until it finds no further message. Nothing was read while the last job ran.
async fn catch_up(has_read: &AtomicBool) {
    loop {
        for _ in 0..TURNS_TO_READ {
            tokio::task::yield_now().await;
        }
        if !has_read.swap(false, Ordering::Relaxed) {
            return;
        }
    }
}

async fn session(handler: Handler, has_read: Arc<AtomicBool>) -> io::Result<()> {
    let (input, output) = streams::take()?;
    // The SDK would drop a last message that no newline ends.
    let input = input.chain(&b"\n"[..]);
    let stop = CancellationToken::new();
    let transport = DrainingTransport {
        inner: AsyncRwTransport::new(input, output).with_max_line_length(LARGEST_MESSAGE),
        worker: handler.worker.clone(),
        stop: stop.clone(),
        has_read,
    };
    match handler.serve_with_ct(transport, stop).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => {
            Ok(())
        }
        Err(error) => Err(io::Error::other(error)),
    }
}

/// Holds back the end of input until every call has run: the SDK would wait only five seconds.
struct DrainingTransport<T> {
    inner: T,
    worker: Worker,
    /// Ends subscriptions, which have no last answer to wait for.
    stop: CancellationToken,
    /// Set by each message.
    has_read: Arc<AtomicBool>,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for DrainingTransport<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let message = self.inner.receive().await;
        if message.is_none() {
            tokio::task::yield_now().await;
            let _ = self.worker.run(|| ()).await;
            self.stop.cancel();
        } else {
            self.has_read.store(true, Ordering::Relaxed);
        }
        message
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.inner.close().await
    }
}
