use harness::tools::{Context, Error, Execution, Preview};

struct Close;

/// Closes.
#[harness::tool(approval = "auto")]
impl Close {
    fn preview(&self, _: &Context) -> Result<Preview, Error> {
        Ok(Preview::new("Close"))
    }

    fn execute(&self, _: &Execution) -> Result<(), Error> {
        Ok(())
    }
}

/// Reads.
#[harness::tool(approval = "confirm")]
fn read_with_approval(_: (), _: &Context) -> Result<(), Error> {
    Ok(())
}

struct WithoutPreview;

/// Writes.
#[harness::tool]
impl WithoutPreview {
    fn execute(&self, _: &Execution) -> Result<(), Error> {
        Ok(())
    }
}

struct MisspeltExecute;

/// Writes.
#[harness::tool]
impl MisspeltExecute {
    fn preview(&self, _: &Context) -> Result<Preview, Error> {
        Ok(Preview::new("Write"))
    }

    fn exectue(&self, _: &Execution) -> Result<(), Error> {
        Ok(())
    }
}

/// Reads.
#[harness::tool(risk = "hihg")]
fn unknown_risk(_: (), _: &Context) -> Result<(), Error> {
    Ok(())
}

#[harness::tool]
fn undocumented(_: (), _: &Context) -> Result<(), Error> {
    Ok(())
}

/// Reads.
#[harness::tool]
async fn asynchronous(_: (), _: &Context<'_>) -> Result<(), Error> {
    Ok(())
}

/// Reads.
#[harness::tool]
fn proposal_status(_: (), _: &Context) -> Result<(), Error> {
    Ok(())
}

/// Articles.
#[harness::context(kind = "knowledge")]
struct WithoutPii;

#[harness::database(migration = [""])]
struct MisspeltMigrations;

fn main() {}
