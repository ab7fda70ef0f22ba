//! Captures what a person would see by scrolling a box, one stop after another; see `scripts/boxes.js`.

use fidelis_core::layout::Bounds;
use fidelis_core::picture::Picture;
use fidelis_core::result::{Problem, ProblemKind, Rect};
use fidelis_core::score::color::commonest;
use fidelis_source::geometry::ScrollBox;
use serde::Deserialize;
use serde_json::json;

use super::screenshot::{peek_at, screenshot};
use crate::chromium::BrowserResult;
use crate::session::{FrameChain, Goal, ScriptContextId, Visit};

/// How much of a list is compared if a script fills it while it scrolls, in CSS pixels. Such a list may never end.
const MAX_SCRIPTED_LENGTH: i32 = 10_000;

/// The most stops in all the boxes of a view, which take about a minute, and the most device pixels in their pictures.
const MAX_STOPS: usize = 1000;
const MAX_PIXELS: u64 = 64_000_000;

/// A stop advances by a multiple of this many CSS pixels, so that two boxes whose sizes differ by a pixel are nearly
/// always cut in the same places. A box's background does not scroll, and shows where it was cut.
const GRID: u32 = 16;

/// An element whose content is captured, and then each frame around it, from the inside out.
#[derive(Clone)]
pub struct Target(Vec<(Option<ScriptContextId>, usize)>);

/// A box as `list` in `scripts/boxes.js` gives it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    target: usize,
    name: String,
    bounds: Bounds,
    place: Bounds,
    is_page: bool,
}

/// What `frameTarget` gives.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    target: usize,
    name: String,
    can_scroll: bool,
}

/// What `locate` gives.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Located {
    content: Bounds,
    visible: Bounds,
    is_scripted: bool,
}

/// A target as it lies now, in the whole page.
struct Position {
    content: Rect,
    visible: Rect,
    /// Whether the page has changed its text since it began to be scrolled.
    is_scripted: bool,
    /// The content of the outermost frame around it.
    frame: Option<Rect>,
}

/// The whole content of a target.
pub struct Stitched {
    pub picture: Picture,
    /// What the options ignore, from the picture's corner.
    pub ignored: Vec<Rect>,
    /// Says what was left out, if anything was.
    pub problem: Option<Problem>,
}

/// What is left of a view's limits.
pub struct Allowance {
    stops: usize,
    pixels: u64,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { stops: MAX_STOPS, pixels: MAX_PIXELS }
    }
}

/// The index of the slide that is captured, in a deck.
fn slide(visit: &Visit, part: usize) -> Option<usize> {
    visit.page.setting.options.slides.as_ref().map(|_| part)
}

/// The boxes that scroll within `area` of the page, with their places measured from its corner.
pub fn find(visit: &mut Visit, part: usize, area: Rect) -> BrowserResult<Vec<(Target, ScrollBox)>> {
    let arguments = json!([slide(visit, part)]);
    let own: Vec<Listed> = visit.tab.call_script("scrollBoxes", arguments.clone())?;
    let mut listed: Vec<(Target, Listed)> = own.into_iter().map(|it| (Target(vec![(None, it.target)]), it)).collect();
    for (context, boxes) in visit.tab.call_in_each_frame::<Vec<Listed>>("scrollBoxes", arguments)? {
        if !boxes.is_empty() {
            listed.extend(in_frame(visit, context, boxes)?);
        }
    }
    let ignored = visit.status.ignored.iter().map(|bounds| bounds.rect().moved(-area.x, -area.y));
    let ignored: Vec<Rect> = ignored.chain(visit.page.setting.options.ignore.iter().copied()).collect();
    let mut found = Vec::new();
    for (target, Listed { name, bounds, place, .. }) in listed {
        let Position { content, visible, frame, .. } = locate(visit, &target)?;
        let [bounds, place] = [bounds, place].map(|own| frame.unwrap_or(own.rect()).moved(-area.x, -area.y));
        let is_in_view =
            place.overlaps(Rect { x: 0, y: 0, ..area }) || frame.is_none() && visit.page.subject().is_some();
        if is_in_view && !ignored.iter().any(|rect| rect.grown(1, 1).contains(place)) {
            let (origin, first_seen) =
                ((content.x - area.x, content.y - area.y), visible.moved(-content.x, -content.y));
            found.push((target, ScrollBox { name, bounds, place, origin, first_seen, ignored: Vec::new() }));
        }
    }
    Ok(found)
}

/// The targets of a frame's boxes. There are none if the frame is hidden.
fn in_frame(visit: &mut Visit, context: ScriptContextId, boxes: Vec<Listed>) -> BrowserResult<Vec<(Target, Listed)>> {
    let chain: FrameChain<Option<Frame>> = visit.tab.call_with_frame_owners(context, "frameTarget")?;
    let frames = chain.into_iter().map(|(context, frame)| Some((context, frame?))).collect::<Option<Vec<_>>>();
    let Some(frames @ [(_, nearest), ..]) = frames.as_deref() else { return Ok(Vec::new()) };
    let target = |listed: Listed| {
        let around = frames.iter().map(|(context, frame)| (*context, frame.target));
        let name = if listed.is_page { nearest.name.clone() } else { format!("{} in {}", listed.name, nearest.name) };
        (Target([(Some(context), listed.target)].into_iter().chain(around).collect()), Listed { name, ..listed })
    };
    Ok(boxes.into_iter().filter(|listed| nearest.can_scroll || !listed.is_page).map(target).collect())
}

/// The element or slide that is captured, if a box around it hides a part of it.
pub fn clipped_subject(visit: &mut Visit, part: usize) -> BrowserResult<Option<Target>> {
    let target: Option<usize> = visit.tab.call_script("clippedSubject", json!([slide(visit, part)]))?;
    Ok(target.map(|target| Target(vec![(None, target)])))
}

fn locate(visit: &mut Visit, target: &Target) -> BrowserResult<Position> {
    let mut position: Option<Position> = None;
    for &(context, index) in &target.0 {
        let located: Located = visit.tab.call_script_in(context, "locate", json!([index]))?;
        let (content, visible) = (located.content.rect(), located.visible.rect());
        position = Some(match position {
            None => Position { content, visible, is_scripted: located.is_scripted, frame: None },
            Some(inner) => Position {
                content: inner.content.moved(content.x, content.y),
                visible: inner.visible.moved(content.x, content.y).intersection(visible),
                frame: Some(content),
                ..inner
            },
        });
    }
    Ok(position.unwrap_or(Position {
        content: Rect::default(),
        visible: Rect::default(),
        is_scripted: false,
        frame: None,
    }))
}

/// Scrolls a place in the target's content to the top left corner of every box around it, as far as they go.
fn scroll_to(visit: &mut Visit, target: &Target, (mut x, mut y): (i32, i32)) -> BrowserResult<Position> {
    let mut may_react = false;
    for &(context, index) in &target.0 {
        may_react |= visit.tab.call_script_in::<bool>(context, "scrollTo", json!([index, x, y]))?;
        if context.is_some() {
            let Located { content, .. } = visit.tab.call_script_in(context, "locate", json!([index]))?;
            (x, y) = (x + content.rect().x, y + content.rect().y);
        }
    }
    if may_react {
        visit.run_to(Goal::Scroll)?;
    }
    locate(visit, target)
}

/// Scrolls through a target, joins what each stop shows, and scrolls back.
pub fn stitch(visit: &mut Visit, target: &Target, name: &str, left: &mut Allowance) -> BrowserResult<Stitched> {
    for &(context, index) in &target.0 {
        visit.tab.call_script_in::<()>(context, "beginScrolling", json!([index]))?;
    }
    let stitched = visit_stops(visit, target, name, left)?;
    let mut may_react = false;
    for &(context, _) in &target.0 {
        may_react |= visit.tab.call_script_in::<bool>(context, "endScrolling", json!([]))?;
    }
    if may_react {
        visit.run_to(Goal::Scroll)?;
    }
    Ok(stitched)
}

fn visit_stops(visit: &mut Visit, target: &Target, name: &str, left: &mut Allowance) -> BrowserResult<Stitched> {
    let (scale, side) = (visit.viewport.scale, visit.page.setting.side);
    let (mut tiles, mut ignored, mut problem) = (Vec::<(Rect, Picture)>::new(), Vec::new(), None);
    let (mut x, mut y, mut row_height) = (0, 0, None);
    loop {
        visit.reset_deadline();
        let Position { content, visible, is_scripted, frame } = scroll_to(visit, target, (x, y))?;
        let (right, bottom) = (content.width as i32, content.height as i32);
        let seen = visible.moved(-content.x, -content.y).intersection(Rect::between(x, y, right, bottom));
        if seen.is_empty() {
            // No box goes farther this way.
            match row_height.take() {
                Some(height) => (x, y) = (0, y + height),
                None => break,
            }
            continue;
        }
        let stride =
            |length: u32, is_last: bool| if is_last || length < 2 * GRID { length } else { length / GRID * GRID };
        let height = *row_height.get_or_insert(seen.y - y + stride(seen.height, seen.bottom() >= bottom) as i32);
        let tile = Rect { width: stride(seen.width, seen.right() >= right), ..seen };
        let tile = tile.intersection(Rect::between(x, y, right, y + height));
        let pixels = Rect::between(0, 0, right, tile.bottom()).scaled(scale).area();
        if is_scripted && x.max(y) >= MAX_SCRIPTED_LENGTH {
            let message = format!("{name} is filled as it scrolls, so only its first {}px are compared", x.max(y));
            problem = Some(Problem::warning(side, ProblemKind::Size, message));
            break;
        }
        if left.stops == 0 || pixels > left.pixels {
            let message = format!(
                "{name} scrolls to {right}x{bottom}, which is past the limit for the boxes of a view, so what lies \
                 below {y}px is not compared; leave it out with --ignore-selector, or give it less content"
            );
            problem = Some(Problem::spoiling(side, ProblemKind::Size, message).about(name));
            break;
        }
        left.stops -= 1;
        let area = tile.moved(content.x, content.y);
        let picture = if frame.is_some() { peek_at(visit, area)? } else { screenshot(visit, area)? };
        if !visit.page.setting.options.ignore_selectors.is_empty() {
            let areas: Vec<Bounds> = visit.tab.call_script("ignoredAreas", json!([]))?;
            let inside = areas.iter().map(|bounds| bounds.rect().intersection(area)).filter(|rect| !rect.is_empty());
            ignored.extend(inside.map(|rect| rect.moved(-content.x, -content.y)));
        }
        tiles.push((tile, picture));
        x = tile.right();
        if x >= right {
            (x, y, row_height) = (0, y + height, None);
            if y >= bottom {
                break;
            }
        }
    }
    let picture = join(&tiles, scale);
    left.pixels = left.pixels.saturating_sub(u64::from(picture.width()) * u64::from(picture.height()));
    Ok(Stitched { picture, ignored, problem })
}

/// One picture of all tiles. What no stop showed gets the commonest colour.
fn join(tiles: &[(Rect, Picture)], scale: f32) -> Picture {
    let corner = Rect { x: 0, y: 0, width: 1, height: 1 };
    let whole = tiles.iter().fold(corner, |whole, (tile, _)| whole.union(tile.scaled(scale)));
    let first_row = tiles.first().into_iter().flat_map(|(_, picture)| picture.row(0)).copied();
    let mut picture = Picture::filled(whole.width, whole.height, commonest(first_row).unwrap_or([255; 3]));
    for (tile, part) in tiles {
        let Rect { x, y, .. } = tile.scaled(scale);
        picture.paste(part, x, y);
    }
    picture
}
