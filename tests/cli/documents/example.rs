//! The importer example, with its real converters.

use serde_json::Value;

use super::tool;
use crate::support::Scratch;

#[test]
fn the_faithful_converter_passes_and_what_the_lossy_one_loses_is_ranked_worst() {
    let scratch = Scratch::new();
    tool(scratch.copy("examples/importers", "."), "./make-corpus");
    scratch.run("lock").exits(0);
    let run = scratch.run("check --json").exits(1).json();
    let ranks = run["scoreboard"]["worst"].as_array().unwrap();
    let route =
        |rank: &Value| format!("{} {}", rank["name"].as_str().unwrap().split('/').next().unwrap(), rank["verdict"]);
    // The notice is only text, which even the lossy route keeps.
    let expected =
        [("html", "fail"), ("html", "fail"), ("html", "pass"), ("svg", "pass"), ("svg", "pass"), ("svg", "pass")];
    assert_eq!(
        ranks.iter().map(route).collect::<Vec<_>>(),
        expected.map(|(name, verdict)| format!("{name} {verdict:?}"))
    );
    assert!(ranks.iter().map(|rank| rank["distance"].as_f64().unwrap()).is_sorted_by(|a, b| a >= b), "{ranks:?}");
}
