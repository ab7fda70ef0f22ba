//! Measures what stands out from its background in an area: a word or an icon.

use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::color::distance;

/// Less contrast than this, in levels, is not seen as a word.
const MIN_CONTRAST: u8 = 10;

/// The part of the strongest contrast from which a pixel is inside the word's box.
const MIN_COVERAGE: f32 = 0.3;

/// A row is an underline if this part of it is covered.
const SOLID_ROW: f32 = 0.8;

#[derive(Clone, Copy, Debug)]
pub struct Foreground {
    /// Around it, without any underline.
    pub rect: Rect,
    pub background: Rgb,
    /// The colour that stands out most.
    pub peak: Rgb,
    /// The number of pixels that it would fill in that colour.
    pub mass: f32,
    /// The standard deviation of that mass, across and down.
    pub spread: [f32; 2],
    /// The row below the body of its letters.
    pub baseline: i32,
    pub is_underlined: bool,
}

/// The median colour along the rim of an area, which is not fooled by a gradient, by noise or by a letter that touches it.
pub fn background(picture: &Picture, area: Rect) -> Rgb {
    let columns = (area.x..area.right()).step_by((area.width as usize / 12).max(1));
    let rows = (area.y..area.bottom()).step_by((area.height as usize / 4).max(1));
    let across = columns.flat_map(|x| [(x, area.y), (x, area.bottom() - 1)]);
    let rim = across.chain(rows.flat_map(|y| [(area.x, y), (area.right() - 1, y)]));
    let mut colors: Vec<Rgb> = rim.map(|(x, y)| picture.pixel(x, y)).collect();
    colors.sort_unstable_by_key(|color| (color.iter().map(|&channel| u16::from(channel)).sum::<u16>(), *color));
    colors.get(colors.len() / 2).copied().unwrap_or_default()
}

/// What is in a word's box, if anything shows. Parts of the lines above and below are left out.
pub fn measure(picture: &Picture, area: Rect) -> Option<Foreground> {
    let area = area.intersection(picture.rect());
    if area.is_empty() {
        return None;
    }
    let background = background(picture, area);
    let row = |y: i32| &picture.row(y as usize)[area.x as usize..area.right() as usize];
    let mut contrasts = Vec::with_capacity(area.area() as usize);
    for y in area.y..area.bottom() {
        contrasts.extend(row(y).iter().map(|&[red, green, blue]| distance([red, green, blue], background)));
    }
    let rows: Vec<&[u8]> = contrasts.chunks(area.width as usize).collect();
    let strongest = |rows: &[&[u8]]| rows.iter().flat_map(|row| row.iter().copied()).max().unwrap_or_default();
    // The middle rows are the word's own, whatever reaches into its box.
    let peak = strongest(&rows[rows.len() / 4..rows.len() - rows.len() / 6]);
    let peak = if peak < MIN_CONTRAST { strongest(&rows) } else { peak };
    if peak < MIN_CONTRAST {
        return None;
    }
    let floor = (MIN_COVERAGE * f32::from(peak)) as u8;
    let counts: Vec<usize> = rows.iter().map(|row| row.iter().filter(|&&contrast| contrast > floor).count()).collect();
    let is_solid = |at: usize| {
        area.width >= area.height
            && counts[at] as f32 >= SOLID_ROW * area.width as f32
            && rows[at]
                .chunk_by(|a, b| a.abs_diff(*b) <= 2)
                .any(|run| run[0] > floor && 3 * run.len() >= rows[at].len().min(60))
    };
    let underline = (rows.len() * 3 / 4..rows.len()).find(|&at| is_solid(at) && counts[at] > counts[at - 1] * 5 / 4);
    let own = &counts[..underline.unwrap_or(rows.len())];
    let middle = (0..own.len())
        .max_by_key(|&at| own[at].min(1) * (own.len() - at.abs_diff(rows.len() * 3 / 5).min(own.len() - 1)))?;
    // The dot of an `i` lies a row or two above its stem.
    let gap = rows.len() / 8 + 1;
    let mut top = middle;
    while let Some(next) = (top.saturating_sub(gap + 1)..top).rfind(|&at| own[at] > 0 && (at + 1 == top || own[0] == 0))
    {
        top = next;
    }
    let mut bottom = middle + 1;
    while let Some(next) =
        (bottom..own.len().min(bottom + gap)).find(|&at| own[at] > 0 && (at == bottom || own[own.len() - 1] == 0))
    {
        bottom = next + 1;
    }
    let is_covered = |x: &usize| rows[top..bottom].iter().any(|row| row[*x] > floor);
    let (left, right) = ((0..area.width as usize).find(is_covered)?, (0..area.width as usize).rfind(is_covered)? + 1);
    let sums: Vec<i32> = rows.iter().map(|row| row.iter().map(|&contrast| i32::from(contrast)).sum()).collect();
    let drop = |at: &usize| sums[at - 1] - if *at < bottom { sums[*at] } else { 0 };
    let baseline = ((top + bottom) / 2 + 1..=bottom).max_by_key(drop).unwrap_or(bottom);
    let places = (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y)));
    let (x, y) = places.max_by_key(|&(x, y)| rows[y][x])?;
    let column = |x: usize| rows[top..bottom].iter().map(|row| i32::from(row[x])).sum();
    Some(Foreground {
        spread: [deviation(&Vec::from_iter((left..right).map(column))), deviation(&sums[top..bottom])],
        rect: Rect::between(left as i32, top as i32, right as i32, bottom as i32).moved(area.x, area.y),
        background,
        peak: picture.pixel(area.x + x as i32, area.y + y as i32),
        mass: sums[top..bottom].iter().sum::<i32>() as f32 / f32::from(rows[y][x]),
        baseline: area.y + baseline as i32,
        is_underlined: underline.is_some(),
    })
}

/// The standard deviation of the indices, each weighed by its value.
fn deviation(weights: &[i32]) -> f32 {
    let moment = |power: i32| {
        weights.iter().zip(0..).map(|(&weight, at)| f64::from(weight) * f64::from(at).powi(power)).sum::<f64>()
    };
    (moment(2) / moment(0) - (moment(1) / moment(0)).powi(2)).max(0.01).sqrt() as f32
}
