//! Finds LibreOffice, and has it turn a document into a PDF, which is cached by content.

use std::path::{Path, PathBuf};
use std::{env, fs};

use fidelis_core::error::{Error, Result};
use fidelis_source::fonts::{self, Fonts};
use fidelis_source::{RenderOptions, SourceSettings};
use fidelis_system::files;
use fidelis_system::paths::{cache_folder, find_program};
use fidelis_system::process::{Ending, Job};
use url::Url;

use crate::pdf::Document;

/// The environment variable that names the program.
const VARIABLE: &str = "FIDELIS_SOFFICE";

const PROGRAMS: [&str; 4] =
    ["soffice", "libreoffice", "LibreOffice.app/Contents/MacOS/soffice", "LibreOffice/program/soffice.com"];

const SETTINGS: &str = include_str!("settings.xcu");

/// A conversion may take this many times `--timeout`, since it starts a large program and lays out every page.
const TIMEOUT_FACTOR: u32 = 4;

/// The `soffice` program.
pub fn find() -> Result<PathBuf> {
    if let Some(named) = env::var_os(VARIABLE).filter(|named| !named.is_empty()) {
        let lacking =
            format!("{VARIABLE} names {}, which is no program; point it at LibreOffice's soffice", named.display());
        return which::which(&named).map_err(|_| Error::Unavailable(lacking));
    }
    PROGRAMS.iter().find_map(find_program).ok_or_else(|| {
        Error::Unavailable(format!(
            "LibreOffice is not installed; run `apt-get install libreoffice-impress libreoffice-writer`, \
            `brew install --cask libreoffice` or `winget install TheDocumentFoundation.LibreOffice`, or set {VARIABLE}"
        ))
    })
}

/// The document at `path`, whose content is `bytes`, as LibreOffice draws it.
pub(super) fn convert(path: &Path, bytes: &[u8], setting: &SourceSettings) -> Result<Document> {
    let program = find().map_err(|cause| {
        Error::Unavailable(format!("cannot draw {}: {cause}; or export a PDF beside the file", path.display()))
    })?;
    let cached = cache_folder().join("office").join(key(&program, path, bytes, &setting.options)? + ".pdf");
    if let Ok(document) = files::read(&cached).and_then(|pdf| Document::load(pdf, path.display(), setting)) {
        return Ok(document);
    }
    let pdf = run(&program, path, bytes, &setting.options)?;
    // A cache that cannot be written costs only time.
    let _ = files::write(&cached, &pdf);
    Document::load(pdf, path.display(), setting)
}

/// The cache key, which covers everything that the PDF depends on. That includes the file's name, which a field in the
/// document may show.
fn key(program: &Path, path: &Path, bytes: &[u8], options: &RenderOptions) -> Result<String> {
    let installed = fs::metadata(program).and_then(|about| about.modified()).ok();
    let all_fonts = Fonts::load(&options.fonts)?;
    let mut faces: Vec<&str> = all_fonts.database().faces().map(|face| face.post_script_name.as_str()).collect();
    faces.sort_unstable();
    let (content, name, own_fonts) = (files::digest(bytes), path.file_name(), fonts::signature(&options.fonts)?);
    Ok(files::digest(format!("{content} {name:?} {program:?} {installed:?} {own_fonts} {faces:?} {SETTINGS}")))
}

/// Converts a copy of the document with a fresh profile. So neither a running LibreOffice nor the user's settings
/// interfere, and no lock file appears beside the original.
fn run(program: &Path, path: &Path, bytes: &[u8], options: &RenderOptions) -> Result<Vec<u8>> {
    let scratch =
        tempfile::Builder::new().prefix("fidelis-office-").tempdir().map_err(Error::write(&env::temp_dir()))?;
    let [profile, out] = ["profile", "out"].map(|name| scratch.path().join(name));
    let copy = scratch.path().join("in").join(path.file_name().unwrap_or_default());
    files::write(&copy, bytes)?;
    files::write(&profile.join("user/registrymodifications.xcu"), SETTINGS)?;
    let failure = |cause: &str| Error::render(path.display(), format!("LibreOffice {cause}"));
    let profile = Url::from_file_path(&profile).map_err(|()| failure("needs TMPDIR to be an absolute path"))?;
    let mut job = Job::new(program)
        .arg(format!("-env:UserInstallation={profile}"))
        .args(["--headless", "--norestore", "--convert-to", "pdf", "--outdir"])
        .args([&out, &copy])
        .env("TMPDIR", scratch.path())
        .time_limit(options.timeout.saturating_mul(TIMEOUT_FACTOR));
    if let Some(configuration) = fonts::configure(&options.fonts, scratch.path())? {
        job = job.env("FONTCONFIG_FILE", configuration);
    }
    let finished = job.run()?;
    // LibreOffice can exit with 0 without writing anything.
    match (finished.ending, fs::read_dir(&out).into_iter().flatten().flatten().next()) {
        (Ending::Exit(0), Some(pdf)) => files::read(&pdf.path()),
        (ending @ Ending::TimedOut(_), _) => Err(failure(&format!("{ending}; raise --timeout"))),
        (ending, _) => Err(failure(&format!(
            "{ending} and wrote no PDF ({}); see that Impress and Writer are installed, or export a PDF beside the file",
            finished.last_lines(1)
        ))),
    }
}
