//! Weighs the rows and columns that only one side has.

use super::color::{FULL, UNSEEN, distance};
use super::content::content;
use super::cost::misplaced;
use super::plane::Plane;
use super::rows::Stretch;
use super::settings::Settings;
use crate::picture::Picture;
use crate::result::Rect;

/// What a seam costs by being there, as content out of place: about two letters. Empty margin at the end costs no more.
const SEAM: f64 = 100.0;

/// What a pixel of empty space counts for when it is lost or added between things.
const SPACE: f64 = 0.02;

/// A place where rows, or at the right edge columns, were lost or added.
#[derive(Clone, Debug)]
pub struct Seam {
    /// What only the reference has; a line when it has nothing.
    pub rect: Rect,
    /// What only the candidate has, in its own coordinates.
    pub inserted: Rect,
    /// Around the content in `rect`, and its weight.
    pub lost_content: Rect,
    pub lost: f64,
    /// Around the content in `inserted`, and its weight.
    pub added_content: Rect,
    pub added: f64,
    /// The weight of the space itself.
    pub gap: f64,
    /// Whether it is columns at the right edge.
    pub is_sideways: bool,
}

impl Seam {
    pub fn cost(&self) -> f64 {
        self.lost + self.added + self.gap
    }
}

/// The seams that are not forgiven, from the top, and last any at the right edge.
pub(super) fn seams(
    stretches: &[Stretch],
    reference_content: &Plane,
    reference: &Picture,
    candidate: &Picture,
    settings: Settings,
) -> Vec<Seam> {
    let [(width, height), (other_width, other_height)] =
        [reference, candidate].map(|side| (side.width() as i32, side.height() as i32));
    let (common, forgiven) = (width.min(other_width), settings.rounding());
    let (start, end) =
        (Stretch { rows: 0..0, offset: 0 }, Stretch { rows: height..height, offset: other_height - height });
    let stretches: Vec<&Stretch> = [&start].into_iter().chain(stretches).chain([&end]).collect();
    let mut areas = Vec::new();
    for pair in stretches.windows(2) {
        let (above, below) = (pair[0], pair[1]);
        let lost = Rect::between(0, above.rows.end, common, below.rows.start);
        let inserted = Rect::between(0, above.rows.end + above.offset, common, below.rows.start + below.offset);
        if lost.height.max(inserted.height) > forgiven {
            areas.push((
                lost,
                inserted,
                lost.height.abs_diff(inserted.height),
                if below.rows.is_empty() { 0 } else { common },
                false,
            ));
        }
    }
    if width.abs_diff(other_width) > forgiven {
        let (lost, inserted) =
            (Rect::between(common, 0, width, height), Rect::between(common, 0, other_width, other_height));
        areas.push((lost, inserted, width.abs_diff(other_width), 0, true));
    }

    let has_inserted = areas.iter().any(|(_, inserted, ..)| !is_bare(candidate, *inserted));
    let candidate_content = if has_inserted { content(candidate) } else { Plane::default() };
    let seam = |(lost, inserted, size, length, is_sideways): (Rect, Rect, u32, i32, bool)| {
        let (lost_content, lost_weight) = one_sided(reference_content, lost, reference, candidate);
        let (added_content, added) = one_sided(&candidate_content, inserted, candidate, reference);
        let gap = SEAM * misplaced(size.into()) + SPACE * f64::from(size) * f64::from(length);
        let rect = Rect { width: lost.width.max(1), height: lost.height.max(1), ..lost };
        Seam { rect, inserted, lost_content, lost: lost_weight, added_content, added, gap, is_sideways }
    };
    let mut seams: Vec<Seam> = areas.into_iter().map(seam).collect();
    // A page is at least as tall as its viewport, so empty space at its foot may make up for a shift above.
    let is_filler = |seam: &Seam| {
        !seam.is_sideways
            && seam.lost + seam.added == 0.0
            && reference_content.sum(Rect::between(0, seam.rect.y, width, height)) == 0
    };
    if height == other_height && seams.len() > 1 && seams.last().is_some_and(is_filler) {
        seams.pop();
    }
    seams
}

/// Whether each row of an area is of one colour.
fn is_bare(picture: &Picture, area: Rect) -> bool {
    area.is_empty()
        || (area.y..area.bottom()).map(|y| picture.row(y as usize)).all(|row| row[1..] == row[..row.len() - 1])
}

/// The extent and weight of the content in an area, but for what the other side has in the same place: a side bar that
/// stayed where it was is not lost with the rows beside it.
fn one_sided(content: &Plane, area: Rect, own: &Picture, other: &Picture) -> (Rect, f64) {
    let mut alone = content.cut(area);
    for (y, row) in (area.y..other.height() as i32).zip(alone.data.chunks_mut(alone.width.max(1))) {
        let pixels = own.row(y as usize).iter().zip(other.row(y as usize)).skip(area.x as usize);
        for (weight, (&own, &other)) in row.iter_mut().zip(pixels) {
            if *weight > 0 && distance(own, other) <= UNSEEN {
                *weight = 0;
            }
        }
    }
    (alone.extent(alone.rect(), 0).moved(area.x, area.y), alone.sum(alone.rect()) as f64 / f64::from(FULL))
}

#[cfg(test)]
mod tests {
    use crate::picture::Picture;
    use crate::score::{Scored, Settings, score};

    /// A white page with a line of strokes at each of `tops`. Each line has its own pattern.
    fn page(width: u32, height: u32, tops: &[i32]) -> Picture {
        let mut page = Picture::filled(width, height, [255; 3]);
        for (line, &top) in (0..).zip(tops).filter(|(_, top)| **top >= 0) {
            for left in (10..width as i32 - 10).step_by(5 + 2 * line) {
                page.fill(left, top + left % 4, 2, 10, [0; 3]);
            }
        }
        page
    }

    fn scored(candidate: &Picture) -> Scored {
        score(&page(200, 200, &[20, 70, 120]), candidate, Settings::new(1))
    }

    #[test]
    fn a_seam_tells_what_was_lost_or_added_and_in_which_direction() {
        // Each seam: whether it has lost content, has added content, and is sideways.
        for (what, candidate, expected) in [
            ("a row more", page(200, 201, &[20, 70, 120]), &[][..]),
            ("two rows more", page(200, 202, &[20, 70, 120]), &[(false, false, false)]),
            ("a line lost", page(200, 150, &[20, -1, 70]), &[(true, false, false)]),
            ("a line added", page(200, 250, &[20, 70, 170, 120]), &[(false, true, false)]),
            ("a gap that the foot makes up for", page(200, 200, &[20, 90, 140]), &[(false, false, false)]),
            ("cut off at the right", page(200, 200, &[20, 70, 120]).crop(0, 0, 150, 200), &[(true, false, true)]),
        ] {
            let seams = scored(&candidate).seams;
            let found: Vec<_> =
                seams.iter().map(|seam| (seam.lost > 0.0, seam.added > 0.0, seam.is_sideways)).collect();
            assert_eq!(found, expected, "{what}");
        }
    }

    #[test]
    fn space_between_things_costs_more_than_space_at_the_end() {
        let [between, at_end] =
            [[20, 70, 160], [20, 70, 120]].map(|tops| scored(&page(200, 240, &tops)).seams[0].cost());
        assert!(at_end > 0.0 && between > 2.0 * at_end, "{between} between, {at_end} at the end");
    }

    #[test]
    fn a_seam_costs_what_it_adds() {
        let [bare, filled] = [-1, 220].map(|top| scored(&page(200, 250, &[20, 70, 120, top])).cost());
        assert!(filled > 3.0 * bare, "{filled} with a line, {bare} without");
    }

    #[test]
    fn what_the_other_side_has_in_the_same_place_is_not_lost() {
        let (own, area) = (page(200, 200, &[20]), crate::result::Rect { x: 0, y: 0, width: 200, height: 60 });
        let lost = |other: &Picture| super::one_sided(&super::content(&own), area, &own, other).1;
        assert!(lost(&own) == 0.0 && lost(&page(200, 200, &[])) > 0.0);
    }

    #[test]
    fn places_are_carried_across_a_seam() {
        let scored = scored(&page(200, 150, &[20, -1, 70]));
        let line = crate::result::Rect { x: 10, y: 72, width: 50, height: 10 };
        assert_eq!((scored.offset_at(25), scored.offset_at(125), scored.in_reference(line).y), (0, -50, 122));
        assert_eq!([25, 75, 125].map(|y| scored.has_partner_row(y)), [true, false, true]);
    }
}
