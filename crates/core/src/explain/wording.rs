//! Amounts in words.

pub(super) fn offset((dx, dy): (i32, i32)) -> String {
    amounts([(dx, "too far left", "too far right"), (dy, "too high", "too low")])
}

pub(super) fn growth((dw, dh): (i32, i32)) -> String {
    amounts([(dw, "too narrow", "too wide"), (dh, "too short", "too tall")])
}

pub(super) fn gap(error: i32) -> String {
    amounts([(error, "too small", "too large"), (0, "", "")])
}

fn amounts(amounts: [(i32, &str, &str); 2]) -> String {
    let said = amounts
        .iter()
        .filter(|amount| amount.0 != 0)
        .map(|&(by, less, more)| format!("{}px {}", by.abs(), if by < 0 { less } else { more }));
    Some(Vec::from_iter(said).join(" and "))
        .filter(|said| !said.is_empty())
        .unwrap_or("out of step with what is around it".into())
}

/// `5% too narrow`, for a candidate's width over the reference's, unless that rounds to nothing.
pub(super) fn text_width(ratio: f32) -> Option<String> {
    let percent = ((ratio - 1.0) * 100.0).round();
    (percent.is_finite() && percent != 0.0)
        .then(|| format!("{}% too {}", percent.abs(), if percent < 0.0 { "narrow" } else { "wide" }))
}

/// What follows the example of a finding that stands for `count` places.
pub(super) fn and_others(count: usize) -> String {
    if count > 1 { format!(" (and {} more like it)", count - 1) } else { String::new() }
}

/// The group of text that is drawn in another family.
pub fn other_font(expected: &str, actual: &str) -> String {
    format!("the font {expected} is replaced by {actual}")
}
