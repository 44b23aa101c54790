//! Embeds the stock catalog and templates, projects them into `generated/`, and links for a quick start.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use harness_core::finding::Findings;
use harness_core::source::read_folder;

fn main() -> Result<(), Box<dyn Error>> {
    link_at_a_fixed_address();
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    // Here the stock files are the project's own, so the build step also reports any that cannot be read.
    harness_core::cargo::build(&[], &root);

    let mut table = String::from("&[\n");
    for file in ["primitives", "templates"]
        .into_iter()
        .flat_map(|folder| read_folder(&root, folder, &mut Findings::default()))
    {
        let (path, on_disk, is_executable) =
            (&file.path, root.join(&*file.path), file.is_executable);
        writeln!(
            table,
            "SourceFile::embedded({path:?}, include_bytes!({on_disk:?}), {is_executable}),"
        )?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("stock.rs"), table + "]")?)
}

/// Or the loader would rewrite every table of pointers before every hook. This reaches no consumer's
/// binary; `docs/performance.md` says what it gives up.
fn link_at_a_fixed_address() {
    let setting = |name| env::var(name).unwrap_or_default();
    let is_chosen = setting("CARGO_ENCODED_RUSTFLAGS").contains("relocation-model")
        || setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if setting("TARGET").ends_with("-linux-gnu") && !is_chosen {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
