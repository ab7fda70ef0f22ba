//! The widths at which a media or container query holds.

use fidelis_core::css::tokens::{self, Kind, Node};

/// No view is wider. A bound past it, such as `max-width: 99999px`, is not a breakpoint.
const MAX_WIDTH_PX: f64 = 16_384.0;

/// Within this many pixels, Chromium takes a width to equal a bound.
const TOLERANCE: f64 = 1.0 / 64.0;

/// Ordered so that `and` is the minimum and `or` the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    No,
    /// It depends on something other than the width.
    Unknown,
    Yes,
}

/// Whether a query holds, from each width on to the next. The first width is 0, and neighbours differ.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Widths(Vec<(u32, Holds)>);

impl Widths {
    /// Parses the text of a `media` attribute or a call of `matchMedia`.
    pub(super) fn parse(queries: &str) -> Self {
        Self::of(&tokens::parse(queries))
    }

    /// Reads a list of queries. The empty list always holds.
    pub(super) fn of(queries: &[Node]) -> Self {
        let each = queries.split(|node| node.is_mark(',')).map(condition);
        each.fold(Self::constant(Holds::No), |any, one| any.merge(&one, Holds::max))
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        self.merge(other, Holds::min)
    }

    /// Whether it holds at no width, as `print` does.
    pub(super) fn is_never(&self) -> bool {
        *self == Self::constant(Holds::No)
    }

    pub(super) fn may_hold(&self, width: u32) -> bool {
        self.at(width) != Holds::No
    }

    /// The first width of each range but the lowest, in ascending order.
    pub(super) fn breakpoints(&self) -> impl Iterator<Item = u32> {
        self.0.iter().skip(1).map(|(width, _)| *width)
    }

    /// Whether the query starts to hold at this breakpoint, as `min-width` does.
    pub(super) fn starts_at(&self, breakpoint: u32) -> bool {
        self.at(breakpoint) > self.at(breakpoint - 1)
    }

    fn constant(holds: Holds) -> Self {
        Self(vec![(0, holds)])
    }

    fn from(width: f64) -> Self {
        match width {
            ..=1.0 => Self::constant(Holds::Yes),
            ..=MAX_WIDTH_PX => Self(vec![(0, Holds::No), (width as u32, Holds::Yes)]),
            _ => Self::constant(Holds::No),
        }
    }

    fn at(&self, width: u32) -> Holds {
        self.0[self.0.partition_point(|(from, _)| *from <= width) - 1].1
    }

    fn not(mut self) -> Self {
        for (_, holds) in &mut self.0 {
            *holds = match holds {
                Holds::No => Holds::Yes,
                Holds::Unknown => Holds::Unknown,
                Holds::Yes => Holds::No,
            };
        }
        self
    }

    fn merge(&self, other: &Self, join: fn(Holds, Holds) -> Holds) -> Self {
        let widths = self.0.iter().chain(&other.0).map(|(width, _)| *width);
        let mut steps: Vec<_> = widths.map(|width| (width, join(self.at(width), other.at(width)))).collect();
        steps.sort();
        steps.dedup_by_key(|(_, holds)| *holds);
        Self(steps)
    }
}

/// Terms joined by `and` or `or`. A `not` negates all that follows it.
fn condition(nodes: &[Node]) -> Widths {
    let mut widths = Widths::constant(Holds::Yes);
    let mut join: fn(Holds, Holds) -> Holds = Holds::min;
    let mut parts = nodes.splitn(2, |node| node.word() == Some("not"));
    for node in parts.next().unwrap_or_default() {
        match node.word() {
            Some("or") => join = Holds::max,
            Some("and" | "only") => {}
            _ => widths = widths.merge(&term(node), join),
        }
    }
    match parts.next() {
        // A second `not` needs parentheses. Without them the query is invalid, and never holds.
        Some(rest) if rest.iter().any(|node| node.word() == Some("not")) => Widths::constant(Holds::No),
        Some(rest) => widths.and(&condition(rest).not()),
        None => widths,
    }
}

fn term(node: &Node) -> Widths {
    match &node.kind {
        Kind::Word(medium) if medium == "print" || medium == "speech" => Widths::constant(Holds::No),
        // `screen`, `all`, or the name of a container.
        Kind::Word(_) => Widths::constant(Holds::Yes),
        Kind::Call(name, inner) if name.is_empty() => match inner.first() {
            Some(first) if first.word() == Some("not") || first.text.starts_with('(') => condition(inner),
            _ => feature(inner).unwrap_or(Widths::constant(Holds::Unknown)),
        },
        _ => Widths::constant(Holds::Unknown),
    }
}

/// `min-width: 40em`, `width < 600px` or `400px <= width <= 700px`. `None` for any other feature.
fn feature(nodes: &[Node]) -> Option<Widths> {
    let at = nodes.iter().position(|node| node.word().is_some())?;
    let name = nodes[at].word()?;
    let (colon, name) = match name.split_at_checked(4) {
        Some(("min-", name)) => (">=", name),
        Some(("max-", name)) => ("<=", name),
        _ => ("=", name),
    };
    if !matches!(name, "width" | "device-width" | "inline-size") {
        return None;
    }
    let spell = |marks: &[Node]| marks.iter().map(|mark| mark.text).collect::<String>();
    let mut widths = Widths::constant(Holds::Yes);
    if let Some((bound, marks)) = nodes[..at].split_first() {
        let mirrored = spell(marks).replace('<', "greater").replace('>', "<").replace("greater", ">");
        widths = comparison(&mirrored, bound.pixels()?)?;
    }
    if let Some((bound, marks)) = nodes[at + 1..].split_last() {
        widths = widths.and(&comparison(&spell(marks).replace(':', colon), bound.pixels()?)?);
    }
    Some(widths)
}

/// The whole widths that stand in this relation to `bound`.
fn comparison(operator: &str, bound: f64) -> Option<Widths> {
    let (at_least, above) = (|bound: f64| Widths::from(bound.ceil()), |bound: f64| Widths::from(bound.floor() + 1.0));
    Some(match operator {
        ">=" => at_least(bound - TOLERANCE),
        ">" => above(bound),
        "<" => at_least(bound).not(),
        "<=" => above(bound + TOLERANCE).not(),
        "=" => at_least(bound - TOLERANCE).and(&above(bound + TOLERANCE).not()),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_switch_where_a_browser_does() {
        for (query, expected) in [
            ("", &[][..]),
            ("(min-width: 768px)", &[768]),
            ("(max-width: 767px)", &[768]),
            ("(max-width:767.98px)", &[768]),
            ("(max-width:767.99px)", &[769]),
            ("(min-width:768.01px)", &[768]),
            ("(min-width: 767.5px)", &[768]),
            ("ONLY SCREEN AND (MIN-WIDTH: 48EM)", &[768]),
            ("(width >= 40rem)", &[640]),
            ("(width > 640px)", &[641]),
            ("(640px > width)", &[640]),
            ("(400px < width <= 700px)", &[401, 701]),
            ("(700px >= width >= 400px)", &[400, 701]),
            ("(width: 1024px)", &[1024, 1025]),
            ("(width = 1024px)", &[1024, 1025]),
            ("not all and (min-width: 640px)", &[640]),
            ("screen and (not (width < 500px))", &[500]),
            ("(max-width: 400px), (min-width: 900px)", &[401, 900]),
            ("(min-width: 400px), (min-width: 900px)", &[400]),
            ("((min-width: 400px) and (max-width: 500px)) or (width > 900px)", &[400, 501, 901]),
            ("(min-width: 800px) or (hover)", &[800]),
            ("(min-width: 800px) and (prefers-reduced-motion: reduce)", &[800]),
            ("(max-width: calc(2 * 24em - 1px))", &[768]),
            ("(min-device-width: 600pt)", &[800]),
            ("card (inline-size > 30em)", &[481]),
            ("print and (min-width: 800px)", &[]),
            ("(min-width: 900px) and (max-width: 400px)", &[]),
            ("(min-height: 600px)", &[]),
            ("(min-width: 0) and (max-width: 99999px)", &[]),
            ("(min-width: calc(0px / 0))", &[]),
            ("(min-width: )", &[]),
            ("not not not (min-width: 5px)", &[]),
        ] {
            assert_eq!(Widths::parse(query).breakpoints().collect::<Vec<_>>(), expected, "{query}");
        }
    }

    #[test]
    fn a_list_of_ranges_holds_exactly_within_them() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let ranges: Vec<_> = (0..random.usize(1..5)).map(|_| random.u32(2..60)..random.u32(2..60)).collect();
            let queries = ranges.iter().map(|range| format!("({}px <= width < {}px)", range.start, range.end));
            let widths = Widths::parse(&queries.collect::<Vec<_>>().join(","));
            for width in 1..64 {
                let is_within = ranges.iter().any(|range| range.contains(&width));
                assert_eq!(widths.at(width) == Holds::Yes, is_within, "{width} in {ranges:?}");
            }
        }
    }
}
