//! The tools, skills and context sources that this binary holds.

use harness_store::queue::policy::{self, Policy};
use serde_json::{Value as Json, json};

use super::schema;
use crate::console::visit::{Answer, Reply, Visit};
use crate::registry::{Registry, Tool};

pub(in crate::console) fn show(visit: &Visit) -> Answer {
    let registry = visit.console.engines.gateway().registry();
    let sources = registry.context().iter().map(|(id, source)| {
        let readers = registry.tools().iter().filter(|tool| tool.context.contains(id));
        let mut source = json!(source);
        source["id"] = json!(id);
        source["tools"] = readers.map(|tool| tool.name.as_str()).collect();
        source
    });
    let data = json!({
        "surfaces": surfaces(registry, &visit.store().read(policy::list)?),
        "skills": registry.skills(),
        "sources": Vec::from_iter(sources),
    });
    Ok(Reply::page("registry.html", data))
}

/// Each surface with its tools: the default one first, and writes before reads.
pub(super) fn surfaces(registry: &Registry, policies: &[Policy]) -> Json {
    let mut names = Vec::from_iter(registry.surfaces());
    names.sort_by_key(|name| *name != registry.default_surface());
    let surface = |name: &str| {
        let mut tools = Vec::from_iter(registry.tools().iter().filter(|it| it.surface == name));
        tools.sort_by_key(|tool| std::cmp::Reverse(tool.access));
        let tools = tools.into_iter().filter_map(|it| {
            Some(tool(it, policies.iter().find(|policy| policy.tool == it.name)?, registry))
        });
        json!({ "name": name, "tools": Vec::from_iter(tools) })
    };
    names.into_iter().map(surface).collect()
}

fn tool(tool: &Tool, policy: &Policy, registry: &Registry) -> Json {
    let skills = registry.skills().iter().filter(|skill| skill.tools.contains(&tool.name));
    json!({
        "name": tool.name,
        "description": tool.description,
        "effect": tool.effect,
        "context": tool.context,
        "skills": Vec::from_iter(skills.map(|skill| &skill.id)),
        "fields": schema::fields(tool.input_schema()),
        "policy": policy,
    })
}
