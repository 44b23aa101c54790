//! Grades a line under the user's and the project's settings.

use harness_core::model::{CommandGrade, Config};
use harness_core::shell::Script;
use harness_project::Project;

use crate::grade::{Entry, Grade, Grader, Part, Place, Verdict};

/// The stance that says from which grade the user is asked.
pub(crate) const AXIS: &str = "autonomy";

/// The stock grader with the user's and the project's `[[commands]]`.
#[derive(Debug)]
pub struct Grading {
    combined: Grader,
    /// A grader without the project's entries. It is set when the project may raise a grade but not
    /// lower it.
    user_only: Option<Grader>,
}

impl Grading {
    /// Grades as the hook would under these settings.
    pub fn new(user: &Config, project: &Config) -> Grading {
        let grader = |configs: &[&Config]| {
            Grader::with_entries(
                configs.iter().flat_map(|config| &config.commands).map(entry).collect(),
            )
        };
        let is_floored = floor(user).is_some() && !project.commands.is_empty();
        Grading {
            combined: grader(&[user, project]),
            user_only: is_floored.then(|| grader(&[user])),
        }
    }

    /// Grades as the hook would in `project`, whose entries lower nothing while it may only tighten.
    pub fn in_project(user: &Config, project: &Project) -> Grading {
        let grading = Grading::new(user, &project.config);
        let users = project.only_tightens.then(|| Grading::new(user, &Config::default()).combined);
        Grading { user_only: users.or(grading.user_only), ..grading }
    }

    /// The grade of a line that starts at `place`.
    pub fn grade(&self, script: &Script, place: &Place) -> Verdict {
        self.grade_sparing(script, place, &[])
    }

    /// As [`Grading::grade`], where the commands at the `spared` positions are known to lose no work.
    pub(crate) fn grade_sparing(
        &self,
        script: &Script,
        place: &Place,
        spared: &[usize],
    ) -> Verdict {
        let grade = |grader: &Grader| grader.grade_sparing(script, place, spared);
        let (verdict, floored) = (grade(&self.combined), self.user_only.as_ref().map(grade));
        floored.filter(|floored| floored.grade > verdict.grade).unwrap_or(verdict)
    }

    /// Each of the script's commands. An entry excepts one only if it may lower a grade.
    pub(crate) fn parts<'a>(&self, script: &'a Script, place: &Place) -> Vec<Part<'a>> {
        self.user_only.as_ref().unwrap_or(&self.combined).parts(script, place)
    }
}

fn entry(command: &CommandGrade) -> Entry {
    let CommandGrade { shell, flags, paths, grade, reason } = command.clone();
    let grade = Grade::from_number(grade).unwrap_or(Grade::Irreversible);
    Entry { shell, flags, paths, grade, reason }
}

/// The loosest variant of [`AXIS`] that the user allows.
pub(crate) fn floor(user: &Config) -> Option<&str> {
    user.floors.iter().find(|(axis, _)| axis.text == AXIS).map(|(_, variant)| variant.text.as_str())
}
