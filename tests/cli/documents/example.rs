//! The importer example, with its real converters.

use super::tool;
use crate::support::Scratch;

#[test]
fn the_faithful_converter_passes_and_what_the_lossy_one_loses_is_ranked_worst() {
    let scratch = Scratch::new();
    tool(scratch.copy("examples/importers", "."), "./make-corpus");
    // LibreOffice sets the first line of a box lower than PowerPoint does. The manual makes this change too.
    scratch.edit("pptx_to_html.py", "top: .04em", "top: .08em").run("lock").exits(0);
    let run = scratch.run("check --json").exits(1).json();
    let ranks = run["scoreboard"]["worst"].as_array().unwrap();
    let verdicts = Vec::from_iter(ranks.iter().map(|rank| rank["verdict"].as_str().unwrap()));
    // The notice is only text, which even the lossy route keeps.
    assert_eq!(
        (&ranks[0]["name"], &verdicts[..]),
        (&"html/prices".into(), &["fail", "pass", "pass", "pass", "pass", "pass"][..])
    );
    assert!(!run.to_string().contains("all content is missing"), "only the shapes are");
    scratch
        .edit("pptx_to_html.py", "\"fills\",\n", "")
        .run("check own")
        .exits(1)
        .says("fills are in another colour")
        .omits("not in the reference");
    assert!(ranks.iter().map(|rank| rank["distance"].as_f64().unwrap()).is_sorted_by(|a, b| a >= b), "{ranks:?}");
}
