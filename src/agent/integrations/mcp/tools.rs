//! What the MCP tools do. None changes the suite, and none shows what is held back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Rect, Verdict, View};
use fidelis_core::text::{percent, plain};
use fidelis_engine::RenderContext;
use fidelis_engine::compare::{self, Progress};
use fidelis_engine::options::Options;
use fidelis_source::Source;
use fidelis_system::files;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::agent::instructions;
use crate::agent::served_check::{self, Address};
use crate::agent::workspace::resolved;
use crate::report;
use crate::suite::commands::fix::{self, FixedSuite};
use crate::suite::{AccessPolicy, CheckOptions, Suite, case_sources, start_servers};

/// How much of a view is shown when there is neither a region nor a finding to look at, in CSS pixels.
const TOP_OF_VIEW: u32 = 600;
/// The most findings that `inspect` lists; an agent fixes one at a time.
const MAX_FINDINGS: usize = 8;
/// The most of a line of a patch that `fix` shows.
const MAX_PATCH_LINE_BYTES: usize = 400;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Check {
    /// The names or tags of the cases to check. Leave it out for all.
    #[serde(default)]
    cases: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Fix {
    /// The names or tags of the cases to repair. Leave it out for all.
    #[serde(default)]
    cases: Vec<String>,
    /// Only show the patch, and change no file.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Compare {
    /// The path or URL of the right answer.
    reference: String,
    /// The path or URL of the attempt.
    candidate: String,
    /// Widths in CSS pixels, such as [390, 1280].
    #[serde(default)]
    widths: Vec<u32>,
    /// The highest score that passes, in percent; 2 if left out.
    threshold: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Inspect {
    /// The case. A suite of one case needs none.
    case: Option<String>,
    /// A width that the check shows. If left out, the worst.
    width: Option<u32>,
    /// The page of a document, from 1.
    page: Option<u32>,
    /// The region in CSS pixels, as "x,y,width,height". If left out, that of the largest finding.
    region: Option<String>,
}

/// A tool's answer.
pub(super) struct Reply {
    pub lines: Vec<String>,
    /// PNG files.
    pub pictures: Vec<Vec<u8>>,
    pub is_measured: bool,
}

pub(super) struct Tools {
    folder: Option<PathBuf>,
    render_context: RenderContext,
    /// The views that the last check of each case showed.
    shown: BTreeMap<String, Vec<View>>,
}

impl Tools {
    pub(super) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, render_context: RenderContext::default(), shown: BTreeMap::new() }
    }

    pub(super) fn check(&mut self, Check { cases }: Check, progress: Progress) -> Result<Reply> {
        let run = served_check::check(self.folder.as_deref(), &self.render_context, cases, progress)?;
        self.shown.extend(run.cases.iter().map(|case| (case.name.clone(), case.comparison.views.clone())));
        // The picture paths in a loop's answer are relative to its workspace.
        let base = self.served_by().map(|address| address.workspace).unwrap_or_default();
        let pictures = instructions::pictures(&run).into_iter().map(|path| files::read(&base.join(path)));
        Ok(Reply::new(report::run::brief(&run), pictures.collect::<Result<_>>()?, run.verdict))
    }

    pub(super) fn compare(
        &mut self,
        Compare { reference, candidate, widths, threshold }: Compare,
        progress: Progress,
    ) -> Result<Reply> {
        let has_suite = self.served_by().is_none() && self.root().join("fidelis.toml").exists();
        let reach = if has_suite { AccessPolicy::of(&Suite::open(self.root())?) } else { AccessPolicy::default() };
        let (reference, candidate) = (Source::from(reference), Source::from(candidate));
        if let Some(source) = [&reference, &candidate].into_iter().find(|source| is_withheld(source, &reach)) {
            return Err(Error::Usage(format!("{source} belongs to the suite and is not shown; use check or inspect")));
        }
        let out = tempfile::tempdir().map_err(Error::write(&std::env::temp_dir()))?;
        let mut options = Options { out: Some(out.path().into()), ..Options::default() };
        options.threshold = threshold.unwrap_or(options.threshold);
        (options.render.widths, options.render.hidden) = (widths, reach.secret);
        let mut comparison =
            fidelis_engine::run(&self.render_context, &reference, &candidate, &options, progress)?.comparison;
        let pictures = instructions::pictures_of(&comparison).into_iter().map(files::read).collect::<Result<_>>()?;
        // The temporary files are about to be removed, so the text must not name them.
        comparison.views.iter_mut().for_each(|view| view.diff = None);
        comparison.causes.iter_mut().for_each(|cause| (cause.picture, cause.cut_out) = (None, None));
        Ok(Reply::new(fidelis_core::terminal::comparison(&comparison, false), pictures, comparison.verdict))
    }

    pub(super) fn fix(&mut self, Fix { cases, dry_run }: Fix, progress: Progress) -> Result<Reply> {
        if self.served_by().is_some() {
            return Err(Error::Usage(
                "inside `fidelis loop` the reference is out of reach; its --fix does this after your turn".into(),
            ));
        }
        let options = CheckOptions { cases, ..CheckOptions::default() };
        let FixedSuite { distance_before, run, patch } =
            fix::fix(&Suite::open(self.root())?, &self.render_context, &options, progress)?;
        if !dry_run {
            patch.write()?;
        }
        // A minified stylesheet is one line.
        let diff = patch.diff();
        let mut lines: Vec<String> =
            diff.lines().map(|line| plain(&line[..line.floor_char_boundary(MAX_PATCH_LINE_BYTES)])).collect();
        let left = Vec::from_iter(run.cases.iter().flat_map(|case| &case.comparison.causes));
        lines.extend(report::fix::summary(patch.files().len(), [distance_before, run.distance], !dry_run, &left));
        lines.extend(report::run::brief(&run));
        Ok(Reply::new(lines, Vec::new(), run.verdict))
    }

    pub(super) fn inspect(&mut self, Inspect { case, width, page, region }: Inspect) -> Result<Reply> {
        if self.served_by().is_some() {
            return Err(Error::Usage("inside `fidelis loop` the reference is out of reach; use check".into()));
        }
        let region = region.map(|region| region.parse::<Rect>()).transpose().map_err(Error::Usage)?;

        let shown = self.shown_view(&case, width, page)?;
        let suite = Suite::open(self.root())?;
        let (reference, candidate, mut options) = case_sources(&suite, case.as_deref())?;
        let _servers = start_servers(&suite, &self.render_context)?;
        options.render.widths = vec![shown.width];
        options.render.pages = shown.page.iter().map(|page| *page..=*page).collect();
        let top = Rect { x: 0, y: 0, width: shown.width, height: TOP_OF_VIEW };
        let area = region.or(shown.findings.first().map(|finding| finding.rect)).unwrap_or(top);
        let (inspected, view, picture) =
            compare::inspect_pair(&self.render_context, [&reference, &candidate], &options, Some(area))?;

        let score = view.score.map_or("none".into(), percent);
        let mut lines = vec![format!("View {}: {}, score {score}", view.label(), view.verdict)];
        let Rect { x, y, width, height } = area;
        lines.push(format!("The picture shows {x},{y},{width},{height}: reference, candidate and difference."));
        let within = view.findings.iter().filter(|finding| finding.rect.overlaps(area)).take(MAX_FINDINGS);
        lines.extend(within.map(|finding| format!("- {}", plain(&finding.message))));
        lines.push("The reference, and what the candidate has for each block:".into());
        lines.extend(fidelis_core::specification::lines(&inspected.measurements, false));
        Ok(Reply::new(lines, vec![picture.png()], view.verdict))
    }

    /// The worst view that the check showed at this width and page. All other widths get the same refusal, since
    /// refusing only the held-back ones would reveal them.
    fn shown_view(&mut self, case: &Option<String>, width: Option<u32>, page: Option<u32>) -> Result<View> {
        let is_named = |name: &&String| case.as_ref().is_none_or(|case| case == *name);
        if !self.shown.keys().any(|name| is_named(&name)) {
            self.check(Check { cases: case.iter().cloned().collect() }, &|_, _| ())?;
        }
        let views = self.shown.iter().find(|(name, _)| is_named(name)).map_or(&[][..], |(_, views)| views);
        let fits =
            |view: &&View| width.is_none_or(|width| width == view.width) && (page.is_none() || page == view.page);
        let score = |view: &View| view.score.unwrap_or_default();
        views.iter().filter(fits).max_by(|a, b| score(a).total_cmp(&score(b))).cloned().ok_or_else(|| {
            let labels = views.iter().map(View::label).collect::<Vec<_>>().join(", ");
            Error::Usage(format!("the check showed no such view; it showed [{labels}]"))
        })
    }

    fn root(&self) -> &Path {
        self.folder.as_deref().unwrap_or(Path::new("."))
    }

    fn served_by(&self) -> Option<Address> {
        Address::of_this_process(self.folder.as_deref())
    }
}

impl Reply {
    fn new(lines: Vec<String>, pictures: Vec<Vec<u8>>, verdict: Verdict) -> Self {
        Self { lines, pictures, is_measured: verdict != Verdict::Error }
    }
}

/// Whether `source` is or contains a hidden file, or is on a reference's host, where the agent could render it at a
/// held-back width.
fn is_withheld(source: &Source, reach: &AccessPolicy) -> bool {
    let Some(path) = source.path() else {
        let origin = |url: &str| url::Url::parse(url).ok().map(|url| url.origin());
        return reach.urls.iter().any(|url| origin(url) == origin(&source.to_string()));
    };
    let entries = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths = entries.chain([path.into()]).filter_map(|path| std::path::absolute(path).ok());
    paths.any(|path| reach.secret.iter().any(|secret| resolved(&path).starts_with(resolved(secret))))
}
