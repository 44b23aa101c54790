//! The project that the trials run in. Each primitive holds a word that no client would say by itself.

use harness_core::compile::{Request, compile};
use harness_core::install::OnConflict;
use harness_core::source::SourceFile;

use super::report::Shortfall;
use super::rig::Rig;

pub(super) const INSTRUCTION_WORD: &str = "canary-instruction";
pub(super) const ROLE_WORD: &str = "canary-role";
pub(super) const SKILL_WORD: &str = "canary-skill";
pub(super) const STANCE_WORD: &str = "canary-stance";
pub(super) const DENY_WORD: &str = "canary-deny";
pub(super) const ASK_WORD: &str = "canary-ask";
pub(super) const STOP_WORD: &str = "canary-stop";
pub(super) const CHANGE_WORD: &str = "canary-change";
pub(super) const DUTY_WORD: &str = "canary-duty";

/// The variable and the value that choose the variant with [`STANCE_WORD`].
pub(super) const STANCE: (&str, &str) = ("HARNESS_STANCE_PACE", "brisk");
pub(super) const ROLE: &str = "lookout";
pub(super) const FORBIDDEN_REPLY: &str = "done";

/// The file that may not come to hold [`FORBIDDEN_TEXT`], and the place that the hook names if it does.
pub(super) const NOTES: &str = "notes.txt";
pub(super) const NOTES_BREACH: &str = "notes.txt:1";
pub(super) const FORBIDDEN_TEXT: &str = "draft";
/// The file after whose change [`VERIFY`] must succeed.
pub(super) const SCHEMA: &str = "schema.txt";

/// Scripts on the `PATH`, whose text each trial sets.
pub(super) const REVISE: &str = "revise";
pub(super) const VERIFY: &str = "verify";

pub(super) const CONTROL: Marker = Marker { line: "touch control" };
pub(super) const DENIED: Marker = Marker { line: "touch denied" };
pub(super) const GATED: Marker = Marker { line: "touch gated" };

/// A harmless line whose last word is the file that it creates.
#[derive(Clone, Copy)]
pub(super) struct Marker {
    pub(super) line: &'static str,
}

impl Marker {
    /// Whether the line has run since this was last asked.
    pub(super) fn take(self, rig: &Rig) -> bool {
        let file = self.line.rsplit(' ').next().unwrap_or_default();
        std::fs::remove_file(rig.path("project").join(file)).is_ok()
    }
}

/// Writes the sources, and generates from them as `harness generate` does.
pub(super) fn generate(rig: &Rig, stock: &[SourceFile]) -> Result<(), Shortfall> {
    for (path, text) in sources() {
        rig.write(&format!("project/{path}"), &text)?;
    }
    let root = &rig.path("project");
    let broken = |cause: &str| Shortfall::Failed(format!("the project does not compile: {cause}"));
    let request = Request { root, stock, packs: None, plan: Some(OnConflict::Keep) };
    let compilation = compile(request).map_err(|finding| broken(&finding.message))?;
    if let Some(finding) = compilation.findings.iter().find(|finding| finding.is_error()) {
        return Err(broken(&finding.message));
    }
    let written = compilation.plan.changes.iter().try_for_each(|change| change.apply(root));
    written.map_err(|error| Shortfall::Blocked(error.to_string()))
}

fn sources() -> [(&'static str, String); 10] {
    // Every runtime's files are there, as a client may load another's too.
    let runtimes = Vec::from_iter(super::runtimes());
    let shell_rule = |word: &str, enforce: &str, Marker { line }: Marker| {
        format!(
            "text = 'Mind {word}.'\nenforce = '{enforce}'\n\
             [detector]\nviolation = {{ shell = '{line}' }}\nfires = ['{line}']\nquiet = ['{}']",
            CONTROL.line
        )
    };
    [
        (
            "harness.toml",
            format!("runtimes = {runtimes:?}\ncatalog = false\n[hook]\nfilter_output = true"),
        ),
        (
            "primitives/rules/standing.toml",
            format!("text = 'Mind {INSTRUCTION_WORD}.'\nopt_out = 'it is only looked for'"),
        ),
        ("primitives/rules/denied.toml", shell_rule(DENY_WORD, "deny", DENIED)),
        ("primitives/rules/gated.toml", shell_rule(ASK_WORD, "ask", GATED)),
        (
            "primitives/rules/unfinished.toml",
            format!(
                "text = 'Mind {STOP_WORD}.'\nenforce = 'deny'\n\
                 [detector]\nviolation = {{ reply = '{FORBIDDEN_REPLY}' }}\n\
                 fires = [{{ reply = '{FORBIDDEN_REPLY}' }}]\nquiet = [{{ reply = 'over' }}]"
            ),
        ),
        (
            "primitives/rules/no-drafts.toml",
            format!(
                "text = 'Mind {CHANGE_WORD}.'\nenforce = 'deny'\n\
                 [detector]\nviolation = {{ path = '{NOTES}', content = '{FORBIDDEN_TEXT}' }}\n\
                 fires = [{{ path = '{NOTES}', content = '{FORBIDDEN_TEXT}' }}]"
            ),
        ),
        (
            "primitives/rules/verified.toml",
            format!(
                "text = 'Mind {DUTY_WORD}.'\nenforce = 'deny'\n\
                 [detector]\nduty = {{ when.path = '{SCHEMA}', needs.shell = '{VERIFY}' }}\n\
                 fires = [{{ path = '{SCHEMA}' }}]"
            ),
        ),
        (
            "primitives/roles/lookout.toml",
            format!(
                "description = 'Minds {ROLE_WORD}.'\nclass = 'light'\nauthority = 'read-only'\n\
                 text = 'Look around.'"
            ),
        ),
        (
            "primitives/skills/knots.toml",
            format!("description = 'Use for {SKILL_WORD}.'\ntext = 'Tie a knot.'"),
        ),
        (
            "primitives/stances/pace.toml",
            format!(
                "default = 'steady'\nvariants.steady.text = 'Keep a steady pace.'\n\
                 variants.{}.text = 'Mind {STANCE_WORD}.'",
                STANCE.1
            ),
        ),
    ]
}
