//! The tables of `fidelis.toml`. Their doc comments are the descriptions in `fidelis schema settings`.

use fidelis_engine::options::Options;
use schemars::JsonSchema;
use serde::Deserialize;

use super::builtin_fixtures::BuiltinFixture;
use super::case_options::CaseOptions;
use super::values::{Command, Pattern, Seconds};
use crate::suite::layout::SuitePaths;

/// A suite's settings. Paths are relative to the suite's folder.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Settings {
    /// The version of this format: 1.
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// The options of every case that does not set its own.
    #[serde(flatten)]
    pub defaults: CaseOptions,
    /// Globs of further files for the lock to cover, such as the scripts of command gates.
    pub protect: Vec<String>,
    /// The cases. A table with a glob stands for many.
    #[serde(rename = "case")]
    pub cases: Vec<CaseTable>,
    /// Further ways to draw every web page whose case has no modes of its own.
    #[serde(rename = "mode")]
    pub modes: Vec<ModeTable>,
    /// Servers that run while cases are drawn.
    #[serde(rename = "server")]
    pub servers: Vec<ServerTable>,
    /// Commands that must succeed, run once for the whole suite.
    #[serde(rename = "gate")]
    pub gates: Vec<GateTable>,
    /// Candidates whose verdict is known, for the self-test.
    #[serde(rename = "fixture")]
    pub fixtures: Vec<FixtureTable>,
    pub selftest: SelftestTable,
    pub holdout: HoldoutTable,
    /// Settings of `fidelis loop`.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    #[serde(rename = "loop")]
    _loop: Option<toml::Table>,
}

impl Settings {
    /// The options of the `[[case]]` table with this index.
    pub(in crate::suite) fn options_of(
        &self,
        index: usize,
        paths: &SuitePaths,
    ) -> fidelis_core::error::Result<Options> {
        let given = self.cases[index].options.given.over(&self.defaults.given);
        given.with_paths(|path| paths.shown(path).to_string_lossy().into()).resolve()
    }
}

/// One case or, if the reference is a glob, one case for each match.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct CaseTable {
    /// By default the reference's file name. With a glob, a prefix for the name of each match.
    pub name: Option<String>,
    /// The right answer: a path, a glob or a URL. With `storybook` or `sitemap`, the folder of the recordings. A case whose reference lies in `holdout/` is held back.
    pub reference: String,
    /// Globs of paths that the reference's glob leaves out, or of the names of stories and pages to leave out.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// The attempt: a path or a URL. `{name}` is what the glob matched, and `{stem}` is the same without its extension.
    pub candidate: Option<String>,
    /// In place of a candidate, the folder of a built Storybook or the URL of a running one. Each story is a case.
    pub storybook: Option<String>,
    /// In place of a candidate, the path or URL of a sitemap. Each page is a case.
    pub sitemap: Option<String>,
    /// In place of a candidate, the program and arguments that read `{input}` and write the candidate to `{output}`.
    pub converter: Option<Vec<String>>,
    /// Globs of all the files that the converter consists of. While these and the reference stay the same, the converter is not run again.
    #[serde(default)]
    pub converter_files: Vec<String>,
    /// Where `init` took the reference from. A builder may not read or load it.
    pub origin: Option<String>,
    /// The stylesheets and scripts of the origin, which a builder may not read either.
    #[serde(default)]
    pub origin_files: Vec<String>,
    /// Labels for selecting cases, and for grouping them in the scoreboard.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Commands that must succeed for this case. They get its name in `FIDELIS_CASE` and its candidate in `FIDELIS_CANDIDATE`.
    #[serde(default, rename = "gate")]
    pub gates: Vec<GateTable>,
    /// Further cases that show the same page after more steps.
    #[serde(default, rename = "state")]
    pub states: Vec<StateTable>,
    /// Further ways to draw the page and each of its states, in place of the suite's.
    #[serde(rename = "mode")]
    pub modes: Option<Vec<ModeTable>>,
    #[serde(flatten)]
    pub options: CaseOptions,
}

/// A state of a page. Its case is named `CASE@STATE`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct StateTable {
    pub name: String,
    /// What a visitor does after the case's own steps, such as `["click #menu"]`.
    pub steps: Vec<String>,
}

/// A way to draw a page. Its case is named `CASE@MODE`, and has the case's own settings where the mode gives none.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct ModeTable {
    pub name: String,
    pub dark: Option<bool>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub reduced_motion: Option<bool>,
    pub forced_colors: Option<bool>,
    pub print: Option<bool>,
    pub mobile: Option<bool>,
    /// For the stories of a Storybook, its globals as in its address: `theme:dark;locale:de`.
    pub globals: Option<String>,
}

/// A server that is started before any case is drawn, and stopped afterwards.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct ServerTable {
    /// A line for the shell, or a program and its arguments.
    pub command: Command,
    /// An address that answers once the server is ready.
    pub url: String,
    /// The folder in which the command runs; the suite's by default.
    pub folder: Option<String>,
    /// Seconds that the server may take to answer; 120 by default.
    pub timeout: Option<Seconds>,
    /// Whether a server that already listens at the address is used. By default that is an error, as it may serve other code.
    #[serde(default)]
    pub reuse: bool,
}

/// A command that must exit with 0, and may have to print a number within limits.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct GateTable {
    pub name: String,
    /// Run in the suite's folder: a line for the shell, or a program and its arguments.
    pub command: Command,
    /// The time limit in seconds; 300 by default.
    pub timeout: Option<Seconds>,
    /// The highest number that passes.
    pub max: Option<f64>,
    /// The lowest number that passes.
    pub min: Option<f64>,
    /// A regular expression whose first group is the number. By default the last number on standard output counts.
    pub pattern: Option<Pattern>,
}

/// A candidate of the user's own whose verdict is known.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct FixtureTable {
    /// The case whose reference and settings are used. Optional in a suite of one case.
    pub case: Option<String>,
    /// The fixture's path.
    pub candidate: String,
    pub expect: Expectation,
}

/// The verdict that a fixture must get.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Expectation {
    Pass,
    Fail,
}

/// Settings of the self-test.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct SelftestTable {
    /// Built-in fixtures that these settings are meant to get wrong, such as `shifted-1px` under the rule `exact`.
    pub skip: Vec<BuiltinFixture>,
}

/// How the cases that globs find are split into visible and held-back ones.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct HoldoutTable {
    /// The fraction to hold back: at least 0, and less than 1.
    pub share: f64,
    /// Another seed gives another split. Adding files never changes which existing ones are held back.
    pub seed: u64,
}
