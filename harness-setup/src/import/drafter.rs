//! Turns the originals into primitives: one for each text, aimed at the runtimes that had it.

use std::collections::BTreeSet;

use harness_core::model::{Key, Kind};
use harness_core::parse::is_id;
use serde_json::{Value as Json, json};

use super::draft::{Draft, is_long, is_reserved, slug};
use super::offers;
use super::original::{Named, Native, Original, Scope, digests};
use super::passages::{Line, passages, title};
use super::project::Project;
use super::report::Report;
use super::sources::{Holds, Runtimes, SOURCES};

const OPT_OUT: &str = "unreviewed: imported, and nobody has yet asked whether a detector can exist";
/// Leaves room to put a rule between two others.
const ORDER_STEP: i64 = 10;
/// More sections in a row stay one text, which is easier to review and to read than its pieces.
const MOST_SECTIONS: usize = 6;

/// The part of a section that the same runtimes read.
struct Piece<'a> {
    scope: &'a Scope,
    lines: &'a [Line<'a>],
    title: Option<&'a str>,
    text: String,
    detectors: Vec<&'static str>,
}

struct Drafter<'a> {
    originals: &'a [Original],
    project: &'a Project,
    in_force: &'a Runtimes,
    drafts: Vec<Draft>,
    taken: BTreeSet<Key>,
}

pub(super) fn draft(
    originals: &[Original],
    project: &Project,
    in_force: &Runtimes,
    report: &mut Report,
) -> Vec<Draft> {
    let mut drafter =
        Drafter { originals, project, in_force, drafts: Vec::new(), taken: BTreeSet::new() };
    let mut passages = passages(originals, report);
    // Scoped rules get their ids first: the id is the file's name, which other texts may refer to.
    passages.sort_by_key(|passage| passage.scope.paths.is_empty());
    for passage in &mut passages {
        passage.lines.retain(|line| !line.readers.is_disjoint(in_force));
    }
    let has_same_readers =
        |line: &Line, next: &Line| &line.readers & in_force == &next.readers & in_force;
    let pieces = Vec::from_iter(passages.iter().flat_map(|passage| {
        passage.lines.chunk_by(has_same_readers).map(move |lines| {
            let text = String::from_iter(lines.iter().map(|line| line.block.text.as_str()));
            let (title, detectors) =
                (title(lines).or(title(&passage.lines)), offers::detectors(&text));
            Piece { scope: passage.scope, lines, title, text, detectors }
        })
    }));
    let runs = pieces.chunk_by(|piece, next| {
        (piece.scope, piece.lines[0].file) == (next.scope, next.lines[0].file)
            && has_same_readers(&piece.lines[0], &next.lines[0])
            && piece.detectors.is_empty()
            && next.detectors.is_empty()
    });
    let mut order = project.last_order();
    for run in runs {
        // The author of a rule file has already cut the text by topic.
        let is_rule_file =
            SOURCES.of(run[0].lines[0].file).is_some_and(|it| it.holds == Holds::Rules);
        let stays_whole = is_rule_file || run.len() > MOST_SECTIONS;
        for pieces in run.chunks(if stays_whole { run.len() } else { 1 }) {
            order += if pieces[0].scope.paths.is_empty() { ORDER_STEP } else { 0 };
            drafter.rule(pieces, order);
        }
    }
    for copies in group(originals, report) {
        drafter.named(&copies);
    }
    drafter.drafts
}

/// The roles, skills, workflows and servers, each with its identical copies.
fn group<'a>(originals: &'a [Original], report: &mut Report) -> Vec<Vec<(usize, &'a Named)>> {
    let mut groups: Vec<Vec<(usize, &Named)>> = Vec::new();
    for (index, named) in
        originals.iter().enumerate().filter_map(|(at, it)| Some((at, it.named()?)))
    {
        let is_namesake = |other: &Named| other.kind == named.kind && other.name == named.name;
        let is_copy = |group: &&mut Vec<(usize, &Named)>| {
            is_namesake(group[0].1)
                && is_same(group[0].1, named)
                && !group
                    .iter()
                    .any(|(at, _)| clash(named.kind, &originals[*at], &originals[index]))
        };
        match groups.iter_mut().find(is_copy) {
            Some(group) => group.push((index, named)),
            None => {
                if let Some(group) = groups.iter().find(|group| is_namesake(group[0].1)) {
                    report.differ(&originals[group[0].0].label(), &originals[index].label(), None);
                }
                groups.push(vec![(index, named)]);
            }
        }
    }
    groups
}

fn is_same(left: &Named, right: &Named) -> bool {
    left.keys == right.keys && digests(&left.files) == digests(&right.files)
}

/// Whether two copies have different native keys, and would have to share a generated file.
fn clash(kind: Kind, left: &Original, right: &Original) -> bool {
    let (Some(one), Some(other)) = (&left.source.owner, &right.source.owner) else { return false };
    let share_a_file = match kind {
        Kind::Mcp => false,
        Kind::Role => one == other,
        _ => one == other || SOURCES.share_skills(one, other),
    };
    share_a_file && left.native.get(one) != right.native.get(other)
}

impl Drafter<'_> {
    fn rule(&mut self, pieces: &[Piece], order: i64) {
        let Piece { scope, title, detectors, .. } = &pieces[0];
        let lines = Vec::from_iter(pieces.iter().flat_map(|piece| piece.lines));
        let texts = Vec::from_iter(pieces.iter().map(|piece| piece.text.trim_end()));
        let text = texts.join("\n\n") + "\n";
        let readers = Runtimes::from_iter(lines.iter().flat_map(|line| line.readers.clone()));
        let originals = BTreeSet::from_iter(lines.iter().flat_map(|line| line.originals.clone()));

        let name = lines[0].file.rsplit('/').next().unwrap_or_default().trim_start_matches('.');
        let stem = slug(name.split('.').next().unwrap_or_default()).unwrap_or("rule".to_owned());
        let folder = scope.directory.rsplit('/').next().and_then(slug);
        let heading = title.filter(|_| pieces.len() == 1).and_then(slug);
        let mut candidates = match (heading.filter(|_| scope.paths.is_empty()), folder) {
            (Some(heading), Some(folder)) => vec![format!("{folder}-{heading}")],
            (Some(heading), None) if heading.starts_with(&stem) => vec![heading],
            (Some(heading), None) => vec![heading.clone(), format!("{heading}-{stem}")],
            (None, folder) => vec![folder.unwrap_or(stem)],
        };
        for id in candidates.iter_mut().filter(|id| is_long(&text) && is_reserved(id)) {
            id.push_str("-guide");
        }

        let mut keys = Vec::new();
        match (&scope.paths[..], &scope.directory[..]) {
            ([], "") => keys.push(("order", json!(order))),
            ([], directory) => {
                keys.extend([("directory", json!(directory)), ("order", json!(order))])
            }
            (paths, _) => keys.push(("paths", json!(paths))),
        }
        if scope.paths.is_empty()
            && lines[0].block.level.is_none()
            && self.continues_text(&originals, &scope.directory)
        {
            keys.push(("heading", json!(false)));
        }
        match &detectors[..] {
            [] => keys.extend([("opt_out", json!(OPT_OUT)), ("reviewed", json!(false))]),
            [detector] => keys.push(("detector", json!(detector))),
            detectors => keys.push(("detector", json!(detectors))),
        }
        keys.push(("text", Json::from(text)));
        let key = self.free_key(Kind::Rule, &candidates);
        self.add(key, keys, originals, &readers).from.insert(lines[0].file.to_owned());
    }

    /// Whether a rule needs no heading: it is the first in its folder, or continues an earlier rule
    /// from the same original.
    fn continues_text(&self, originals: &BTreeSet<usize>, directory: &str) -> bool {
        let is_here = |folder: Option<&str>| folder.unwrap_or_default() == directory;
        let earlier = Vec::from_iter(self.drafts.iter().filter(|draft| {
            draft.get("order").is_some() && is_here(draft.get("directory").and_then(Json::as_str))
        }));
        let mut rules = self.project.rules();
        let is_first = earlier.is_empty() && !rules.any(|rule| is_here(rule.directory.as_deref()));
        is_first || earlier.iter().any(|draft| !draft.originals.is_disjoint(originals))
    }

    fn named(&mut self, copies: &[(usize, &Named)]) {
        let (first, named) = copies[0];
        let originals = BTreeSet::from_iter(copies.iter().map(|(index, _)| *index));
        let mut readers = Runtimes::from_iter(
            originals.iter().flat_map(|at| self.originals[*at].readers.clone()),
        );
        // A runtime's own file takes precedence over another generator's source of the same name.
        if self.originals[first].source.tool.is_some() {
            for other in self.originals.iter().filter(|other| other.source.tool.is_none()) {
                if other.named().is_some_and(|it| it.kind == named.kind && it.name == named.name) {
                    readers = &readers - &other.readers;
                }
            }
        }
        let reached = &readers & self.in_force;
        let native = self.native(&originals, &reached);
        if reached.is_empty() || self.project.has_copy(named, &native, &reached) {
            return;
        }
        let id = Some(named.name.clone()).filter(|name| is_id(name)).or(slug(&named.name));
        let id = id.unwrap_or(named.kind.singular().to_owned());
        let reader = reached.first().cloned().unwrap_or_default();
        let mut keys = Vec::new();
        let mut key = Key::new(named.kind, &id);
        if self.project.is_inherited(&key) && self.taken.insert(key.clone()) {
            keys.push(("overrides", json!(true)));
        } else {
            key = self.free_key(named.kind, &[id.clone(), format!("{id}-{reader}")]);
        }
        keys.extend((key.id != named.name).then(|| ("name", json!(named.name))));
        keys.extend(named.keys.iter().cloned());
        self.add(key, keys, originals, &readers).supporting.clone_from(&named.files);
    }

    fn add(
        &mut self,
        key: Key,
        mut keys: Vec<(&'static str, Json)>,
        originals: BTreeSet<usize>,
        readers: &Runtimes,
    ) -> &mut Draft {
        let reached = readers & self.in_force;
        if reached != *self.in_force {
            keys.push(("runtimes", json!(readers)));
        }
        let text = keys.iter().find(|(key, _)| *key == "text").and_then(|(_, text)| text.as_str());
        let expand = self.project.expansions(key.kind, text.unwrap_or_default(), self.in_force);
        keys.extend((!expand.is_empty()).then(|| ("expand", json!(expand))));
        let native = self.native(&originals, &reached);
        let from = originals.iter().map(|index| self.originals[*index].path.clone()).collect();
        let (readers, supporting) = (readers.clone(), Vec::new());
        self.drafts.push(Draft { key, originals, from, readers, keys, native, supporting });
        self.drafts.last_mut().expect("one was just added")
    }

    /// The keys that `originals` have for each of `runtimes`; the first to have any wins.
    fn native(&self, originals: &BTreeSet<usize>, runtimes: &Runtimes) -> Native {
        let tables = originals.iter().rev().flat_map(|index| self.originals[*index].native.clone());
        tables.filter(|(runtime, _)| runtimes.contains(runtime)).collect()
    }

    /// Reserves the first candidate that is a free id, or else the first candidate with a number added.
    fn free_key(&mut self, kind: Kind, candidates: &[String]) -> Key {
        let start = candidates[0][..candidates[0].len().min(56)].trim_end_matches('-');
        let numbered = (2..).map(|number| format!("{start}-{number}"));
        // Skills and workflows share one set of ids.
        let kinds = match kind {
            Kind::Skill | Kind::Workflow => vec![Kind::Skill, Kind::Workflow],
            _ => vec![kind],
        };
        let is_taken = |key: Key| self.taken.contains(&key) || self.project.declares(&key);
        let is_free =
            |id: &String| is_id(id) && !kinds.iter().any(|kind| is_taken(Key::new(*kind, id)));
        let mut ids = candidates.iter().cloned().chain(numbered);
        let id = ids.find(is_free).expect("the numbers never end");
        self.taken.insert(Key::new(kind, &id));
        Key::new(kind, &id)
    }
}
