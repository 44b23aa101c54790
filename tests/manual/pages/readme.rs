//! The README's story, run in a new repository. Its picture is drawn from what the commands printed.
//!
//! To draw it again, run `UPDATE_EXPECT=1 cargo test --workspace --test integration manual::pages::readme`.

use std::{env, fs};

use crate::manual::reader::Reader;
use crate::manual::{in_repository, picture};

const CART: &str = "export function show(total: number) {\n}\n";

pub(super) fn readme(reader: &mut Reader) {
    reader.write("AGENTS.md", "Never use `console.log`.\n").write("src/cart.ts", CART);
    reader.sandbox().git("init -q -b main").git("add -A").git("commit -qm start");
    // The story starts without what the first screen's commands wrote.
    reader.follow_to("cat AGENTS.md").sandbox().git("clean -qdf");

    let (instructions, drafting) = (reader.record(0), reader.record(0));
    reader.sandbox().git("add -A").git("commit -qm enforce").git("switch -qc cart");

    let with_logging = CART.replace('}', "  console.log(total);\n}");
    let reply = reader.sandbox().before_write("src/cart.ts", &with_logging).decides("deny").json();
    let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    reader.shows(reason);

    reader.write("src/cart.ts", with_logging).sandbox().git("commit -qam log");
    let check = reader.record(1);

    let drawn = picture::of_terminal(&format!(
        "# 1. A line of AGENTS.md becomes a rule.\n{instructions}{drafting}\n\
         # 2. Claude Code tries to write console.log(total). The hook denies the call, and tells it:\n{reason}\n\n\
         # 3. A teammate commits the same line by hand. The pull request fails.\n{check}"
    ));
    let path = in_repository("docs/story.svg");
    if env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(&path, &drawn).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == drawn;
    assert!(is_current, "docs/story.svg is stale; run this test with UPDATE_EXPECT=1");
}
