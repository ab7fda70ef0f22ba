//! The fixtures that are made from a reference: in the page where it is one, and else from its pixels.

use fidelis_core::error::{Error, Result};
use fidelis_core::picture::Picture;
use fidelis_core::result::{Rule, Verdict};
use fidelis_engine::options::Options;
use fidelis_engine::{RenderContext, compare};
use fidelis_source::{Kind, Source};
use serde_json::json;

use super::grading::{Trial, graded};
use super::{pixels, subtle};
use crate::result::run::Case;
use crate::suite::config::widths::{FALLBACK_WIDTH, extremes};
use crate::suite::config::{BuiltinFixture, CaseSpec};
use crate::suite::run::Session;

const SCRIPT: &str = include_str!("mutate.js");

use BuiltinFixture::*;

const AFTER_TWICE: [BuiltinFixture; 11] = [
    Shifted1px,
    ShiftedHalfPixel,
    MovedTitle,
    MissingPicture,
    WrongFont,
    LostSmallElement,
    LighterText,
    RoundedCorner,
    DashedLine,
    Tinted,
    Blank,
];

/// A reference, drawn once, from which fixtures are made.
struct Bench<'a> {
    render_context: &'a RenderContext,
    reference: &'a Source,
    is_page: bool,
    options: Options,
    picture: Picture,
}

fn expected_verdict(fixture: BuiltinFixture) -> Verdict {
    Verdict::of(matches!(fixture, RenderedTwice | Shifted1px | ShiftedHalfPixel))
}

/// What a wrong verdict on `fixture` means, and what to do about it.
fn advice(fixture: BuiltinFixture) -> String {
    let skip = format!("if that is meant, add `skip = [{:?}]` below [selftest]", fixture.name());
    match fixture {
        RenderedTwice => {
            "the reference differs from itself; name what changes in `ignore_selectors`, or set `wait_for`".into()
        }
        Shifted1px | ShiftedHalfPixel => {
            format!("a shift that nobody sees fails, so no candidate can pass; loosen `shift` or `rule`; {skip}")
        }
        Blank => "a blank candidate passes; lower `threshold`, and ignore less".into(),
        Tinted => format!("the threshold lets a wrong colour over the whole view pass; lower `threshold`; {skip}"),
        _ => {
            format!("a known-bad passes; lower `threshold` or `shift`, ignore less, or use the rule `visible`; {skip}")
        }
    }
}

fn reason_to_skip(fixture: BuiltinFixture) -> &'static str {
    match fixture {
        MovedTitle => "no title was found",
        MissingPicture => "no picture was found",
        WrongFont | LighterText => "no text was found",
        RoundedCorner => "no square corner was found",
        DashedLine => "no thin line was found",
        LostSmallElement => "no small element was found",
        _ => "the reference is of one colour",
    }
}

/// Every built-in fixture of a case. Where the reference cannot be drawn, the first says so and is the only one.
pub(super) fn try_all(session: &Session, spec: &CaseSpec) -> Vec<Case> {
    let grade = |fixture: BuiltinFixture, trial| {
        graded(spec, &fixture.name(), expected_verdict(fixture), &advice(fixture), trial)
    };
    let options = Options { explain: false, finds_shortcuts: false, ..session.suite.compare_options(spec) };
    let cache = tempfile::tempdir().map_err(Error::write(&std::env::temp_dir()));
    let (bench, _cache) =
        match cache.and_then(|cache| Ok((Bench::new(session.render_context, spec, options, cache.path())?, cache))) {
            Ok(ready) => ready,
            Err(error) => return vec![grade(RenderedTwice, Err(error))],
        };
    let mut cases = vec![grade(RenderedTwice, bench.twice(spec))];
    for fixture in if cases[0].verdict() == Verdict::Error { &[][..] } else { &AFTER_TWICE } {
        let is_waived = session.suite.settings.selftest.skip.contains(fixture);
        let trial = if is_waived { Ok(Trial::Skipped("the settings skip it".into())) } else { bench.attempt(*fixture) };
        cases.push(grade(*fixture, trial));
    }
    cases
}

impl<'a> Bench<'a> {
    /// Fixtures are made at the widest width, at which a page hides least.
    fn new(
        render_context: &'a RenderContext,
        spec: &'a CaseSpec,
        mut options: Options,
        cache: &std::path::Path,
    ) -> Result<Self> {
        let (reference, is_page) = (&spec.reference, spec.reference.kind()? == Kind::Page);
        options.render.widths = spec.extreme_widths().pop().or(is_page.then_some(FALLBACK_WIDTH)).into_iter().collect();
        options.cache = Some(cache.into());
        let (picture, layout) = compare::draw(render_context, reference, &options)?;
        // A recording of pixels has no elements to change.
        let is_page = is_page && (layout.is_some() || !reference.is_recording());
        Ok(Self { render_context, reference, is_page, options, picture: opaque(picture) })
    }

    fn twice(&self, spec: &CaseSpec) -> Result<Trial> {
        if !self.is_page {
            return self.against(
                &opaque(compare::draw(self.render_context, self.reference, &self.options)?.0),
                self.options.rule,
            );
        }
        let mut options = self.options.clone();
        options.render.widths = extremes(&[spec.extreme_widths(), options.render.widths].concat());
        Ok(fidelis_engine::run(self.render_context, self.reference, self.reference, &options, &|_, _| ())?
            .comparison
            .into())
    }

    fn attempt(&self, fixture: BuiltinFixture) -> Result<Trial> {
        let skipped = || Ok(Trial::Skipped(reason_to_skip(fixture).into()));
        if fixture == WrongFont && self.options.forgive.fonts {
            return Ok(Trial::Skipped("the settings forgive fonts".into()));
        }
        if self.is_page && matches!(fixture, MovedTitle | MissingPicture | WrongFont | LostSmallElement | Blank) {
            let spoiled = Source { script: Some(self.script(fixture)), ..self.reference.clone() };
            let comparison =
                fidelis_engine::run(self.render_context, self.reference, &spoiled, &self.options, &|_, _| ())?
                    .comparison;
            let is_plain = || -> Result<bool> {
                Ok(pixels::differ_plainly(
                    &self.picture,
                    &opaque(compare::draw(self.render_context, &spoiled, &self.options)?.0),
                ))
            };
            let is_void = comparison.passed()
                && fixture != Blank
                && (comparison.views.iter().all(|view| view.identical) || !is_plain()?);
            return if is_void { skipped() } else { Ok(comparison.into()) };
        }
        if matches!(fixture, LighterText | RoundedCorner | DashedLine) {
            if self.options.rule == Rule::Score
                || self.options.shift > 1
                || fixture == LighterText && self.options.forgive.fonts
            {
                return Ok(Trial::Skipped("the settings forgive a change this small".into()));
            }
            let made = subtle::make(fixture, &self.picture, &self.options.render.ignore);
            return made.map_or_else(skipped, |made| self.against(&made, self.options.rule));
        }
        let Some(made) = pixels::make(fixture, &self.picture, &self.options.render.ignore) else { return skipped() };
        // The tint tries the threshold, which a spot would stand in for.
        let rule =
            if fixture == Tinted && self.options.rule == Rule::Visible { Rule::Score } else { self.options.rule };
        let trial = self.against(&made, rule)?;
        let passed = matches!(&trial, Trial::Measured(case) if case.verdict() == Verdict::Pass);
        let needs_contrast = expected_verdict(fixture) == Verdict::Fail && fixture != Tinted;
        if passed && needs_contrast && !pixels::differ_plainly(&self.picture, &made) { skipped() } else { Ok(trial) }
    }

    fn against(&self, candidate: &Picture, rule: Rule) -> Result<Trial> {
        let mut options = Options { rule, ..self.options.clone() };
        (options.render.scale, options.render.widths) = (None, Vec::new());
        let comparison = fidelis_engine::compare_pictures(&self.picture, candidate, &options)?;
        Ok(fidelis_core::result::Comparison { reference: self.reference.to_string(), ..comparison }.into())
    }

    fn script(&self, fixture: BuiltinFixture) -> String {
        let render = &self.options.render;
        let scope = json!({
            "within": render.element.as_ref().or(render.slides.as_ref()),
            "selectors": render.ignore_selectors,
            "areas": render.ignore,
            "firstScreen": self.options.first_screen,
        });
        format!("(() => {{\n{}\nspoil({}, {scope});\n}})()", fidelis_core::script::bundle([SCRIPT]), json!(fixture))
    }
}

/// The picture over white or, where that would hide all of it, over black.
fn opaque(picture: Picture) -> Picture {
    let over_black = (!picture.is_opaque()).then(|| picture.over_black());
    let over_white = picture.flattened();
    over_black.filter(|_| over_white.is_flat()).unwrap_or(over_white)
}
