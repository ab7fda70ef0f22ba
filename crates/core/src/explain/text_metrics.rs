//! Tells from pixels how two pieces of text differ: in their words, their line breaks or their type.

use super::foreground::Surface;
use crate::result::Rect;
use crate::score::peak;

/// The tallest line that is taken for text, in pixels.
const TALLEST: u32 = 160;

/// How unlike the widths of a word in two fonts can be, beside the line's overall ratio.
const WORD_TOLERANCE: f32 = 0.16;

/// The ratio between the widths of text that are tried, and the columns by which most of them are ruled out.
const STEP: f32 = 1.004;
const START: usize = 200;

/// The most words of a line that are looked for among others.
pub(super) const FEW_WORDS: usize = 4;

/// One line of text as drawn.
pub(super) struct Row {
    pub rect: Rect,
    /// The foreground in each column from the left edge of `rect`.
    columns: Vec<f32>,
    /// Where each word starts and ends, from that edge.
    words: Vec<(usize, usize)>,
}

/// How the candidate's text differs from the reference's.
#[derive(Debug, PartialEq)]
pub(super) enum Difference {
    /// The same line, as it lies in the reference and in the candidate.
    Place(Rect, Rect),
    /// Other words.
    Words,
    /// The same words, but in the reference this line, from 0, has this many.
    Break { line: usize, words: usize },
    /// The same words in other type. Each is the candidate's measure over the reference's.
    Type { width: f32, height: f32, weight: f32, is_same_face: bool },
}

/// The first lines of text in an area.
pub(super) fn rows(surface: Surface, area: Rect) -> Vec<Row> {
    const MOST: usize = 12;
    let area = Rect { height: area.height.min(MOST as u32 * 40), ..area };
    let deepest = super::foreground::spread(area).map(|(x, y)| surface.depth(x, y)).max().unwrap_or(0);
    let floor = (deepest / 4).max(super::foreground::MIN_CONTRAST);
    let depths = surface.depths(area);
    let has_foreground: Vec<bool> = (0..area.height as usize).map(|y| peak(depths.row(y)) >= floor).collect();
    // The dot of an `i` may stand a row or two above its line.
    let lines = runs(&has_foreground, 2).into_iter().filter(|(top, bottom)| bottom - top >= 5).take(MOST);
    let row = |(top, bottom): (usize, usize)| {
        let rows = area.y + top as i32..area.y + bottom as i32;
        let (mut columns, mut peaks) = (vec![0.0; depths.width], vec![0; depths.width]);
        for y in top..bottom {
            for ((sum, peak), &depth) in columns.iter_mut().zip(&mut peaks).zip(depths.row(y)) {
                (*sum, *peak) = (*sum + f32::from(depth), depth.max(*peak));
            }
        }
        let covered: Vec<bool> = peaks.iter().map(|&peak| peak >= floor).collect();
        let words = runs(&covered, ((bottom - top) as f32 * 0.27).round().max(3.0) as usize);
        let (left, right) = (words.first()?.0, words.last()?.1);
        Some(Row {
            rect: Rect::between(area.x + left as i32, rows.start, area.x + right as i32, rows.end),
            columns: columns[left..right].to_vec(),
            words: words.iter().map(|(start, end)| (start - left, end - left)).collect(),
        })
    };
    lines.filter_map(row).collect()
}

/// The stretches of `true`, joined across gaps shorter than `gap`.
fn runs(flags: &[bool], gap: usize) -> Vec<(usize, usize)> {
    let mut runs: Vec<(usize, usize)> = Vec::new();
    for at in (0..flags.len()).filter(|&at| flags[at]) {
        match runs.last_mut() {
            Some(run) if at - run.1 < gap => run.1 = at + 1,
            _ => runs.push((at, at + 1)),
        }
    }
    runs
}

impl Row {
    /// Whether the foreground comes and goes as it does in letters.
    pub(super) fn is_text(&self) -> bool {
        let turns = self.columns.windows(3).filter(|three| three[1] > three[0] && three[1] >= three[2]).count();
        self.rect.height <= TALLEST
            && self.rect.width > self.rect.height * 3 / 2
            && turns as u32 * self.rect.height >= self.rect.width
    }

    /// The words from `first` to `last` alone.
    fn part(&self, first: usize, last: usize) -> Self {
        let (start, end) = (self.words[first].0, self.words[last].1);
        Self {
            rect: Rect { x: self.rect.x + start as i32, width: (end - start) as u32, ..self.rect },
            columns: self.columns[start..end].to_vec(),
            words: self.words[first..=last].iter().map(|word| (word.0 - start, word.1 - start)).collect(),
        }
    }

    fn density(&self) -> f32 {
        self.columns.iter().sum::<f32>() / self.columns.len() as f32
    }

    /// The foreground at a fractional column, smoothed.
    fn foreground_at(&self, at: f32) -> f32 {
        let column = |at: f32| self.columns.get(at.max(0.0) as usize).copied().unwrap_or(0.0);
        let part = at.fract();
        column(at - 1.0) * (1.0 - part)
            + column(at) * (2.0 - part)
            + column(at + 1.0) * (1.0 + part)
            + column(at + 2.0) * part
    }

    /// The correlation of the first `length` columns with the other's, stretched by `ratio`.
    fn correlation(&self, other: &Self, length: usize, ratio: f32) -> f32 {
        let pairs: Vec<(f32, f32)> = (0..length)
            .map(|at| (self.foreground_at(at as f32), other.foreground_at((at as f32 + 0.5) * ratio - 0.5)))
            .collect();
        let mean = pairs.iter().fold((0.0, 0.0), |sum, (a, b)| (sum.0 + a / length as f32, sum.1 + b / length as f32));
        let sums = pairs
            .iter()
            .map(|(a, b)| (a - mean.0, b - mean.1))
            .fold([0.0; 3], |[ab, aa, bb], (a, b)| [ab + a * b, aa + a * a, bb + b * b]);
        sums[0] / (sums[1] * sums[2]).sqrt().max(1.0)
    }
}

/// Looks for the candidate's first words among the others of a wider line of the reference. In a row of links, each stands where
/// another did once a gap or a size is wrong.
pub(super) fn find(line: &Row, sought: &Row) -> Option<Difference> {
    let sought = &sought.part(0, sought.words.len().min(FEW_WORDS) - 1);
    // A space may be read as none in one size and not in the other.
    let count = sought.words.len();
    let spans = (0..line.words.len())
        .flat_map(|first| (first + count.max(2) - 2..=first + count).map(move |last| (first, last)));
    let parts = spans.filter(|&(_, last)| last < line.words.len()).map(|(first, last)| line.part(first, last));
    let ratio = |part: &Row| sought.columns.len() as f32 / part.columns.len() as f32;
    let fits = parts.filter(|part| (0.5..2.0).contains(&ratio(part)));
    let fits = fits.map(|part| (part.correlation(sought, part.columns.len(), ratio(&part)), part));
    let (fit, part) = fits.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let width = ratio(&part);
    if part.rect.width.abs_diff(sought.rect.width) <= 1 {
        let is_elsewhere = part.rect.x.abs_diff(sought.rect.x) > 1;
        return (fit > 0.9 && is_elsewhere)
            .then_some(Difference::Place(Rect { x: part.rect.x, ..sought.rect }, sought.rect));
    }
    let (height, weight) = (sought.rect.height as f32 / part.rect.height as f32, sought.density() / part.density());
    let is_scaled = (height / width).ln().abs() < width.ln().abs() / 2.0;
    (fit > 0.8 && is_scaled).then_some(Difference::Type { width, height, weight, is_same_face: true })
}

/// Compares the reference's lines with the candidate's.
pub(super) fn compare(reference: &[Row], candidate: &[Row]) -> Option<Difference> {
    let (a, b) = (reference.first()?, candidate.first()?);
    // In a paragraph the two first lines may end on different words, so only their start is compared.
    let is_one_line = reference.len() == 1 && candidate.len() == 1;
    let start = a.columns.len().min(b.columns.len());
    let is_same_size = a.rect.width.abs_diff(b.rect.width).max(a.rect.height.abs_diff(b.rect.height)) <= 1;
    let is_elsewhere = a.rect.x.abs_diff(b.rect.x).max(a.rect.y.abs_diff(b.rect.y)) > 1;
    if is_one_line
        && is_same_size
        && is_elsewhere
        && (b.density() / a.density() - 1.0).abs() < 0.03
        && a.correlation(b, start, 1.0) > 0.85
    {
        return Some(Difference::Place(a.rect, b.rect));
    }
    let whole = b.columns.len() as f32 / a.columns.len() as f32;
    // Large type that is a pixel off starts just as the right type does.
    let is_stretched =
        is_one_line && a.correlation(b, a.columns.len(), whole) > (a.correlation(b, start, 1.0) + 0.1).max(0.95);
    let starts_alike = a.correlation(b, start.min(3 * a.rect.height as usize), 1.0) > 0.97;
    // Text that starts elsewhere has another width to fill, so its other breaks follow from that.
    let indent = b.rect.x - a.rect.x;
    let is_as_indented = |(a, b): (&Row, &Row)| indent.abs_diff(b.rect.x - a.rect.x) <= 2;
    let is_indented = indent.abs() > 2 && reference.get(1).zip(candidate.get(1)).is_some_and(is_as_indented);
    if starts_alike && is_indented && a.correlation(b, start, 1.0) > 0.9 {
        return Some(Difference::Place(a.rect, Rect { x: b.rect.x, ..a.rect }));
    }
    if starts_alike && !is_stretched && a.rect.height.abs_diff(b.rect.height) <= 3 {
        let differs = |(a, b): (&Row, &Row)| a.rect.width.abs_diff(b.rect.width) > 2;
        let line = reference.iter().zip(candidate).position(differs).filter(|_| !is_one_line);
        let is_break = |&line: &usize| {
            let (a, b) = (&reference[line], &candidate[line]);
            a.words.len() != b.words.len() && a.correlation(b, a.columns.len().min(b.columns.len()), 1.0) > 0.9
        };
        return Some(
            line.filter(is_break)
                .map_or(Difference::Words, |line| Difference::Break { line, words: reference[line].words.len() }),
        );
    }

    let fit = |ratio: f32| a.correlation(b, a.columns.len().min((b.columns.len() as f32 / ratio) as usize), ratio);
    let best =
        |ratios: Vec<f32>| ratios.into_iter().map(|ratio| (fit(ratio), ratio)).max_by(|a, b| a.0.total_cmp(&b.0));
    // The start of the line, where a near ratio still fits, says around which to look.
    let start_fit = |ratio: &f32| a.correlation(b, ((start as f32 / ratio.max(1.0)) as usize).min(START), *ratio);
    let mut rough: Vec<(f32, i32)> =
        (-40..=40).filter(|_| !is_one_line).map(|step| (start_fit(&STEP.powi(3 * step)), 3 * step)).collect();
    rough.sort_by(|a, b| b.0.total_cmp(&a.0));
    let near = rough.iter().take(6).flat_map(|&(_, step)| step - 2..=step + 2).map(|step| STEP.powi(step));
    let (fit, ratio) = best(near.chain([whole]).collect())?;
    let count = a.words.len().min(b.words.len()) - usize::from(!is_one_line && a.words.len().min(b.words.len()) > 2);
    let by_words = b.words[count - 1].1 as f32 / a.words[count - 1].1 as f32;
    let is_in_step = |(a, b): (&(usize, usize), &(usize, usize))| {
        let (reference, candidate) = ((a.1 - a.0) as f32 * by_words, (b.1 - b.0) as f32);
        (reference - candidate).abs() <= WORD_TOLERANCE * reference + 3.0
    };
    let are_same_words = count > 1
        && (!is_one_line || a.words.len() == b.words.len())
        && a.words.iter().zip(&b.words).take(count).all(is_in_step);
    if fit < 0.55 && !are_same_words {
        return Some(Difference::Words);
    }
    let width = if fit < 0.55 { by_words } else { ratio };
    let height = b.rect.height as f32 / a.rect.height as f32;
    Some(Difference::Type { width, height, weight: b.density() / a.density(), is_same_face: fit > 0.8 })
}
