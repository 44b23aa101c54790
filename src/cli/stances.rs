//! `harness stances`.

use std::collections::BTreeMap;

use harness_core::check::check_constraints;
use harness_core::compile::Compilation;
use harness_core::document::Spanned;
use harness_core::finding::{Findings, Lint, Span};
use harness_core::lock::Experiment;
use harness_core::posture::Posture;
use harness_core::render::Runtime;
use harness_core::resolve::{Choice, Personal, Stances, check_choice};
use harness_core::text::one_line;
use harness_project::Project;
use harness_project::state::session::{choose_next_stances, choose_stances};
use harness_project::user::loosening::loosened_stances;
use serde_json::{Map, Value as Json, json};

use super::project;
use super::report::{Failure, Outcome, Status, print, print_json, show_findings};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Choose a variant for the next session that starts in this project, and for no other. May be
    /// repeated
    #[arg(long, value_name = "STANCE=VARIANT", conflicts_with = "json")]
    set: Vec<String>,
    /// With `--set`, choose for this running session instead. `harness explain --json` shows the
    /// ids of sessions
    #[arg(long, value_name = "ID", requires = "set")]
    session: Option<String>,
}

pub(super) fn run(flags: &Flags) -> Outcome {
    // Outside a project there are still the defaults, the user and the session.
    let root = project::root_or_nowhere()?;
    let mut compilation = project::compile(&root, None)?;
    if let Ok(install) = harness_setup::user::Install::open() {
        install.add_stances(&mut compilation, crate::STOCK);
    }
    if !flags.set.is_empty() {
        return choose(flags, &compilation);
    }
    let (project, _) = Project::load(root.clone(), crate::STOCK, |_| true);
    let waiting = if project.only_tightens { loosened_stances(&project) } else { BTreeMap::new() };
    compilation.config.stances.retain(|(axis, _)| !waiting.contains_key(&axis.text));
    let mut findings = Findings::default();
    // A broken constraint is listed below, so that this command can help to mend it.
    let errors =
        compilation.findings.iter().filter(|it| it.is_error() && it.lint != Lint::BrokenConstraint);
    let personal = Personal::load(&mut findings);
    let stances =
        personal.resolve(&compilation.facts.stances, &compilation.config.stances, &mut findings);
    let unseen = Vec::from_iter(errors.filter(|it| findings.iter().all(|known| known != *it)));
    unseen.into_iter().for_each(|finding| findings.push(finding.clone()));
    show_findings(&root, &findings)?;

    let mut conflicts = Findings::default();
    check_constraints(&compilation.catalog, &stances, &mut conflicts);
    let conflicts: Vec<&str> = conflicts.iter().map(|conflict| conflict.message.as_str()).collect();
    if flags.json {
        print_json(&json!({
            "stances": to_json(&compilation, &stances),
            "conflicts": conflicts,
            "posture": Posture::of(&compilation.catalog, &stances),
        }));
    } else {
        show(&compilation, &stances);
        for line in waiting.values() {
            print(format_args!("not enforced until you run `harness trust`: {}", one_line(line)));
        }
        conflicts.iter().for_each(|conflict| print(format_args!("conflict: {conflict}")));
    }
    Ok(Status::Success)
}

/// Stores a choice of variants, for a session whose hooks do not inherit this terminal's
/// environment.
fn choose(flags: &Flags, compilation: &Compilation) -> Outcome {
    let mut chosen = BTreeMap::new();
    for choice in &flags.set {
        let malformed =
            || Failure::new(format!("`{choice}` is not a choice"), "write it as `autonomy=ask`");
        let (axis, variant) = choice.split_once('=').ok_or_else(malformed)?;
        let spanned = |text: &str| Spanned { text: text.to_owned(), span: Span::file("--set") };
        check_choice(&compilation.facts.stances, &spanned(axis), &spanned(variant))
            .map_err(|finding| Failure::new(finding.message, finding.help))?;
        chosen.insert(axis.to_owned(), variant.to_owned());
    }
    match &flags.session {
        Some(session) => choose_stances(session, chosen)?,
        None => choose_next_stances(&project::root()?, chosen)?,
    }
    print(if flags.session.is_some() {
        "chosen for that session, from its next prompt"
    } else {
        "chosen for the next session in this project"
    });
    Ok(Status::Success)
}

fn to_json(compilation: &Compilation, stances: &Stances) -> Map<String, Json> {
    let entry = |(axis, choice): (&str, &Choice)| {
        let stance = json!({
            "variant": choice.variant,
            "source": choice.layer,
            "chosen_in": choice.span.as_ref().map(|span| &*span.path),
            "variants": compilation.facts.stances.get(axis).map(|axis| &axis.variants),
            "behaviour": behaviour(compilation, axis, choice),
            "experiment": experiment(compilation, axis).map(|experiment| &experiment.id),
            "enforcement": enforcement(&compilation.runtimes, axis),
        });
        (axis.to_owned(), stance)
    };
    stances.iter().map(entry).collect()
}

fn show(compilation: &Compilation, stances: &Stances) {
    for (axis, choice) in stances.iter() {
        print(format_args!("{axis} = {} ({})", choice.variant, choice.layer));
        if let Some(Experiment { id, arms: [first, second], .. }) = experiment(compilation, axis) {
            print(format_args!(
                "    experiment `{id}` gives a new session `{first}` or `{second}` instead"
            ));
        }
        for line in behaviour(compilation, axis, choice).lines() {
            print(format_args!("    {line}"));
        }
        for (runtime, how) in enforcement(&compilation.runtimes, axis) {
            print(format_args!("    {runtime}: {how}"));
        }
        print("");
    }
}

fn experiment<'a>(compilation: &'a Compilation, axis: &str) -> Option<&'a Experiment> {
    compilation.facts.experiments.iter().find(|it| it.stance.as_deref() == Some(axis))
}

fn behaviour<'a>(compilation: &'a Compilation, axis: &str, choice: &Choice) -> &'a str {
    let variant =
        compilation.catalog.stance(axis).and_then(|stance| stance.variant(&choice.variant));
    variant.map_or("", |variant| variant.text.text())
}

fn enforcement<'a>(runtimes: &'a [Runtime], axis: &str) -> BTreeMap<&'a str, &'a str> {
    let how =
        |runtime: &'a Runtime| runtime.enforces.get(axis).map_or("prose only", String::as_str);
    runtimes.iter().map(|runtime| (runtime.name.as_str(), how(runtime))).collect()
}
