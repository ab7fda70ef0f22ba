//! Loads a page at each width, and keeps both its documents and its screenshots.

use std::sync::Arc;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Problem, ProblemKind};
use fidelis_source::{Drawn, Source};

use super::recorder::{Recorder, selectors_of};
use crate::chromium::BrowserResult;
use crate::net::recording::{Content, RecordedView, Recording, Screenshot};
use crate::renderer::{PageRenderer, SpareTabs};
use crate::session::{Page, Visit, secrets_of};
use crate::settings::PageSettings;

/// Two recordings of the same loads. The documents can stand for the page only if they draw what the screenshots show.
#[derive(Default)]
pub struct Draft {
    pub documents: Recording,
    pub screenshots: Recording,
    pub problems: Vec<Problem>,
}

/// What the loads have brought so far.
#[derive(Default)]
struct Loads {
    draft: Draft,
    recorder: Recorder,
}

/// Records a page at the options' widths.
pub fn draft(source: &Source, setting: &PageSettings) -> Result<Draft> {
    let (page, mut loads) = (Page::new(source, setting)?, Loads::default());
    loads.recorder.secrets = secrets_of(&setting.options);
    for &width in &setting.options.widths {
        loads.add_view(&page, width).map_err(|error| page.error(error))?;
    }
    Ok(loads.finish(&page))
}

impl Loads {
    fn add_view(&mut self, page: &Arc<Page>, width: u32) -> BrowserResult<()> {
        let mut visit = Visit::at(None, page, page.viewport(width), true)?;
        visit.refuse_literal_password()?;
        let mut shot = match PageRenderer::new(page.clone(), Vec::new(), SpareTabs::default())
            .capture_view(&mut visit, 0, true)?
        {
            Drawn::Shot(shot) => shot,
            Drawn::Lost(problem) => return Err(Error::render(&page.name, problem.message).into()),
        };
        let is_blank = shot.picture.is_flat();
        shot.erase_ignored(&page.setting.options.ignore, visit.viewport.scale);
        self.recorder.add_visit(&mut visit, &shot.picture)?;

        let Draft { screenshots, problems, .. } = &mut self.draft;
        let blank = Problem::spoiling(page.setting.side, ProblemKind::Blank, "the render is blank: nothing was drawn");
        let found = shot.problems.into_iter().chain(is_blank.then(|| blank.about("page")));
        problems.extend(found.filter(|problem| !problems.contains(problem)).collect::<Vec<_>>());
        let (asset, scale) = (screenshots.add_asset(shot.picture.png(), "png"), visit.viewport.scale);
        let box_assets = shot.box_pictures.iter().map(|picture| screenshots.add_asset(picture.png(), "png")).collect();
        let content = Content::Screenshot(Screenshot { asset, scale, geometry: shot.geometry, box_assets });
        screenshots.views.push(RecordedView { width, content });
        Ok(())
    }

    fn finish(self, page: &Page) -> Draft {
        let Self { mut draft, recorder } = self;
        draft.problems.iter_mut().for_each(|problem| problem.redact(&recorder.secrets));
        draft.documents = recorder.finish(&selectors_of(&page.setting.options));
        draft.screenshots.url.clone_from(&draft.documents.url);
        draft
    }
}
