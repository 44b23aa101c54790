//! The page on git includes. A folder stands in for its server.

use crate::manual::reader::Reader;
use crate::support::NO_FORCE_PUSH;

pub(super) fn sharing(reader: &mut Reader) {
    let home = reader.sandbox().home.display().to_string();
    let settings = format!("[url \"{home}/\"]\ninsteadOf = https://example.com/acme/\n");
    reader.write("../home/.gitconfig", settings).write("../home/.claude/settings.json", "{}");
    let rule = "../home/house-rules.git/primitives/rules/no-force-push.toml";
    let git = |reader: &Reader, commands: &[&str]| {
        for command in commands {
            reader.sandbox().git(&format!("-C ../home/house-rules.git {command}"));
        }
    };
    reader.write(rule, NO_FORCE_PUSH.replace("deny", "warn"));
    git(reader, &["init -b main", "add .", "commit -m one", "tag v1"]);
    reader.follow_one();
    reader.write(rule, NO_FORCE_PUSH);
    reader.write("../home/house-rules.git/primitives/mcp/wiki.toml", "command = 'wiki-mcp'");
    git(reader, &["add .", "commit -m two"]);
}
