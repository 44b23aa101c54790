//! What a real build makes of tools, in a crate that does not compile the `tools` feature.

use crate::bench::Bench;

const SEARCH: &str = "/// Searches.\n#[harness::tool(context = [\"articles\"])]\n\
                      fn kb_search(_: (), _: &()) -> Result<(), ()> { Ok(()) }\n";
const ARTICLES: &str = "description = \"Help.\"\nkind = \"knowledge\"\npii = \"none\"\n";
const SKILL: &str = "description = \"Answers.\"\ntools = [\"kb_search\"]\ntext = \"Search.\"\n";

#[test]
fn a_misspelt_name_or_a_missing_feature_fails_the_build_at_its_line() {
    let bench = Bench::consumer("tooling", &SEARCH.replace("articles", "artciles"));
    bench.write("primitives/context/articles.toml", ARTICLES);
    bench.write("primitives/skills/how-to.toml", SKILL);
    let build = bench.cargo("build");
    build.expect(101).says("error: [unknown-context]").says("--> src/lib.rs:2:28");
    build.says("did you mean `articles`?");
    assert!(!bench.has("harness.lock"));

    bench.write("src/lib.rs", SEARCH);
    bench.replace("primitives/skills/how-to.toml", "kb_s", "kb_z");
    let build = bench.cargo("build");
    build.expect(101).says("primitives/skills/how-to.toml:2:10: [unknown-tool]");
    build.says("did you mean `kb_search`?");

    bench.remove("primitives/skills");
    let build = bench.cargo("build");
    build.expect(101).says("warning: tooling@0.1.0: src/lib.rs:3:4: [tool-without-skill]");
    build.says("needs the `tools` feature");
}
