//! Findings from pictures and layouts that are made here, with no browser.

use super::causes::causes;
use super::findings;
use super::wording::text_width;
use crate::correspondence;
use crate::css::properties::{Effect, effect};
use crate::css::shown_value;
use crate::difference::Evidence;
use crate::picture::{Picture, Rgb};
use crate::result::{Finding, FindingKind, Gain, Property, Rect, Verdict, View};
use crate::scene::Scene;
use crate::score::{self, Settings};

const BLUE: Rgb = [30, 110, 220];
const BAR: (i32, i32, u32, u32) = (40, 90, 120, 40);

/// Rows of made-up letters above and below a bar. Those below are `push` lower.
fn picture(bar: Option<((i32, i32, u32, u32), Rgb)>, push: i32) -> Picture {
    let (mut picture, mut random) = (Picture::filled(320, 280, [255; 3]), fastrand::Rng::with_seed(1));
    for top in [20, 44, 170 + push, 194 + push] {
        (20..300).step_by(5).for_each(|left| picture.fill(left, top + random.i32(0..4), 2, random.u32(5..10), [60; 3]));
    }
    bar.into_iter().for_each(|((x, y, width, height), color)| picture.fill(x, y, width, height, color));
    picture
}

#[test]
fn each_kind_of_change_is_one_finding_with_its_measure() {
    use FindingKind::*;
    let with_bar = picture(Some((BAR, BLUE)), 0);
    for (reference, candidate, kind, message) in [
        (&with_bar, picture(Some(((52, 90, 120, 40), BLUE)), 0), Moved, "12px too far right"),
        (&with_bar, picture(Some(((40, 90, 150, 40), BLUE)), 0), Resized, "30px too wide: 150x40, expected 120x40"),
        (&with_bar, picture(Some((BAR, [220, 60, 40])), 0), Color, "has background #dc3c28, expected #1e6edc"),
        (&with_bar, picture(None, 0), Missing, "120x40 is missing at 40,90"),
        (&picture(None, 0), with_bar.clone(), Extra, "120x40 at 40,90 is not in the reference"),
        (&with_bar, picture(Some((BAR, BLUE)), 16), Moved, "16px too large, which moves all below it"),
    ] {
        let settings = Settings::new(1);
        let scored = score::score(reference, &candidate, settings);
        let pictures = [reference, &candidate];
        let all = correspondence::pair(pictures.map(|picture| Scene::new(picture, None, None)), &scored, settings);
        let evidence = Evidence { pictures, all: &all, scored: &scored, settings, tree: None, reference_layout: None };
        let found = findings(evidence, None, &mut |_, _| None);
        assert!(
            matches!(&found[..], [only] if only.kind == kind && only.message.contains(message)),
            "{message}: {found:#?}"
        );
    }
}

#[test]
fn findings_are_joined_over_views_and_verified_edits_come_first() {
    let moved = |dx| Finding {
        kind: FindingKind::Moved,
        selector: Some("a".into()),
        dx: Some(dx),
        share: 0.9,
        message: "a moved".into(),
        ..Finding::default()
    };
    let properties = vec![Property { name: "color".into(), verified: true, ..Property::default() }];
    let verified = Finding {
        share: 0.1,
        properties,
        gain: Some(Gain::default()),
        rect: Rect::default(),
        message: "b is red".into(),
        ..Finding::default()
    };
    let view = |width, findings: Vec<Finding>| View {
        width,
        score: Some(5.0),
        verdict: Verdict::of(findings.is_empty()),
        findings,
        ..View::default()
    };
    let views =
        [view(300, vec![moved(4)]), view(400, vec![moved(8), verified]), view(500, vec![]), view(600, vec![moved(8)])];
    let messages: Vec<String> = causes(&views).into_iter().map(|cause| cause.message).collect();
    assert_eq!(messages, ["at 400: b is red", "at 300 to 400, 600: a moved; dx varies: +4px at 300, +8px at 400"]);
}

#[test]
fn properties_are_told_apart_by_what_they_change() {
    for (names, wanted) in [
        (
            &["border-top-color", "border-top-left-radius", "border-left-style", "list-style", "text-shadow"][..],
            Effect::Paint,
        ),
        (&["font-style", "letter-spacing"], Effect::Type),
        (&["border-top-width", "line-height"], Effect::Down),
        (&["max-width", "list-style-position"], Effect::Across),
        (&["margin", "display"], Effect::Both),
    ] {
        names.iter().for_each(|name| assert_eq!(effect(name), wanted, "{name}"));
    }
}

#[test]
fn values_are_put_briefly() {
    assert_eq!(
        ["rgb(1, 2, 255)", "rgba(0, 0, 0, 0)", "rgba(0, 0, 0, 0.5)", "4px"].map(shown_value),
        ["#0102ff", "transparent", "#00000080", "4px"]
    );
    assert_eq!([0.95, 1.002].map(text_width), [Some("5% too narrow".into()), None]);
}
