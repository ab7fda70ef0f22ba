//! Takes the sizes that the findings have measured in the pixels as values to try.

use fidelis_core::css::pixels;
use fidelis_core::explain::StyleDifference;
use fidelis_core::result::{Finding, FindingKind};

use crate::repair::assessment::Assessment;
use crate::repair::source::format_number;

/// How many of a view's findings are read, the largest first.
const MAX_FINDINGS: usize = 4;

pub(in crate::repair) fn differences(view: &Assessment) -> Vec<StyleDifference> {
    view.findings().iter().take(MAX_FINDINGS).filter_map(|finding| measured(view, finding)).flatten().collect()
}

fn measured(view: &Assessment, finding: &Finding) -> Option<Vec<StyleDifference>> {
    let selector = finding.selector.as_ref()?;
    let (index, element) =
        view.layout.elements.iter().enumerate().find(|(_, element)| element.selector == *selector)?;
    let expected = finding.expected.as_deref().and_then(pixels).map(f32::round);
    let less = |name: &'static str, excess: Option<i32>| {
        (
            name,
            pixels(element.style(name))
                .zip(excess.filter(|&excess| excess != 0))
                .map(|(own, excess)| own - excess as f32),
        )
    };
    let values = match finding.kind {
        FindingKind::Font => vec![("font-size", expected)],
        FindingKind::Changed => vec![("border-radius", expected)],
        FindingKind::Resized => vec![less("width", finding.dw), less("height", finding.dh)],
        _ => Vec::new(),
    };
    let difference = |(name, value): (&'static str, Option<f32>)| {
        let (expected, actual) =
            (format_number(value.filter(|&value| value >= 0.0)?, "px"), element.style(name).into());
        Some(StyleDifference { element: index, name, expected, actual, rule: None })
    };
    Some(values.into_iter().filter_map(difference).filter(|found| found.expected != found.actual).collect())
}
