//! The `.heapsnapshot` format of V8. Nodes and edges are flat lists of numbers, whose layout the
//! file itself describes. Each node owns the next `edge_count` edges.

use neyuki_vm::Type;
use serde_json::json;

use super::{Edge, Kind, Label, Snapshot};

const NODE_FIELDS: [&str; 6] = ["type", "name", "id", "self_size", "edge_count", "trace_node_id"];
const NODE_TYPES: [&str; 10] = [
    "hidden",
    "array",
    "string",
    "object",
    "code",
    "closure",
    "regexp",
    "number",
    "native",
    "synthetic",
];
const EDGE_TYPES: [&str; 7] =
    ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];

impl Snapshot {
    /// JSON that the Memory panel of Chrome's developer tools loads from a `.heapsnapshot` file.
    pub fn chrome(&self) -> String {
        let mut strings: Vec<String> = self.names.iter().cloned().collect();
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for (index, node) in self.nodes.iter().enumerate() {
            let (kind, id) = (position(&NODE_TYPES, node_type(node.kind)), 2 * index + 1);
            nodes.extend([kind, node.name.0, id, node.size as usize, node.edges.len(), 0]);
            edges.extend(node.edges.iter().flat_map(|edge| encode(edge, &mut strings)));
        }
        let header = json!({
            "meta": {
                "node_fields": NODE_FIELDS,
                "node_types": [NODE_TYPES, "string", "number", "number", "number", "number"],
                "edge_fields": ["type", "name_or_index", "to_node"],
                "edge_types": [EDGE_TYPES, "string_or_number", "node"],
                "trace_function_info_fields": [],
                "trace_node_fields": [],
            },
            "node_count": self.nodes.len(),
            "edge_count": edges.len() / 3,
            "trace_function_count": 0,
        });
        let [nodes, edges, strings] = [
            serde_json::to_string(&nodes),
            serde_json::to_string(&edges),
            serde_json::to_string(&strings),
        ]
        .map(|list| list.expect("any list of numbers or strings is JSON"));
        // The reader streams the file. It needs the parts in this order, and fails if the header
        // has the fields of a part that is missing, such as `locations`.
        format!(r#"{{"snapshot":{header},"nodes":{nodes},"edges":{edges},"strings":{strings}}}"#)
    }
}

fn node_type(kind: Kind) -> &'static str {
    match kind {
        Kind::Value(Type::String) => "string",
        Kind::Value(Type::Number) => "number",
        Kind::Value(Type::Function) => "closure",
        Kind::Value(_) => "object",
        Kind::Code => "code",
        Kind::Synthetic => "synthetic",
    }
}

fn encode(edge: &Edge, strings: &mut Vec<String>) -> [usize; 3] {
    let (kind, name_or_index) = match edge.label {
        // A weak edge always goes by a name.
        Label::Item(index) if edge.is_weak => {
            strings.push(index.to_string());
            ("weak", strings.len() - 1)
        }
        Label::Item(index) => ("element", index as usize),
        Label::Field(name) => ("property", name.0),
        Label::Variable(name) => ("context", name.0),
        Label::Internal(name) => ("internal", name.0),
    };
    let kind = position(&EDGE_TYPES, if edge.is_weak { "weak" } else { kind });
    [kind, name_or_index, edge.target * NODE_FIELDS.len()]
}

fn position(types: &[&str], wanted: &str) -> usize {
    types.iter().take_while(|name| **name != wanted).count()
}
