//! Copies a reference into the suite, holds some of it back, and writes the builder's materials.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use fidelis_browser::{Frozen, Usage};
use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Problem, ProblemKind, Side};
use fidelis_engine::RenderContext;
use fidelis_engine::compare::{self, Progress};
use fidelis_engine::options::Options;
use fidelis_source::{Extent, FROZEN_MANIFEST, Kind, RECORDING_SUFFIX, Source, exports, folder, lists};
use fidelis_system::files;
use fidelis_system::paths::{normalize, relative};
use tempfile::TempDir;

use super::materials;
use super::request::InitRequest;
use crate::suite::config::widths::{DEFAULT_PAGE_WIDTHS, FALLBACK_WIDTH, extremes};
use crate::suite::config::{is_live, may_be_page};
use crate::suite::layout::{CORPUS, MATERIALS, RECORDINGS, SCREENSHOTS, SuitePaths, copy_files};
use crate::suite::recordings::{SavedDraft, write_recording};
use crate::suite::store::HeldWidths;

/// One screenshot in this many is held back, the usual share for a test set. With fewer screenshots, none is.
const HOLD_ONE_IN: usize = 5;

/// At how many widths a page is loaded while it is frozen, to catch the files that only some widths ask for.
const FREEZE_WIDTH_COUNT: u32 = 5;

/// The suite's copy of a reference.
pub(super) struct ImportedReference {
    pub reference: Source,
    /// The fixed widths.
    pub widths: Vec<u32>,
    /// Whether the settings must list the fixed widths.
    pub names_widths: bool,
    /// The widths that are held back, unless they are to be derived from the seed.
    pub held: Vec<u32>,
    /// The local stylesheets and scripts of the original.
    pub origin_files: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

impl ImportedReference {
    /// The ids of the problems that spoil the reference. They were accepted, or the import would have stopped.
    pub(super) fn accepted_problems(&self) -> BTreeSet<&str> {
        self.problems.iter().filter_map(|problem| problem.id.as_deref()).collect()
    }
}

/// Works in a temporary folder, whose contents move into the suite only when every step has succeeded.
pub(super) struct Importer<'a> {
    request: &'a InitRequest,
    paths: &'a SuitePaths,
    render_context: &'a RenderContext,
    name: &'a str,
    staging: TempDir,
}

/// Where a case's reference lies if it is a recording.
pub(super) fn recording_path(paths: &SuitePaths, name: &str) -> PathBuf {
    paths.shown(RECORDINGS).join(format!("{name}{RECORDING_SUFFIX}"))
}

/// Whether the reference is copied. One that already lies in `corpus/` is used where it is.
pub(super) fn is_copied(request: &InitRequest, paths: &SuitePaths) -> bool {
    request.reference.path().is_none_or(|path| !paths.absolute(path).starts_with(paths.root.join(CORPUS)))
}

impl<'a> Importer<'a> {
    pub(super) fn new(
        request: &'a InitRequest,
        paths: &'a SuitePaths,
        render_context: &'a RenderContext,
        name: &'a str,
    ) -> Result<Self> {
        let staging = tempfile::Builder::new().prefix("fidelis-draft-").tempdir_in(paths.shown("."));
        Ok(Self { request, paths, render_context, name, staging: staging.map_err(Error::write(&paths.shown(".")))? })
    }

    pub(super) fn import(self, progress: Progress) -> Result<ImportedReference> {
        let InitRequest { reference, options, .. } = self.request;
        let widths = options.render.widths.clone();
        let mut imported = ImportedReference {
            reference: reference.clone(),
            names_widths: !widths.is_empty(),
            widths,
            held: Vec::new(),
            origin_files: Vec::new(),
            problems: Vec::new(),
        };
        match (reference.kind()?, self.screenshots()?) {
            (Kind::Page, _) => self.import_page(&mut imported, progress)?,
            (_, Some(screenshots)) => self.import_screenshots(&mut imported, screenshots)?,
            (kind, None) => self.import_document(&mut imported, kind, progress)?,
        }
        if imported.held != self.request.hold && !self.request.hold.is_empty() {
            return Err(Error::Usage(
                "only widths of a web page or of a folder of screenshots can be held back; leave out --hold".into(),
            ));
        }
        for (part, place) in [
            (CORPUS, self.corpus()),
            (MATERIALS, self.paths.shown(MATERIALS).join(self.name)),
            (SCREENSHOTS, HeldWidths::screenshots_folder(self.paths, self.name)),
        ] {
            if self.staged(part).exists() {
                let folder = place.parent().unwrap_or(&place);
                fs::create_dir_all(folder)
                    .and_then(|()| fs::rename(self.staged(part), &place))
                    .map_err(Error::write(&place))?;
            }
        }
        Ok(imported)
    }

    fn staged(&self, name: &str) -> PathBuf {
        self.staging.path().join(name)
    }

    fn corpus(&self) -> PathBuf {
        self.paths.shown(CORPUS).join(self.name)
    }

    fn import_page(&self, imported: &mut ImportedReference, progress: Progress) -> Result<()> {
        let InitRequest { reference, candidate, options, hold, .. } = self.request;
        if is_live(reference, candidate, options) {
            if imported.widths.is_empty() {
                imported.widths = lists::parse_widths(DEFAULT_PAGE_WIDTHS).map_err(Error::Usage)?;
            }
            imported.widths.retain(|width| !hold.contains(width));
            (imported.names_widths, imported.held) = (true, hold.clone());
            if imported.widths.is_empty() {
                return Err(Error::Usage("every width would be held back; give others with --widths".into()));
            }
        }
        let ends = extremes(&[&imported.widths[..], hold].concat());
        let widths = ends
            .first()
            .zip(ends.last())
            .map_or(vec![FALLBACK_WIDTH], |(&from, &to)| lists::spread(from, to, FREEZE_WIDTH_COUNT));
        let mut frozen = self.render_context.freeze(reference, &options.render, &widths, &self.staged(CORPUS))?;
        if frozen.is_signed_in {
            return self.import_recording(imported, frozen, progress);
        }
        if is_copied(self.request, self.paths) {
            frozen.problems.extend(compare::frozen_copy_problem(std::mem::take(&mut frozen.mismatches), options));
        }
        refuse_spoiled(reference, &frozen.problems, options)?;
        let mut source = reference.clone();
        if is_copied(self.request, self.paths) {
            (source, imported.reference) = (self.staged(CORPUS).into(), self.corpus().into());
        }
        if reference.path().is_some_and(|path| !path.join(FROZEN_MANIFEST).exists()) {
            let resources =
                self.render_context.audit(reference, &options.render, &widths[..1])?.remove(0).resources.into_iter();
            let code = resources.filter(|resource| matches!(resource.usage, Usage::Stylesheet | Usage::Script));
            imported.origin_files = code.filter_map(|resource| resource.file).collect();
        }
        materials::write(&frozen, &self.staged(MATERIALS))?;
        imported.problems = frozen.problems;
        self.write_screenshots(&source, imported, progress)?;
        self.write_scenes(&source, &Vec::from_iter(extremes(&imported.widths).pop()), imported)?;
        if !is_copied(self.request, self.paths) {
            fs::remove_dir_all(self.staged(CORPUS)).map_err(Error::write(self.staging.path()))?;
        }
        Ok(())
    }

    /// A page that is signed in is stored as it is drawn, and none of what its server sent beside that.
    fn import_recording(&self, imported: &mut ImportedReference, mut frozen: Frozen, progress: Progress) -> Result<()> {
        let InitRequest { reference, hold, .. } = self.request;
        if !hold.is_empty() {
            return Err(Error::Usage(
                "a page that is signed in is stored as a recording, which holds no width back; leave out --hold".into(),
            ));
        }
        let (mut options, folder) = (self.request.options.clone(), self.staged(RECORDINGS));
        if imported.widths.is_empty() {
            imported.widths = vec![FALLBACK_WIDTH];
        }
        options.render.widths.clone_from(&imported.widths);
        let draft = SavedDraft::of(reference, self.render_context, &options, &folder)?;
        refuse_spoiled(reference, &draft.problems, &options)?;
        let (recording, _) = draft.choose(self.render_context, &options, &folder)?;
        frozen.images.retain(|image| recording.has_asset(&image.bytes));
        materials::write(&frozen, &self.staged(MATERIALS))?;
        let (path, home) = (recording_path(self.paths, self.name), self.paths.shown(RECORDINGS));
        write_recording(recording, &path, &home, |path, bytes| files::write(path, bytes))?;
        let message = "it is signed in, so it is stored as a recording, which is checked only at the fixed widths";
        imported.problems =
            [draft.problems, vec![Problem::warning(Side::Reference, ProblemKind::Renderer, message)]].concat();
        (imported.reference, imported.names_widths) = (path.into(), true);
        self.write_screenshots(&imported.reference.clone(), imported, progress)
    }

    /// The files of a folder of screenshots, each with its width in CSS pixels, in ascending order.
    fn screenshots(&self) -> Result<Option<Vec<(u32, PathBuf)>>> {
        let InitRequest { reference, options, .. } = self.request;
        let Some(folder) = reference.path().filter(|_| matches!(reference.kind(), Ok(Kind::Folder))) else {
            return Ok(None);
        };
        let parts = self.render_context.open(reference, Side::Reference, &options.render)?.parts();
        let with_width = |(part, file): (fidelis_source::Part, PathBuf)| match (part.page, part.extent) {
            (None, Extent::Pixels { size, scale }) => {
                Some(((size.width as f32 / scale.or(options.render.scale).unwrap_or(1.0)).round() as u32, file))
            }
            _ => None,
        };
        let mut found: Option<Vec<_>> = parts.into_iter().zip(folder::members(folder)?).map(with_width).collect();
        found.iter_mut().for_each(|found| found.sort());
        Ok(found)
    }

    fn import_screenshots(&self, imported: &mut ImportedReference, mut screenshots: Vec<(u32, PathBuf)>) -> Result<()> {
        let hold = &self.request.hold;
        let all: Vec<u32> = screenshots.iter().map(|(width, _)| *width).collect();
        if let Some(width) = hold.iter().chain(&imported.widths).find(|width| !all.contains(width)) {
            return Err(Error::input(
                &self.request.reference,
                format!("no screenshot is {width} wide; choose from {all:?}"),
            ));
        }
        screenshots
            .retain(|(width, _)| imported.widths.is_empty() || imported.widths.contains(width) || hold.contains(width));
        let widths: Vec<u32> = screenshots.iter().map(|(width, _)| *width).collect();
        // Pick the middles of equal parts, so that the narrowest and the widest stay in the check.
        let count = if widths.len() < HOLD_ONE_IN { 0 } else { (widths.len() + HOLD_ONE_IN / 2) / HOLD_ONE_IN };
        let spread = (0..count).map(|index| widths[widths.len() * (2 * index + 1) / (2 * count)]);
        imported.held = if hold.is_empty() { spread.collect() } else { hold.clone() };
        imported.widths = widths.iter().copied().filter(|width| !imported.held.contains(width)).collect();
        if imported.widths.is_empty() {
            return Err(Error::Usage("every screenshot would be held back; name fewer with --hold".into()));
        }
        for (width, file) in &screenshots {
            let folder = self.staged(if imported.held.contains(width) { SCREENSHOTS } else { CORPUS });
            copy_files(file, &folder.join(file.file_name().unwrap_or_default()))?;
        }
        copy_files(&self.staged(CORPUS), &self.staged(MATERIALS).join(SCREENSHOTS))?;
        self.write_scenes(&self.staged(CORPUS).into(), &extremes(&imported.widths), imported)?;
        (imported.reference, imported.names_widths) = (self.corpus().into(), false);
        Ok(())
    }

    /// A picture, a drawing, a document or a folder of pages. A remote document is stored as pictures of its pages.
    fn import_document(&self, imported: &mut ImportedReference, kind: Kind, progress: Progress) -> Result<()> {
        let reference = &self.request.reference;
        if kind == Kind::Image {
            compare::draw(self.render_context, reference, &self.request.options)?;
            if let Some(path) = reference.path().filter(|_| may_be_page(&self.request.candidate)) {
                copy_files(path, &self.staged(MATERIALS).join(SCREENSHOTS).join(path.file_name().unwrap_or_default()))?;
                self.write_scenes(reference, &[], imported)?;
            }
        } else {
            self.write_screenshots(reference, imported, progress)?;
        }
        let Some(path) = reference.path() else {
            imported.reference = self.corpus().into();
            return copy_files(&self.staged(MATERIALS).join(SCREENSHOTS), &self.staged(CORPUS));
        };
        if !is_copied(self.request, self.paths) {
            return Ok(());
        }
        let mut parts = [exports::beside(path), vec![path.into()]].concat();
        if matches!(kind, Kind::Svg | Kind::Folder) {
            let options = Options { explain: false, finds_shortcuts: false, ..self.request.options.clone() };
            let inputs = fidelis_engine::run(self.render_context, reference, reference, &options, &|_, _| ())?.inputs;
            parts.extend(inputs.into_iter().flatten().filter(|file| file.is_file()));
        }
        // Linked files keep their paths relative to the reference.
        let parts: Vec<PathBuf> = parts.iter().map(|part| self.paths.absolute(part)).collect();
        let own = self.paths.absolute(path);
        let mut folders = own.ancestors().skip(usize::from(!own.is_dir()));
        let base = folders.find(|folder| parts.iter().all(|part| part.starts_with(folder))).unwrap_or(&own);
        parts.iter().try_for_each(|part| copy_files(part, &self.staged(CORPUS).join(relative(part, base))))?;
        imported.reference = normalize(&self.corpus().join(relative(&own, base))).into();
        Ok(())
    }

    /// Writes what a source shows at some widths, or else in its first view.
    fn write_scenes(&self, source: &Source, widths: &[u32], imported: &mut ImportedReference) -> Result<()> {
        let inspect = |widths: &[u32]| {
            let mut options = Options { accept_problems: true, finds_shortcuts: false, ..self.request.options.clone() };
            options.render.widths = widths.into();
            compare::inspect_source(self.render_context, source, &options, None)
        };
        let views = if widths.is_empty() {
            vec![inspect(&[])?]
        } else {
            widths.chunks(1).map(inspect).collect::<Result<_>>()?
        };
        imported.problems.extend(materials::write_scenes(views, &self.staged(MATERIALS))?);
        Ok(())
    }

    /// Draws the screenshots of the materials, which also shows that the reference can be drawn.
    fn write_screenshots(&self, source: &Source, imported: &mut ImportedReference, progress: Progress) -> Result<()> {
        let mut options = self.request.options.clone();
        options.render.widths.clone_from(&imported.widths);
        let folder = self.staged(MATERIALS).join(SCREENSHOTS);
        let named = |error: Error| {
            Error::Usage(error.to_string().replace(&source.to_string(), &self.request.reference.to_string()))
        };
        let mut problems =
            compare::render_to(self.render_context, source, &options, &folder, progress).map_err(named)?.problems;
        refuse_spoiled(&self.request.reference, &problems, &options)?;
        problems.retain(|problem| {
            !imported.problems.iter().any(|known| known == problem || known.id.is_some() && known.id == problem.id)
        });
        imported.problems.append(&mut problems);
        Ok(())
    }
}

fn refuse_spoiled(reference: &Source, problems: &[Problem], options: &Options) -> Result<()> {
    let spoiling = problems.iter().filter(|problem| problem.spoils() && !options.accept_problems);
    let messages: Vec<&str> = spoiling.map(|problem| problem.message.as_str()).collect();
    let advice = "fix that, or run this again with --accept-problems, which accepts these problems and no later ones";
    if messages.is_empty() {
        Ok(())
    } else {
        Err(Error::input(reference, format!("{}; {advice}", messages.join("; "))))
    }
}
