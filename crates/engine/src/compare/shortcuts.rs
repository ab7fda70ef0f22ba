//! Asks both sides of a view for what tells whether the candidate takes a shortcut.

use fidelis_core::error::Result;
use fidelis_core::picture::Picture;
use fidelis_core::result::Shortcut;
use fidelis_core::shortcut::{self, Alignment, Built};
use fidelis_source::Kind;

use super::described::Described;
use super::driver::Driver;
use super::measure::{Measured, reduced};
use super::plan::Job;
use crate::options::Options;

/// How closely a view is examined. Each step takes about as long as drawing it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Depth {
    /// By what has been learnt of it in any case.
    Words,
    /// Also for the reference's text and shapes where the candidate has none.
    Pictures,
    /// Also beneath the candidate's text, in a second capture.
    BeneathText,
}

/// One view, while its renderers still show it.
pub(super) struct Examiner<'a, 'scope> {
    pub drivers: &'a [Driver<'scope>; 2],
    pub job: &'a Job,
    pub kinds: [Kind; 2],
    /// How far each side's content was moved right.
    pub shifts: [i32; 2],
    pub depth: Depth,
    pub options: &'a Options,
}

impl Examiner<'_, '_> {
    /// `sides` are those of `measured`, with the layouts and contents that both have to give.
    pub(super) fn shortcuts(
        &self,
        measured: &Measured,
        [mut reference, candidate]: [Described; 2],
    ) -> Result<Vec<Shortcut>> {
        // A candidate that is a picture claims to be nothing else.
        if candidate.content.is_none() || candidate.reader.is_some() {
            return Ok(Vec::new());
        }
        let all = &measured.correspondence;
        let mut found = Vec::from_iter(shortcut::filler(all));
        found.extend(shortcut::hidden(all, &built(&candidate, &measured.candidate, None)));
        if let (Some(own), Some(other)) = (&reference.layout, &candidate.layout)
            && shortcut::is_built_alike([own, other])
        {
            return Ok(found);
        }
        let is_screenshot = reference.content.is_none() || reference.reader.is_some();
        let is_drawing = self.job.page.is_some()
            || !is_screenshot && reference.layout.is_none()
            || !matches!(self.kinds[0], Kind::Page | Kind::Image | Kind::Folder);
        if let Some(layout) = candidate.layout.as_ref().filter(|_| !is_drawing && self.kinds[1] == Kind::Page) {
            found.extend(shortcut::pinned(layout, reference.layout.as_ref(), measured.candidate.rect()));
        }

        if self.depth == Depth::Words {
            return Ok(found);
        }
        let bare = if self.depth == Depth::BeneathText { self.without_text(1)? } else { None };
        let other = built(&candidate, &measured.candidate, bare.as_ref());
        if reference.content.is_none() {
            if !shortcut::has_lines_of_marks(bare.as_ref().unwrap_or(&measured.candidate)) {
                return Ok(with_pasted_shapes(found, measured, &reference, &other));
            }
            // Without a reader, marks that are shaped like words stand in for them.
            let _ = reference.read(&measured.reference, self.options);
        }
        let scene = is_screenshot.then(|| reference.scene(&measured.reference, true));
        let pasted = |own_bare: Option<&Picture>| {
            let own = built(&reference, &measured.reference, own_bare);
            shortcut::pasted_text(
                [&own, &other],
                &Alignment { scored: &measured.scored, correspondence: all },
                scene.as_deref(),
            )
        };
        if pasted(None).is_empty() {
            return Ok(with_pasted_shapes(found, measured, &reference, &other));
        }
        found.extend(pasted(self.without_text(0)?.as_ref()));
        Ok(found)
    }

    /// A side drawn without its text, in the view's pixels and columns.
    fn without_text(&self, side: usize) -> Result<Option<Picture>> {
        let Some(request) = self.job.requests[side] else { return Ok(None) };
        let drawn = self.drivers[side].start(move |renderer| Ok(renderer.without_text(&request))).wait()?;
        Ok(drawn.map(|picture| {
            let (picture, shift) = (reduced(picture.flattened(), request.scale).0, self.shifts[side]);
            if shift == 0 {
                picture
            } else {
                picture.crop(-shift, 0, picture.width().saturating_add_signed(shift), picture.height())
            }
        }))
    }
}

fn built<'a>(side: &'a Described, picture: &'a Picture, without_text: Option<&'a Picture>) -> Built<'a> {
    Built { picture, without_text, content: side.content.as_deref(), layout: side.layout.as_ref() }
}

fn with_pasted_shapes(
    mut found: Vec<Shortcut>,
    measured: &Measured,
    reference: &Described,
    other: &Built,
) -> Vec<Shortcut> {
    let own = built(reference, &measured.reference, None);
    found.extend(shortcut::pasted_shapes([&own, other], &measured.scored, || reference.scene(own.picture, true)));
    found
}
