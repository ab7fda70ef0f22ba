//! Takes the suite's own copy of a reference, holds some of it back, and lays out the builder's materials.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Request;
use crate::compare::{self, Options, Progress, lists};
use crate::error::{Error, Result};
use crate::files;
use crate::render::browser::{Frozen, Usage};
use crate::render::{Extent, FROZEN_MANIFEST, Kind, Source, Studio, exports, folder};
use crate::result::{Problem, Side};
use crate::suite::check::SURVEY_WIDTH;
use crate::suite::holdout::Held;
use crate::suite::paths::{self, Places};
use crate::suite::{CORPUS, MATERIALS, cases};

/// The folder of a case's materials that shows the reference.
pub(in crate::suite) const SCREENSHOTS: &str = "screenshots";

/// From this many screenshots up, one in so many is held back.
const HOLD_ONE_IN: usize = 5;

/// At how many widths a page is loaded while it is frozen, for what only some widths ask for.
const FREEZING_WIDTHS: u32 = 5;

/// The suite's copy of a reference.
pub(super) struct Kept {
    pub reference: Source,
    /// The fixed widths, and whether the settings must name them.
    pub widths: Vec<u32>,
    pub names_widths: bool,
    /// The widths that are held back by name.
    pub held: Vec<u32>,
    /// The local stylesheets and scripts of the original.
    pub origin_files: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

/// Works in a draft folder, whose parts move to their places only once all has gone well.
pub(super) struct Keeper<'a> {
    request: &'a Request,
    places: &'a Places,
    studio: &'a Studio,
    name: &'a str,
    draft: TempDir,
}

/// Whether the reference gets a copy. What lies in `corpus/` is the suite's already.
pub(super) fn is_copied(request: &Request, places: &Places) -> bool {
    request.reference.path().is_none_or(|path| !places.absolute(path).starts_with(places.root.join(CORPUS)))
}

impl<'a> Keeper<'a> {
    pub(super) fn new(request: &'a Request, places: &'a Places, studio: &'a Studio, name: &'a str) -> Result<Self> {
        let draft = tempfile::Builder::new().prefix("fidelis-draft-").tempdir_in(places.of("."));
        Ok(Self { request, places, studio, name, draft: draft.map_err(Error::write(&places.of(".")))? })
    }

    pub(super) fn keep(self, progress: Progress) -> Result<Kept> {
        let Request { reference, options, .. } = self.request;
        let widths = options.render.widths.clone();
        let mut kept = Kept {
            reference: reference.clone(),
            names_widths: !widths.is_empty(),
            widths,
            held: Vec::new(),
            origin_files: Vec::new(),
            problems: Vec::new(),
        };
        match (reference.kind()?, self.screenshots()?) {
            (Kind::Page, _) => self.keep_page(&mut kept, progress)?,
            (_, Some(screenshots)) => self.keep_screenshots(&mut kept, screenshots)?,
            (kind, None) => self.keep_document(&mut kept, kind, progress)?,
        }
        if kept.held != self.request.hold && !self.request.hold.is_empty() {
            return Err(Error::Usage(
                "only widths of a web page or of a folder of screenshots can be held back; leave out --hold".into(),
            ));
        }
        for (part, place) in [
            (CORPUS, self.corpus()),
            (MATERIALS, self.places.of(MATERIALS).join(self.name)),
            (SCREENSHOTS, Held::screenshots(self.places, self.name)),
        ] {
            if self.part(part).exists() {
                let folder = place.parent().unwrap_or(&place);
                fs::create_dir_all(folder)
                    .and_then(|()| fs::rename(self.part(part), &place))
                    .map_err(Error::write(&place))?;
            }
        }
        Ok(kept)
    }

    fn part(&self, name: &str) -> PathBuf {
        self.draft.path().join(name)
    }

    fn corpus(&self) -> PathBuf {
        self.places.of(CORPUS).join(self.name)
    }

    fn keep_page(&self, kept: &mut Kept, progress: Progress) -> Result<()> {
        let Request { reference, candidate, options, hold, .. } = self.request;
        if cases::is_live(reference, candidate, options) {
            if kept.widths.is_empty() {
                kept.widths = lists::parse_widths(cases::DEFAULT_WIDTHS).map_err(Error::Usage)?;
            }
            kept.widths.retain(|width| !hold.contains(width));
            (kept.names_widths, kept.held) = (true, hold.clone());
            if kept.widths.is_empty() {
                return Err(Error::Usage("every width would be held back; give others with --widths".into()));
            }
        }
        let ends = cases::extremes(&[&kept.widths[..], hold].concat());
        let widths = ends
            .first()
            .zip(ends.last())
            .map_or(vec![SURVEY_WIDTH], |(&from, &to)| lists::spread(from, to, FREEZING_WIDTHS));
        let frozen = self.studio.freeze(reference, &options.render, &widths, &self.part(CORPUS))?;
        refuse_spoiled(reference, &frozen.problems, options)?;
        let mut source = reference.clone();
        if is_copied(self.request, self.places) {
            (source, kept.reference) = (self.part(CORPUS).into(), self.corpus().into());
        }
        if reference.path().is_some_and(|path| !path.join(FROZEN_MANIFEST).exists()) {
            let resources =
                self.studio.survey(reference, &options.render, &widths[..1])?.remove(0).resources.into_iter();
            let code = resources.filter(|resource| matches!(resource.usage, Usage::Stylesheet | Usage::Script));
            kept.origin_files = code.filter_map(|resource| resource.file).collect();
        }
        lay_out(&frozen, &self.part(MATERIALS))?;
        kept.problems = frozen.problems;
        self.photograph(&source, kept, progress)?;
        if !is_copied(self.request, self.places) {
            fs::remove_dir_all(self.part(CORPUS)).map_err(Error::write(self.draft.path()))?;
        }
        Ok(())
    }

    /// The files of a folder of screenshots, each with its width in CSS pixels, rising.
    fn screenshots(&self) -> Result<Option<Vec<(u32, PathBuf)>>> {
        let Request { reference, options, .. } = self.request;
        let Some(folder) = reference.path().filter(|_| matches!(reference.kind(), Ok(Kind::Folder))) else {
            return Ok(None);
        };
        let parts = self.studio.open(reference, Side::Reference, &options.render)?.parts();
        let with_width = |(part, file): (crate::render::Part, PathBuf)| match (part.page, part.extent) {
            (None, Extent::Pixels { size, scale }) => {
                Some(((size.width as f32 / scale.or(options.render.scale).unwrap_or(1.0)).round() as u32, file))
            }
            _ => None,
        };
        let mut found: Option<Vec<_>> = parts.into_iter().zip(folder::members(folder)?).map(with_width).collect();
        found.iter_mut().for_each(|found| found.sort());
        Ok(found)
    }

    fn keep_screenshots(&self, kept: &mut Kept, mut screenshots: Vec<(u32, PathBuf)>) -> Result<()> {
        let hold = &self.request.hold;
        let all: Vec<u32> = screenshots.iter().map(|(width, _)| *width).collect();
        if let Some(width) = hold.iter().chain(&kept.widths).find(|width| !all.contains(width)) {
            return Err(Error::input(
                &self.request.reference,
                format!("no screenshot is {width} wide; choose from {all:?}"),
            ));
        }
        screenshots.retain(|(width, _)| kept.widths.is_empty() || kept.widths.contains(width) || hold.contains(width));
        let widths: Vec<u32> = screenshots.iter().map(|(width, _)| *width).collect();
        // From the middles of equal stretches, so that the narrowest and the widest stay in the check.
        let count = if widths.len() < HOLD_ONE_IN { 0 } else { (widths.len() + HOLD_ONE_IN / 2) / HOLD_ONE_IN };
        let spread = (0..count).map(|index| widths[widths.len() * (2 * index + 1) / (2 * count)]);
        kept.held = if hold.is_empty() { spread.collect() } else { hold.clone() };
        kept.widths = widths.iter().copied().filter(|width| !kept.held.contains(width)).collect();
        if kept.widths.is_empty() {
            return Err(Error::Usage("every screenshot would be held back; name fewer with --hold".into()));
        }
        for (width, file) in &screenshots {
            let folder = self.part(if kept.held.contains(width) { SCREENSHOTS } else { CORPUS });
            paths::copy(file, &folder.join(file.file_name().unwrap_or_default()))?;
        }
        (kept.reference, kept.names_widths) = (self.corpus().into(), false);
        Ok(())
    }

    /// A picture, a drawing, a document or a folder of pages. What has no file is kept as pictures of it.
    fn keep_document(&self, kept: &mut Kept, kind: Kind, progress: Progress) -> Result<()> {
        let reference = &self.request.reference;
        if kind == Kind::Image {
            compare::draw(self.studio, reference, &self.request.options)?;
        } else {
            self.photograph(reference, kept, progress)?;
        }
        let Some(path) = reference.path() else {
            kept.reference = self.corpus().into();
            return paths::copy(&self.part(MATERIALS).join(SCREENSHOTS), &self.part(CORPUS));
        };
        if !is_copied(self.request, self.places) {
            return Ok(());
        }
        let mut parts = [exports::beside(path), vec![path.into()]].concat();
        if matches!(kind, Kind::Svg | Kind::Folder) {
            let options = Options { explain: false, ..self.request.options.clone() };
            let inputs = compare::run(self.studio, reference, reference, &options, &|_, _| ())?.inputs;
            parts.extend(inputs.into_iter().flatten().filter(|file| file.is_file()));
        }
        // What the reference links to keeps its place beside it.
        let parts: Vec<PathBuf> = parts.iter().map(|part| self.places.absolute(part)).collect();
        let own = self.places.absolute(path);
        let mut folders = own.ancestors().skip(usize::from(!own.is_dir()));
        let base = folders.find(|folder| parts.iter().all(|part| part.starts_with(folder))).unwrap_or(&own);
        parts.iter().try_for_each(|part| paths::copy(part, &self.part(CORPUS).join(paths::relative(part, base))))?;
        kept.reference = paths::tidy(&self.corpus().join(paths::relative(&own, base))).into();
        Ok(())
    }

    /// Draws the screenshots of the materials, which also shows that the reference can be drawn.
    fn photograph(&self, source: &Source, kept: &mut Kept, progress: Progress) -> Result<()> {
        let mut options = self.request.options.clone();
        options.render.widths.clone_from(&kept.widths);
        let folder = self.part(MATERIALS).join(SCREENSHOTS);
        let named = |error: Error| {
            Error::Usage(error.to_string().replace(&source.to_string(), &self.request.reference.to_string()))
        };
        let mut problems =
            compare::render_to(self.studio, source, &options, &folder, progress).map_err(named)?.problems;
        refuse_spoiled(&self.request.reference, &problems, &options)?;
        problems.retain(|problem| !kept.problems.contains(problem));
        kept.problems.append(&mut problems);
        Ok(())
    }
}

fn refuse_spoiled(reference: &Source, problems: &[Problem], options: &Options) -> Result<()> {
    match problems.iter().find(|problem| problem.spoils() && !options.accept_problems) {
        Some(Problem { message, .. }) => {
            Err(Error::input(reference, format!("{message}; fix that, or pass --accept-problems")))
        }
        None => Ok(()),
    }
}

/// Writes a page's text, images and fonts, and nothing of its markup or CSS.
fn lay_out(frozen: &Frozen, folder: &Path) -> Result<()> {
    files::write(&folder.join("text.txt"), format!("{}\n", frozen.text.trim()))?;
    frozen.images.iter().try_for_each(|image| paths::copy(&image.path, &folder.join("images").join(&image.name)))?;
    let mut faces = String::new();
    for font in &frozen.fonts {
        paths::copy(&font.asset.path, &folder.join("fonts").join(&font.asset.name))?;
        let (family, url) = (css_string(&font.family), css_string(&format!("fonts/{}", font.asset.name)));
        let traits =
            [("font-weight", &font.weight), ("font-style", &font.style), ("unicode-range", &font.unicode_range)];
        let traits =
            traits.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!(" {name}: {value};"));
        let _ =
            writeln!(faces, "@font-face {{ font-family: {family}; src: url({url});{} }}", traits.collect::<String>());
    }
    if faces.is_empty() { Ok(()) } else { files::write(&folder.join("fonts.css"), faces) }
}

fn css_string(text: &str) -> String {
    let mut quoted = String::new();
    let _ = cssparser::serialize_string(text, &mut quoted);
    quoted
}
