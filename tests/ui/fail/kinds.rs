#[harness::stance(default = "secnod")]
enum UnknownDefault {
    /// Text.
    First,
    /// Text.
    Second,
}

#[harness::stance(variants = { other = { text = "Text." } })]
enum VariantsAsArgument {
    /// Text.
    First,
}

/// Text.
#[harness::role(description = "Reads.", class = "opus", authority = "read-only")]
struct ModelAsClass;

/// Text.
#[harness::role(description = "Reads.", class = "strong")]
struct RoleWithoutAuthority;

/// Text.
#[harness::skill]
struct SkillWithoutDescription;

/// Text.
#[harness::workflow(description = true)]
struct WorkflowWithWrongType;

/// Text.
#[harness::presentation(description = "Short.", when = "concise")]
struct PresentationWithWrongCondition;

/// Reason.
#[harness::constraint(when = { commits = "off" })]
struct ConstraintWithoutDemand;

/// Description.
#[harness::preset(stances = ["testing"])]
struct PresetWithWrongStances;

#[harness::mcp]
struct ServerWithoutCommand;

fn main() {}
