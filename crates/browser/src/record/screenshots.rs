//! Draws a recording that holds screenshots in place of documents.

use std::sync::Arc;

use fidelis_core::error::{Error, Result};
use fidelis_core::picture::Picture;
use fidelis_core::result::{Problem, ProblemKind};
use fidelis_source::{Drawn, Extent, Inputs, OpenedSource, Part, Renderer, Request, Shot};

use crate::net::recording::{Content, RECORD_AGAIN};
use crate::session::Page;

#[derive(Clone)]
pub(crate) struct Screenshots(pub Arc<Page>);

impl OpenedSource for Screenshots {
    fn parts(&self) -> Vec<Part> {
        vec![Part { page: None, extent: Extent::Fluid }]
    }

    fn problems(&self) -> Vec<Problem> {
        let message = "the page is recorded as pixels, so it holds only with the browser and fonts that recorded it";
        vec![Problem::warning(self.0.setting.side, ProblemKind::Renderer, message)]
    }

    fn renderer(&self) -> Result<Box<dyn Renderer + '_>> {
        Ok(Box::new(self.clone()))
    }
}

impl Renderer for Screenshots {
    fn draw(&mut self, request: &Request) -> Result<Drawn> {
        let Self(page) = self;
        let stored = page.site.recording().and_then(|recording| {
            match &recording.views.iter().find(|view| view.width == request.width)?.content {
                Content::Screenshot(shot) if shot.scale == request.scale => Some((shot, recording)),
                _ => None,
            }
        });
        let Some((shot, recording)) = stored else {
            let recorded = page.site.recording().map(|recording| recording.describe_widths()).unwrap_or_default();
            let cause =
                format!("it has no screenshot at {}px and this pixel ratio: {recorded}; {RECORD_AGAIN}", request.width);
            return Err(Error::input(&page.name, cause));
        };
        let decode = |asset: &String| Picture::decode(recording.asset(asset), &page.name);
        Ok(Drawn::Shot(Shot {
            geometry: shot.geometry.clone(),
            box_pictures: shot.box_assets.iter().map(decode).collect::<Result<_>>()?,
            inputs: Inputs::only(page.standing_inputs()),
            ..decode(&shot.asset)?.into()
        }))
    }
}
