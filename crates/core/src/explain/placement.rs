//! Findings for arrangements, line breaks, sizes and gaps. What another finding explains is charged to that one.

use super::content::Changed;
use super::explainer::{Explainer, properties};
use super::styles::{Restyled, grouped};
use super::wording;
use crate::css::px;
use crate::difference::arrangement::{self, Direction, Rearranged};
use crate::difference::placement::{self, ACROSS, DOWN, Fault, FaultKind, extent};
use crate::difference::units::{self, Unit};
use crate::difference::{Evidence, Mismatch};
use crate::result::{Finding, FindingKind, Property, Rect, Stage};

/// What the things in a wrong arrangement cost, as a part of their weight.
const REARRANGED: f32 = 0.2;

/// The faults of one unit that nothing else explains.
struct Own<'a> {
    unit: Option<&'a Unit>,
    /// Across and down.
    offset: [i32; 2],
    growth: [i32; 2],
    /// For the larger offset, the unit before it and whether that is the box around it.
    neighbor: Option<(&'a Unit, bool)>,
    push: i32,
    cost: f32,
}

pub(super) fn tell(explainer: &mut Explainer, restyled: &[Option<Restyled>], changed: &[Changed]) {
    let rearranged = tell_arrangements(explainer);
    let units = units::find(&explainer.evidence);
    let mut faults = placement::trace(&explainer.evidence, &units);
    explainer.covered.extend(
        units.iter().filter(|unit| unit.edges != [[0; 2]; 2]).flat_map(|unit| outline(&explainer.evidence, unit)),
    );
    faults.retain(|fault| {
        let in_arrangement = || {
            let elements = [fault.unit, fault.neighbor].into_iter().flatten().filter_map(|unit| units[unit].element);
            elements
                .into_iter()
                .find_map(|element| rearranged.iter().find(|(inside, _)| inside.contains(&element)))
                .map(|(_, finding)| *finding)
        };
        let cause =
            by_content(fault, &units, changed).or_else(in_arrangement).or_else(|| by_style(fault, &units, restyled));
        cause.inspect(|&cause| charge(explainer, cause, fault)).is_none()
    });
    let of_unit = grouped(faults, |fault| fault.unit).into_iter().map(|faults| own(&faults, &units));
    let role = |unit: &Unit| {
        explainer
            .evidence
            .tree
            .zip(unit.element)
            .map(|(tree, index)| (&tree.element(index).tag, &tree.element(index).classes))
    };
    let groups = grouped(of_unit, |own| (own.offset, own.growth, own.unit.map(|unit| (unit.is_text, role(unit)))));
    for group in groups {
        if let Some(mut finding) = placement_finding(explainer, &group[0]) {
            finding.message += &wording::and_others(group.len());
            explainer.add(finding, group.iter().map(|own| own.cost).sum());
        }
    }
}

fn charge(explainer: &mut Explainer, finding: usize, fault: &Fault) {
    let finding = &mut explainer.findings[finding];
    finding.share += f64::from(fault.cost);
    if fault.axis == DOWN && fault.is_onward && finding.stage == Some(Stage::Content) && !finding.onward {
        (finding.onward, finding.dy) = (true, Some(fault.amount));
        finding.message += &format!("; all below it is {}", wording::offset((0, fault.amount)));
    }
}

/// Gives the elements within each, and its finding.
fn tell_arrangements(explainer: &mut Explainer) -> Vec<(std::ops::Range<usize>, usize)> {
    let Some(tree) = explainer.evidence.tree else { return Vec::new() };
    let key = |it: &Rearranged| {
        (
            &tree.element(it.element).classes,
            [0, 1].map(|side| (it.columns(side), it.direction(side).map(|way| way as u8))),
        )
    };
    let mut told = Vec::new();
    for group in grouped(arrangement::compare(&explainer.evidence), key) {
        let first = &group[0];
        let [expected, actual] = [0, 1].map(|side| first.columns(side));
        let [before, after] = [first.first - 1, first.first].map(|at| tree.name(first.children[at].0));
        let message = match first.direction(0) {
            Some(Direction::Right | Direction::Below) if expected != actual => {
                let in_row = |count: usize| {
                    if count == 1 { "one below the other".into() } else { format!("{count} in a row") }
                };
                format!("{} has its items {}, expected {}", tree.name(first.element), in_row(actual), in_row(expected))
            }
            Some(Direction::Right) => format!("{after} belongs to the right of {before}"),
            Some(Direction::Left) => format!("{after} belongs to the left of {before}"),
            Some(Direction::Above) => format!("{after} belongs above {before}"),
            _ => format!("{after} belongs below {before}"),
        };
        let finding = Finding {
            expected: Some(format!("{expected} in a row")),
            actual: Some(format!("{actual} in a row")),
            group: Some("things are arranged otherwise".into()),
            message: message + &wording::and_others(group.len()),
            ..explainer.about(
                Stage::Arrangement,
                FindingKind::Moved,
                Some(first.element),
                [0, 1].map(|side| first.rect(side)),
            )
        };
        let finding = explainer.add(finding, group.iter().map(|it| REARRANGED * it.weight).sum());
        told.extend(group.iter().map(|it| (tree.subtree(it.element), finding)));
    }
    told
}

fn unit_name(explainer: &Explainer, unit: &Unit) -> String {
    explainer.name(unit.element, &Vec::from_iter(unit.pairs.iter().map(|pair| pair[1])))
}

fn placement_finding(explainer: &Explainer, own: &Own) -> Option<Finding> {
    let Some(unit) = own.unit else { return Some(height_finding(explainer, own)) };
    let (name, [dx, dy]) = (unit_name(explainer, unit), own.offset);
    let noun = explainer.noun(explainer.item(0, unit.pairs[0][0]));
    let things = if unit.is_text { "text is".into() } else { format!("{noun}s are") };
    let about =
        |kind| Finding { onward: own.push != 0, ..explainer.about(Stage::Spacing, kind, unit.element, unit.rects) };
    let pushed =
        if own.push == 0 { String::new() } else { format!("; all below it is {}", wording::offset((0, own.push))) };
    if unit.is_text
        && let Some(other_break) = other_break(explainer, unit)
    {
        return Some(Finding {
            group: Some("lines break otherwise".into()),
            message: format!("{name} {other_break}"),
            ..about(FindingKind::Text)
        });
    }
    if !unit.is_text && own.growth != [0; 2] {
        let [expected, actual] = unit.rects.map(|rect| format!("{}x{}", rect.width, rect.height));
        let [dw, dh] = unit.edges.map(|[start, end]| end - start);
        let told = [0, 1].map(|axis| if own.growth[axis] == 0 { 0 } else { [dw, dh][axis] });
        let and_moved =
            if own.offset == [0; 2] { String::new() } else { format!(", and {}", wording::offset((dx, dy))) };
        let message = format!(
            "{name} is {}{and_moved}: {actual}, expected {expected}{pushed}",
            wording::growth((told[0], told[1]))
        );
        let (group, dy) = (Some(format!("{things} of another size")), Some(own.push).filter(|push| *push != 0));
        let finding = about(FindingKind::Resized);
        let guess = |(name, growth): (&'static str, i32)| {
            let (tree, element) = explainer.evidence.tree.zip(unit.element).filter(|_| growth != 0)?;
            let actual = tree.element(element).length(name);
            Some(Mismatch { name, expected: px(actual - growth as f32), actual: px(actual) })
        };
        let guesses = Vec::from_iter([("width", told[0]), ("height", told[1])].into_iter().filter_map(guess));
        return Some(Finding {
            properties: properties(&finding, &guesses),
            dw: Some(dw),
            dh: Some(dh),
            dy,
            expected: Some(expected),
            actual: Some(actual),
            group,
            message,
            ..finding
        });
    }
    let (offset, error) = (wording::offset((dx, dy)), if dx.abs() > dy.abs() { dx } else { dy });
    let message = match own.neighbor {
        _ if own.offset == [0; 2] => return None,
        Some((outer, true)) if unit.element.is_some() && outer.element == unit.element => {
            format!("the {noun} in {name} is {offset}")
        }
        Some((outer, true)) => format!("{name} is {offset} in {}", unit_name(explainer, outer)),
        Some((before, false)) if own.push != 0 || dy == 0 => {
            let (side, onward) = if dy == 0 { ("across", "") } else { ("down", ", which moves all below it") };
            format!("the gap {side} from {} to {name} is {}{onward}", unit_name(explainer, before), wording::gap(error))
        }
        None if own.push != 0 => format!("everything from {name} down is {offset}"),
        // It only fails to follow a neighbour that is out of place.
        _ if unit.edges[DOWN][0].abs() <= explainer.evidence.settings.shift as i32 && dx == 0 => return None,
        _ => format!("{name} is {offset}"),
    };
    let [before, after] = if dy == 0 { ["left", "right"] } else { ["top", "bottom"] };
    let neighbor = own
        .neighbor
        .map(|(other, is_outer)| other_spaces(explainer, other, if is_outer { before } else { after }, is_outer));
    Some(Finding {
        properties: [other_spaces(explainer, unit, before, false), neighbor.unwrap_or_default()].concat(),
        dx: Some(dx),
        dy: Some(dy),
        group: Some(format!("{things} out of place")),
        message,
        ..about(FindingKind::Moved)
    })
}

/// The margin and padding, outside or inside one side of a unit's element that its partner in a page has otherwise.
fn other_spaces(explainer: &Explainer, unit: &Unit, side: &str, is_inside: bool) -> Vec<Property> {
    let Evidence { tree: Some(tree), reference_layout: Some(reference), all, .. } = explainer.evidence else {
        return Vec::new();
    };
    let [Some(partner), Some(own)] = all.items(unit.pairs[0]).map(|item| item.element) else { return Vec::new() };
    let property = |name: String| {
        let [expected, actual] =
            [&reference.elements[partner], tree.element(own)].map(|element| element.style(&name).to_owned());
        (expected != actual).then(|| Property {
            name,
            selector: tree.element(own).selector.clone(),
            expected,
            actual,
            ..Property::default()
        })
    };
    ["margin", "padding"]
        .into_iter()
        .filter(|family| unit.is_text || is_inside == (*family == "padding"))
        .filter_map(|family| property(format!("{family}-{side}")))
        .collect()
}

fn height_finding(explainer: &Explainer, own: &Own) -> Finding {
    let rects = [0, 1].map(|side| {
        let view = explainer.evidence.all.scene(side).rect;
        let top = own.neighbor.map_or(0, |(last, _)| last.rects[side].bottom());
        Rect::between(0, top.min(view.bottom() - 1), view.right(), view.bottom())
    });
    let [expected, actual] = rects.map(Rect::bottom);
    let because = own.neighbor.map(|(last, _)| {
        format!(": the space below {} is {}", unit_name(explainer, last), wording::gap(own.growth[DOWN]))
    });
    Finding {
        dh: Some(actual - expected),
        group: Some("pages are of another size".into()),
        message: format!("the page is {actual}px tall, expected {expected}px{}", because.unwrap_or_default()),
        ..explainer.about(Stage::Spacing, FindingKind::Resized, None, rects)
    }
}

/// Says where a text's lines first break otherwise.
fn other_break(explainer: &Explainer, unit: &Unit) -> Option<String> {
    let words = || unit.pairs.windows(2).map(|two| (two[0], two[1]));
    let breaks = |side: usize, (last, next): ([usize; 2], [usize; 2])| {
        !explainer.item(side, last[side]).is_level_with(explainer.item(side, next[side]))
    };
    let at = words().position(|two| breaks(0, two) != breaks(1, two))?;
    let line = 1 + words().take(at).filter(|two| breaks(1, *two)).count();
    let last_word = |side: usize| {
        let pair =
            words().skip(at).find(|two| breaks(side, *two)).map_or(unit.pairs[unit.pairs.len() - 1], |two| two.0);
        explainer.text(1, &[pair[1]])
    };
    Some(match [0, 1].map(last_word) {
        [expected, actual] if !actual.is_empty() => {
            format!("breaks line {line} after \"{actual}\", expected after \"{expected}\"")
        }
        _ => format!("breaks line {line} after another word"),
    })
}

/// The places at which a displaced unit differs. What a box holds has its own.
fn outline(evidence: &Evidence, unit: &Unit) -> Vec<[Rect; 2]> {
    if evidence.all.items(unit.pairs[0])[0].paint().is_none()
        || unit.edges.as_flattened().iter().any(|edge| edge.abs() > 1)
    {
        return vec![unit.rects];
    }
    Vec::new()
}

fn own<'a>(faults: &[Fault], units: &'a [Unit]) -> Own<'a> {
    let amounts = |kind| {
        [ACROSS, DOWN]
            .map(|axis| faults.iter().filter(|it| (it.kind, it.axis) == (kind, axis)).map(|it| it.amount).sum())
    };
    let unit = faults[0].unit.map(|unit| &units[unit]);
    let widest =
        faults.iter().filter(|it| it.kind == FaultKind::Gap || unit.is_none()).max_by_key(|it| it.amount.abs());
    Own {
        unit,
        offset: amounts(FaultKind::Gap),
        growth: amounts(FaultKind::Size),
        neighbor: widest
            .and_then(|fault| fault.neighbor)
            .map(|other| (&units[other], unit.is_some_and(|unit| unit.container == Some(other)))),
        push: faults.iter().filter(|it| it.axis == DOWN && it.is_onward).map(|it| it.amount).sum(),
        cost: faults.iter().map(|it| it.cost).sum(),
    }
}

/// The finding for content that one side alone has in a fault's gap or unit.
fn by_content(fault: &Fault, units: &[Unit], changed: &[Changed]) -> Option<usize> {
    let (axis, unit) = (fault.axis, fault.unit.map(|unit| &units[unit]));
    let lies_there = |side: usize, rect: Rect| {
        let own = unit.map_or(Rect::between(0, i32::MAX - 1, i32::MAX, i32::MAX), |unit| unit.rects[side]);
        let neighbor = fault.neighbor.map(|other| units[other].rects[side]);
        let start = neighbor.map_or(0, |other| extent(other, axis)[usize::from(!other.contains(own))]);
        let [from, to] = match fault.kind {
            FaultKind::Gap => [start, extent(own, axis)[0]],
            FaultKind::Size if neighbor.is_some() => [start, extent(own, axis)[1]],
            FaultKind::Size => extent(own.grown(24, 24), axis),
        };
        let breadth = extent(if axis == DOWN { own.union(neighbor.unwrap_or(own)) } else { own }, 1 - axis);
        let ([first, last], [left, right]) = (extent(rect, axis), extent(rect, 1 - axis));
        let is_between =
            from <= first.midpoint(last) && first.midpoint(last) <= to && left < breadth[1] && breadth[0] < right;
        let is_in_text =
            unit.is_some_and(|unit| unit.is_text) && own.grown(own.height.min(24) as i32, 0).overlaps(rect);
        // A hairline or a speck takes too little room to explain a wide gap.
        (is_between && fault.amount.abs() <= 4 * (last - first) + 24 && last - first > 4)
            || is_in_text && (axis == ACROSS || fault.kind == FaultKind::Size)
    };
    let is_cause = |it: &&Changed| {
        let sign = i32::from(it.is_present[1]) - i32::from(it.is_present[0]);
        (sign * fault.amount >= 0 || axis == ACROSS)
            && (0..2).any(|side| it.is_present[side] && lies_there(side, it.rects[side]))
    };
    changed.iter().find(is_cause).map(|it| it.finding)
}

/// The finding for the type of a fault's texts, if that takes about as much other room.
fn by_style(fault: &Fault, units: &[Unit], restyled: &[Option<Restyled>]) -> Option<usize> {
    let style = |unit: &Unit| unit.pairs.iter().filter_map(|pair| restyled[pair[0]]).max_by_key(|style| style.reach);
    let unit = fault.unit?;
    // A box may be as wide as its label.
    let label =
        (unit + 1..units.len()).take(8).find(|&inner| units[inner].container == Some(unit) && units[inner].is_text);
    let growth = |unit: usize| units[unit].edges[ACROSS][1] - units[unit].edges[ACROSS][0];
    let own = style(&units[unit]);
    match (fault.kind, fault.axis) {
        (FaultKind::Size, _) if units[unit].is_text => own.filter(|style| style.reach > 0),
        (FaultKind::Size, ACROSS) => {
            label.filter(|&label| (growth(label) - fault.amount).abs() <= 3).and_then(|label| style(&units[label]))
        }
        (_, ACROSS) => own.filter(|style| style.is_resized && fault.amount.abs() <= growth(unit).abs() + 2),
        _ => {
            let styles = [own, fault.neighbor.and_then(|other| style(&units[other]))].into_iter().flatten();
            let reach: i32 = styles.clone().map(|style| style.reach).sum();
            styles.max_by_key(|style| style.reach).filter(|_| fault.amount.abs() <= reach)
        }
    }
    .map(|style| style.finding)
}
