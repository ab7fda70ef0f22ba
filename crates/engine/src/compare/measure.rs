//! Two pictures in, one scored view out.

use fidelis_core::distance::{self, Distance};
use fidelis_core::explain::{self, Declarations, Evidence, declared};
use fidelis_core::layout::Layout;
use fidelis_core::picture::Picture;
use fidelis_core::result::{Finding, Rect, Rule, Side, Size, Verdict, View};
use fidelis_core::score::color::ground;
use fidelis_core::score::{self, Change, Plane, Scored, Settings};

use super::plan::css;
use crate::options::Options;

/// Scores are kept to four decimals, rounded up, so that only a true 0 is 0.
const PRECISION: f64 = 1e4;

/// The most that scrolling sideways adds to the score and to the distance. It fails the view in any case.
const OVERFLOW_COST: f64 = 5.0;

/// The most spots that a view lists.
const MAX_SPOTS: usize = 100;

/// A view with the pictures behind it, in CSS pixels and opaque.
#[derive(Clone)]
pub(super) struct Measured {
    pub view: View,
    pub reference: Picture,
    pub candidate: Picture,
    pub scored: Scored,
    pub ignored: Vec<Rect>,
    /// Empty until [`Measured::add_distance`].
    pub distance: Distance,
    /// The reference's layout and the candidate's, if the view differs.
    pub layouts: [Option<Layout>; 2],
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
pub(super) struct MeasuredBox {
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
    let (reference, candidate) = (reduced(reference, reference_scale), reduced(candidate, candidate_scale));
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

    let is_inexact = options.rule == Rule::Exact && !identical;
    let score = rounded(scored.score).max(if is_inexact { 1.0 / PRECISION } else { 0.0 });
    let mut spots = scored.spots();
    spots.truncate(MAX_SPOTS);
    let passes = !is_inexact && score <= options.threshold && (options.rule != Rule::Visible || spots.is_empty());
    let view = View {
        width: reference.width(),
        score: Some(score),
        verdict: Verdict::of(passes),
        identical,
        subtle: !passes && options.rule == Rule::Visible && scored.has_only_subtle_spots(),
        spots,
        ignored: rounded(covered(&ignored, size(&reference))),
        reference_size: Some(size(&reference)),
        candidate_size: Some(size(&candidate)),
        fingerprint: options.fingerprint.then(|| candidate.digest()),
        ..View::default()
    };
    Measured {
        view,
        reference,
        candidate,
        scored,
        ignored,
        distance: Distance::default(),
        layouts: [None, None],
        overflow: None,
        extra_scroll: 0,
        settings,
        boxes: Vec::new(),
    }
}

impl Measured {
    /// Makes a spot of each place that both sides say they drew differently, if the pixels there agree with that.
    pub(super) fn add_declared_changes(&mut self, changes: Vec<Change>, options: &Options) {
        if self.view.identical || options.rule != Rule::Visible {
            return;
        }
        let has_passed = self.view.verdict == Verdict::Pass;
        if self.scored.add_changes(changes, [&self.reference, &self.candidate], self.settings) {
            let view = &mut self.view;
            (view.score, view.spots) = (Some(rounded(self.scored.score)), self.scored.spots());
            view.spots.truncate(MAX_SPOTS);
            (view.verdict, view.subtle) = (Verdict::Fail, view.subtle || has_passed);
        }
    }

    /// Adds what the reference's layout and the candidate's tell: small changes, and the distance.
    pub(super) fn add_layouts(&mut self, layouts: [Option<&Layout>; 2], options: &Options) {
        if let [Some(reference), Some(candidate)] = layouts {
            self.add_declared_changes(declared::in_pages([reference, candidate], &self.scored, self.settings), options);
        }
        self.distance = distance::measure([&self.reference, &self.candidate], layouts, &self.scored, self.settings);
        let least = self.view.score.unwrap_or_default().min(1.0 / PRECISION);
        self.view.distance = Some(rounded((self.distance.value + self.overflow_cost()).min(100.0)).max(least));
    }

    /// Adds scrolling sideways to the score, the spots and the findings, given the candidate's layout.
    pub(super) fn add_overflow(&mut self, layout: Option<&Layout>) {
        let (Some(scroll_width), hidden) = (self.overflow, self.overflow_cost()) else { return };
        let (seen, view) = (self.view.score.unwrap_or_default(), &mut self.view);
        view.findings.iter_mut().for_each(|finding| finding.share *= seen / (seen + hidden));
        let finding = explain::overflow(layout, view.width, scroll_width, hidden / (seen + hidden));
        (view.score, view.identical) = (Some(rounded((seen + hidden).min(100.0))), false);
        view.spots.insert(0, finding.home);
        view.findings.insert(view.findings.partition_point(|other| other.share > finding.share), finding);
    }

    fn overflow_cost(&self) -> f64 {
        self.overflow
            .map_or(0.0, |width| OVERFLOW_COST * (1.0 - f64::from(self.view.width) / f64::from(width)).max(0.001))
    }

    /// The view's findings, given the reference's layout and the candidate's.
    pub(super) fn explain(&self, layouts: [Option<&Layout>; 2], declarations: Declarations) -> Vec<Finding> {
        let Self { reference, candidate, scored, settings, .. } = self;
        if scored.score == 0.0 {
            return Vec::new();
        }
        explain::findings(&Evidence { reference, candidate, scored, settings: *settings, layouts }, declarations)
    }
}

pub(super) fn rounded(percent: f64) -> f64 {
    (percent * PRECISION).ceil() / PRECISION
}

pub(super) fn size(picture: &Picture) -> Size {
    Size { width: picture.width(), height: picture.height() }
}

/// The picture in CSS pixels, in which the metric's sizes are set.
pub(super) fn reduced(picture: Picture, scale: f32) -> Picture {
    if scale == 1.0 { picture } else { picture.resized(css(picture.width(), scale), css(picture.height(), scale)) }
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
