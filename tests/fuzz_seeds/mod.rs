//! The fuzz targets still compile, and hold on their seeds.

#[allow(unreachable_pub, reason = "it is another crate's root")]
#[path = "../../fuzz/src/lib.rs"]
mod targets;

use std::fs;
use std::path::Path;

fn replay(folder: &str, check: fn(&[u8])) {
    let seeds = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    for seed in seeds.unwrap().map(|entry| entry.unwrap().path()) {
        println!("{}", seed.display());
        check(&fs::read(seed).unwrap());
    }
}

#[test]
fn every_target_holds_on_its_seeds() {
    replay("fuzz/seeds/change", targets::change::check);
    replay("fuzz/seeds/front_matter", targets::front_matter::check);
    replay("fuzz/seeds/instructions", targets::instructions::check);
    replay("fuzz/seeds/lock", targets::lock::check);
    replay("fuzz/seeds/output", targets::output::check);
    replay("fuzz/seeds/patch", targets::patch::check);
    replay("fuzz/seeds/settings", targets::settings::check);
    replay("fuzz/seeds/shell", targets::shell::check);
    replay("fuzz/seeds/transcript", targets::transcript::check);
    for adapter in harness_adapters::runtimes::ALL {
        replay(&format!("tests/fixtures/{}/hooks", adapter.name()), targets::hook::check);
    }
}
