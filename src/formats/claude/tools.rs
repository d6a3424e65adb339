//! `tools` and `disallowedTools`: how they are split, and what access they leave.

use super::table::{self, Capability};
use crate::agent::{Access, McpAccess, McpTool, Server, Shell};
use crate::syntax::Span;
use crate::syntax::tree::Node;

/// The names in one string, split on commas and spaces outside parentheses, which do not nest.
pub fn split(text: &str) -> Vec<Span> {
    let (mut spans, mut start, mut inside) = (Vec::new(), 0, false);
    for (at, c) in text.char_indices().chain([(text.len(), '\0')]) {
        match c {
            '(' => inside = true,
            ')' => inside = false,
            _ if at == text.len() || (!inside && matches!(c, ',' | ' ')) => {
                let name = text[start..at].trim_start();
                spans.extend(
                    (!name.is_empty())
                        .then(|| at - name.len()..at - name.len() + name.trim_end().len()),
                );
                start = at + 1;
            }
            _ => {}
        }
    }
    spans
}

/// The names in a string, or in the strings of a list.
pub fn names(node: &Node) -> Vec<&str> {
    let strings = node.text().into_iter().chain(node.items().iter().filter_map(Node::text));
    strings.flat_map(|text| split(text).into_iter().map(|span| &text[span])).collect()
}

/// The tool that a name stands for. A specifier such as `(git diff:*)` restricts nothing.
pub fn tool_of(name: &str) -> &str {
    let name =
        name.strip_suffix(')').and_then(|name| name.split_once('(')).map_or(name, |(tool, _)| tool);
    table::TOOL_ALIASES.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| new)
}

/// The two lists as Claude Code applies them.
pub struct Lists<'t> {
    /// `None` inherits every tool.
    pub allowed: Option<Vec<&'t str>>,
    pub denied: Vec<&'t str>,
}

impl<'t> Lists<'t> {
    pub fn new(tools: Option<&'t Node>, disallowed: Option<&'t Node>, has_memory: bool) -> Self {
        // A `*` anywhere cancels its list, the deny list included.
        let list = |node: Option<&'t Node>| {
            let tools: Vec<_> = names(node?).into_iter().map(tool_of).collect();
            (!tools.contains(&"*")).then_some(tools)
        };
        let (mut allowed, mut denied) = (list(tools), list(disallowed).unwrap_or_default());
        if let Some(allowed) = allowed.as_mut().filter(|_| has_memory) {
            allowed.extend(table::MEMORY_TOOLS);
        }
        if denied.contains(&"Bash") {
            denied.push("Monitor");
        }
        Self { allowed, denied }
    }

    pub fn grant(&self, capability: &Capability) -> bool {
        let is_left = |tool: &&str| !self.denied.contains(tool);
        match &self.allowed {
            Some(allowed) => {
                capability.tools.iter().any(|tool| allowed.contains(tool) && is_left(tool))
            }
            None => capability.inherited.iter().any(is_left),
        }
    }

    pub fn access(&self, own_servers: &[Server]) -> Access {
        let mcp_tools =
            |names: &[&str]| names.iter().filter_map(|name| McpTool::parse(name)).collect();
        let mut mcp = McpAccess {
            inherits: self.allowed.is_none(),
            allow: mcp_tools(self.allowed.as_deref().unwrap_or_default()),
            deny: mcp_tools(&self.denied),
        };
        if self.denied.contains(&"mcp__*") {
            let deny = own_servers.iter().map(|server| McpTool::new(&server.name, None)).collect();
            mcp = McpAccess { inherits: false, allow: Default::default(), deny };
        }
        Access {
            read: self.grant(&table::READ),
            edit: self.grant(&table::EDIT),
            shell: if self.grant(&table::SHELL) { Shell::Full } else { Shell::None },
            web: self.grant(&table::WEB),
            delegate: self.grant(&table::DELEGATE),
            mcp,
            listed: self.allowed.is_some(),
            ..Access::default()
        }
    }
}

/// Each capability, and whether `access` has it.
pub fn capabilities(access: &Access) -> [(&'static Capability, bool); 5] {
    [
        (&table::READ, access.read),
        (&table::EDIT, access.edit),
        (&table::SHELL, access.shell != Shell::None),
        (&table::WEB, access.web),
        (&table::DELEGATE, access.delegate),
    ]
}

/// The `tools` and `disallowedTools` that give `access`. Only a `tools` list hides the session's
/// MCP tools along with those that later versions add.
pub fn lists_for(access: &Access) -> (Option<Vec<String>>, Vec<String>) {
    let tools = |wanted: bool, of: fn(&Capability) -> &'static [&'static str]| {
        let chosen = capabilities(access).into_iter().filter(move |(_, has)| *has == wanted);
        chosen.flat_map(move |(capability, _)| of(capability)).map(|tool| tool.to_string())
    };
    let denied = access.mcp.deny.iter().map(McpTool::to_string);
    if access.mcp.inherits {
        return (None, tools(false, |capability| capability.tools).chain(denied).collect());
    }
    let allowed = tools(true, |capability| capability.granted)
        .chain(access.mcp.allow.iter().map(McpTool::to_string));
    (Some(allowed.collect()), denied.collect())
}
