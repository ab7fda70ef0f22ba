//! The loop as a zeroshot graph: a worker, then the check and a code reviewer side by side, for bounded rounds.

use std::path::{Path, PathBuf};

use fidelis_core::error::Result;
use fidelis_system::files;
use fidelis_system::platform::quote;
use serde_json::{Map, Value, json};

use crate::agent::instructions;
use crate::suite::Suite;

const WORKER: &str = "worker";
/// Each verifier's name, and the field of the state that carries its message back to the worker.
const VERIFIERS: [(&str, &str); 2] = [("check", "checkFeedback"), ("code", "codeFeedback")];

/// What varies from one export to another.
pub(crate) struct Export {
    pub harness: String,
    pub provider: String,
    pub model: String,
    pub max_rounds: u32,
    pub task: Option<String>,
}

/// The provider to use with `harness` when the user names none. zeroshot rejects a pair that does not belong together.
pub(crate) fn default_provider(harness: &str) -> Option<&'static str> {
    match harness {
        "codex" | "pi" => Some("openai"),
        "claude" => Some("anthropic"),
        "copilot" => Some("github"),
        _ => None,
    }
}

impl Export {
    /// Writes the graph, the runtime and the input into `out`, and returns their paths in that order.
    pub(crate) fn write(&self, suite: &Suite, out: &Path) -> Result<[PathBuf; 3]> {
        let check = format!("fidelis -C {} check", quote(&suite.root));
        let place =
            format!("Relative paths in this task start at {}. Run the check as `{check}`.", suite.root.display());
        let input = json!({ "task": format!("{}\n\n{place}", instructions::task(suite, self.task.as_deref())?) });
        let paths = ["graph.json", "runtime.json", "input.json"].map(|name| out.join(name));
        for (path, document) in paths.iter().zip([self.graph(&check), self.runtime(), input]) {
            files::write(path, format!("{document:#}\n"))?;
        }
        Ok(paths)
    }

    fn graph(&self, check: &str) -> Value {
        let feedback = json!(VERIFIERS.map(|(_, field)| [field]));
        let instructions = [include_str!("check.md"), include_str!("code.md")];
        let verifiers = VERIFIERS.iter().zip(instructions);
        let verifiers: Vec<_> =
            verifiers.map(|((name, field), text)| verifier(name, field, &text.replace("{check}", check))).collect();
        let verdicts = group("par", "verdicts", &feedback, json!({ "branches": verifiers, "join": { "kind": "all" } }));
        let accepted = VERIFIERS.map(|(name, _)| guard(name, "signal", "verdict", "accepted"));
        let rounds = json!({
            "body": group("seq", "round", &feedback, json!({ "children": [worker(), verdicts] })),
            "until": { "kind": "all", "guards": accepted },
            "maxIterations": self.max_rounds,
        });
        let outcome = json!({
            "branches": [{
                "when": guard("rounds", "group", "terminated", "converged"),
                "node": { "kind": "succeed", "name": "converged", "output": { "kind": "null" }, "bindings": [] },
            }],
            "otherwise": { "kind": "fail", "name": "exhausted", "reason": "exhausted" },
        });
        let none = json!([]);
        let children = [group("loop", "rounds", &none, rounds), group("choice", "outcome", &none, outcome)];
        json!({
            "profile": "openengine.graph.full/v1",
            "initialInput": record(["task"]),
            "policy": { "policy": "policy.native-v2@1", "default": "deny" },
            "root": group("seq", "fidelis", &none, json!({ "children": children })),
        })
    }

    /// The worker keeps its conversation, and each verifier starts fresh every round.
    fn runtime(&self) -> Value {
        let agent = |scope: &str| json!({ "kind": "agent", "model": self.model, "sessionScope": scope });
        let verifiers = VERIFIERS.map(|(name, _)| (name.to_owned(), agent("execution")));
        let nodes: Map<_, _> = verifiers.into_iter().chain([(WORKER.to_owned(), agent("node_instance"))]).collect();
        json!({
            "harness": self.harness,
            "provider": self.provider,
            "size": "medium",
            "nodes": nodes,
            // Otherwise more agents run when the graph has ended, at the user's cost.
            "globalAgents": { "postmortem": { "enabled": false } },
        })
    }
}

fn state() -> Vec<&'static str> {
    ["task"].into_iter().chain(VERIFIERS.map(|(_, field)| field)).collect()
}

/// The type of a record of strings.
fn record<'a>(fields: impl IntoIterator<Item = &'a str>) -> Value {
    let field = |name: &str| (name.to_owned(), json!({ "type": { "kind": "string" }, "required": true }));
    json!({ "kind": "record", "fields": fields.into_iter().map(field).collect::<Map<_, _>>() })
}

fn guard(name: &str, source: &str, field: &str, label: &str) -> Value {
    json!({ "kind": "in", "value": { "name": name, "source": source, "field": field }, "labels": [label] })
}

/// `node` as a group that hands the `promoted` fields of its state up to the group around it.
fn group(kind: &str, name: &str, promoted: &Value, mut node: Value) -> Value {
    node["kind"] = kind.into();
    node["name"] = name.into();
    node["state"] = record(state());
    node["promotedStatePaths"] = promoted.clone();
    node
}

/// A node that an agent runs, with these fields of the state as its input.
fn agent(kind: &str, name: &str, instructions: &str, input: &[&str]) -> Value {
    let binding = |field: &&str| json!({ "target": [field], "value": { "source": "state", "path": [field] } });
    json!({
        "kind": kind,
        "name": name,
        "worker": format!("fidelis.{name}@1"),
        "instructions": instructions.trim(),
        "input": record(input.iter().copied()),
        "inputBindings": input.iter().map(binding).collect::<Vec<_>>(),
        "output": { "kind": "null" },
        "writeBindings": [],
        "attempts": 1,
    })
}

fn worker() -> Value {
    agent("step", WORKER, include_str!("worker.md"), &state())
}

fn verifier(name: &str, field: &str, instructions: &str) -> Value {
    let mut node = agent("verifier", name, instructions, &["task"]);
    let message = json!({ "node": name, "channel": "diagnostic", "path": ["message"] });
    node["signals"] = json!({ "verdict": ["accepted", "rejected"] });
    node["diagnostic"] = record(["message"]);
    node["writeBindings"] = json!([{ "value": message, "target": [field] }]);
    node
}
