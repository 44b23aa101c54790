//! `harness validity`: each detector's precision and recall on a labelled corpus.

use std::path::PathBuf;

use harness_core::finding::Findings;
use harness_core::text::one_line;
use harness_hook::Installation;
use harness_measure::validity::{Binding, Corpus, Mistake, Score, score};
use serde_json::{Value as Json, json};

use super::project;
use super::report::{
    Failure, Outcome, Status, counted, print, print_json, print_table, show_findings,
};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// The folder with `labels.yaml` and `sessions/`
    corpus: PathBuf,
    /// The precision and the recall that every labelled detector must reach
    #[arg(long, value_name = "SHARE", default_value_t = 0.9, value_parser = share)]
    floor: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(flags: &Flags, installation: Installation) -> Outcome {
    let root = project::root_or_nowhere()?;
    let compilation = project::compile_draft(&root)?;
    // Status 1 is kept for a score under the floor.
    let check = |folder, findings: &Findings| {
        show_findings(folder, findings).map_err(|_| Failure::Reported(Status::Conflict))
    };
    let findings = &mut Findings::default();
    let corpus = Corpus::read(&flags.corpus, findings);
    check(&flags.corpus, findings)?;
    let mut bindings = Binding::all(&corpus, &root, &compilation, findings);
    check(&root, findings)?;
    for rulebook in bindings.iter_mut().flat_map(Binding::rulebooks) {
        project::connect(rulebook, &compilation, installation, false)
            .map_err(project::cannot_connect)?;
    }
    let scores = score(&corpus, &bindings, findings);
    check(&flags.corpus, findings)?;

    let passes = scores.iter().all(|score| score.reaches(flags.floor));
    if flags.json {
        let detectors = Vec::from_iter(scores.iter().map(|score| to_json(score, flags.floor)));
        print_json(&json!({ "floor": flags.floor, "passes": passes, "detectors": detectors }));
    } else {
        show(&scores, flags.floor);
    }
    Ok(if passes { Status::Success } else { Status::Findings })
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("use a number from 0 to 1")
}

fn to_json(score: &Score, floor: f64) -> Json {
    json!({
        "id": score.id,
        "scored_by": score.detectors,
        "followed_by": score.followed_by,
        "tp": score.true_hits,
        "fp": score.false_hits.len(),
        "fn": score.misses.len(),
        "near": score.near,
        "precision": score.precision(),
        "recall": score.recall(),
        "passes": score.reaches(floor),
        "false_hits": score.false_hits,
        "misses": score.misses,
    })
}

fn show(scores: &[Score], floor: f64) {
    let header = ["ID", "TP", "FP", "FN", "NEAR", "PRECISION", "RECALL", "SCORED BY"];
    print_table(header, scores.iter().map(row));
    print("");
    for score in scores.iter().filter(|score| !score.detectors.is_empty()) {
        for (what, mistakes) in [("false hit", &score.false_hits), ("miss", &score.misses)] {
            for Mistake { session, at } in mistakes {
                print(one_line(&format!("{}: {what} in {session} at {at}", score.id)));
            }
        }
    }
    if scores.iter().any(|score| score.detectors.is_empty()) {
        print(
            "help: for an id with no detector, add one of that name, or name one in `validity.toml`",
        );
    }
    let under =
        Vec::from_iter(scores.iter().filter(|it| !it.reaches(floor)).map(|it| one_line(&it.id)));
    let all = counted(scores.len(), "id");
    match under.len() {
        0 => print(format_args!("{all}, none under the floor of {floor}")),
        count => {
            print(format_args!("{all}, {count} under the floor of {floor}: {}", under.join(", ")))
        }
    }
}

fn row(score: &Score) -> [String; 8] {
    let scored_by = match [&score.detectors, &score.followed_by].map(|ids| ids.join(" or ")) {
        [first, _] if first.is_empty() => "no detector".to_owned(),
        [first, later] if later.is_empty() => first,
        [first, later] => format!("{first}, followed by {later}"),
    };
    // Never round an imperfect score up to 1.00.
    let shown = |share: f64| format!("{:.2}", if share < 1.0 { share.min(0.99) } else { share });
    [
        score.id.clone(),
        score.true_hits.to_string(),
        score.false_hits.len().to_string(),
        score.misses.len().to_string(),
        score.near.to_string(),
        shown(score.precision()),
        shown(score.recall()),
        scored_by,
    ]
}
