//! Finds where an element's attributes are written: in the page's own file, or in a component of its project.

use std::path::{Path, PathBuf};

use fidelis_core::layout::Element;
use fidelis_source::markup::{StartTag, start_tags};
use fidelis_system::paths::from_working_folder;

use super::component::Components;
use super::styles::{File, Place};

#[derive(Default)]
pub struct Markup {
    /// The page's own file, and its tags.
    page: Option<(usize, Vec<StartTag>)>,
    components: Components,
}

impl Markup {
    pub fn new(files: &[File], page: Option<usize>, project: Option<PathBuf>) -> Self {
        Self { page: page.map(|file| (file, start_tags(&files[file].text))), components: Components::new(project) }
    }

    /// An attribute in the page's own file.
    pub fn attribute(&self, files: &[File], element: &Element, name: &str) -> Option<Place> {
        let (file, tags) = self.page.as_ref()?;
        let tag = tags.get(element.source?.index).filter(|tag| tag.name == element.tag)?;
        let range = match tag.attributes.iter().find(|(own, ..)| own == name) {
            Some((_, value, span)) => {
                let start = span.start
                    + files[*file].text.get(span.clone())?.rfind(value.as_str()).filter(|_| !value.is_empty())?;
                start..start + value.len()
            }
            None => tag.span.start + 1 + tag.name.len()..tag.span.start + 1 + tag.name.len(),
        };
        Some(Place { file: *file, range })
    }

    /// Where the classes of some elements that have the same ones are written. `needed` must be among those that are found.
    pub fn classes(
        &self,
        files: &mut Vec<File>,
        elements: &[&Element],
        needed: &[String],
        is_editable: impl Fn(&Path) -> bool,
    ) -> Vec<Place> {
        let in_page = |element: &&Element| {
            let place = self.attribute(files, element, "class")?;
            let file = &files[place.file];
            (!file.is_generated && file.path.is_some() && file.text[place.range.clone()] == element.classes)
                .then_some(place)
        };
        if let Some(places) = elements.iter().map(in_page).collect() {
            return places;
        }
        let Some((path, text, range)) =
            elements.first().and_then(|element| self.components.find(&element.classes, needed))
        else {
            return Vec::new();
        };
        let name = from_working_folder(path);
        let file = files.iter().position(|file| file.name == name && file.text == text).unwrap_or_else(|| {
            files.push(File {
                name,
                path: is_editable(path).then(|| path.into()),
                text: text.into(),
                ..File::default()
            });
            files.len() - 1
        });
        vec![Place { file, range }]
    }
}
