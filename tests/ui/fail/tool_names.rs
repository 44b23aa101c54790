use harness::tools::{Context, Error};

/// The help articles.
#[harness::context(kind = "knowledge", pii = "none")]
struct KnowledgeBase;

/// Searches the articles.
#[harness::tool(context = ["knowlege-base"])]
fn kb_search(_: (), _: &Context) -> Result<(), Error> {
    Ok(())
}

/// Search first.
#[harness::skill(description = "Answers questions.", tools = ["kb_serach"])]
struct HowTo;

fn main() {}
