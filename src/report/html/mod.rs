//! The HTML report: one page that holds a result as JSON, and the script that shows it.

mod pictures;

use std::path::Path;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::files;
use crate::result::round::{Ledger, Spending};
use crate::result::run::Run;
use crate::result::{Comparison, Verdict};
use pictures::Pictures;

/// The modules of the page's script, each after those that it imports. They are joined into one, so their top-level
/// names must differ.
const MODULES: [&str; 12] = [
    include_str!("script/dom.js"),
    include_str!("script/format.js"),
    include_str!("script/state.js"),
    include_str!("script/chart.js"),
    include_str!("script/views.js"),
    include_str!("script/stage.js"),
    include_str!("script/findings.js"),
    include_str!("script/gates.js"),
    include_str!("script/case.js"),
    include_str!("script/suite.js"),
    include_str!("script/loops.js"),
    include_str!("script/main.js"),
];

const STYLESHEETS: [&str; 3] =
    [include_str!("style/base.css"), include_str!("style/case.css"), include_str!("style/summary.css")];

/// Writes the report of one comparison to `path`.
pub(crate) fn comparison(comparison: &Comparison, path: &Path) -> Result<()> {
    write(path, comparison.verdict, Subject::Comparison(comparison), &[comparison])
}

/// Writes the report of a run over a suite to `path`, with its scoreboard.
pub(crate) fn run(run: &Run, path: &Path) -> Result<()> {
    write(path, run.verdict, Subject::Run(run), &run.cases.iter().map(|case| &case.comparison).collect::<Vec<_>>())
}

/// The page that sets loops side by side. `target` is a score to show the cost of, beside the usual ones.
pub(crate) fn loops(ledgers: &[Ledger], target: Option<f64>) -> Result<String> {
    let loops = ledgers.iter().map(|ledger| {
        let totals = ledger.running_totals().map(|(_, total)| total).collect();
        Loop { label: ledger.label(), ledger, totals }
    });
    page("loops", &Data { subject: Subject::Loops(loops.collect()), pictures: &Pictures::default(), target })
}

/// All that the script gets. `script/types.js` describes it from the other side.
#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    subject: Subject<'a>,
    pictures: &'a Pictures,
    target: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Subject<'a> {
    Comparison(&'a Comparison),
    Run(&'a Run),
    Loops(Vec<Loop<'a>>),
}

#[derive(Serialize)]
struct Loop<'a> {
    label: String,
    #[serde(flatten)]
    ledger: &'a Ledger,
    /// What had been spent by the end of each round.
    totals: Vec<Spending>,
}

fn write(path: &Path, verdict: Verdict, subject: Subject, comparisons: &[&Comparison]) -> Result<()> {
    let pictures = Pictures::gather(comparisons, path)?;
    files::write(path, page(&verdict.to_string(), &Data { subject, pictures: &pictures, target: None })?)?;
    pictures.remove_stale(path);
    Ok(())
}

/// `title` is our own word. All other text travels in the JSON.
fn page(title: &str, data: &Data) -> Result<String> {
    let json = serde_json::to_string(data)
        .map_err(|cause| Error::Usage(format!("cannot make the report: {cause}; use file names that are UTF-8")))?;
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    Ok(format!(
        include_str!("page.html"),
        title = title,
        style = STYLESHEETS.concat(),
        // With no `<`, nothing in the JSON can end its element or open a comment.
        data = json.replace('<', "\\u003c"),
        script = lines.collect::<Vec<_>>().join("\n"),
    ))
}
