//! The HTML report: one page that holds a result as JSON, and the script that shows it.

mod pictures;
mod review;

use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Comparison, Verdict};
use fidelis_system::files;
use pictures::Pictures;
use review::Review;
use serde::Serialize;

use crate::result::round::{Ledger, Spending};
use crate::result::run::Run;

/// The modules of the page's script, each after those that it imports. They are joined into one, so their top-level
/// names must differ.
const MODULES: [&str; 22] = [
    include_str!("script/dom.js"),
    include_str!("script/format.js"),
    include_str!("script/state.js"),
    include_str!("script/cases.js"),
    include_str!("script/chart.js"),
    include_str!("script/views.js"),
    include_str!("script/causes.js"),
    include_str!("script/pictures.js"),
    include_str!("script/pins.js"),
    include_str!("script/panes.js"),
    include_str!("script/stage.js"),
    include_str!("script/findings.js"),
    include_str!("script/gates.js"),
    include_str!("script/guide.js"),
    include_str!("script/decisions.js"),
    include_str!("script/review.js"),
    include_str!("script/patch.js"),
    include_str!("script/case.js"),
    include_str!("script/corpus.js"),
    include_str!("script/suite.js"),
    include_str!("script/loops.js"),
    include_str!("script/main.js"),
];

const STYLESHEETS: [&str; 5] = [
    include_str!("style/base.css"),
    include_str!("style/case.css"),
    include_str!("style/stage.css"),
    include_str!("style/review.css"),
    include_str!("style/summary.css"),
];

/// What `fix` found, beside the result with its edits.
#[derive(Serialize)]
pub(crate) struct Fix<'a> {
    pub patch: &'a str,
    pub distance_before: Option<f64>,
    pub written: bool,
}

/// Writes the report of one comparison to `path`.
pub(crate) fn comparison(comparison: &Comparison, fix: Option<Fix>, path: &Path) -> Result<()> {
    write(path, comparison.verdict, Data { fix, ..Data::of(Subject::Comparison(comparison)) }, &[comparison])
}

/// Writes the report of a run to `path`. `suite` is the suite's folder as `-C` named it, for the commands that it gives.
pub(crate) fn run(run: &Run, suite: Option<&Path>, fix: Option<Fix>, path: &Path) -> Result<()> {
    let review = fix.is_none().then(|| Review::of(run, suite)).flatten();
    let data = Data { fix, review, ..Data::of(Subject::Run(run)) };
    write(path, run.verdict, data, &run.cases.iter().map(|case| &case.comparison).collect::<Vec<_>>())
}

/// The page that sets loops side by side. `target` is a score to show the cost of, beside the usual ones.
pub(crate) fn loops(ledgers: &[Ledger], target: Option<f64>) -> Result<String> {
    let loops = ledgers.iter().map(|ledger| {
        let totals = ledger.running_totals().map(|(_, total)| total).collect();
        Loop { label: ledger.label(), ledger, totals }
    });
    page("loops", &Data { target, ..Data::of(Subject::Loops(loops.collect())) })
}

/// All that the script gets. `script/types.js` describes it from the other side.
#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    subject: Subject<'a>,
    pictures: Pictures,
    target: Option<f64>,
    fix: Option<Fix<'a>>,
    review: Option<Review>,
}

impl<'a> Data<'a> {
    fn of(subject: Subject<'a>) -> Self {
        Self { subject, pictures: Pictures::default(), target: None, fix: None, review: None }
    }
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

fn write(path: &Path, verdict: Verdict, data: Data, comparisons: &[&Comparison]) -> Result<()> {
    let data = Data { pictures: Pictures::gather(comparisons, path)?, ..data };
    files::write(path, page(&verdict.to_string(), &data)?)?;
    data.pictures.remove_stale(path);
    Ok(())
}

/// `title` is our own word. All other text travels in the JSON.
fn page(title: &str, data: &Data) -> Result<String> {
    let json = serde_json::to_string(data)
        .map_err(|cause| Error::Usage(format!("cannot make the report: {cause}; use file names that are UTF-8")))?;

    Ok(format!(
        include_str!("page.html"),
        title = title,
        style = STYLESHEETS.concat(),
        // With no `<`, nothing in the JSON can end its element or open a comment.
        data = json.replace('<', "\\u003c"),
        script = fidelis_core::script::bundle(MODULES.iter().copied()),
        pictures = data.pictures.elements(),
    ))
}
