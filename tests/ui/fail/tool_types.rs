use harness::tools::{Context, Error, Execution};

/// Reads.
#[harness::tool]
fn read_that_writes(_: (), context: &Context) -> Result<u64, Error> {
    context.execute("DELETE FROM ticket", ())
}

/// Reads.
#[harness::tool]
fn read_that_wants_an_execution(_: (), _: &Execution) -> Result<(), Error> {
    Ok(())
}

fn main() {}
