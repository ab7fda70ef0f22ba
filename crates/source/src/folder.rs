//! A folder as a source: screenshots named by width, or a document with a file a page.

use std::fs;
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::layout::{Element, Layout};
use fidelis_core::picture::Picture;
use fidelis_core::result::{Declaration, Problem};
use fidelis_core::scene::Content;

use crate::{Drawn, Extent, Kind, OpenedSource, Part, Renderer, Request, Source, SourceSettings};

/// Files with these extensions belong to a folder even when they are damaged, so that no view is lost silently.
const EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "webp", "gif", "bmp", "tif", "tiff", "avif", "svg", "svgz", "html", "htm"];

/// The narrowest screen, in CSS pixels. A lower number in a file's name is a page number, not a width.
const MIN_WIDTH: u32 = 100;

struct Folder {
    files: Vec<Box<dyn OpenedSource>>,
    parts: Vec<Part>,
    /// For each part, the index of its file and its index in that file.
    origins: Vec<(usize, usize)>,
}

pub fn open(folder: &Path, setting: &SourceSettings) -> Result<Box<dyn OpenedSource>> {
    let paths = members(folder)?;
    let files = paths.iter().map(|path| setting.open(&path.into())).collect::<Result<Vec<_>>>()?;
    let (mut origins, mut extents) = (Vec::new(), Vec::new());
    for (file, opened) in files.iter().enumerate() {
        // A file is one page of the folder, except that every page of a TIFF counts.
        let is_counted = |(index, part): &(usize, Part)| *index == 0 || matches!(part.extent, Extent::Pixels { .. });
        for (index, part) in opened.parts().into_iter().enumerate().filter(is_counted) {
            origins.push((file, index));
            extents.push(part.extent);
        }
    }
    let is_document = is_numbered(&paths) || extents.len() > paths.len();
    let named = |(path, extent): (&PathBuf, &Extent)| width_in_name(path, *extent);
    let parts = match paths.iter().zip(&extents).map(named).collect::<Option<Vec<_>>>() {
        Some(screenshots) if !is_document => screenshots,
        _ if are_of_distinct_widths(&extents) && !is_document => {
            extents.iter().map(|&extent| Part { page: None, extent }).collect()
        }
        _ => (1..).zip(extents).map(|(page, extent)| Part { page: Some(page), extent }).collect(),
    };
    Ok(Box::new(Folder { files, parts, origins }))
}

/// The folder's pages in natural order. Where there are web pages or drawings, the pictures are only their assets.
pub fn members(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).map_err(Error::read(folder))? {
        let path = entry.map_err(Error::read(folder))?.path();
        let name = name(&path);
        let is_listed = name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension));
        if is_listed && !name.starts_with('.') && !name.ends_with(".diff.png") && path.is_file() {
            found.push((Source::from(&path).kind()?, path));
        }
    }
    let kind = [Kind::Page, Kind::Svg, Kind::Image].into_iter().find(|kind| found.iter().any(|file| file.0 == *kind));
    let mut paths: Vec<_> = found.into_iter().filter(|file| Some(file.0) == kind).map(|file| file.1).collect();
    if paths.is_empty() {
        let cause = "the folder has no index.html, no screenshots such as 390.png and no pages such as page-1.png";
        return Err(Error::input(folder.display(), cause));
    }
    paths.sort_by_cached_key(|path| (runs(&name(path)), path.clone()));
    Ok(paths)
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A name as words, each with the number that follows it, so that `slide2` sorts before `slide10`.
fn runs(mut name: &str) -> Vec<(String, Option<u32>)> {
    let mut runs = Vec::new();
    while !name.is_empty() {
        let (word, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        runs.push((word.to_owned(), digits.parse().ok()));
        name = rest;
    }
    runs
}

/// Whether the names say that these are pages: `page-1.png`, `Slide2.PNG`, `03.png`.
fn is_numbered(paths: &[PathBuf]) -> bool {
    let last_number = |path: &PathBuf| {
        let name = name(path);
        runs(name.split('@').next().unwrap_or_default()).into_iter().rev().find_map(|run| run.1)
    };
    let numbers: Option<Vec<u32>> = paths.iter().map(last_number).collect();
    numbers
        .is_some_and(|numbers| numbers[0] <= 1 && numbers.is_sorted_by(|a, b| a < b) && numbers.last() < Some(&10_000))
}

/// The part for a screenshot whose name starts with a width, or holds the width that it has. `780` pixels in `390.png`
/// are a pixel ratio of 2.
fn width_in_name(path: &Path, extent: Extent) -> Option<Part> {
    let Extent::Pixels { size, scale } = extent else { return None };
    let runs = runs(&name(path));
    let widths = || runs.iter().filter_map(|run| run.1).filter(|&width| width >= MIN_WIDTH);
    let ratio = widths().map(|width| size.width as f32 / width as f32).find(|ratio| [1., 2., 3.].contains(ratio));
    let is_plain = runs[0].0.is_empty() && widths().next().is_some();
    let scale = scale.or(ratio);
    (ratio.is_some() || is_plain).then_some(Part { page: None, extent: Extent::Pixels { size, scale } })
}

/// Whether these are screenshots such as `phone.png` and `desktop.png`.
fn are_of_distinct_widths(extents: &[Extent]) -> bool {
    let width = |extent: &Extent| if let Extent::Pixels { size, .. } = extent { Some(size.width) } else { None };
    let widths: Option<std::collections::BTreeSet<u32>> = extents.iter().map(width).collect();
    widths.is_some_and(|widths| widths.len() == extents.len())
}

impl OpenedSource for Folder {
    fn parts(&self) -> Vec<Part> {
        self.parts.clone()
    }

    fn problems(&self) -> Vec<Problem> {
        self.files.iter().flat_map(|file| file.problems()).collect()
    }

    fn needs_browser(&self) -> bool {
        self.files.iter().any(|file| file.needs_browser())
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(FolderRenderer { folder: self, current: None }))
    }
}

/// Holds the renderer of the file drawn last, and no other.
struct FolderRenderer<'a> {
    folder: &'a Folder,
    current: Option<(usize, Box<dyn Renderer + 'a>)>,
}

impl Renderer for FolderRenderer<'_> {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        let (file, part) = self.folder.origins[request.part];
        let renderer = match self.current.take().filter(|(current, _)| *current == file) {
            Some((_, renderer)) => renderer,
            None => self.folder.files[file].renderer()?,
        };
        self.current.insert((file, renderer)).1.draw(&Request { part, ..*request })
    }

    fn layout(&mut self) -> Option<Layout> {
        self.current.as_mut()?.1.layout()
    }

    fn content(&mut self, request: &Request) -> Option<Content> {
        self.current.as_mut()?.1.content(&Request { part: self.folder.origins[request.part].1, ..*request })
    }

    fn without_text(&mut self, request: &Request) -> Option<Picture> {
        self.current.as_mut()?.1.without_text(&Request { part: self.folder.origins[request.part].1, ..*request })
    }

    fn declaration(&mut self, element: &Element, property: &str) -> Option<Declaration> {
        self.current.as_mut()?.1.declaration(element, property)
    }
}

#[cfg(test)]
mod tests {
    use fidelis_core::result::Size;

    use super::*;

    #[test]
    fn names_that_count_up_from_one_are_pages() {
        for (names, are_pages) in [
            (&["page-1.png", "page-2.png"][..], true),
            (&["Slide0.PNG", "Slide10@2x.PNG"], true),
            (&["390.png", "1280.png"], false),
            (&["1.png", "cover.png"], false),
        ] {
            assert_eq!(is_numbered(&Vec::from_iter(names.iter().map(PathBuf::from))), are_pages, "{names:?}");
        }
    }

    #[test]
    fn a_width_in_a_name_gives_the_pixel_ratio() {
        for (name, width, wanted) in [
            ("390.png", 390, Some(Some(1.0))),
            ("home-390.png", 1170, Some(Some(3.0))),
            ("390.png", 405, Some(None)),
            ("home-2024.png", 390, None),
            ("39.png", 39, None),
        ] {
            let part = width_in_name(Path::new(name), Extent::Pixels { size: Size { width, height: 9 }, scale: None });
            let extent = wanted.map(|scale| Extent::Pixels { size: Size { width, height: 9 }, scale });
            assert_eq!(part.map(|part| part.extent), extent, "{name}");
        }
    }
}
