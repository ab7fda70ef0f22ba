//! `fidelis doctor`.

use std::path::PathBuf;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{VERSION, Verdict};
use fidelis_core::text::plain;
use fidelis_engine::RenderContext;
use fidelis_engine::options::Options;
use fidelis_source::fonts::{self, Fonts};
use fidelis_source::reader::Tesseract;
use fidelis_source::{RenderOptions, tokens};
use fidelis_system::files;
use fidelis_system::process::Mechanism;
use serde::Serialize;

use super::common::GlobalArgs;

/// The families that most pages and documents fall back to.
const COMMON_FAMILIES: [&str; 3] = ["Arial", "Times New Roman", "Courier New"];

/// The scripts that most of the web is written in beyond Latin, each with a character.
#[rustfmt::skip]
const COMMON_SCRIPTS: [(&str, char); 12] = [
    ("Cyrillic", 'ж'), ("Greek", 'λ'), ("Arabic", 'ع'), ("Hebrew", 'ש'), ("Chinese", '语'), ("Japanese", 'の'),
    ("Korean", '한'), ("Devanagari", 'क'), ("Bengali", 'ক'), ("Tamil", 'க'), ("Thai", 'ก'), ("emoji", '🍐'),
];

/// The page that the browser is tried on, and a mistake below its first screen that shows only from 600 pixels up.
const TRIAL_PAGE: &str = "<!doctype html><h1>Trial</h1><p style='margin-top:1200px;height:80px;background:navy'></p>";
const TRIAL_MISTAKE: &str = "<style>@media (min-width:600px){p{visibility:hidden}}</style>";

/// The widths of that trial, each with the right verdict.
const TRIAL: [(u32, Verdict); 3] = [(390, Verdict::Pass), (500, Verdict::Pass), (1280, Verdict::Fail)];

/// Say what is installed, what is missing, and how to get it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fidelis doctor --browser google-chrome")]
pub(super) struct Args {
    /// The browser to try [default: the best one installed]
    #[arg(long, value_name = "PROGRAM|URL", env = "FIDELIS_BROWSER", hide_env_values = true)]
    browser: Option<String>,
    /// A folder of fonts to try; may be repeated
    #[arg(long, value_name = "DIR")]
    fonts: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Diagnosis {
    version: u32,
    verdict: Verdict,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    needed_for: &'static str,
    /// Whether the verdict depends on it.
    required: bool,
    ok: bool,
    /// What was found, or what is missing and how to get it.
    message: String,
}

impl Check {
    fn new(name: &'static str, needed_for: &'static str, required: bool, outcome: Result<String>) -> Self {
        Self {
            name,
            needed_for,
            required,
            ok: outcome.is_ok(),
            message: outcome.unwrap_or_else(|error| error.to_string()),
        }
    }

    fn line(&self) -> String {
        let state = match (self.ok, self.required) {
            (true, _) => "ok",
            (false, true) => "MISSING",
            (false, false) => "absent",
        };
        let purpose = if self.ok { String::new() } else { format!("for {}: ", self.needed_for) };
        format!("{state:<8} {:<12} {purpose}{}", self.name, plain(&self.message))
    }
}

pub(super) fn run(args: Args, context: &GlobalArgs) -> Result<Verdict> {
    let options = RenderOptions { browser: args.browser, fonts: args.fonts, ..RenderOptions::default() };
    let checks = vec![
        Check::new("browser", "pages", true, try_browser(&options)),
        Check::new("fonts", "text", true, try_fonts(&options)),
        Check::new("scripts", "text in other scripts", false, try_scripts(&options)),
        Check::new(
            "tesseract",
            "the words and type of screenshots",
            false,
            Tesseract::find(&options).and_then(|it| it.name()),
        ),
        #[cfg(feature = "pdf")]
        Check::new("libreoffice", "Office files", false, find_libreoffice()),
        Check::new("isolation", "fidelis loop", false, try_isolation()),
        Check::new("figma", "Figma links", false, find_token(tokens::FIGMA)),
        Check::new("slides", "Google Slides links", false, find_token(tokens::SLIDES)),
    ];
    let lacking: Vec<&str> =
        checks.iter().filter(|check| check.required && !check.ok).map(|check| check.name).collect();
    let (verdict, last) = match lacking.is_empty() {
        true => (Verdict::Pass, "PASS: ready to compare pages, drawings and pictures".into()),
        false => (
            Verdict::Fail,
            format!(
                "FAIL: fix the {} as described above; until then only pictures can be compared",
                lacking.join(" and the ")
            ),
        ),
    };
    let diagnosis = Diagnosis { version: VERSION, verdict, checks };
    context.print(&diagnosis, || diagnosis.checks.iter().map(Check::line).chain([last]).collect())?;
    Ok(verdict)
}

/// A browser counts as there once a real comparison with it has given the right verdicts. Several widths and a page
/// taller than the viewport are needed to show a browser that captures only now and then.
fn try_browser(options: &RenderOptions) -> Result<String> {
    let scratch = tempfile::tempdir().map_err(Error::write(&std::env::temp_dir()))?;
    let [reference, candidate] = ["reference.html", "candidate.html"].map(|name| scratch.path().join(name));
    files::write(&reference, TRIAL_PAGE)?;
    files::write(&candidate, format!("{TRIAL_PAGE}{TRIAL_MISTAKE}"))?;
    let render_context = RenderContext::default();
    let browser = render_context.pages.browsers.get(options)?;
    let render = RenderOptions { widths: TRIAL.map(|(width, _)| width).into(), ..options.clone() };
    let trial = Options { render, explain: false, finds_shortcuts: false, ..Options::default() };
    let comparison =
        fidelis_engine::run(&render_context, &reference.into(), &candidate.into(), &trial, &|_, _| ())?.comparison;
    let place = browser.program.as_ref().map_or("attached".into(), |program| program.display().to_string());
    if !comparison.views.iter().map(|view| (view.width, view.verdict)).eq(TRIAL) {
        let problem = comparison.problems.iter().find(|problem| problem.spoils());
        let cause =
            problem.map_or("the verdicts are wrong", |problem| problem.message.split(';').next().unwrap_or_default());
        return Err(Error::Unavailable(format!(
            "{} at {place} starts, but fails on a test page ({cause}); update it, or name another with --browser",
            browser.version
        )));
    }
    let limitation = fonts::browser_limitation(&options.fonts, std::env::consts::OS);
    let remarks = browser.passed_over.iter().map(String::as_str).chain(limitation).map(|remark| format!(". {remark}"));
    Ok(format!("{}, {place}{}", browser.version, remarks.collect::<String>()))
}

fn try_fonts(options: &RenderOptions) -> Result<String> {
    let fonts = Fonts::load(&options.fonts)?;
    match COMMON_FAMILIES.into_iter().filter(|family| !fonts.has(family)).collect::<Vec<_>>()[..] {
        [] => Ok(format!("{} faces, with {} or their like", fonts.database().len(), COMMON_FAMILIES.join(", "))),
        ref lacking => Err(Error::Unavailable(format!(
            "no font stands in for {}; run `sudo apt install fonts-liberation fonts-noto-color-emoji`, or pass --fonts DIR",
            lacking.join(", ")
        ))),
    }
}

fn try_scripts(options: &RenderOptions) -> Result<String> {
    let fonts = Fonts::load(&options.fonts)?;
    let lacking = COMMON_SCRIPTS.iter().filter(|(_, character)| !fonts.has_glyph(*character));
    match lacking.map(|(name, _)| *name).collect::<Vec<_>>()[..] {
        [] => Ok(COMMON_SCRIPTS.map(|(name, _)| name).join(", ")),
        ref lacking => Err(Error::Unavailable(format!("no font has {}; {}", lacking.join(", "), fonts::GET_FONTS))),
    }
}

#[cfg(feature = "pdf")]
fn find_libreoffice() -> Result<String> {
    Ok(fidelis_documents::office::libreoffice::find()?.display().to_string())
}

fn try_isolation() -> Result<String> {
    let advice = "run `sudo apt install bubblewrap`, and allow user namespaces";
    match Mechanism::default() {
        Mechanism::None if !cfg!(target_os = "linux") => {
            Err(Error::Unavailable("nothing keeps a builder from the check; run loops under Linux or WSL".into()))
        }
        Mechanism::None => Err(Error::Unavailable(format!("nothing keeps a builder from the check; {advice}"))),
        Mechanism::Landlock => Ok(format!("landlock; for bubblewrap, which protects more, {advice}")),
        mechanism => Ok(mechanism.name()),
    }
}

fn find_token(variable: &str) -> Result<String> {
    let found = tokens::read(variable).map(|_| format!("{variable} is set"));
    found.ok_or_else(|| Error::Unavailable(format!("set {variable} to an access token")))
}
