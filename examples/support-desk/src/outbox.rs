//! Mail, as files in a folder: the desk's one effect outside its database.

use std::path::PathBuf;
use std::{env, fs};

use harness::tools::Error;

/// Leaves one message under `SUPPORT_DESK_OUTBOX`. The same key never makes a second.
pub fn send(idempotency_key: &str, to: &str, subject: &str) -> Result<(), Error> {
    let default = || env::temp_dir().join("support-desk-outbox");
    let folder = env::var_os("SUPPORT_DESK_OUTBOX").map_or_else(default, PathBuf::from);
    fs::create_dir_all(&folder)?;
    let message = format!("To: {to}\r\nSubject: {subject}\r\n\r\n");
    Ok(fs::write(folder.join(format!("{idempotency_key}.eml")), message)?)
}
