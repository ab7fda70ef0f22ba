//! Describes a view's scene as a specification.

use fidelis_core::correspondence::Correspondence;
use fidelis_core::error::{Error, Result};
use fidelis_core::layout::Tree;
use fidelis_core::picture::Picture;
use fidelis_core::result::measurements::Measurements;
use fidelis_core::result::{Problem, Rect, Side, View};
use fidelis_core::scene::{self, Scene};
use fidelis_source::Source;

use super::described::{Described, unread};
use super::diff::Diff;
use super::measure::Measured;
use super::pair::Pair;
use super::single;
use crate::RenderContext;
use crate::options::Options;

pub struct Inspected {
    pub measurements: Measurements,
    /// The first source's view, in CSS pixels and in device pixels with their ratio.
    pub picture: Picture,
    pub original: Option<(std::sync::Arc<Picture>, f32)>,
    /// A warning, if its text could not be read.
    pub problem: Option<Problem>,
}

/// The blocks of a source's first view, or those in a region of it.
pub fn inspect_source(
    render_context: &RenderContext,
    source: &Source,
    options: &Options,
    region: Option<Rect>,
) -> Result<Inspected> {
    let (picture, mut described) = single::describe(render_context, source, options)?;
    let problem = described.read(&picture, options).err().map(|cause| unread(Side::Reference, cause));
    let measurements = measurements(&described.scene(&picture, true), &described, checked(region, picture.rect())?);
    Ok(Inspected { measurements, picture, original: described.original, problem })
}

/// The same for both sides of a pair, with each block's partner. Also gives the view, and a picture of the region:
/// reference, candidate and diff side by side.
pub fn inspect_pair(
    render_context: &RenderContext,
    sources: [&Source; 2],
    options: &Options,
    region: Option<Rect>,
) -> Result<(Inspected, View, Picture)> {
    options.validate()?;
    let (view, mut measured) = Pair::open(render_context, sources[0], sources[1], options)?.first_view()?;
    let region = checked(region, measured.reference.rect().union(measured.candidate.rect()))?;
    let problem = measured.read_and_pair(options);
    let Measured { correspondence: all, sides, .. } = &measured;
    let [mut reference, mut candidate] = [0, 1].map(|side| measurements(all.scene(side), &sides[side], region));
    link(&mut reference, &candidate, all, 0);
    link(&mut candidate, &reference, all, 1);
    reference.candidate = Some(candidate.into());
    let panels = Diff::of(&measured).panels(region, 0);
    Ok((Inspected { measurements: reference, picture: measured.reference, original: None, problem }, view, panels))
}

fn checked(region: Option<Rect>, whole: Rect) -> Result<Rect> {
    match region.unwrap_or(whole) {
        region if region.overlaps(whole) => Ok(region.intersection(whole)),
        region => Err(Error::Usage(format!(
            "the region {region} lies outside the view, which is {}x{}",
            whole.width, whole.height
        ))),
    }
}

fn measurements(scene: &Scene, described: &Described, region: Rect) -> Measurements {
    let tree = described.layout.as_ref().map(Tree::new);
    Measurements { reader: described.reader.clone(), ..scene::measurements(scene, tree.as_ref(), region) }
}

/// Gives each block of one side the other's block that holds the partner of its first paired item.
fn link(own: &mut Measurements, other: &Measurements, all: &Correspondence, side: usize) {
    let mut block_of = vec![None; all.partners[1 - side].len()];
    for (index, block) in other.blocks.iter().enumerate() {
        block.items.iter().for_each(|&item| block_of[item] = Some(index));
    }
    for block in &mut own.blocks {
        block.partner = block.items.iter().find_map(|&item| block_of[all.partners[side][item]?]);
    }
}
