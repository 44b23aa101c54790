//! Turns a panic into an error, so that one faulty detector or policy does not end the process.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, Once};

/// Where the latest panic happened.
static PLACE: Mutex<String> = Mutex::new(String::new());

/// What panicked, and where. The panic's message is left out, since it may quote a payload.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Panic(String);

/// Runs `work`, which the error calls `what`. After the first call, no panic of this process is printed.
pub fn catch_panic<T>(what: &str, work: impl FnOnce() -> T) -> Result<T, Panic> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        panic::set_hook(Box::new(|panic| {
            if let (Ok(mut place), Some(location)) = (PLACE.lock(), panic.location()) {
                *place = format!(" at {}:{}", location.file(), location.line());
            }
        }));
    });
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| {
        let place = PLACE.lock().map(|place| place.clone()).unwrap_or_default();
        Panic(format!("{what} panicked{place}"))
    })
}

/// Runs `work`. The error is the message of its panic, which is printed as usual.
pub fn catch_message<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
    })
}

impl fmt::Display for Panic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
