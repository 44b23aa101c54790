//! What the template of a settings file or a plugin sees: the servers and the hook.

use tera::Context;

use super::{Subject, View, Viewer};
use crate::document::{Node, Spanned, Value};
use crate::model::{McpServer, Primitive, Prose};
use crate::render::expansion::literal;
use crate::render::output::Each;
use crate::render::variables;

impl<'a> Subject<'a> {
    pub(super) fn settings(&self, viewer: &mut Viewer) -> View<'a> {
        let is_wanted = |server: &&Primitive<McpServer>| match viewer.output.servers {
            Some(_) => viewer.placement.holds(viewer.output, server),
            None => server.aim.includes(&viewer.runtime.name),
        };
        let servers = Vec::from_iter(self.catalog.servers.iter().filter(is_wanted));
        let native = servers
            .iter()
            .map(|server| (server.declaration.name().to_owned(), viewer.native(server).into()));
        let native = native.collect();
        for server in servers.iter().filter(|server| server.is_own()) {
            let entries = server.declaration.document.iter().flat_map(Node::entries).flatten();
            for (_, node) in entries.filter(|(key, _)| key.text != "native") {
                viewer.check_values(node);
            }
        }
        let held = servers.iter().filter(|_| viewer.output.servers.is_some());
        let held = held.map(|server| server.declaration.clone()).collect();
        let servers = servers.iter().map(|server| {
            let (mut view, _) = variables::view(server, viewer.output.variables);
            view["id"] = server.declaration.name().into();
            view
        });
        let mut context = Context::new();
        context.insert("servers", &servers.collect::<Vec<_>>());
        context.insert("hook", &self.hook);
        context.insert("on_missing", &self.config.on_missing);
        context.insert("install_file", &self.config.has_install_file);
        context.insert("presentation", &self.presentation().map(Primitive::id));
        context.insert("has_skills", &!self.catalog.skills.is_empty());
        View { native, held, ..View::of(context) }
    }
}

impl Viewer<'_> {
    /// Warns about expansions in a setting's values, which cannot be escaped.
    fn check_values(&mut self, node: &Node) {
        match &node.value {
            Value::String(text) => {
                let prose = Prose {
                    written: Spanned {
                        text: variables::without_variables(text),
                        span: node.span.clone(),
                    },
                    expand: Vec::new(),
                };
                literal(&prose, self.runtime, Each::Settings, true, self.findings);
            }
            Value::Array(items) => items.iter().for_each(|item| self.check_values(item)),
            Value::Table(entries) => entries.iter().for_each(|(_, node)| self.check_values(node)),
            Value::Integer(_) | Value::Float(_) | Value::Boolean(_) => {}
        }
    }
}
