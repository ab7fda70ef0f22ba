//! Compares what a person would have to scroll to: the content of each box, and whether the page scrolls at all.

use fidelis_core::layout::Layout;
use fidelis_core::picture::Picture;
use fidelis_core::result::{Finding, FindingKind, Problem, ProblemKind, Rect, Rule, Side, Size, Verdict};
use fidelis_core::score::color::ground;
use fidelis_core::score::content_weight;
use fidelis_source::Shot;
use fidelis_source::geometry::ScrollBox;

use super::measure::{Measured, MeasuredBox, measure, rounded, size};
use crate::options::Options;

/// What a page that cannot be scrolled adds to the score and to the distance. It fails the view in any case.
const LOCK_COST: f64 = 5.0;

/// The most boxes that a warning names.
const MAX_NAMED: usize = 3;

/// What one side has beyond its picture.
pub(super) struct Scrolled {
    /// Absent for a screenshot.
    is_locked: Option<bool>,
    boxes: Vec<ScrollBox>,
    /// A picture for each box, or none at all.
    pictures: Vec<Picture>,
    scale: f32,
}

impl Scrolled {
    /// Takes it out of a shot whose content has moved right by `shift`.
    pub(super) fn take(shot: &mut Shot, shift: i32, scale: f32) -> Self {
        let scrolling = shot.geometry.scrolling.take();
        let is_locked = scrolling.as_ref().map(|scrolling| scrolling.is_locked);
        let mut boxes = scrolling.map(|scrolling| scrolling.boxes).unwrap_or_default();
        for ScrollBox { bounds, place, origin, .. } in &mut boxes {
            (*bounds, *place, origin.0) = (bounds.moved(shift, 0), place.moved(shift, 0), origin.0 + shift);
        }
        Self { is_locked, boxes, pictures: std::mem::take(&mut shot.box_pictures), scale }
    }

    fn is_captured(&self) -> bool {
        self.is_locked.is_some() && self.pictures.len() == self.boxes.len()
    }
}

/// The warnings for what one side scrolls to, if the other does not say.
pub(super) fn uncompared(sides: &[Scrolled; 2], options: &Options) -> Vec<Problem> {
    if options.first_screen || sides.iter().all(Scrolled::is_captured) {
        return Vec::new();
    }
    let warnings = sides.iter().zip([Side::Reference, Side::Candidate]).flat_map(|(scrolled, side)| {
        let mut names: Vec<&str> = scrolled.boxes.iter().map(|scroll_box| scroll_box.name.as_str()).collect();
        names.dedup();
        let more = if names.len() > MAX_NAMED { " and others" } else { "" };
        names.truncate(MAX_NAMED);
        let boxes = (!names.is_empty()).then(|| {
            let names = names.join(", ");
            format!("there is more to scroll to in {names}{more}, which is compared only with a page or a recording")
        });
        let lock = (scrolled.is_locked == Some(true))
            .then(|| "the page is longer than its viewport, and cannot be scrolled".into());
        boxes.into_iter().chain(lock).map(move |message| Problem::warning(side, ProblemKind::Size, message))
    });
    warnings.collect()
}

/// A digest of the candidate's boxes. It is empty if there are none.
pub(super) fn fingerprint(candidate: &Scrolled) -> String {
    let erased = candidate.boxes.iter().zip(&candidate.pictures).map(|(scroll_box, picture)| {
        let mut picture = picture.clone();
        for area in scroll_box.ignored.iter().map(|area| area.scaled(candidate.scale)) {
            picture.fill(area.x, area.y, area.width, area.height, [0; 3]);
        }
        picture.digest()
    });
    erased.chain((candidate.is_locked == Some(true)).then(|| "locked".into())).collect()
}

/// Scores each box against its partner, and gives those that differ.
pub(super) fn measure_boxes(sides: &[Scrolled; 2], page: &Measured, options: &Options) -> Vec<MeasuredBox> {
    if !sides.iter().all(Scrolled::is_captured) {
        return Vec::new();
    }
    let mut options = options.clone();
    options.render.ignore.clear();
    let measure_pair = |pair: [Option<usize>; 2]| {
        let boxes = [0, 1].map(|side| pair[side].map(|index| &sides[side].boxes[index]));
        let own = [0, 1].map(|side| pair[side].map(|index| (sides[side].pictures[index].clone(), sides[side].scale)));
        let (known_side, known) = boxes.iter().enumerate().rev().find_map(|(side, known)| Some((side, (*known)?)))?;
        let whole = own.iter().flatten().fold(Rect::default(), |whole, (picture, scale)| {
            whole.union(Rect::from(size(picture)).scaled(1.0 / scale))
        });
        let pictures = [0, 1].map(|side| {
            // A box that does not scroll has nothing beyond what its partner shows at first.
            let (picture, scale) = own[side].clone().or(own[1 - side].clone())?;
            let kept = if own[side].is_some() { size(&picture).into() } else { known.first_seen.scaled(scale) };
            Some((extended(&picture, kept, whole.scaled(scale)), scale))
        });
        let ignored = boxes.iter().flatten().flat_map(|scroll_box| scroll_box.ignored.clone()).collect();
        let [Some(reference), Some(candidate)] = pictures else { return None };
        let mut measured = measure([reference, candidate], ignored, &options);
        let layouts = [0, 1].map(|side| content_layout(page.sides[side].layout.as_ref()?, boxes[side]?, whole));
        let selector = layouts[known_side].as_ref().map(|layout| layout.elements[0].selector.clone());
        measured.sides.iter_mut().zip(layouts).for_each(|(side, layout)| side.set_layout(layout));
        let (name, is_paired) = (selector.unwrap_or(known.name.clone()), pair.iter().all(Option::is_some));
        let only = (!is_paired).then_some(if known_side == 0 { Side::Reference } else { Side::Candidate });
        let place = boxes[0].map_or_else(|| page.scored.in_reference(known.place), |scroll_box| scroll_box.place);
        (!measured.view.identical).then_some(MeasuredBox { name, place, only, top: 0, measured })
    };
    pair_boxes(sides, page).into_iter().filter_map(measure_pair).collect()
}

/// Whether any box differs, so that the layouts are needed.
pub(super) fn may_differ([reference, candidate]: &[Scrolled; 2]) -> bool {
    reference.pictures != candidate.pictures
}

/// The part `kept` of a picture, on its own background as far as `whole`.
fn extended(picture: &Picture, kept: Rect, whole: Rect) -> Picture {
    if kept == whole {
        return picture.clone();
    }
    let background = ground(Rect::from(size(picture)).grown(-2, -2), |x, y| picture.pixel(x, y));
    let mut extended = Picture::filled(whole.width, whole.height, background);
    if !kept.is_empty() {
        extended.paste(&picture.crop(kept.x, kept.y, kept.width, kept.height), kept.x, kept.y);
    }
    extended
}

/// Pairs the boxes that overlap most, and then the rest in order if both sides have as many left.
fn pair_boxes([reference, candidate]: &[Scrolled; 2], page: &Measured) -> Vec<[Option<usize>; 2]> {
    let overlap = |a: &ScrollBox, b: &ScrollBox| {
        let b = b.bounds.moved(0, page.scored.in_reference(b.place).y - b.place.y);
        a.bounds.intersection(b).area() as f64 / a.bounds.union(b).area().max(1) as f64
    };
    let mut options = Vec::new();
    for (index, own) in reference.boxes.iter().enumerate() {
        let overlaps = candidate.boxes.iter().map(|other| overlap(own, other)).enumerate();
        options
            .extend(overlaps.filter(|(_, overlap)| *overlap > 0.5).map(|(other, overlap)| (overlap, [index, other])));
    }
    options.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut free = [reference, candidate].map(|side| Vec::from_iter(0..side.boxes.len()));
    let mut pairs = Vec::new();
    for (_, pair) in options {
        if (0..2).all(|side| free[side].contains(&pair[side])) {
            (0..2).for_each(|side| free[side].retain(|index| *index != pair[side]));
            pairs.push(pair.map(Some));
        }
    }
    if free[0].len() == free[1].len() {
        pairs.extend(free[0].iter().zip(&free[1]).map(|(a, b)| [Some(*a), Some(*b)]));
    } else {
        pairs.extend(
            free[0].iter().map(|index| [Some(*index), None]).chain(free[1].iter().map(|index| [None, Some(*index)])),
        );
    }
    pairs.sort_unstable();
    pairs
}

/// The elements in a box, as they lie in the picture of its whole content.
fn content_layout(layout: &Layout, scroll_box: &ScrollBox, whole: Rect) -> Option<Layout> {
    let scrolls = |axis| matches!(axis, "auto" | "scroll");
    let index = layout.elements.iter().rposition(|element| {
        let rect = element.bounds.rect();
        (scrolls(element.style("overflow-x")) || scrolls(element.style("overflow-y")))
            && rect.grown(1, 1).contains(scroll_box.bounds)
            && scroll_box.bounds.grown(1, 1).contains(rect)
    })?;
    let mut elements: Vec<_> = layout.subtree(index).cloned().collect();
    elements
        .iter_mut()
        .for_each(|element| element.parent = element.parent.and_then(|parent| parent.checked_sub(index)));
    let mut content = Layout { elements, file: layout.file.clone(), drawn_fonts: layout.drawn_fonts.clone() }
        .moved(-scroll_box.origin.0, -scroll_box.origin.1);
    content.elements[0].bounds = whole.into();
    Some(content)
}

/// Adds the boxes to the view of their page, and the page's scrolling if only one side has that.
pub(super) fn add_to_view(page: &mut Measured, mut boxes: Vec<MeasuredBox>, sides: &[Scrolled; 2], options: &Options) {
    boxes.retain(|scroll_box| scroll_box.measured.view.score > Some(0.0));
    let lock = match sides.each_ref().map(|side| side.is_locked) {
        [Some(reference), Some(candidate)] if reference != candidate && !options.first_screen => Some(candidate),
        _ => None,
    };
    if boxes.is_empty() && lock.is_none() {
        page.view.identical &= !may_differ(sides) || !sides.iter().all(Scrolled::is_captured);
        return;
    }
    let weights: Vec<f64> =
        boxes.iter().map(|scroll_box| content_weight(&scroll_box.measured.reference).max(1.0)).collect();
    let whole = content_weight(&page.reference) + weights.iter().sum::<f64>();
    let (mut score, mut distance) = (page.view.score.unwrap_or_default(), page.view.distance.unwrap_or_default());
    // Each finding's share is a cost until all are summed.
    let mut findings = std::mem::take(&mut page.view.findings);
    findings.iter_mut().for_each(|finding| finding.share *= score);
    let mut picture = Rect::from(size(&page.reference)).union(size(&page.candidate).into());
    for (scroll_box, weight) in boxes.iter_mut().zip(weights) {
        let view = &scroll_box.measured.view;
        let cost = view.score.unwrap_or_default() * weight / whole;
        (score, distance) = (score + cost, distance + view.distance.unwrap_or_default() * weight / whole);
        scroll_box.top = picture.bottom() + MeasuredBox::GAP;
        picture = picture.union(Rect::from(size(&scroll_box.measured.reference)).moved(0, scroll_box.top));
        page.view.spots.extend((!view.spots.is_empty()).then_some(scroll_box.place));
        // What is in view at first has been found in the page.
        let is_known = |own: &Finding| {
            findings.iter().any(|it| (it.kind, &it.selector) == (own.kind, &own.selector) && own.selector.is_some())
        };
        let own: Vec<Finding> = findings_of(scroll_box).into_iter().filter(|own| !is_known(own)).collect();
        findings.extend(own.into_iter().map(|finding| Finding { share: finding.share * cost, ..finding }));
    }
    if let Some(is_candidate_locked) = lock {
        (score, distance) = (score + LOCK_COST, distance + LOCK_COST);
        findings.push(lock_finding(is_candidate_locked, page));
    }
    findings.iter_mut().for_each(|finding| finding.share = (finding.share / score).clamp(1e-4, 1.0));
    findings.sort_by_key(|finding| finding.rank(finding.share));
    let view = &mut page.view;
    let has_spots = options.rule == Rule::Visible && !view.spots.is_empty();
    if lock.is_some() || has_spots || score > options.threshold || options.rule == Rule::Exact {
        view.verdict = Verdict::Fail;
    }
    (view.score, view.distance) =
        (Some(rounded(score.min(100.0))), view.distance.map(|_| rounded(distance.min(100.0))));
    (view.identical, view.findings) = (false, if options.wants_findings() { findings } else { Vec::new() });
    view.picture_size = (!boxes.is_empty()).then_some(Size { width: picture.width, height: picture.height });
    page.boxes = boxes;
}

/// A box's findings, with their places in the view's pictures.
fn findings_of(MeasuredBox { name, only, top, measured, .. }: &MeasuredBox) -> Vec<Finding> {
    let mut findings = measured.view.findings.clone();
    if let Some(side) = only {
        let rect = measured.view.spots.iter().fold(Rect::default(), |all, spot| all.union(*spot));
        let (kind, message) = match side {
            Side::Reference => (FindingKind::Missing, "it scrolls to more in the reference, and not in the candidate"),
            _ => (FindingKind::Extra, "it scrolls to more in the candidate, and not in the reference"),
        };
        findings = vec![Finding { kind, rect, home: rect, share: 1.0, message: message.into(), ..Finding::default() }];
    }
    let placed = |finding: Finding| Finding {
        rect: finding.rect.moved(0, *top),
        home: finding.home.moved(0, *top),
        within: Some(name.clone()),
        onward: false,
        message: format!("in the scrolling box {name}, {}", finding.message),
        ..finding
    };
    findings.into_iter().map(placed).collect()
}

fn lock_finding(is_candidate_locked: bool, page: &Measured) -> Finding {
    let message = if is_candidate_locked {
        "the page cannot be scrolled, and the reference can: its html or body has overflow hidden"
    } else {
        "the page can be scrolled, and the reference cannot: there html or body has overflow hidden"
    };
    let rect = size(&page.reference).into();
    Finding {
        rect,
        home: rect,
        selector: Some("html".into()),
        share: LOCK_COST,
        message: message.into(),
        ..Finding::default()
    }
}
