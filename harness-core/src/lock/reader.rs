//! Reads the lock file for the hook. It stops at the facts, and parses only the triggered guards.

use std::io::BufRead;

use super::{
    Binary, Details, Facts, Guard, Header, LockLine, Need, Triggered, check_header, damaged,
    kind_of,
};
use crate::conflict::Side;
use crate::finding::Finding;

/// What the hook enforces on one event.
#[derive(Debug, Default)]
pub struct Enforcement {
    /// The guards that the event concerns.
    pub guards: Vec<Guard>,
    /// What holds for every event.
    pub facts: Facts,
}

/// Reads the guards for which `is_triggered` accepts a trigger. A file that ends early is an error, never fewer guards.
///
/// In the middle of a merge, the guards of both sides are in force.
pub fn read_enforcement(
    mut lock: impl BufRead,
    is_triggered: impl Fn(&str) -> bool,
) -> Result<Enforcement, Finding> {
    enforcement(&mut lock, &is_triggered)
}

/// It is not generic, so the parsers of all records are compiled once, and not in each caller's crate.
fn enforcement(
    lock: &mut dyn BufRead,
    is_triggered: &dyn Fn(&str) -> bool,
) -> Result<Enforcement, Finding> {
    let (mut guards, mut needs, mut facts) = (Vec::<Guard>::new(), Vec::new(), None::<Facts>);
    let (mut line, mut side, mut has_header) = (String::new(), Side::Both, false);
    let mut has_conflict = false;
    for number in 1.. {
        line.clear();
        if lock.read_line(&mut line).map_err(|error| damaged(number, &error))? == 0 {
            break;
        }
        if line.starts_with(r#"{"slot""#) || line.trim().is_empty() {
            continue;
        }
        if let Some(next) = side.after(&line) {
            (side, has_conflict) = (next, true);
        } else if side == Side::Base {
            continue;
        } else if !has_header {
            check_header(&line)?;
            has_header = true;
        } else if let Some((on, _)) =
            line.strip_prefix(Triggered::PREFIX).and_then(|rest| rest.split_once('"'))
        {
            if on.split('|').any(is_triggered) {
                let triggered = serde_json::from_str::<Triggered>(&line);
                let guard = triggered.map_err(|error| damaged(number, &error))?.guard;
                guards.extend((!has_conflict || !guards.contains(&guard)).then_some(guard));
            }
        } else if kind_of(&line) == Header::KIND {
            check_header(&line)?;
        } else {
            match serde_json::from_str(&line).map_err(|error| damaged(number, &error))? {
                LockLine::Needs(need) => needs.push(need),
                LockLine::Facts(more) => match &mut facts {
                    Some(facts) => facts.absorb(more),
                    None => facts = Some(more),
                },
                _ if has_conflict => {}
                _ => return Err(damaged(number, &"its records are out of order")),
            }
            // In a conflict, the other side's guards may follow this side's facts.
            if facts.is_some() && side == Side::Both {
                break;
            }
        }
    }
    let mut facts =
        facts.filter(|_| side == Side::Both).ok_or_else(|| damaged(1, &"it ends early"))?;
    facts.binary.iter_mut().for_each(|binary| binary.add(std::mem::take(&mut needs)));
    guards.sort_by(|left, right| left.rule.cmp(&right.rule));
    Ok(Enforcement { guards, facts })
}

impl Facts {
    /// Adds what only the other side of a merge has.
    fn absorb(&mut self, mut theirs: Facts) {
        theirs.stances.append(&mut self.stances);
        theirs.rendered.append(&mut self.rendered);
        (self.stances, self.rendered) = (theirs.stances, theirs.rendered);
        self.guards_shell |= theirs.guards_shell;
        self.controls.append(&mut theirs.controls);
        theirs.policies.retain(|policy| !self.policies.contains(policy));
        self.policies.append(&mut theirs.policies);
        self.binary = self.binary.take().or(theirs.binary);
    }
}

impl Binary {
    fn add(&mut self, needs: Vec<Need>) {
        for need in needs {
            match need {
                Need::Function(name) => self.functions.push(name),
                Need::Source(path) => self.sources.push(path),
            }
        }
        for list in [&mut self.functions, &mut self.sources] {
            list.sort();
            list.dedup();
        }
    }
}

/// Reads what only some events need.
pub fn read_details(lock: &mut dyn BufRead) -> Result<Details, Finding> {
    let mut details = Details::default();
    for (number, line) in (1..).zip(lock.lines()) {
        let line = line.map_err(|error| damaged(number, &error))?;
        let wanted = [r#"{"detail""#, r#"{"file""#, r#"{"primitive":{"key":"rules/"#];
        if !wanted.iter().any(|start| line.starts_with(start)) {
            continue;
        }
        match serde_json::from_str(&line).map_err(|error| damaged(number, &error))? {
            LockLine::Detail(detail) => details.absorb(detail),
            LockLine::File { path, digest, gist } => {
                details.files.insert(path, gist.or(digest).unwrap_or_default());
            }
            LockLine::Primitive(rule) => {
                details.rule_digests.insert(rule.key.replacen("rules/", "", 1), rule.digest);
            }
            _ => {}
        }
    }
    Ok(details)
}

#[cfg(test)]
mod tests {
    use super::read_enforcement;

    #[test]
    fn a_file_that_ends_inside_a_conflict_is_damaged() {
        let facts = r#"{"facts":{"stances":{},"guards_shell":true,"rendered":{},"controls":[]}}"#;
        let lines =
            [r#"{"harness-lock":2}"#, "<<<<<<< a", facts, "|||||||", "=======", facts, ">>>>>>> b"];
        for count in 0..=lines.len() {
            let read = read_enforcement(lines[..count].join("\n").as_bytes(), |_| true);
            assert_eq!(read.is_ok(), count == lines.len(), "{count} lines");
        }
    }
}
