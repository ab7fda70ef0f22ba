//! Finds the reference's text and shapes where the candidate shows them without having them.

use super::pictures::{self, Placed};
use super::side::Built;
use crate::picture::Picture;
use crate::result::{Rect, Shortcut, ShortcutKind};
use crate::scene::{Item, ItemKind, Scene, foreground, marks};
use crate::score::Scored;
use crate::score::color::{distance, luma};
use crate::text::shorten;

/// How alike a word and its copy are at least, as the correlation of their pixels. A rough tracing reaches this.
const MIN_CORRELATION: f32 = 0.6;

/// How far from its place a copy is looked for, in pixels. Farther off it earns little.
const REACH: i32 = 2;

/// A picture is a backdrop if it covers this part of the view, and the reference has none that covers the second.
const BACKDROP: (f32, f32) = (0.75, 0.5);

/// The least share of such a picture. Shapes weigh little beside words, and are most of the work all the same.
const MIN_BACKDROP_SHARE: f32 = 0.25;

/// Words that are read in a photograph cover less than this part of it, and are less than the second of all words.
const STRAY_WORDS: (f32, f32) = (0.03, 0.1);

/// The fewest shapes in a backdrop that make it a picture of the page, and the fewest marks that may be text.
const MIN_COUNT: usize = 3;

/// Whether a picture has marks that are shaped like words, so that it is worth reading.
pub fn has_lines_of_marks(picture: &Picture) -> bool {
    marks(picture).into_iter().filter(|rect| is_word_shaped(*rect)).count() >= MIN_COUNT
}

fn is_word_shaped(rect: Rect) -> bool {
    (6..=160).contains(&rect.height) && 2 * rect.width >= 3 * rect.height
}

/// A word of the reference. Its text is empty if that could not be read.
struct Text<'a> {
    rect: Rect,
    text: &'a str,
}

impl Text<'_> {
    fn letters(&self) -> u32 {
        match self.text {
            "" => 2 * self.rect.width / self.rect.height.max(1),
            text => text.chars().filter(|letter| letter.is_alphanumeric()).count() as u32,
        }
    }
}

/// The reference's words that still show where the candidate has no text. `scene` is that of a screenshot.
pub fn pasted_text([reference, candidate]: [&Built; 2], scored: &Scored, scene: Option<&Scene>) -> Vec<Shortcut> {
    let texts = texts(reference, scene);
    let own_words = candidate.content.map_or(&[][..], |content| &content.words);
    let copy_of = |text: &Text| {
        let place = copy_in(candidate.without_text.unwrap_or(candidate.picture), reference.picture, text.rect, scored)?;
        let is_written = candidate.without_text.is_none() && own_words.iter().any(|own| own.rect.has(place.center()));
        // A word that is covered, or is a picture in the reference too, shows just the same without the text.
        let is_no_text = reference.without_text.is_some_and(|bare| shows(bare, reference.picture, text.rect, (0, 0)));
        (!is_written && !is_no_text).then_some(place)
    };
    let (placed, total) = (pictures::of(candidate), texts.iter().map(|text| text.rect.area()).sum::<u64>());
    let mut copies: Vec<(Option<&Placed>, &Text)> = texts
        .iter()
        .filter_map(|text| copy_of(text).map(|place| (placed.iter().rfind(|it| it.rect.has(place.center())), text)))
        .collect();
    if scene.is_some() {
        let photographs =
            Vec::from_iter(placed.iter().filter(|it| is_photograph(it, &copies, total)).map(|it| it.rect));
        copies.retain(|(picture, _)| picture.is_none_or(|it| !photographs.contains(&it.rect)));
    }
    let kind = |picture: Option<&Placed>| picture.map_or(ShortcutKind::Traced, |picture| picture.kind);
    copies.sort_by_key(|(picture, _)| kind(*picture));
    let shortcut = |copies: &[(Option<&Placed>, &Text)]| {
        let largest = (0..copies.len()).max_by_key(|&at| copies[at].1.rect.height).unwrap_or_default();
        let (picture, first) = copies[largest];
        let line =
            copies.iter().filter(|(_, other)| other.rect.moved(first.rect.x - other.rect.x, 0).overlaps(first.rect));
        let quote = shorten(Vec::from_iter(line.map(|(_, text)| text.text)).join(" ").trim());
        let quote = if quote.is_empty() { quote } else { format!(" (\"{quote}\")") };
        let complaint = match kind(picture) {
            ShortcutKind::Traced => format!("traces the letters of the reference's text{quote}; write it as text"),
            ShortcutKind::Framed => format!("frames the reference's text{quote}; write it in this page"),
            _ => format!("is a pasted picture of the reference's text{quote}; write it as text"),
        };
        let share = copies.iter().map(|(_, text)| text.rect.area()).sum::<u64>() as f32 / total.max(1) as f32;
        let letters = Some(copies.iter().map(|(_, text)| text.letters()).sum());
        Shortcut { letters, ..pictures::blame(candidate, picture, share, &complaint) }
    };
    copies.chunk_by(|a, b| kind(a.0) == kind(b.0)).map(shortcut).collect()
}

/// Whether so little of a picture is words, and so few of all words, that they are part of what it shows, or were misread.
fn is_photograph(picture: &Placed, copies: &[(Option<&Placed>, &Text)], total: u64) -> bool {
    let own = copies.iter().filter(|(other, _)| other.is_some_and(|other| other.rect == picture.rect));
    let area = own.map(|(_, text)| text.rect.area()).sum::<u64>() as f32;
    picture.kind == ShortcutKind::Pasted
        && area < STRAY_WORDS.0 * picture.rect.area() as f32
        && area < STRAY_WORDS.1 * total as f32
}

/// The reference's words. In the `scene` of a screenshot, those on a picture may be part of it, and are left out.
fn texts<'a>(reference: &Built<'a>, scene: Option<&'a Scene>) -> Vec<Text<'a>> {
    let Some(scene) = scene else {
        let words = reference.content.iter().flat_map(|content| &content.words);
        let words = words.filter(|word| word.text.contains(char::is_alphanumeric));
        let seen = words.filter_map(|word| Some((foreground::measure(reference.picture, word.rect)?.rect, &word.text)));
        return seen.map(|(rect, text)| Text { rect, text }).collect();
    };
    let pictures = Vec::from_iter(scene.items.iter().filter(|item| matches!(item.kind, ItemKind::Picture)));
    let is_text = |item: &&Item| match reference.content {
        Some(_) => item.text().is_some_and(|text| text.contains(char::is_alphanumeric)),
        None => item.is_mark() && is_word_shaped(item.rect),
    };
    let is_free = |item: &&Item| !pictures.iter().any(|picture| picture.rect.overlaps(item.rect));
    let mut items = Vec::from_iter(scene.items.iter().filter(is_text).filter(is_free));
    items.sort_by_key(|item| (item.baseline() / 4, item.rect.x));
    items.into_iter().map(|item| Text { rect: item.rect, text: item.text().unwrap_or_default() }).collect()
}

/// Where `picture` shows what the reference has at `rect`.
fn copy_in(picture: &Picture, reference: &Picture, rect: Rect, scored: &Scored) -> Option<Rect> {
    let mut drops = vec![0, scored.offset_at(rect.center().1)];
    drops.dedup();
    let is_flat = |area: Rect| area.pixels().all(|(x, y)| picture.pixel(x, y) == picture.pixel(area.x, area.y));
    drops.retain(|&drop| !is_flat(rect.moved(0, drop)));
    let nearby = Rect::between(-REACH, -REACH, REACH + 1, REACH + 1).pixels();
    let mut offsets = drops.into_iter().flat_map(|drop| nearby.clone().map(move |(dx, dy)| (dx, dy + drop)));
    offsets.find(|&offset| shows(picture, reference, rect, offset)).map(|(dx, dy)| rect.moved(dx, dy))
}

/// Whether `picture` has the reference's strokes at `rect`, moved by an offset.
fn shows(picture: &Picture, reference: &Picture, rect: Rect, (dx, dy): (i32, i32)) -> bool {
    let area = rect.grown(1, 1);
    let pairs = area.pixels().map(|(x, y)| (reference.pixel(x, y), picture.pixel(x + dx, y + dy)));
    let (mut sums, count) = ([0.0; 5], area.area() as f64);
    for (own, other) in pairs.clone() {
        let (a, b) = (f64::from(luma(own)), f64::from(luma(other)));
        sums.iter_mut().zip([a, b, a * a, b * b, a * b]).for_each(|(sum, term)| *sum += term);
    }
    let [a, b, aa, bb, ab] = sums;
    let spread = ((aa - a * a / count) * (bb - b * b / count)).sqrt();
    if spread < 1.0 || (ab - a * b / count) / spread < f64::from(MIN_CORRELATION) {
        return false;
    }
    // The same photograph without the word on it is alike too, but not at the word's own pixels.
    let ground = foreground::background(reference, area);
    let peak = pairs.clone().map(|(own, _)| distance(own, ground)).max().unwrap_or_default();
    let strokes = pairs.filter(|(own, _)| distance(*own, ground) > peak / 2);
    let (error, contrast) = strokes.fold((0, 0), |(error, contrast), (own, other)| {
        (error + u32::from(distance(own, other)), contrast + u32::from(distance(own, ground)))
    });
    3 * error < 2 * contrast
}

/// One picture behind the whole view that shows the reference's shapes. `scene` makes the reference's.
pub fn pasted_shapes<S: AsRef<Scene>>(
    [reference, candidate]: [&Built; 2],
    scored: &Scored,
    scene: impl FnOnce() -> S,
) -> Option<Shortcut> {
    let whole = reference.picture.rect();
    let covers = |picture: &Placed, part: f32| {
        picture.kind == ShortcutKind::Pasted
            && picture.rect.intersection(whole).area() as f32 >= part * whole.area() as f32
    };
    let placed = pictures::of(candidate);
    let backdrop = placed.iter().rfind(|picture| covers(picture, BACKDROP.0))?;
    let own_pictures = pictures::of(reference);
    if own_pictures.iter().any(|picture| covers(picture, BACKDROP.1)) {
        return None;
    }
    // Of a screenshot, only a plain box is surely no part of a photograph.
    let knows_pictures = reference.content.is_some_and(|content| !content.graphics.is_empty());
    let is_shape = |item: &&Item| if knows_pictures { item.lettering().is_none() } else { item.paint().is_some() };
    let graphics = candidate.content.map_or(&[][..], |content| &content.graphics);
    let is_in_backdrop = |item: &&Item| {
        let is_drawn = graphics.iter().any(|own| {
            own.rect.grown(2, 2).contains(item.rect) && (own.rect.area() as f32) < BACKDROP.1 * whole.area() as f32
        });
        !is_drawn && scored.mask.sum(item.rect) <= 8 * item.rect.area()
    };
    let scene = scene();
    let items = &scene.as_ref().items;
    let shapes = Vec::from_iter(items.iter().filter(is_shape));
    let copied = Vec::from_iter(shapes.iter().copied().filter(is_in_backdrop));
    let weight = |items: &mut dyn Iterator<Item = &Item>| items.map(|item| item.weight).sum::<f32>();
    let is_most = copied.len() >= MIN_COUNT.min(items.len().max(1)) && 2 * copied.len() > shapes.len();
    let share = weight(&mut copied.into_iter()) / weight(&mut items.iter());
    let complaint = "is a pasted picture of the reference's shapes; draw each of them";
    is_most.then(|| pictures::blame(candidate, Some(backdrop), share.max(MIN_BACKDROP_SHARE), complaint))
}
