//! The files that Codex loads, and the approvals without which it skips a hook in silence (0.177.3).
//!
//! This module only reads approvals. The user grants them in the client.

use std::path::{Path, PathBuf};

use harness_core::text::sha256;
use serde_json::{Value as Json, json};

use crate::port::Environment;
use crate::port::setup::{
    Comments, Handler, Level, Obstacle, Registered, Setup, find_program, from_repository_root,
    has_text, our_handlers, read_hooks, read_lossy, shell_payload,
};
use crate::port::transcript::home_of;

const INSTRUCTIONS: &str = "AGENTS.md";
const OVERRIDE: &str = "AGENTS.override.md";
const REVIEW: &str = "start `codex`, and approve the hooks when it offers to review them";

pub(in crate::runtimes) struct Files;

impl Setup for Files {
    fn name(&self) -> &'static str {
        super::EVIDENCE.runtime
    }

    /// The home folder alone proves nothing, since `sync` may have created it.
    fn is_in_use(&self, environment: &dyn Environment) -> bool {
        ["sessions", "auth.json"].iter().any(|trace| home(environment).join(trace).exists())
            || find_program(environment, super::EVIDENCE.program).is_some()
    }

    fn instructions(&self, environment: &dyn Environment, folder: &Path) -> Vec<PathBuf> {
        let of_user = [OVERRIDE, INSTRUCTIONS].map(|name| home(environment).join(name));
        let of_project = from_repository_root(folder).into_iter().map(|it| it.join(INSTRUCTIONS));
        let of_project = of_project.map(|file| self.replacement_of(&file).unwrap_or(file));
        let files = of_user.into_iter().find(|file| has_text(file)).into_iter().chain(of_project);
        files.filter_map(|file| file.canonicalize().ok()).collect()
    }

    /// In a project, even an empty `AGENTS.override.md` replaces `AGENTS.md`.
    fn replacement_of(&self, file: &Path) -> Option<PathBuf> {
        Some(file.with_file_name(OVERRIDE))
            .filter(|it| file.ends_with(INSTRUCTIONS) && it.is_file())
    }

    fn skill_folders(&self, environment: &dyn Environment, folder: &Path) -> Vec<PathBuf> {
        let of_user =
            [Some(home(environment).join("skills")), home_of(environment, None, ".agents/skills")];
        let of_project = from_repository_root(folder).into_iter();
        let of_project =
            of_project.flat_map(|it| [it.join(".agents/skills"), it.join(".codex/skills")]);
        of_user.into_iter().flatten().chain(of_project).collect()
    }

    fn registrations(&self, environment: &dyn Environment, folder: &Path) -> Vec<Registered> {
        let (home, folders) = (home(environment), from_repository_root(folder));
        let config = read_config(&home);
        let (checkout, main) = (folders[0], main_checkout(folders[0]));
        let is_project_trusted = [folder, checkout, &main]
            .iter()
            .any(|it| config["projects"][&*it.to_string_lossy()]["trust_level"] == "trusted");
        // A linked worktree has the main checkout's hooks and approvals.
        let of_project =
            folders.iter().filter(|it| it.join(".codex").is_dir() && it.join(".codex") != home);
        let of_project = of_project
            .filter_map(|it| Some(main.join(it.strip_prefix(checkout).ok()?).join(".codex")));
        let mut layers = vec![(Level::User, home.clone())];
        layers.extend(of_project.map(|layer| (Level::Project, layer)));

        let read =
            layers.iter().rev().filter(|(level, _)| *level == Level::User || is_project_trusted);
        let switch = read
            .map(|(_, it)| (it, read_config(it)["features"]["hooks"].as_bool()))
            .find(|it| it.1.is_some());
        let switched_off = switch.filter(|(_, is_on)| *is_on == Some(false)).map(|(layer, _)| {
            let file = layer.join("config.toml");
            let problem = format!("`features.hooks` is false in {}", file.display());
            Obstacle::new(problem, "remove that key")
        });
        let mut registered = Vec::new();
        for (level, file) in layers.iter().map(|(level, layer)| (*level, layer.join("hooks.json")))
        {
            let (settings, file_problem) = read_hooks(&file, Comments::Refused);
            for handler in our_handlers(&settings["hooks"]["PreToolUse"]) {
                let distrust = if level == Level::Project && !is_project_trusted {
                    let fix = "start `codex` here, trust the project, and approve its hooks";
                    Some(Obstacle::new("the project is not trusted in Codex", fix))
                } else {
                    lack_of_approval(&config, &file, &handler)
                };
                let is_trusted = distrust.is_none();
                let obstacle = file_problem.clone().or(switched_off.clone()).or(distrust);
                registered.push(handler.registered(level, &file, Some(is_trusted), obstacle));
            }
        }
        registered
    }

    fn shell_call(&self, line: &str, folder: &Path) -> Json {
        shell_payload("PreToolUse", "Bash", line, folder)
    }
}

fn home(environment: &dyn Environment) -> PathBuf {
    home_of(environment, Some("CODEX_HOME"), ".codex").unwrap_or_default()
}

fn read_config(folder: &Path) -> Json {
    read_lossy(&folder.join("config.toml"))
        .and_then(|text| toml::from_str(&text).ok())
        .unwrap_or_default()
}

fn main_checkout(checkout: &Path) -> PathBuf {
    let main = read_lossy(&checkout.join(".git")).and_then(|link| {
        let folder = checkout.join(link.strip_prefix("gitdir:")?.trim());
        let git = folder.parent().filter(|it| it.ends_with("worktrees"))?.parent()?;
        git.parent()?.canonicalize().ok()
    });
    main.unwrap_or_else(|| checkout.to_owned())
}

fn lack_of_approval(config: &Json, file: &Path, handler: &Handler) -> Option<Obstacle> {
    let (group, index) = handler.place;
    let real_folder = file.parent().and_then(|folder| folder.canonicalize().ok());
    let spellings = [Some(file.to_owned()), real_folder.map(|folder| folder.join("hooks.json"))];
    let keys = spellings
        .into_iter()
        .flatten()
        .map(|it| format!("{}:pre_tool_use:{group}:{index}", it.display()));
    let problem = match keys.filter_map(|key| config["hooks"]["state"].get(key)).next() {
        None => "you have not approved it in Codex, which skips it in silence",
        Some(state) if state["trusted_hash"] != hash(handler) => {
            "it has changed or moved since you approved it in Codex, which skips it in silence"
        }
        Some(state) if state["enabled"] == false => {
            let fix = "switch it on under `/hooks` there";
            return Some(Obstacle::new("it is switched off in Codex", fix));
        }
        Some(_) => return None,
    };
    Some(Obstacle::new(problem, REVIEW))
}

/// The client's digest of a handler: compact JSON with sorted keys and its defaults filled in.
fn hash(handler: &Handler) -> String {
    let mut fields = json!({ "async": false, "timeout": 600 });
    for key in ["type", "command", "timeout", "async", "onFailure", "statusMessage"] {
        handler.fields.get(key).into_iter().for_each(|value| fields[key] = value.clone());
    }
    let mut hashed = json!({ "event_name": "pre_tool_use", "hooks": [fields] });
    handler.matcher.into_iter().for_each(|matcher| hashed["matcher"] = matcher.into());
    hashed.sort_all_objects();
    format!("sha256:{}", sha256(hashed.to_string()))
}
