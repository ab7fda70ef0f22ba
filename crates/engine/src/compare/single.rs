//! Draws one source on its own, at the sizes that a comparison would.

use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::layout::Layout;
use fidelis_core::picture::Picture;
use fidelis_core::result::{Problem, Side};
use fidelis_source::viewport_note::ViewportNote;
use fidelis_source::{Drawn, OpenedSource, Renderer, Request, Shot, Source};
use fidelis_system::files;
use rayon::prelude::*;

use super::described::Described;
use super::outcome::Progress;
use super::plan::{self, Job, Planner};
use super::{measure, pair_problems, stream, view};
use crate::RenderContext;
use crate::options::Options;

type Task = (Job, Request);

/// The files that [`render_to`] wrote, and what went wrong. A view that a problem spoils is not written.
pub struct Rendered {
    pub files: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

/// Draws every view of a source into `out`, as `390.png` or `page-1.png`.
pub fn render_to(
    render_context: &RenderContext,
    source: &Source,
    options: &Options,
    out: &Path,
    progress: Progress,
) -> Result<Rendered> {
    let (opened, jobs) = planned(render_context, source, options)?;
    let (parts, kind) = (opened.parts(), source.kind()?);
    let finished = std::sync::atomic::AtomicUsize::new(0);
    let write = |renderer: &mut dyn Renderer, (job, request): &Task| {
        let (note, picture, mut problems) = match renderer.draw(request)? {
            Drawn::Shot(mut shot) => {
                shot.erase_ignored(&options.render.ignore, request.scale);
                (viewport_note(&shot, request), shot.picture, [opened.problems(), shot.problems].concat())
            }
            Drawn::Lost(problem) => return Ok((None, vec![problem])),
        };
        problems.extend(pair_problems::blanks(
            [&picture; 2],
            [Some(parts[request.part].extent), None],
            [kind; 2],
            job.page.is_some(),
        ));
        pair_problems::accept(&mut problems, options);
        let ratio = if request.scale == 1.0 { String::new() } else { format!("@{}x", request.scale) };
        let path = out.join(format!(
            "{}{ratio}.png",
            view::stem(job, jobs.iter().filter(|(other, _)| other.page == job.page).count() > 1)
        ));
        let file = (!problems.iter().any(Problem::spoils))
            .then(|| files::write(&path, picture.noted_png(&note)).map(|()| path))
            .transpose()?;
        progress(finished.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1, jobs.len());
        Ok((file, problems))
    };
    let batch = |jobs: &[Task]| {
        let mut renderer = opened.renderer()?;
        jobs.iter().map(|job| write(renderer.as_mut(), job)).collect::<Result<Vec<_>>>()
    };
    let batches = jobs
        .par_chunks(jobs.len().div_ceil(stream::workers(jobs.len())).max(1))
        .map(batch)
        .collect::<Result<Vec<_>>>()?;
    let (files, problems): (Vec<_>, Vec<_>) = batches.into_iter().flatten().unzip();
    let (mut problems, secrets) =
        (pair_problems::tidied(problems.concat()), render_context.pages.secrets(&options.render));
    problems.iter_mut().for_each(|problem| problem.redact(&secrets));
    Ok(Rendered { files: files.into_iter().flatten().collect(), problems })
}

/// What the screenshot of a page that scrolls sideways says of its viewport. For any other picture it is empty.
fn viewport_note(shot: &Shot, request: &Request) -> String {
    let device = |length: u32| (length as f32 * request.scale).round() as u32;
    let note = ViewportNote { left: device(shot.geometry.overhang), width: device(request.width) };
    shot.geometry.scroll_width.map(|_| note.to_string()).unwrap_or_default()
}

/// A source's first view under the options, in CSS pixels, with its layout if it has one.
pub fn draw(render_context: &RenderContext, source: &Source, options: &Options) -> Result<(Picture, Option<Layout>)> {
    let (opened, jobs) = planned(render_context, source, options)?;
    let (_, request) = jobs.first().ok_or_else(|| Error::input(source, "there is nothing to draw"))?;
    let mut renderer = opened.renderer()?;
    match renderer.draw(request)? {
        Drawn::Shot(shot) => Ok((measure::reduced(shot.picture, request.scale).0, renderer.layout())),
        Drawn::Lost(problem) => Err(Error::render(source, problem.message)),
    }
}

/// A source's first view, opaque and in CSS pixels, with all that the source says of it.
pub(super) fn describe(
    render_context: &RenderContext,
    source: &Source,
    options: &Options,
) -> Result<(Picture, Described)> {
    let (opened, jobs) = planned(render_context, source, options)?;
    let (_, request) = jobs.first().ok_or_else(|| Error::input(source, "there is nothing to draw"))?;
    let mut renderer = opened.renderer()?;
    let mut shot = match renderer.draw(request)? {
        Drawn::Shot(shot) => shot,
        Drawn::Lost(problem) => return Err(Error::render(source, problem.message)),
    };
    shot.erase_ignored(&options.render.ignore, request.scale);
    let ignored = [&shot.geometry.ignored[..], &options.render.ignore].concat();
    let mut problems = [opened.problems(), shot.problems].concat();
    pair_problems::accept(&mut problems, options);
    if let Some(problem) = problems.iter().find(|problem| problem.spoils()) {
        return Err(Error::render(source, format!("{}; fix that, or pass --accept-problems", problem.message)));
    }
    let (picture, mut described) = measure::reduced(shot.picture, request.scale);
    described.set_layout(renderer.layout().map(|layout| layout.without_text_in(&ignored)));
    if described.content.is_none()
        && let Some(content) = renderer.content(request)
    {
        described.set_content(content.without_words_in(&ignored), &picture);
    }
    Ok((picture.flattened(), described))
}

fn planned(
    render_context: &RenderContext,
    source: &Source,
    options: &Options,
) -> Result<(Box<dyn OpenedSource>, Vec<Task>)> {
    options.validate()?;
    let opened = render_context.open(source, Side::Reference, &options.render)?;
    let parts = plan::parts(opened.as_ref(), source)?;
    let planner = Planner {
        parts: [&parts; 2],
        names: [(); 2].map(|()| source.to_string()),
        options,
        in_browser: opened.needs_browser(),
        with_boxes: false,
    };
    let matches = if planner.is_document() {
        planner.selected()?.into_iter().map(|part| [Some(part); 2]).collect()
    } else {
        planner.by_width()?
    };
    let jobs = planner.jobs(&matches)?.into_iter().filter_map(|job| Some((job, job.requests[0]?))).collect();
    Ok((opened, jobs))
}
