//! The requests, and what answers each.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use fidelis_browser::{GuestPage, Recording, for_guest, guest_script, key_of};
use fidelis_core::error::{Error, Result};
use fidelis_core::result::Comparison;
use fidelis_engine::RenderContext;
use fidelis_engine::options::Options;
use fidelis_source::Source;
use fidelis_system::files::digest;
use fidelis_system::paths::{RealPath, portable};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::options;
use crate::suite::{remove_unused_assets, write_recording};

#[derive(Deserialize)]
pub(super) struct Request {
    /// The caller's working folder.
    pub folder: PathBuf,
    #[serde(flatten)]
    pub call: Call,
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "lowercase")]
pub(super) enum Call {
    /// Gives the comparison, with `text` as `fidelis compare` prints it.
    Compare { reference: Given, candidate: Given, options: Map<String, Value> },
    /// Gives the script that reads and rebuilds a page in the caller's browser.
    Script,
    /// Writes a page of the caller's browser as a recording.
    Record { page: Box<GuestPage>, path: PathBuf },
    /// Gives a recording in the form in which the caller's browser draws it.
    Replay { path: PathBuf, width: u32 },
    /// Gives the key under which a recording lists a URL.
    Key { url: String },
}

/// A path or URL, or the content of a file.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Given {
    Named(String),
    Content { base64: String, scale: Option<f32> },
}

impl Call {
    /// `scratch` is a folder for temporary files.
    pub(super) fn answer(self, render_context: &RenderContext, scratch: &Path) -> Result<Value> {
        match self {
            Self::Compare { reference, candidate, options } => {
                let options = options::parse(options)?;
                let comparison = compare([reference, candidate], &options, render_context, scratch)?;
                let mut result = json!(comparison);
                result["text"] = comparison.to_string().into();
                Ok(result)
            }
            Self::Script => Ok(guest_script().into()),
            Self::Record { page, path } => record(page.into_recording()?, &path).map(|()| Value::Null),
            Self::Replay { path, width } => Ok(for_guest(&Recording::open(&path)?, width)),
            Self::Key { url } => Ok(key_of(&url).into()),
        }
    }
}

impl Given {
    /// Content is written into `folder`.
    fn into_source(self, folder: &Path, side: &str) -> Result<Source> {
        let (base64, scale) = match self {
            Self::Named(name) => return Ok(name.into()),
            Self::Content { base64, scale } => (base64, scale),
        };
        let path = folder.join(scale.map_or(side.into(), |scale| format!("{side}@{scale}x")));
        let bytes = BASE64_STANDARD.decode(base64).map_err(|cause| Error::input(side, cause))?;
        fidelis_system::files::write(&path, bytes).map(|()| path.into())
    }
}

fn compare(sides: [Given; 2], options: &Options, render_context: &RenderContext, scratch: &Path) -> Result<Comparison> {
    // Each side has a folder whose name cannot be guessed, so that a candidate cannot show its reference.
    let folder = || tempfile::tempdir_in(scratch).map_err(Error::write(scratch));
    let (folders, [reference, candidate]) = ([folder()?, folder()?], sides);
    let reference = reference.into_source(folders[0].path(), "reference")?;
    let candidate = candidate.into_source(folders[1].path(), "candidate")?;
    let comparison = match fidelis_engine::run(render_context, &reference, &candidate, options, &|_, _| ()) {
        Ok(outcome) => outcome.comparison,
        Err(error) => fidelis_engine::compare::unmeasured(&error, [&reference, &candidate]),
    };
    // The caller knows nothing of the temporary files, so messages name only their side.
    let without = |text: String, folder: &TempDir| {
        let starts = [json!(folder.path().join("")), json!(portable(folder.path()) + "/")];
        starts.iter().fold(text, |text, start| text.replace(start.to_string().trim_matches('"'), ""))
    };
    let text = folders.iter().fold(json!(comparison).to_string(), without);
    Ok(serde_json::from_str(&text).unwrap_or(comparison))
}

/// Other processes may record into the same folder at once, and none may remove an asset that another is about to use.
fn record(recording: Recording, path: &Path) -> Result<()> {
    let home = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(home).map_err(Error::write(home))?;
    // Windows cannot lock a folder, and a file in it would be committed.
    let lock = std::env::temp_dir()
        .join(format!("fidelis-{}.lock", digest(portable(&home.real().map_err(Error::read(home))?))));
    let _lock = File::create_new(&lock)
        .or_else(|_| File::open(&lock))
        .and_then(|file| file.lock().map(|()| file))
        .map_err(Error::write(&lock))?;
    write_recording(recording, path, home, |path, bytes| fidelis_system::files::write(path, bytes))?;
    remove_unused_assets(home);
    Ok(())
}
