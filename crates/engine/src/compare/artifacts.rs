//! The folder for a comparison's pictures.
//!
//! Each picture carries its own file name as a note. Only a file whose note and name agree is ever removed, so neither
//! a user's file nor a diff that was copied to keep it is lost.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use fidelis_core::error::Result;
use fidelis_core::explain::causes;
use fidelis_core::picture;
use fidelis_core::result::{Cause, Rect, Verdict};
use fidelis_system::files;

use super::diff::{self, Diff};
use super::measure::Measured;

/// How many causes get a picture besides those with a cut-out, and for how many one is held until it is known which those are.
const PICTURED: usize = 5;
const MAX_HELD: usize = 40;

/// What a cause costs in a view, and that view's index negated: the greater is the better picture.
type Rank = (f64, isize);

/// A cause's picture and any cut-out, as PNG, with the rank of their view.
type Held = (Rank, Vec<u8>, Option<Vec<u8>>);

pub struct ArtifactWriter<'a> {
    folder: &'a Path,
    /// By cause, the picture and any cut-out from the view where it costs most so far.
    held: Mutex<HashMap<String, Held>>,
    written: Mutex<Vec<PathBuf>>,
}

impl<'a> ArtifactWriter<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, held: Mutex::default(), written: Mutex::default() }
    }

    /// Writes a view's pictures as `stem.diff.png` and so on, and holds those of its first findings.
    pub(super) fn add(&self, measured: &mut Measured, index: usize, stem: &str, keeps_sides: bool) -> Result<()> {
        if keeps_sides {
            let side = |picture: &picture::Picture, side: &str| {
                self.write(&format!("{stem}.{side}.png"), |note| picture.noted_png(note))
            };
            let pictures = diff::sides(measured);
            let reference = side(&pictures[0], "reference")?;
            let candidate = if measured.view.identical { reference.clone() } else { side(&pictures[1], "candidate")? };
            (measured.view.reference_picture, measured.view.candidate_picture) = (Some(reference), Some(candidate));
        }
        if measured.view.score == Some(0.0) {
            return Ok(());
        }
        let diff = Diff::of(measured);
        let write = || self.write(&format!("{stem}.diff.png"), |note| diff.png(note));
        let (path, ()) = rayon::join(write, || self.hold(&diff, measured, index));
        measured.view.diff = Some(path?);
        Ok(())
    }

    /// Holds the pictures of a view's findings after they have changed.
    pub fn hold_again(&self, measured: &Measured, index: usize) {
        if measured.view.verdict == Verdict::Fail {
            self.hold(&Diff::of(measured), measured, index);
        }
    }

    fn hold(&self, diff: &Diff, measured: &Measured, index: usize) {
        let view = &measured.view;
        let pictured =
            view.findings.iter().enumerate().filter(|(at, finding)| *at < PICTURED || finding.lacks_picture());
        for (at, finding) in pictured.filter(|_| view.verdict == Verdict::Fail) {
            let (id, rank) = (causes::id(view, at), (causes::cost(view, at), -(index as isize)));
            let held = || self.held.lock().unwrap_or_else(PoisonError::into_inner);
            let is_best = |held: &HashMap<String, (Rank, _, _)>| held.get(&id).is_none_or(|best| best.0 < rank);
            if is_best(&held()) {
                let png = diff.triptych(measured, finding.home, finding.rect).noted_png(&cause_name(&id));
                let (source, scale) = measured.sides[0]
                    .original
                    .as_ref()
                    .map_or((&measured.reference, 1.0), |(own, scale)| (own, *scale));
                let Rect { x, y, width, height } = finding.home.scaled(scale);
                let cut_out =
                    finding.lacks_picture().then(|| source.crop(x, y, width, height).noted_png(&cut_out_name(&id)));
                let mut held = held();
                if is_best(&held) {
                    held.insert(id.clone(), (rank, png, cut_out));
                }
                let least = held.iter().min_by(|a, b| a.1.0.0.total_cmp(&b.1.0.0)).map(|(id, _)| id.clone());
                least.filter(|_| held.len() > MAX_HELD).map(|id| held.remove(&id));
            }
        }
    }

    /// Writes the pictures of the first causes.
    pub fn illustrate(&self, causes: &mut [Cause]) -> Result<()> {
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        for (_, cause) in
            causes.iter_mut().enumerate().filter(|(at, cause)| *at < PICTURED || cause.finding.lacks_picture())
        {
            let Some((_, png, cut_out)) = held.remove(&cause.id) else { continue };
            cause.picture = Some(self.write(&cause_name(&cause.id), |_| png)?);
            cause.cut_out = cut_out.map(|png| self.write(&cut_out_name(&cause.id), |_| png)).transpose()?;
        }
        Ok(())
    }

    fn write(&self, name: &str, png: impl FnOnce(&str) -> Vec<u8>) -> Result<PathBuf> {
        let path = self.folder.join(name);
        files::write(&path, png(name))?;
        self.written.lock().unwrap_or_else(PoisonError::into_inner).push(path.clone());
        Ok(path)
    }

    /// Starts afresh, for views that are run again.
    pub(super) fn forget(&self) {
        self.held.lock().unwrap_or_else(PoisonError::into_inner).clear();
        self.written
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .drain(..)
            .for_each(|path| _ = fs::remove_file(path));
    }

    /// Removes the pictures of earlier runs. Those from after `since` belong to a run that goes on beside this one.
    pub fn tidy(&self, since: SystemTime) {
        let written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        for entry in fs::read_dir(self.folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let is_old = || {
                entry.metadata().is_ok_and(|about| about.is_file() && about.modified().is_ok_and(|time| time < since))
            };
            if name.ends_with(".png")
                && !written.contains(&path)
                && is_old()
                && files::open(&path).ok().and_then(|file| picture::note(std::io::BufReader::new(file))).as_ref()
                    == Some(&name)
            {
                // A picture that cannot be removed does no harm to the verdict.
                let _ = fs::remove_file(&path);
            }
        }
    }
}

fn cut_out_name(id: &str) -> String {
    format!("cut-out-{id}.png")
}

fn cause_name(id: &str) -> String {
    format!("cause-{id}.png")
}
