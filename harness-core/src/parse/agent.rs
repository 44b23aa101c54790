//! Reads what an agent loads on demand: roles, skills, workflows and presentation.

use super::{read_line, read_prose, stance::read_condition};
use crate::document::{Node, Table, keywords};
use crate::model::{Class, Declaration, Presentation, Role, Skill, Workflow};

pub(super) const ROLE_KEYS: &[&str] =
    &["description", "class", "authority", "effort", "posture", "skills", "text", "expand"];
pub(super) const SKILL_KEYS: &[&str] = &["description", "text", "expand"];
pub(super) const WORKFLOW_KEYS: &[&str] =
    &["description", "argument_hint", "roles", "skills", "text", "expand"];
pub(super) const PRESENTATION_KEYS: &[&str] = &["description", "when", "text", "expand"];

keywords! {
    enum Posture {
        Follows = "follows-cost",
        Fixed = "fixed",
    }
}

pub(super) fn read_role(table: &mut Table, _: &Declaration) -> Option<Role> {
    let description = table.required("description", read_line);
    let class: Option<Class> = table.required("class", Node::keyword);
    let authority = table.required("authority", Node::keyword);
    let effort = table.optional("effort", Node::keyword);
    let is_fixed = table.optional("posture", Node::keyword) == Some(Posture::Fixed);
    let skills = table.optional("skills", Node::strings).unwrap_or_default();
    let text = read_prose(table)?;
    let effort = effort.unwrap_or(class?.default_effort());
    Some(Role {
        description: description?,
        class: class?,
        effort,
        is_fixed,
        authority: authority?,
        skills,
        text,
    })
}

pub(super) fn read_skill(table: &mut Table, _: &Declaration) -> Option<Skill> {
    let description = table.required("description", read_line);
    Some(Skill { text: read_prose(table)?, description: description? })
}

pub(super) fn read_workflow(table: &mut Table, _: &Declaration) -> Option<Workflow> {
    let description = table.required("description", read_line);
    let argument_hint = table.optional("argument_hint", read_line).map(|line| line.text);
    let roles = table.optional("roles", Node::strings).unwrap_or_default();
    let skills = table.optional("skills", Node::strings).unwrap_or_default();
    Some(Workflow {
        text: read_prose(table)?,
        description: description?,
        argument_hint,
        roles,
        skills,
    })
}

pub(super) fn read_presentation(table: &mut Table, _: &Declaration) -> Option<Presentation> {
    let description = table.required("description", read_line);
    let when = table.optional("when", read_condition).unwrap_or_default();
    Some(Presentation { text: read_prose(table)?, description: description?, when })
}
