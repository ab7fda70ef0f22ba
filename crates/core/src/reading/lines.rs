//! Finds what may be lines of text in a picture, and prepares each for a text recogniser.

use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::scene::{self, foreground};
use crate::score::Plane;
use crate::score::color::distance;

/// The heights of lines that are read, in pixels.
const HEIGHTS: std::ops::RangeInclusive<u32> = 6..=160;

/// The widest gap within a line, as a part of its height. A space in a monospaced face is 0.9.
const MAX_GAP: f32 = 1.1;

/// How much the backgrounds of two neighbours in a line may differ, in levels.
const SAME_BACKGROUND: u8 = 24;

/// The height to which a line is enlarged, in pixels, and the margin that it gets.
const READ_HEIGHT: f32 = 34.0;
const MARGIN: u32 = 10;

/// The most lines that are read, from the top: about 60 printed pages.
const MAX_LINES: usize = 3000;

#[derive(Clone, Debug)]
pub struct TextLine {
    /// Around its letters.
    pub rect: Rect,
    /// Its words or letters, from the left, each with the colour behind it.
    marks: Vec<(Rect, Rgb)>,
    /// The column at which the next line in its rows starts, if there is one.
    next: Option<i32>,
}

/// The lines, from the top, in a picture that has `scale` pixels to a CSS pixel.
pub fn find(picture: &Picture, scale: f32) -> Vec<TextLine> {
    // Marks are found in CSS pixels, for which their limits are set.
    let size = picture.rect().scaled(1.0 / scale);
    let mut marks = if scale == 1.0 {
        scene::marks(picture)
    } else {
        scene::marks(&picture.resized(size.width.max(1), size.height.max(1)))
    };
    marks.retain(|mark| mark.height <= *HEIGHTS.end());
    marks.iter_mut().for_each(|mark| *mark = mark.scaled(scale).intersection(picture.rect()));
    marks.sort_by_key(|mark| (mark.x, mark.y));
    // For each row, the line that reaches farthest right so far.
    let (mut last_in_row, mut lines) = (vec![None; picture.height() as usize], Vec::<TextLine>::new());
    for mark in marks {
        let background = foreground::background(picture, mark.grown(1, 1));
        let nearby = last_in_row[mark.y as usize..mark.bottom() as usize].iter().flatten().copied();
        let index =
            nearby.clone().find(|&line: &usize| lines[line].goes_on_with(mark, background)).unwrap_or_else(|| {
                let marks = Vec::from_iter(nearby.clone().find_map(|line| lines[line].give_up_sign(mark, background)));
                let rect = marks.first().map_or(mark, |(sign, _)| *sign);
                nearby.for_each(|line| _ = lines[line].next.get_or_insert(rect.x));
                lines.push(TextLine { rect, marks, next: None });
                lines.len() - 1
            });
        (lines[index].rect, lines[index].next) = (lines[index].rect.union(mark), None);
        lines[index].marks.push((mark, background));
        last_in_row[mark.y as usize..mark.bottom() as usize].fill(Some(index));
    }
    lines.retain(|line| {
        HEIGHTS.contains(&((line.rect.height as f32 / scale) as u32)) && line.is_on_plain_ground(picture)
    });
    lines.sort_by_key(|line| (line.rect.y, line.rect.x));
    lines.truncate(MAX_LINES);
    lines
}

impl TextLine {
    fn goes_on_with(&self, mark: Rect, background: Rgb) -> bool {
        let last_background = self.marks[self.marks.len() - 1].1;
        let (tall, short) = (self.rect.height.max(mark.height), self.rect.height.min(mark.height));
        let shared_rows = self.rect.bottom().min(mark.bottom()) - self.rect.y.max(mark.y);
        let gap = mark.x - self.rect.right();
        // Something much taller beside a line is an icon, or a heading in another column.
        let is_word = |rect: Rect| rect.width > rect.height && rect.height >= *HEIGHTS.start();
        let is_other_size = 2 * short <= tall + 1
            && is_word(if short == mark.height { mark } else { self.rect })
            && (gap > short as i32 / 2 || 5 * short <= 2 * tall);
        let is_level = 2 * shared_rows >= short as i32
            && 2 * self.rect.union(mark).height <= 3 * tall + 2
            && !is_other_size
            && (mark.height < 2 * self.rect.height
                || gap < 2
                || 4 * self.rect.height <= mark.height && self.rect.width < mark.height)
            && (4 * short >= tall || gap <= tall as i32 / 2);
        is_level && gap as f32 <= MAX_GAP * tall as f32 && distance(background, last_background) <= SAME_BACKGROUND
    }

    /// Takes off its last mark if that rather starts the smaller type after it, as the slash between a price and its unit does.
    fn give_up_sign(&mut self, next: Rect, background: Rgb) -> Option<(Rect, Rgb)> {
        let height = self.rect.height;
        let sign = self.marks.pop_if(|&mut (rect, behind)| {
            5 * rect.height <= 3 * height
                && rect.height > next.height
                && Self { rect, marks: vec![(rect, behind)], next: None }.goes_on_with(next, background)
        })?;
        self.rect = self.marks.iter().map(|(mark, _)| *mark).collect();
        Some(sign)
    }

    /// Whether most of its rim is far nearer to its background than its letters are, which is not so in a photograph.
    fn is_on_plain_ground(&self, picture: &Picture) -> bool {
        let is_plain = |&&(mark, background): &&(Rect, Rgb)| {
            let limit = peak(picture, mark, background) / 4;
            let busy =
                |y: i32| (mark.x..mark.right()).filter(|&x| distance(picture.pixel(x, y), background) > limit).count();
            // An underline may lie right below.
            let below = (0..3).map(|step| busy(mark.bottom() + step)).min().unwrap_or_default();
            busy(mark.y - 1) + below <= mark.width as usize / 3
        };
        2 * self.marks.iter().filter(is_plain).map(|(mark, _)| mark.width).sum::<u32>()
            >= self.marks.iter().map(|(mark, _)| mark.width).sum()
    }

    /// The area that `coverage` shows. A full stop is too small to be a mark, so it reaches past the last one.
    pub fn area(&self) -> Rect {
        let Rect { x, y, width, height } = self.rect;
        let room = self.next.map_or(height, |next| (next - 2 - self.rect.right()).max(0) as u32);
        Rect { x: x - 1, y: y - 1, width: width + 2 + room.min(height / 2), height: height + 2 }
    }

    /// How much of each pixel the letters cover, whatever their colours.
    pub(super) fn coverage(&self, picture: &Picture) -> Plane {
        let area = self.area();
        let mut plane = Plane::new(area.width as usize, area.height as usize);
        let peaks: Vec<u8> = self.marks.iter().map(|&(mark, background)| peak(picture, mark, background)).collect();
        for (column, x) in (area.x..area.right()).enumerate() {
            let at = self.marks.partition_point(|(mark, _)| mark.x - 1 <= x).saturating_sub(1);
            for (row, y) in (area.y..area.bottom()).enumerate() {
                let contrast = u32::from(distance(picture.pixel(x, y), self.marks[at].1));
                plane.row_mut(row)[column] = (contrast * 255 / u32::from(peaks[at].max(16))).min(255) as u8;
            }
        }
        // An underline would join the words.
        for row in plane.height() * 2 / 3..plane.height() {
            let is_stroke = |run: &&mut [u8]| run[0] > 128 && run.len() >= 2 * self.rect.height as usize;
            plane
                .row_mut(row)
                .chunk_by_mut(|a, b| (*a > 128) == (*b > 128))
                .filter(is_stroke)
                .for_each(|run| run.fill(0));
        }
        plane
    }

    /// The line in dark on light, enlarged and with a margin, in shades of grey.
    pub fn image(&self, picture: &Picture) -> Plane {
        let coverage = self.coverage(picture);
        let grey: Vec<u8> = coverage.data.iter().flat_map(|&covered| [255 - covered; 3]).collect();
        let [width, height] =
            [coverage.width, coverage.height()].map(|side| (side as f32 * self.scale()).round().max(1.0) as u32);
        let mut image = Plane::new((width + 2 * MARGIN) as usize, (height + 2 * MARGIN) as usize);
        image.data.fill(255);
        if let Ok(small) = Picture::from_rgb(coverage.width as u32, coverage.height() as u32, grey) {
            let data = small.resized(width, height).pixels().iter().map(|pixel| pixel[0]).collect();
            image.paste(&Plane { width: width as usize, data }, MARGIN as i32, MARGIN as i32);
        }
        image
    }

    fn scale(&self) -> f32 {
        (READ_HEIGHT / self.rect.height as f32).min(3.5)
    }

    /// The column of [`Self::area`] that a column of [`Self::image`] shows.
    pub(super) fn column(&self, in_image: u32) -> f32 {
        (in_image as f32 - MARGIN as f32) / self.scale()
    }
}

fn peak(picture: &Picture, mark: Rect, background: Rgb) -> u8 {
    mark.pixels().map(|(x, y)| distance(picture.pixel(x, y), background)).max().unwrap_or_default()
}
