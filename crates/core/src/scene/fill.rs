//! Measures the fill of a region: one colour, or a linear gradient.

use super::paint::{Fill, mix};
use crate::least_squares::LeastSquares;
use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::color::{UNSEEN, commonest, distance};

/// A region is of one colour if this part of it is. The rest may lie under shadows.
const MIN_FLAT: f32 = 0.6;

/// A gradient must explain this part of the samples, each to within so many levels.
const MIN_EXPLAINED: f32 = 0.85;
const TOLERANCE: u8 = 4;

/// The most colours of a gradient.
const MAX_STOPS: usize = 4;

/// The fill that explains the pixels at `places` in a box, if any does.
pub(super) fn measure(picture: &Picture, rect: Rect, places: &[(i32, i32)]) -> Option<Fill> {
    let colors: Vec<Rgb> = places.iter().map(|&(x, y)| picture.pixel(x, y)).collect();
    let usual = commonest(colors.iter().copied())?;
    let share = |limit: u8| {
        colors.iter().filter(|color| distance(**color, usual) <= limit).count() as f32 / colors.len() as f32
    };
    if share(1) >= MIN_FLAT || share(UNSEEN - 1) >= MIN_EXPLAINED {
        return Some(Fill::Solid(usual));
    }
    let angle = direction(rect, places, &colors)?;
    // Authors write round angles, or name a corner.
    let corner = (rect.height as f32).atan2(rect.width as f32).to_degrees();
    let round = [
        (angle / 45.0).round() * 45.0,
        if angle > 180.0 { 180.0 + corner } else { 180.0 - corner },
        (angle / 5.0).round() * 5.0,
    ];
    let angles = round.into_iter().filter(|round| (round - angle).abs() <= 4.0).map(f32::round);
    let fits = (2..=MAX_STOPS).flat_map(|stops| angles.clone().map(move |angle| (angle, stops)));
    fits.into_iter().find_map(|(angle, stops)| gradient(rect, places, &colors, angle, stops))
}

/// The angle, from 90 to under 270 degrees, along which the channel that varies most changes.
fn direction(rect: Rect, places: &[(i32, i32)], colors: &[Rgb]) -> Option<f32> {
    let terms = |&(x, y): &(i32, i32)| [(0, 1.0), (1, f64::from(x - rect.x)), (2, f64::from(y - rect.y))];
    let planes = least_squares(3, &Vec::from_iter(places.iter().map(terms)), colors)?;
    let steepest = planes.iter().max_by(|a, b| a[1].hypot(a[2]).total_cmp(&b[1].hypot(b[2])))?;
    let angle = steepest[1].atan2(-steepest[2]).to_degrees() as f32;
    Some((angle - 86.0).rem_euclid(180.0) + 86.0)
}

fn gradient(rect: Rect, places: &[(i32, i32)], colors: &[Rgb], angle: f32, stops: usize) -> Option<Fill> {
    let (across, up) = angle.to_radians().sin_cos();
    let (width, height) = (rect.width as f32, rect.height as f32);
    let length = (width * across).abs() + (height * up).abs();
    // The stop before each place, and how far the place lies towards the next.
    let position = |&(x, y): &(i32, i32)| {
        let (dx, dy) = ((x - rect.x) as f32 + 0.5 - width / 2.0, (y - rect.y) as f32 + 0.5 - height / 2.0);
        let along = (0.5 + (dx * across - dy * up) / length).clamp(0.0, 0.9999) * (stops - 1) as f32;
        (along as usize, along.fract())
    };
    let positions = Vec::from_iter(places.iter().map(position));
    let terms = |&(stop, part): &(usize, f32)| [(stop, f64::from(1.0 - part)), (stop + 1, f64::from(part))];
    let channels = least_squares(stops, &Vec::from_iter(positions.iter().map(terms)), colors)?;
    let fitted: Vec<Rgb> =
        (0..stops).map(|stop| channels.each_ref().map(|channel| channel[stop].round() as u8)).collect();
    let is_explained = |((stop, part), color): ((usize, f32), &Rgb)| {
        distance(mix(fitted[stop], fitted[stop + 1], part), *color) <= TOLERANCE
    };
    let explained = positions.into_iter().zip(colors).filter(|sample| is_explained(*sample)).count();
    (explained as f32 >= MIN_EXPLAINED * places.len() as f32).then_some(Fill::Gradient { angle, colors: fitted })
}

/// For each channel, the values of `count` unknowns with which each sample's terms give it best.
fn least_squares<const N: usize>(count: usize, terms: &[[(usize, f64); N]], colors: &[Rgb]) -> Option<[Vec<f64>; 3]> {
    let channel = |channel: usize| {
        let mut system = LeastSquares::new(count);
        for (terms, color) in terms.iter().zip(colors) {
            system.add(terms, color[channel].into(), 1.0);
        }
        system.solve()
    };
    Some([channel(0)?, channel(1)?, channel(2)?])
}
