//! Two pictures in, one scored view out.

use std::sync::Arc;

use fidelis_core::correspondence::{self, Correspondence};
use fidelis_core::difference::{Evidence, declared, forgiven};
use fidelis_core::distance;
use fidelis_core::explain::{self, Declarations};
use fidelis_core::layout::Tree;
use fidelis_core::picture::Picture;
use fidelis_core::result::{Finding, Forgiven, Problem, Rect, Rule, Side, Size, Verdict, View};
use fidelis_core::score::color::ground;
use fidelis_core::score::{self, Change, Plane, Scored, Settings};

use super::described::{Described, unread};
use super::plan::css;
use crate::options::{Forgive, Options};

/// Two pictures are read if more than this part of the reference's words and icons has no like partner.
const MUCH_UNPAIRED: f32 = 0.25;

/// Scores are kept to four decimals, rounded up, so that only a true 0 is 0.
const PRECISION: f64 = 1e4;

/// The most that scrolling sideways adds to the score and to the distance. It fails the view in any case.
const OVERFLOW_COST: f64 = 5.0;

/// The most spots that a view lists.
const MAX_SPOTS: usize = 100;

/// A view with the pictures behind it, in CSS pixels and opaque.
#[derive(Clone)]
pub struct Measured {
    pub view: View,
    pub reference: Picture,
    pub candidate: Picture,
    pub scored: Scored,
    pub ignored: Vec<Rect>,
    /// Both pictures without what the options forgive, if that is anything.
    pub forgiven_pictures: Option<[Picture; 2]>,
    /// Empty until [`Measured::add_scenes`].
    pub correspondence: Correspondence,
    /// What the reference and the candidate say of themselves, if the view differs.
    pub sides: [Described; 2],
    /// The width that the candidate scrolls sideways to, if the reference does not scroll.
    pub overflow: Option<u32>,
    /// How much farther the candidate scrolls sideways than the reference, in CSS pixels.
    pub extra_scroll: i32,
    pub settings: Settings,
    /// The scrolling boxes whose content differs.
    pub boxes: Vec<MeasuredBox>,
}

/// The whole content of a scrolling box on both sides.
#[derive(Clone)]
pub struct MeasuredBox {
    /// Its selector, or else a short name.
    pub name: String,
    /// Where the reference's picture shows it.
    pub place: Rect,
    /// Set if it scrolls on one side alone.
    pub only: Option<Side>,
    /// Where its content starts in the view's pictures, which show it below the page.
    pub top: i32,
    pub measured: Measured,
}

impl MeasuredBox {
    /// The space above its content in those pictures, in pixels.
    pub(super) const GAP: i32 = 16;
}

/// Scores two pictures, each with its pixel ratio. The areas in `ignored` do not count.
pub(super) fn measure(sides: [(Picture, f32); 2], mut ignored: Vec<Rect>, options: &Options) -> Measured {
    ignored.extend(&options.render.ignore);
    let [(mut reference, reference_scale), (mut candidate, candidate_scale)] = sides;
    for &rect in &ignored {
        // Both sides get one colour, that of the reference around the area, so the area is neither wrong nor content.
        let color = ground(rect.scaled(reference_scale), |x, y| reference.pixel(x, y));
        for (picture, rect) in
            [(&mut reference, rect.scaled(reference_scale)), (&mut candidate, rect.scaled(candidate_scale))]
        {
            picture.fill(rect.x, rect.y, rect.width, rect.height, color);
        }
    }
    let is_same = (reference_scale == candidate_scale).then(|| reference == candidate);
    let ((reference, reference_side), (candidate, candidate_side)) =
        (reduced(reference, reference_scale), reduced(candidate, candidate_scale));
    let identical = is_same.unwrap_or_else(|| reference == candidate);

    let settings = if options.rule == Rule::Exact { Settings::exact() } else { Settings::new(options.shift) };
    let score = |reference: &Picture, candidate: &Picture| {
        if identical { Scored::default() } else { score::score(reference, candidate, settings) }
    };
    // What is transparent is seen on white and on black, and the worse of the two counts.
    let on_black = (!(identical || reference.is_opaque() && candidate.is_opaque()))
        .then(|| (reference.over_black(), candidate.over_black()));
    let on_black = on_black.map(|(reference, candidate)| (score(&reference, &candidate), reference, candidate));
    let on_white = (score(&reference, &candidate), reference.flattened(), candidate.flattened());
    let rank = |scored: &Scored| (scored.score > options.threshold || !scored.spots().is_empty(), scored.score);
    let (scored, reference, candidate) =
        on_black.filter(|on_black| rank(&on_black.0) > rank(&on_white.0)).unwrap_or(on_white);

    let view = View {
        width: reference.width(),
        identical,
        ignored: rounded(covered(&ignored, size(&reference))),
        reference_size: Some(size(&reference)),
        candidate_size: Some(size(&candidate)),
        fingerprint: options.fingerprint.then(|| candidate.digest()),
        ..View::default()
    };
    let mut measured = Measured {
        view,
        reference,
        candidate,
        scored: Scored::default(),
        ignored,
        forgiven_pictures: None,
        correspondence: Correspondence::default(),
        sides: [reference_side, candidate_side],
        overflow: None,
        extra_scroll: 0,
        settings,
        boxes: Vec::new(),
    };
    measured.set_score(scored, options);
    measured
}

impl Measured {
    /// Takes the score, the spots and the verdict from `scored`.
    pub(super) fn set_score(&mut self, scored: Scored, options: &Options) {
        let (is_inexact, view) = (options.rule == Rule::Exact && !self.view.identical, &mut self.view);
        let score = rounded(scored.score).max(if is_inexact { 1.0 / PRECISION } else { 0.0 });
        view.spots = scored.spots();
        view.spots.truncate(MAX_SPOTS);
        let passes =
            !is_inexact && score <= options.threshold && (options.rule != Rule::Visible || view.spots.is_empty());
        (view.score, view.verdict) = (Some(score), Verdict::of(passes && self.overflow.is_none()));
        view.subtle = !passes && options.rule == Rule::Visible && scored.has_only_subtle_spots();
        self.scored = scored;
    }

    /// Makes a spot of each place that both sides say they drew differently, if the pixels there agree with that: those of
    /// `pictures`, or else the view's own.
    pub(super) fn add_changes(&mut self, changes: Vec<Change>, pictures: Option<[&Picture; 2]>, options: &Options) {
        if self.view.identical || options.rule != Rule::Visible {
            return;
        }
        let has_passed = self.view.verdict == Verdict::Pass;
        if self.scored.add_changes(changes, pictures.unwrap_or([&self.reference, &self.candidate]), self.settings) {
            let view = &mut self.view;
            (view.score, view.spots) = (Some(rounded(self.scored.score)), self.scored.spots());
            view.spots.truncate(MAX_SPOTS);
            (view.verdict, view.subtle) = (Verdict::Fail, view.subtle || has_passed);
        }
    }

    /// Adds what the two sides' scenes tell: what is forgiven, small changes, and the distance.
    pub fn add_scenes(&mut self, options: &Options) -> Option<Problem> {
        let forgives = (options.forgive.fonts || options.forgive.pictures)
            && self.view.verdict != Verdict::Pass
            && options.rule != Rule::Exact;
        let mut problem = if forgives { self.forgive(options) } else { None };
        let changes = match self
            .sides
            .each_ref()
            .map(|side| (side.layout.as_ref(), side.content.as_deref().filter(|_| side.reader.is_none())))
        {
            [(Some(reference), _), (Some(candidate), _)] => {
                declared::in_pages([reference, candidate], &self.scored, self.settings)
            }
            [(_, Some(reference)), (_, Some(candidate))] if self.view.verdict == Verdict::Pass => {
                declared::in_words([reference, candidate], &self.scored)
            }
            _ => Vec::new(),
        };
        self.add_changes(changes, None, options);
        if options.verdict_only {
            return problem;
        }
        if self.scored.score > 0.0 {
            problem = problem.or(self.pair_scenes(options));
        }
        let distance = distance::measure([&self.reference, &self.candidate], &self.correspondence, &self.scored);
        let least = self.view.score.unwrap_or_default().min(1.0 / PRECISION);
        self.view.distance = Some(rounded((distance + self.overflow_cost()).min(100.0)).max(least));
        problem
    }

    /// Adds scrolling sideways to the score, the spots and the findings.
    pub(super) fn add_overflow(&mut self) {
        let (Some(scroll_width), hidden) = (self.overflow, self.overflow_cost()) else { return };
        let (seen, view) = (self.view.score.unwrap_or_default(), &mut self.view);
        view.findings.iter_mut().for_each(|finding| finding.share *= seen / (seen + hidden));
        let finding = explain::overflow(
            self.sides[1].layout.as_ref().map(Tree::new).as_ref(),
            view.width,
            scroll_width,
            hidden / (seen + hidden),
        );
        (view.score, view.identical) = (Some(rounded((seen + hidden).min(100.0))), false);
        view.spots.insert(0, finding.home);
        view.findings.insert(
            view.findings.partition_point(|other| other.rank(other.share) < finding.rank(finding.share)),
            finding,
        );
    }

    fn overflow_cost(&self) -> f64 {
        self.overflow
            .map_or(0.0, |width| OVERFLOW_COST * (1.0 - f64::from(self.view.width) / f64::from(width)).max(0.001))
    }

    /// The view's findings. Those of a document name its own shapes, and have groups.
    pub fn explain(&self, is_document: bool, declarations: Declarations) -> Vec<Finding> {
        if self.scored.score == 0.0 {
            return Vec::new();
        }
        let graphics =
            self.sides.each_ref().map(|side| side.content.as_ref().map_or(&[][..], |content| &content.graphics));
        self.with_evidence(|evidence| explain::findings(evidence, is_document.then_some(graphics), declarations))
    }

    /// Pairs the two scenes. A side without words is read only if the view fails, and looks alone do not pair its text.
    pub(super) fn pair_scenes(&mut self, options: &Options) -> Option<Problem> {
        let has_words = self.sides.iter().all(Described::has_words);
        self.pair(has_words);
        if has_words || self.view.verdict == Verdict::Pass || !self.has_unlike_text() {
            None
        } else {
            self.read_and_pair(options)
        }
    }

    pub fn read_and_pair(&mut self, options: &Options) -> Option<Problem> {
        let sides =
            self.sides.iter_mut().zip([&self.reference, &self.candidate]).zip([Side::Reference, Side::Candidate]);
        let problem =
            sides.into_iter().find_map(|((own, picture), side)| Some(unread(side, own.read(picture, options).err()?)));
        self.pair(problem.is_none());
        problem
    }

    /// Scores the view again without what the options forgive.
    pub(super) fn forgive(&mut self, options: &Options) -> Option<Problem> {
        let Forgive { fonts, pictures, .. } = options.forgive;
        let problem = self.read_and_pair(options).map(|problem| Problem {
            message: problem.message.replace("the verdict is the same", "no font is forgiven"),
            ..problem
        });
        let graphics = self.sides[1].content.iter().flat_map(|content| &content.graphics);
        let known: Vec<Rect> = graphics.filter(|graphic| graphic.is_picture).map(|graphic| graphic.rect).collect();
        let result = self.with_evidence_of(&self.correspondence, |evidence| {
            forgiven::erase(&evidence, fonts && problem.is_none(), pictures, &known)
        });
        let [reference, candidate] = &result.pictures;
        if result.forgiven != Forgiven::default() {
            self.set_score(score::score(reference, candidate, self.settings), options);
            self.view.forgiven = Some(result.forgiven);
        }
        self.add_changes(result.changes, Some([reference, candidate]), options);
        self.forgiven_pictures = self.view.forgiven.map(|_| result.pictures);
        problem
    }

    /// Gives `work` what findings and edits are made from.
    pub fn with_evidence<T>(&self, work: impl FnOnce(Evidence) -> T) -> T {
        let (layout, pictures) = (self.sides[1].layout.as_ref(), [&self.reference, &self.candidate]);
        let rest =
            layout.map(|layout| correspondence::without_noise(&self.correspondence, pictures, layout, &self.scored));
        self.with_evidence_of(rest.as_ref().unwrap_or(&self.correspondence), work)
    }

    fn with_evidence_of<T>(&self, all: &Correspondence, work: impl FnOnce(Evidence) -> T) -> T {
        let (tree, pictures) = (self.sides[1].layout.as_ref().map(Tree::new), [&self.reference, &self.candidate]);
        work(Evidence {
            pictures,
            all,
            scored: &self.scored,
            settings: self.settings,
            tree: tree.as_ref(),
            reference_layout: self.sides[0].layout.as_ref(),
        })
    }

    /// Words help only where both sides have them, since both must be cut into items in the same way.
    pub(super) fn pair(&mut self, with_words: bool) {
        let [reference, candidate] = &self.sides;
        let scenes = rayon::join(
            || reference.scene(&self.reference, with_words),
            || candidate.scene(&self.candidate, with_words),
        );
        self.correspondence = correspondence::pair(<[_; 2]>::from(scenes), &self.scored, self.settings);
    }

    fn has_unlike_text(&self) -> bool {
        let all = &self.correspondence;
        let unlike = |side: usize| {
            let is_like = move |index: usize, other: usize| {
                all.scene(side).items[index].is_drawn_like(&all.scene(1 - side).items[other])
            };
            let marks = all.scene(side).items.iter().enumerate().filter(|(_, item)| item.is_mark());
            marks
                .filter(move |&(index, _)| {
                    !all.is_right[side][index] && !all.partners[side][index].is_some_and(|other| is_like(index, other))
                })
                .map(|(_, item)| item)
        };
        if self.sides.iter().any(Described::has_words) {
            return (0..2)
                .flat_map(unlike)
                .any(|item| item.lettering().is_some() || 2 * item.rect.width > 3 * item.rect.height);
        }
        let marks = all.reference.items.iter().filter(|item| item.is_mark());
        unlike(0).map(|item| item.weight).sum::<f32>() > MUCH_UNPAIRED * marks.map(|item| item.weight).sum::<f32>()
    }
}

pub(super) fn rounded(percent: f64) -> f64 {
    (percent * PRECISION).ceil() / PRECISION
}

pub(super) fn size(picture: &Picture) -> Size {
    Size { width: picture.width(), height: picture.height() }
}

/// The picture in CSS pixels, in which the metric's sizes are set, and what is kept of it as it was.
pub(super) fn reduced(picture: Picture, scale: f32) -> (Picture, Described) {
    if scale == 1.0 {
        return (picture, Described::default());
    }
    let small = picture.resized(css(picture.width(), scale), css(picture.height(), scale));
    (small, Described { original: Some((Arc::new(picture.flattened()), scale)), ..Described::default() })
}

/// The percentage of a view that these areas cover.
pub(super) fn covered(areas: &[Rect], size: Size) -> f64 {
    if areas.is_empty() {
        return 0.0;
    }
    let mut plane = Plane::new(size.width as usize, size.height as usize);
    areas.iter().for_each(|&area| plane.fill(area, 1));
    100.0 * plane.sum(plane.rect()) as f64 / plane.rect().area() as f64
}
