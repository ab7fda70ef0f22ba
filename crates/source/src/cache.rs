//! Keeps renders that are slow to make again, by content and settings.
//!
//! An entry is found by its settings, and is good while every file that the render read has the same bytes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use fidelis_core::css::properties;
use fidelis_core::error::Result;
use fidelis_core::layout::Layout;
use fidelis_core::picture::Picture;
use fidelis_core::result::Problem;
use fidelis_core::scene::Content;
use fidelis_system::files;
use serde::{Deserialize, Serialize};

use crate::geometry::Geometry;
use crate::{Drawn, Inputs, LivePage, OpenedSource, Part, Renderer, Request, Shot};

/// The cache's size in bytes, past which the least recently used entries are removed.
const MAX_BYTES: u64 = 1 << 30;

/// A source whose renders are kept in a folder.
pub struct Cached {
    source: Box<dyn OpenedSource>,
    folder: PathBuf,
    /// Everything that decides a render, apart from the request and the files that it reads.
    settings: String,
    opened: SystemTime,
    digests: Mutex<HashMap<PathBuf, Option<String>>>,
}

#[derive(Serialize, Deserialize)]
struct CachedShot {
    /// Each file with its digest, or none if it was missing.
    inputs: Vec<(PathBuf, Option<String>)>,
    /// The digests of the PNG files: the view's, and then its boxes'. The entry is void if any has been replaced.
    pictures: Vec<String>,
    problems: Vec<Problem>,
    geometry: Geometry,
    layout: Option<Layout>,
}

impl Cached {
    /// `opened` is a time before the source read anything.
    pub fn new(source: Box<dyn OpenedSource>, folder: &Path, settings: String, opened: SystemTime) -> Self {
        Self { source, folder: folder.into(), settings, opened, digests: Mutex::default() }
    }

    fn digest(&self, path: &Path) -> Option<String> {
        let mut digests = self.digests.lock().unwrap_or_else(PoisonError::into_inner);
        digests.entry(path.into()).or_insert_with(|| files::read(path).ok().map(files::digest)).clone()
    }

    fn load(&self, stem: &Path) -> Option<(CachedShot, Shot)> {
        let entry: CachedShot = serde_json::from_slice(&fs::read(stem.with_extension("json")).ok()?).ok()?;
        let is_current = entry.inputs.iter().all(|(path, digest)| self.digest(path) == *digest);
        if !is_current {
            return None;
        }
        let mut pictures = entry.pictures.iter().enumerate().map(|(index, digest)| {
            let path = picture_path(stem, index);
            let png = fs::read(&path).ok().filter(|png| files::digest(png) == *digest)?;
            let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
            Picture::decode(&png, "").ok()
        });
        let shot = Shot {
            picture: pictures.next()??,
            box_pictures: pictures.collect::<Option<_>>()?,
            problems: entry.problems.clone(),
            geometry: entry.geometry.clone(),
            inputs: Inputs::only(entry.inputs.iter().map(|(path, _)| path.clone())),
        };
        Some((entry, shot))
    }

    /// Keeps a shot, unless it is spoiled or one of its files changed while it was drawn.
    fn store(&self, stem: &Path, shot: &Shot) -> Option<CachedShot> {
        let inputs: Vec<_> = shot.inputs.complete()?.iter().map(|path| (path.clone(), self.digest(path))).collect();
        let has_changed =
            |path: &Path| fs::metadata(path).and_then(|about| about.modified()).is_ok_and(|time| time >= self.opened);
        if shot.problems.iter().any(Problem::spoils) || inputs.iter().any(|(path, _)| has_changed(path)) {
            return None;
        }
        let write = |(index, picture): (usize, &Picture)| {
            let png = picture.png();
            files::write(&picture_path(stem, index), &png).ok().map(|()| files::digest(png))
        };
        let pictures = [&shot.picture].into_iter().chain(&shot.box_pictures).enumerate().map(write);
        let (problems, geometry) = (shot.problems.clone(), shot.geometry.clone());
        let entry = CachedShot { inputs, pictures: pictures.collect::<Option<_>>()?, problems, geometry, layout: None };
        entry.save(stem);
        // Listing the folder at every write would take quadratic time over a corpus; one key in 256 does it.
        if stem.as_os_str().as_encoded_bytes().ends_with(b"00") {
            self.prune();
        }
        Some(entry)
    }

    fn prune(&self) {
        let is_ours = |path: &Path| {
            path.extension().is_some_and(|ending| ending == "png")
                && path.file_stem().is_some_and(|stem| stem.len() == files::digest("").len())
        };
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten().filter(|entry| is_ours(&entry.path()));
        let mut pictures: Vec<_> = entries
            .filter_map(|entry| {
                entry.metadata().and_then(|about| Ok((about.modified()?, about.len(), entry.path()))).ok()
            })
            .collect();
        pictures.sort_by_key(|picture| std::cmp::Reverse(picture.0));
        let mut kept = 0;
        for (_, size, path) in pictures {
            kept += size;
            if kept > MAX_BYTES {
                let _ = (fs::remove_file(path.with_extension("json")), fs::remove_file(path));
            }
        }
    }
}

/// The file of an entry's picture with this index. Each is named like an entry, so that it is pruned like one.
fn picture_path(stem: &Path, index: usize) -> PathBuf {
    let name = stem.file_name().unwrap_or_default().display();
    let stem = if index == 0 { stem.into() } else { stem.with_file_name(files::digest(format!("{name} {index}"))) };
    stem.with_extension("png")
}

impl CachedShot {
    /// Ignores errors: a cache that cannot be written only costs time.
    fn save(&self, stem: &Path) {
        let _ = serde_json::to_vec(self).map(|json| files::write(&stem.with_extension("json"), json));
    }
}

impl OpenedSource for Cached {
    fn parts(&self) -> Vec<Part> {
        self.source.parts()
    }

    fn problems(&self) -> Vec<Problem> {
        self.source.problems()
    }

    fn optional_pages(&self) -> Vec<u32> {
        self.source.optional_pages()
    }

    fn needs_browser(&self) -> bool {
        self.source.needs_browser()
    }

    fn live(&self, request: &Request) -> Option<Result<Box<dyn LivePage>>> {
        self.source.live(request)
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(CachedRenderer { cache: self, real: None, pending_request: None, last: None }))
    }
}

struct CachedRenderer<'a> {
    cache: &'a Cached,
    /// Made when first needed.
    real: Option<Box<dyn Renderer + 'a>>,
    /// The last request, if the cache answered it and the real renderer has not drawn it.
    pending_request: Option<Request>,
    last: Option<(PathBuf, CachedShot)>,
}

impl<'a> CachedRenderer<'a> {
    fn real(&mut self) -> Result<&mut Box<dyn Renderer + 'a>> {
        let real = self.real.take().map_or_else(|| self.cache.source.renderer(), Ok)?;
        Ok(self.real.insert(real))
    }

    /// The real renderer, once it has drawn the last view too.
    fn caught_up(&mut self) -> Option<&mut Box<dyn Renderer + 'a>> {
        if let Some(request) = self.pending_request.take() {
            self.real().and_then(|real| real.draw(&request)).ok()?;
        }
        self.real().ok()
    }
}

impl Renderer for CachedRenderer<'_> {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        let stem = self.cache.folder.join(files::digest(format!(
            "{} {request:?} {:?}",
            self.cache.settings,
            Vec::from_iter(properties::names())
        )));
        if let Some((entry, shot)) = self.cache.load(&stem) {
            (self.pending_request, self.last) = (Some(*request), Some((stem, entry)));
            return Ok(Drawn::Shot(shot));
        }
        (self.pending_request, self.last) = (None, None);
        let drawn = self.real()?.draw(request)?;
        if let Drawn::Shot(shot) = &drawn {
            self.last = self.cache.store(&stem, shot).map(|entry| (stem, entry));
        }
        Ok(drawn)
    }

    fn layout(&mut self) -> Option<Layout> {
        if let Some(layout) = self.last.as_ref().and_then(|(_, entry)| entry.layout.clone()) {
            return Some(layout).filter(|layout| !layout.elements.is_empty());
        }
        let layout = self.caught_up()?.layout();
        if let Some((stem, entry)) = &mut self.last {
            entry.layout = Some(layout.clone().unwrap_or_default());
            entry.save(stem);
        }
        layout
    }

    fn content(&mut self, request: &Request) -> Option<Content> {
        self.caught_up()?.content(request)
    }

    fn without_text(&mut self, request: &Request) -> Option<Picture> {
        self.caught_up()?.without_text(request)
    }
}
