//! What one side of a view gives its scene beside its picture, and the reading of a side that has no words.

use std::sync::{Arc, Mutex, PoisonError};

use fidelis_core::layout::Layout;
use fidelis_core::picture::Picture;
use fidelis_core::result::{Problem, ProblemKind, Side};
use fidelis_core::scene::{Content, Scene, page_content, place_words};
use fidelis_source::reader;

use crate::options::Options;

/// What one side says of itself beside its picture.
#[derive(Clone, Default)]
pub struct Described {
    pub layout: Option<Layout>,
    /// Its own words and shapes, or those that were read.
    pub content: Option<Arc<Content>>,
    /// Its picture in device pixels and their ratio, if that is not 1. Small type is read better there.
    pub original: Option<(Arc<Picture>, f32)>,
    /// The program that read it.
    pub reader: Option<String>,
    /// Clones share it, so a reference is cut up once however many candidates it is held against.
    pub(super) last_scene: Arc<Mutex<Option<CachedScene>>>,
}

/// A scene with what it was made from.
#[derive(Clone)]
pub(super) struct CachedScene {
    picture: Picture,
    content: Option<Arc<Content>>,
    scene: Arc<Scene>,
}

impl Described {
    pub fn has_words(&self) -> bool {
        self.layout.is_some()
            || self.reader.is_some()
            || self.content.as_ref().is_some_and(|content| !content.words.is_empty())
    }

    pub fn set_layout(&mut self, layout: Option<Layout>) {
        self.content = layout.as_ref().map(|layout| page_content(layout).into());
        (self.layout, self.last_scene) = (layout, Arc::default());
    }

    /// Takes a document's own content. `picture` is in CSS pixels.
    pub fn set_content(&mut self, mut content: Content, picture: &Picture) {
        let (picture, scale) = self.sharpest(picture);
        place_words(&mut content, picture, scale);
        self.content = Some(content.into());
    }

    fn sharpest<'a>(&'a self, picture: &'a Picture) -> (&'a Picture, f32) {
        self.original.as_ref().map_or((picture, 1.0), |(original, scale)| (original, *scale))
    }

    /// Reads its words, unless it has some. `picture` is in CSS pixels.
    pub fn read(&mut self, picture: &Picture, options: &Options) -> fidelis_core::error::Result<()> {
        if !self.has_words() {
            let (picture, scale) = self.sharpest(picture);
            let reading = reader::read(picture, scale, &options.render)?;
            let mut content = Arc::unwrap_or_clone(reading.content);
            content.graphics = self.content.iter().flat_map(|own| own.graphics.clone()).collect();
            (self.content, self.reader) = (Some(content.into()), Some(reading.reader));
        }
        Ok(())
    }

    pub fn scene(&self, picture: &Picture, with_words: bool) -> Arc<Scene> {
        let content = self.content.clone().filter(|_| with_words);
        let last_scene = || self.last_scene.lock().unwrap_or_else(PoisonError::into_inner);
        let is_current = |cached: &CachedScene| {
            cached.content.as_ref().map(Arc::as_ptr) == content.as_ref().map(Arc::as_ptr) && cached.picture == *picture
        };
        let cached = last_scene().clone().filter(is_current);
        cached.map(|cached| cached.scene).unwrap_or_else(|| {
            let scene = Arc::new(Scene::new(picture, content.as_deref(), self.layout.as_ref()));
            *last_scene() = Some(CachedScene { picture: picture.clone(), content, scene: scene.clone() });
            scene
        })
    }
}

/// The warning for a side that could not be read.
pub fn unread(side: Side, cause: impl std::fmt::Display) -> Problem {
    let message = format!(
        "its text was not read, so findings quote no words and measure type roughly; the verdict is the same: {cause}"
    );
    Problem::warning(side, ProblemKind::Reading, message)
}
