//! Embeds the stock catalog and templates, projects them into `generated/`, and links for a quick start.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use harness_core::finding::Findings;
use harness_core::source::read_folder;

fn main() -> Result<(), Box<dyn Error>> {
    link_for_a_quick_start();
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

/// Most of a hook's time is the loading of the stock binary. None of this reaches a consumer's binary.
fn link_for_a_quick_start() {
    let setting = |name| env::var(name).unwrap_or_default();
    let target = setting("TARGET");
    if setting("PROFILE") != "release"
        || !target.ends_with("-linux-gnu")
        || target != setting("HOST")
        // Another linker may link for another system, as `packaging/build` does for an older glibc.
        || !setting("RUSTC_LINKER").is_empty()
    {
        return;
    }
    // With the unwinder linked in, there is one shared library less to load.
    println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    // An older loader cannot read packed relocations.
    if glibc_minor_version().is_some_and(|minor| minor >= 36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_minor_version() -> Option<u32> {
    let printed = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    harness_core::text::decode(&printed)?.trim().split('.').nth(1)?.parse().ok()
}
