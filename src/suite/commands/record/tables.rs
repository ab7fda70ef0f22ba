//! What `fidelis record` is asked for, as tables of `fidelis.toml`.

use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_engine::RenderContext;
use fidelis_engine::options::Options;
use fidelis_source::{RECORDING_SUFFIX, Source};
use url::Url;

use crate::suite::commands::table_text;
use crate::suite::config::{Catalog, STORYBOOK_INDEX, default_name, validate_name};
use crate::suite::layout::{RECORDINGS, SuitePaths};
use crate::suite::recordings::index;

pub(super) const HEADER: &str = "\
# A fidelis suite of recorded pages. Paths start from this folder.
# After any change here, accept it with `fidelis lock`; until then `fidelis check` refuses to run.
version = 1
";

#[derive(Clone, Debug)]
pub(crate) struct RecordRequest {
    /// The suite's folder, which need not exist.
    pub folder: PathBuf,
    /// Paths are relative to the working folder. Without sources, every case is recorded again.
    pub sources: Vec<Source>,
    pub name: Option<String>,
    /// The name of a state and one of its steps, in order.
    pub states: Vec<(String, String)>,
    /// The shell line that starts the server of the first URL.
    pub server: Option<String>,
    pub options: Options,
    /// The same as they were given, for the settings.
    pub given: fidelis_engine::options::GivenOptions,
    pub jobs: Option<usize>,
}

/// A `[[case]]` table that is about to be added.
pub(super) struct NewTable {
    pub name: String,
    source: Source,
    catalog: Option<Catalog>,
    pub accepted_problems: Vec<String>,
}

impl RecordRequest {
    pub(super) fn validate(&self) -> Result<()> {
        let render = &self.options.render;
        let fault = if !render.headers.is_empty()
            || !render.cookies.is_empty()
            || self.sources.iter().any(Source::has_credentials)
        {
            "every check would need these credentials, and `record` stores no secret; sign in with --storage-state"
        } else if render.slides.is_some() {
            "a deck cannot be recorded; use `fidelis init` with --slides"
        } else if self.name.is_some() && self.sources.len() != 1 {
            "--name names one source; give exactly one"
        } else {
            self.name.as_deref().map(validate_name).transpose().map_err(Error::Usage)?;
            return self.options.validate();
        };
        Err(Error::Usage(fault.into()))
    }

    pub(super) fn server_table(&self, paths: &SuitePaths) -> Result<Option<String>> {
        let Some(command) = &self.server else { return Ok(None) };
        let url =
            self.sources.iter().find_map(|source| source.path().map_or(Url::parse(&source.to_string()).ok(), |_| None));
        let url =
            url.ok_or_else(|| Error::Usage("--server needs a URL to wait for; give the page's as a source".into()))?;
        let folder = Some(paths.stored(Path::new("."))).filter(|folder| folder != ".");
        let origin = url.origin().ascii_serialization();
        let lines = [("command", Some(command.clone())), ("folder", folder), ("url", Some(format!("{origin}/")))];
        Ok(Some(table_text::table("server", lines.map(|(key, value)| (key, value.map(Into::into))))))
    }
}

impl NewTable {
    /// The table for a source, with the name that suits it best. The source's server must be running.
    pub(super) fn of(source: &Source, request: &RecordRequest, render_context: &RenderContext) -> Self {
        let (text, url) =
            (source.to_string(), Url::parse(&source.to_string()).ok().filter(|_| source.path().is_none()));
        let is_front_page = url.as_ref().is_some_and(|url| url.path() == "/" && url.query().is_none());
        let storybook =
            Catalog::Storybook(text.strip_suffix(STORYBOOK_INDEX).map_or(source.clone(), |folder| match folder {
                "" => ".".into(),
                folder => folder.into(),
            }));
        let lists_stories = || index::entries(&storybook, render_context, &request.options.render).is_ok();
        let may_list_stories = source.path().is_some_and(Path::is_dir) || url.is_some() && text.ends_with('/');
        let (catalog, name) = if text.to_lowercase().trim_end_matches(".gz").ends_with(".xml") {
            (Some(Catalog::Sitemap(source.clone())), "pages".into())
        } else if text.ends_with(STORYBOOK_INDEX) || may_list_stories && lists_stories() {
            (Some(storybook.clone()), "stories".into())
        } else {
            let stem = source.path().and_then(Path::file_stem).and_then(|stem| stem.to_str());
            let number = stem.filter(|stem| stem.chars().all(|c| c.is_ascii_digit())).map(String::from);
            (None, if is_front_page { "home".into() } else { number.unwrap_or_else(|| default_name(source)) })
        };
        Self {
            name: request.name.clone().unwrap_or(name),
            source: source.clone(),
            catalog,
            accepted_problems: Vec::new(),
        }
    }

    /// Its recording, or for a Storybook or a sitemap their folder.
    pub(super) fn reference(&self) -> String {
        format!("{RECORDINGS}/{}{}", self.name, if self.catalog.is_some() { "" } else { RECORDING_SUFFIX })
    }

    pub(super) fn text(&self, request: &RecordRequest, paths: &SuitePaths) -> String {
        let (key, source) = match &self.catalog {
            Some(Catalog::Storybook(source)) => ("storybook", source),
            Some(Catalog::Sitemap(source)) => ("sitemap", source),
            None => ("candidate", &self.source),
        };
        let widths = &request.options.render.widths;
        let own = [
            ("name", Some(self.name.clone().into())),
            ("reference", Some(self.reference().into())),
            (key, Some(table_text::source(source, paths))),
            ("widths", (!widths.is_empty()).then(|| table_text::widths(widths))),
        ];
        let accepted_problems = [&request.options.accepted_problems[..], &self.accepted_problems].concat();
        let options = table_text::option_lines(&request.given, accepted_problems, source, paths);
        let mut text = table_text::table("case", own.into_iter().chain(options));
        let mut written = Vec::new();
        for (name, _) in &request.states {
            if !written.contains(&name) {
                written.push(name);
                let steps = request.states.iter().filter(|(own, _)| own == name).map(|(_, step)| step.clone());
                text += "\n";
                text += &table_text::table(
                    "case.state",
                    [("name", Some(name.clone().into())), ("steps", table_text::list(steps))],
                );
            }
        }
        text
    }
}
