//! A source whose content is completed from the file that it was exported from.

use fidelis_core::error::Result;
use fidelis_core::result::Problem;
use fidelis_core::scene::Content;
use fidelis_source::{Drawn, OpenedSource, Part, Renderer, Request};

type Annotate = dyn Fn(&Request, Option<Content>) -> Option<Content> + Send + Sync;

pub struct Annotated {
    source: Box<dyn OpenedSource>,
    annotate: Box<Annotate>,
}

impl Annotated {
    /// `annotate` gets a view's own content, and gives what takes its place.
    pub fn boxed(
        source: Box<dyn OpenedSource>,
        annotate: impl Fn(&Request, Option<Content>) -> Option<Content> + Send + Sync + 'static,
    ) -> Box<dyn OpenedSource> {
        Box::new(Self { source, annotate: Box::new(annotate) })
    }
}

impl OpenedSource for Annotated {
    fn parts(&self) -> Vec<Part> {
        self.source.parts()
    }

    fn problems(&self) -> Vec<Problem> {
        self.source.problems()
    }

    fn optional_pages(&self) -> Vec<u32> {
        self.source.optional_pages()
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(AnnotatedRenderer { renderer: self.source.renderer()?, annotate: &self.annotate }))
    }
}

struct AnnotatedRenderer<'a> {
    renderer: Box<dyn Renderer + 'a>,
    annotate: &'a Annotate,
}

impl Renderer for AnnotatedRenderer<'_> {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        self.renderer.draw(request)
    }

    fn content(&mut self, request: &Request) -> Option<Content> {
        (self.annotate)(request, self.renderer.content(request))
    }
}
