//! The commands of `harness` that are a person's to run.

use harness_core::shell::Command;
use harness_core::shell::internal::inline_programs;

use super::Opinions;
use crate::coordinator::opinion::Ruling;
use crate::coordinator::situation::Situation;
use crate::state::approvals::is_id;

const NAME: &str = "own-commands";
/// An agent that could run these would be approving itself.
const A_PERSONS: [&str; 3] = ["approve", "reject", "trust"];

pub(super) fn judge(situation: &Situation) -> Opinions {
    let commands = situation.event().into_iter().flat_map(|event| event.commands());
    let ruling = |command: &Command| {
        if command.program() == "harness"
            && command
                .operand_values()
                .next()
                .map_or(command.details().is_in_bulk, |first| !first.is_known())
        {
            return Some(Ruling::Deny("Only a person may run some `harness` commands, so name the command in the line itself.".to_owned()));
        }
        let subcommand = subcommand(command, situation).or_else(|| in_inline_program(command))?;
        let has = |flag: &str| {
            command.arguments().any(|argument| argument.split('=').next() == Some(flag))
        };
        match subcommand {
            _ if command.program() == "harness"
                && (command.has_flag("--help") || command.has_flag("-h")) =>
            {
                None
            }
            _ if A_PERSONS.contains(&subcommand) => Some(Ruling::Deny(format!(
                "Only a person may run `harness {subcommand}`. Ask the user to run it in their own terminal."
            ))),
            _ if subcommand == "uninstall"
                || (subcommand == "generate" && has("--adopt"))
                || (subcommand == "usage" && has("--write"))
                || (subcommand == "stances" && has("--set")) =>
            {
                Some(Ruling::Ask(format!(
                    "This `harness {subcommand}` changes what governs the agent, so it needs the user's approval."
                )))
            }
            _ => None,
        }
    };
    Ok(commands.filter_map(ruling).map(|ruling| ruling.by(NAME)).collect())
}

/// What `harness` is asked to do, whether it runs as itself, as the project's binary or through Cargo.
fn subcommand<'a>(command: &'a Command, situation: &Situation) -> Option<&'a str> {
    let own_binary = situation
        .project
        .enforcement
        .facts
        .binary
        .as_ref()
        .and_then(|binary| binary.name.as_deref());
    let program = command.program().trim_end_matches(".exe");
    let mut operands = command.operands();
    if program == "harness" || Some(program) == own_binary {
        return operands.next();
    }
    let first = operands.next()?;
    if program == "cargo" && first == "uninstall" {
        return operands.any(|package| package == "harness").then_some(first);
    }
    if program == "cargo" && matches!(first, "run" | "r") {
        return operands.next().filter(|next| {
            own_binary.is_some()
                || command.arguments().any(|word| word == "harness")
                || is_approval(next, &mut operands)
        });
    }
    // The binary under another name, or one that only running the line would tell.
    (is_approval(first, &mut operands)
        || (!command.details().name.is_known() && A_PERSONS.contains(&first)))
    .then_some(first)
}

fn is_approval<'a>(word: &str, rest: &mut impl Iterator<Item = &'a str>) -> bool {
    word == "approve" && rest.next().is_some_and(is_id)
}

/// `python -c "subprocess.run(['harness', 'approve', …])"` and the like.
fn in_inline_program(command: &Command) -> Option<&'static str> {
    let follows_harness = |code: &str| {
        let words: Vec<&str> = code
            .split(|character: char| !character.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        words.windows(2).find_map(|pair| {
            A_PERSONS.into_iter().find(|subcommand| pair == ["harness", *subcommand])
        })
    };
    let starts_programs = |code: &&str| {
        ["subprocess", "system", "exec", "spawn", "popen", "Command"]
            .iter()
            .any(|call| code.contains(call))
    };
    inline_programs(command).filter(starts_programs).find_map(follows_harness)
}
