//! Gives both sides of a view the same columns, when a page scrolls sideways and is captured wider than its viewport.

use fidelis_core::picture::Picture;
use fidelis_core::result::Rect;
use fidelis_core::score::color::ground;
use fidelis_source::Shot;

/// The columns of a view that are compared, in CSS pixels from the viewport's left edge.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Columns {
    left: i32,
    right: i32,
}

/// Crops or extends the shots, reference first, to the same columns. Returns how far each one's content moved right.
///
/// What lies beyond the viewport is compared if the reference scrolls, unless `viewport_only` is set. If only the
/// candidate scrolls, the caller reports that as one finding.
pub(super) fn align(shots: [&mut Shot; 2], scales: [f32; 2], viewport_width: u32, viewport_only: bool) -> [i32; 2] {
    let viewport = Columns { left: 0, right: viewport_width as i32 };
    let own = [0, 1].map(|side| {
        let (left, width) =
            (-(shots[side].geometry.overhang as i32), shots[side].picture.width() as f32 / scales[side]);
        shots[side].geometry.scroll_width.map_or(viewport, |_| Columns { left, right: left + width.round() as i32 })
    });
    let wanted = match shots[0].geometry.scroll_width.is_none() || viewport_only {
        true => viewport,
        false => Columns { left: own[0].left.min(own[1].left), right: own[0].right.max(own[1].right) },
    };
    for (side, shot) in shots.into_iter().enumerate().filter(|(side, _)| own[*side] != wanted) {
        reframe(shot, own[side], wanted, scales[side]);
    }
    own.map(|own| own.left - wanted.left)
}

/// New columns get the colour of the picture's edges, which is the page's background.
fn reframe(shot: &mut Shot, own: Columns, wanted: Columns, scale: f32) {
    let device = |length: i32| (length as f32 * scale).round() as i32;
    let (picture, dx) = (&shot.picture, own.left - wanted.left);
    let inside = Rect { x: 0, y: 0, width: picture.width(), height: picture.height() }.grown(-2, -2);
    let background = ground(inside, |x, y| picture.pixel(x, y));
    let mut reframed = Picture::filled(device(wanted.right - wanted.left) as u32, picture.height(), background);
    reframed.paste(picture, device(dx), 0);
    shot.picture = reframed;
    shot.geometry.ignored.iter_mut().for_each(|area| *area = area.moved(dx, 0));
}

#[cfg(test)]
mod tests {
    use fidelis_source::geometry::Geometry;

    use super::*;

    /// A white shot of a viewport 20 wide, with a black dot at the viewport's corner.
    fn shot((width, overhang): (u32, u32)) -> Shot {
        let mut picture = Picture::filled(width, 10, [255; 3]);
        picture.fill(overhang as i32, 0, 1, 1, [0; 3]);
        let geometry = Geometry { scroll_width: (width > 20).then_some(width), overhang, ..Geometry::default() };
        Shot { geometry, ..picture.into() }
    }

    #[test]
    fn both_sides_get_the_same_columns_with_their_viewports_aligned() {
        for (reference, candidate, viewport_only, width, shifts) in [
            ((20, 0), (20, 0), false, 20, [0, 0]),
            ((20, 0), (50, 0), false, 20, [0, 0]),
            ((50, 0), (20, 0), false, 50, [0, 0]),
            ((50, 0), (60, 0), false, 60, [0, 0]),
            ((50, 0), (20, 0), true, 20, [0, 0]),
            ((50, 30), (40, 20), false, 50, [0, 10]),
            ((20, 0), (50, 30), false, 20, [0, -30]),
        ] {
            let [mut one, mut other] = [reference, candidate].map(shot);
            assert_eq!(align([&mut one, &mut other], [1.0; 2], 20, viewport_only), shifts);
            assert!(one.picture.width() == width && one.picture == other.picture, "{reference:?} {candidate:?}");
        }
    }
}
