//! Says where a view's things belong, as distances from each to the one before it in the candidate's own tree.
//!
//! One wrong length is then one wrong link, whatever it pushes. A link across content that differs is never wrong, so no
//! edit gains by standing in for that content.

use fidelis_core::difference::Evidence;
use fidelis_core::difference::arrangement::Direction;
use fidelis_core::difference::content::{self, ContentDifference};
use fidelis_core::difference::placement::{ACROSS, DOWN, extent};
use fidelis_core::difference::units::{self, Unit};
use fidelis_core::layout::Tree;
use fidelis_core::result::Rect;
use fidelis_core::scene::{Item, ItemKind};
use serde::Serialize;

use super::solver::Equation;

/// The most units of a view that get links, from a little above the first wrong one.
const MAX_UNITS: usize = 700;
/// Where the baseline lies in a word's box.
const BASELINE: f32 = 0.8;
/// The error that a browser's rounding explains: anywhere, and at the side of a word.
const SLACK: (f32, f32) = (0.4, 1.0);
/// How much a link across content that differs may change.
const CONTENT_SLACK: f32 = 16.0;
/// The weight of a word or an icon. A gap in the place of more content costs as much more.
const SMALL_CONTENT: f32 = 30.0;
/// The logarithm of the change in proportions that rounding explains in an icon.
const MAX_STRETCH: f32 = 0.08;
/// A box is taken to be as wide as its content if that ends within so many pixels of it.
const SNUG: i32 = 40;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub(super) struct Point {
    /// Without one it lies in the page's own box.
    pub element: Option<usize>,
    /// A place from the element's corner, if the word there is meant.
    word: Option<(f32, f32)>,
    /// How far through that box it lies.
    fraction: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LinkKind {
    Length,
    /// Its error follows from other things. No length is solved for it, and none may make it wrong.
    Dependent,
    /// Within things that are arranged otherwise, and so may have other widths. Only written lengths are solved for it.
    Nested,
    /// Within a text that breaks otherwise, whose widest line needs this width.
    Rewrapped(f32),
    /// Between things that lie in another direction from each other.
    Rearranged,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Link {
    pub axis: usize,
    pub points: [Point; 2],
    /// Whether a short page ends with its content, and not with the viewport.
    is_unfilled: bool,
    #[serde(skip)]
    pub kind: LinkKind,
    /// Candidate minus reference, in pixels, and how much of that is no error.
    #[serde(skip)]
    pub error: f32,
    #[serde(skip)]
    pub slack: f32,
    #[serde(skip)]
    pub weight: f32,
    /// The link that leads to its first point. Along those, errors add up to that of its second point's place.
    #[serde(skip)]
    pub parent: Option<usize>,
}

impl Link {
    pub(super) fn loss(&self) -> f32 {
        self.equation().loss(0.0)
    }

    pub(super) fn is_wrong(&self) -> bool {
        self.weight > 0.0 && self.error.abs() > self.slack + 0.1
    }

    pub(super) fn equation(&self) -> Equation {
        Equation::new(self.error, self.slack, self.weight)
    }
}

/// An edge of something.
#[derive(Clone, Copy, Default)]
struct Edge {
    point: Point,
    /// Its coordinate in the reference, and how much greater that is in the candidate.
    at: i32,
    offset: i32,
    slack: f32,
    weight: f32,
    /// The box of its unit, on each side.
    rects: [Rect; 2],
    link: Option<usize>,
}

/// A unit, or an element with the units in it.
#[derive(Default)]
struct Node<'a> {
    /// Its own box.
    unit: Option<&'a Unit>,
    children: Vec<Node<'a>>,
    rects: [Rect; 2],
    /// Whether nothing is measured from it: it is out of the flow, or its edges are in doubt.
    is_floating: bool,
    /// Whether the places of its children across the page depend on content that differs.
    is_unsettled: bool,
    /// Its place in the document.
    order: (usize, i32, i32),
}

/// `changed` is the content that differs.
pub(super) fn find(
    evidence: &Evidence,
    changed: Vec<ContentDifference>,
    extra_scroll: i32,
    viewport_height: u32,
) -> Vec<Link> {
    let Some(tree) = evidence.tree.filter(|tree| !tree.layout.elements.is_empty()) else { return Vec::new() };
    let units = units::find(evidence);
    let first = units
        .iter()
        .position(|unit| unit.is_wrong)
        .unwrap_or(0)
        .saturating_sub(MAX_UNITS / 10)
        .min(units.len().saturating_sub(MAX_UNITS));
    let mut by_element = vec![Vec::new(); tree.layout.elements.len()];
    for unit in units.iter().skip(first).take(MAX_UNITS) {
        unit.element.inspect(|&element| by_element[element].push(unit));
    }

    let mut linker = Linker { evidence, tree, changed, links: Vec::new(), is_in_rearranged: false };
    let (root, views) = (linker.node(0, &by_element), evidence.pictures.map(|picture| picture.rect()));
    let page = |fraction: f32, at: i32, offset: i32| Edge {
        point: Point { fraction, ..Point::default() },
        at,
        offset,
        weight: 1.0,
        rects: views,
        ..Edge::default()
    };
    linker.place(&root, ACROSS, page(0.0, 0, 0));
    let [_, last] = linker.place(&root, DOWN, page(0.0, 0, 0));
    linker.link(ACROSS, page(0.0, 0, 0), page(1.0, views[0].right(), extra_scroll), LinkKind::Dependent);
    let [is_short, is_own_short] = views.map(|view| view.height <= viewport_height);
    let own_bottom =
        if is_own_short && !is_short { tree.rect(0).bottom().min(views[1].bottom()) } else { views[1].bottom() };
    let bottom = page(1.0, views[0].bottom(), own_bottom - views[0].bottom());
    let (count, from) = (linker.links.len(), if is_short { page(0.0, 0, 0) } else { last });
    linker.link(DOWN, from, bottom, if is_short { LinkKind::Dependent } else { LinkKind::Length });
    linker.links[count..].iter_mut().for_each(|link| link.is_unfilled = !is_short);
    linker.links
}

fn lie_otherwise(first: &Node, second: &Node) -> bool {
    let [expected, actual] = [0, 1].map(|side| Direction::between(first.rects[side], second.rects[side]));
    expected.zip(actual).is_some_and(|(expected, actual)| expected != actual)
}

/// The content that differs and takes room. A line that one side lacks is mostly a border.
pub(super) fn changed_content(evidence: &Evidence) -> Vec<ContentDifference> {
    let takes_room = |side: usize, index: usize| !matches!(evidence.all.scene(side).items[index].kind, ItemKind::Line);
    let mut changed = content::compare(evidence, |_, _| false);
    changed.retain(|it| (0..2).any(|side| it.items[side].iter().any(|&index| takes_room(side, index))));
    changed
}

struct Linker<'a> {
    evidence: &'a Evidence<'a>,
    tree: &'a Tree<'a>,
    changed: Vec<ContentDifference>,
    links: Vec<Link>,
    /// Set within a container whose children are arranged otherwise, and so have other widths.
    is_in_rearranged: bool,
}

impl<'a> Linker<'a> {
    fn items(&self, pair: [usize; 2]) -> [&'a Item; 2] {
        self.evidence.all.items(pair)
    }

    fn node(&self, element: usize, by_element: &[Vec<&'a Unit>]) -> Node<'a> {
        let (own, units) = (self.tree.element(element), &by_element[element]);
        let is_own_box = |unit: &&Unit| {
            self.items(unit.pairs[0])[1].paint().is_some() && unit.rects[1].overlap(own.bounds.rect()) > 0.8
        };
        let unit = units.iter().copied().find(is_own_box);
        let leaf = |unit: &'a Unit| {
            let Rect { x, y, .. } = self.items(unit.pairs[0])[1].rect;
            // It stands before the first child that starts after it.
            let is_after = |&child: &usize| {
                self.tree.rect(child).y >= unit.rects[1].bottom() - 2
                    || self.tree.rect(child).x > x && self.tree.rect(child).bottom() > y
            };
            let next = self.tree.children(element).find(is_after).unwrap_or(self.tree.subtree(element).end);
            Node {
                unit: Some(unit),
                rects: unit.rects,
                is_floating: self.is_doubtful(unit),
                order: (2 * next - 1, y / 8, x),
                ..Node::default()
            }
        };
        let leaves =
            units.iter().filter(|other| !unit.is_some_and(|unit| std::ptr::eq(unit, **other))).map(|unit| leaf(unit));
        let inner = self
            .tree
            .children(element)
            .map(|child| self.node(child, by_element))
            .filter(|node| !node.rects[0].is_empty());
        let mut children = Vec::from_iter(leaves.chain(inner));
        children.sort_by_key(|child| child.order);
        let rects =
            unit.map_or([0, 1].map(|side| children.iter().map(|child| child.rects[side]).collect()), |unit| unit.rects);
        let is_floating = matches!(own.style("position"), "absolute" | "fixed")
            || unit.is_none() && children.iter().all(|child| child.is_floating);
        let is_row = own.style("display").ends_with("flex") && own.style("flex-direction").starts_with("row");
        let is_spread = is_row && !matches!(own.style("justify-content"), "normal" | "start" | "flex-start");
        let holds =
            |it: &ContentDifference| it.items.iter().any(Vec::is_empty) && own.bounds.rect().has(it.rects[1].center());
        Node {
            unit,
            children,
            rects,
            is_floating,
            is_unsettled: is_spread && self.changed.iter().any(holds),
            order: (2 * element, 0, 0),
        }
    }

    /// Another drawing of an icon has other edges.
    fn is_doubtful(&self, unit: &Unit) -> bool {
        let [reference, candidate] = self.items(unit.pairs[0]);
        let element = self.tree.element(candidate.element.unwrap_or(0));
        let is_drawing = element.is_picture() || !element.lines.is_empty();
        let is_resized = !element.lines.is_empty() && reference.growth(candidate).iter().sum::<f32>().abs() > 0.5;
        // A drawing grows in both directions or in none.
        let [wider, taller] = reference.growth(candidate);
        let is_stretched = element.tag == "svg" && (wider - taller).abs() > MAX_STRETCH;
        match candidate.kind {
            ItemKind::Icon => {
                reference.look_gap(candidate) > if is_drawing { 0.12 } else { 0.2 } || is_resized || is_stretched
            }
            ItemKind::Line => is_stretched,
            _ => false,
        }
    }

    /// Links a node to an edge before it, and all within it. Gives its first edge and its farthest.
    fn place(&mut self, node: &Node, axis: usize, from: Edge) -> [Edge; 2] {
        self.place_as(node, axis, from, LinkKind::Length)
    }

    fn place_as(&mut self, node: &Node, axis: usize, from: Edge, mut kind: LinkKind) -> [Edge; 2] {
        let own = node.unit.map(|unit| {
            let [start, end] = self.edges(unit, axis);
            (unit, self.link(axis, from, start, std::mem::replace(&mut kind, LinkKind::Length)), end)
        });
        let (mut placed, mut last) = (Vec::<[Edge; 2]>::new(), None::<(&Node, Edge)>);
        let in_flow = Vec::from_iter(node.children.iter().filter(|child| !child.is_floating));
        let was_in_rearranged = self.is_in_rearranged;
        self.is_in_rearranged |= axis == ACROSS && in_flow.windows(2).any(|two| lie_otherwise(two[0], two[1]));
        for child in &node.children {
            let start = extent(child.rects[0], axis)[0];
            let before = placed.iter().map(|[_, end]| *end).filter(|end| end.at <= start + 2).max_by_key(|end| end.at);
            let direction = last.and_then(|(last, _)| Direction::between(last.rects[0], child.rects[0]));
            let is_next = last.is_some_and(|(last, _)| extent(last.rects[0], axis)[1] <= start + 2);
            let is_in_line = last.is_some_and(|(last, _)| (extent(last.rects[0], axis)[0] - start).abs() <= SNUG);
            let aligned = placed.iter().rev().map(|[first, _]| *first).min_by_key(|first| (first.at - start).abs());
            let outer = own.map(|(_, start, _)| start);
            let from = match () {
                () if child.is_floating => outer.or(aligned),
                () if is_next || axis == DOWN && !is_in_line && direction != Some(Direction::Right) => {
                    before.or(aligned).or(outer)
                }
                () if axis == DOWN => last.map(|(_, first)| first).or(outer),
                () => aligned.or(outer),
            }
            .unwrap_or(from);
            let own_kind = match last {
                Some((last, _)) if !child.is_floating && lie_otherwise(last, child) => LinkKind::Rearranged,
                Some(_) if node.is_unsettled && axis == ACROSS => LinkKind::Dependent,
                _ => kind,
            };
            let edges = self.place_as(child, axis, from, own_kind);
            if !child.is_floating && edges[0].weight > 0.0 {
                (last, kind) = (Some((child, edges[0])), LinkKind::Length);
                placed.push(edges);
            }
        }
        self.is_in_rearranged = was_in_rearranged;
        let farthest = placed.iter().map(|[_, end]| *end).max_by_key(|end| end.at);
        let Some((unit, start, end)) = own else {
            return [placed.first().map_or(from, |[first, _]| *first), farthest.unwrap_or(from)];
        };
        if unit.is_text {
            return [start, self.link_text(unit, axis, start, end)];
        }
        let inner = farthest.filter(|inner| axis == DOWN || end.at - inner.at <= SNUG && self.is_snug(unit, node));
        [start, self.link(axis, inner.unwrap_or(start), end, LinkKind::Length)]
    }

    /// Whether a box gets its width from its content.
    fn is_snug(&self, unit: &Unit, node: &Node) -> bool {
        let content: Rect = node.children.iter().map(|child| child.rects[1]).collect();
        unit.rects[1].right() - content.right() <= SNUG
    }

    /// The start and the end of a unit. For a text down the page, those are its first and last baselines.
    fn edges(&self, unit: &Unit, axis: usize) -> [Edge; 2] {
        let edge = |end: usize| {
            let [reference, candidate] = self.items(unit.pairs[end * (unit.pairs.len() - 1)]);
            let bounds = self.tree.rect(candidate.element.unwrap_or(0));
            let base = Edge { slack: SLACK.0, weight: 1.0, rects: unit.rects, ..Edge::default() };
            let [at, own] = [reference, candidate].map(|item| extent(item.rect, axis)[end]);
            if !unit.is_text {
                let [from, to] = extent(bounds, axis);
                let edges = [(from, 0.0), (to, 1.0), (from.midpoint(to), 0.5)];
                let (edge, fraction) = edges.into_iter().min_by_key(|(edge, _)| (edge - own).abs()).unwrap_or_default();
                let growth = (unit.edges[axis][1] - unit.edges[axis][0]).abs();
                let (doubt, weight) = match candidate.kind {
                    _ if self.is_doubtful(unit) => (2.0 + growth as f32, 0.2),
                    ItemKind::Icon => (0.0, 0.8),
                    // Boxes of one colour that touch are seen as one, and a line is cut wherever something lies on it.
                    ItemKind::Line
                        if growth > SNUG && candidate.rect.width.max(candidate.rect.height) as i32 > 2 * SNUG =>
                    {
                        (0.0, 0.0)
                    }
                    _ => (0.0, if (edge - own).abs() > 8 { 0.0 } else { 0.8 }),
                };
                let point = Point { element: candidate.element, word: None, fraction };
                // A border is as long as all that its element holds.
                let is_border = axis == ACROSS && matches!(candidate.kind, ItemKind::Line);
                let rects = unit
                    .rects
                    .map(|rect| rect.grown(0, if is_border { bounds.height.min(SNUG as u32) as i32 } else { 0 }));
                return Edge { point, at, offset: own - at, slack: SLACK.0 + doubt, weight, rects, ..base };
            }
            let (x, y) = candidate.rect.center();
            let point = |fraction| Point {
                element: candidate.element,
                word: Some(((x - bounds.x) as f32, (y - bounds.y) as f32)),
                fraction,
            };
            let is_alike = reference.is_drawn_like(candidate);
            if axis == DOWN {
                return Edge {
                    point: point(BASELINE),
                    at: reference.baseline(),
                    offset: unit.edges[DOWN][end],
                    ..base
                };
            }
            // A text of another width is out of place by that much, unless it is anchored at its left.
            let is_anchored =
                matches!(self.tree.element(candidate.element.unwrap_or(0)).style("text-align"), "start" | "left");
            let widening = (unit.edges[ACROSS][1] - unit.edges[ACROSS][0]).abs() as f32;
            let doubt = if is_anchored || end == 1 || !self.is_one_line(unit) { 0.0 } else { widening / 2.0 };
            Edge {
                point: point(end as f32),
                at,
                offset: own - at,
                slack: if is_alike { SLACK.0 } else { SLACK.1 + doubt },
                ..base
            }
        };
        [edge(0), edge(1)]
    }

    fn is_one_line(&self, unit: &Unit) -> bool {
        let [first, last] = [0, unit.pairs.len() - 1].map(|at| self.items(unit.pairs[at]));
        (0..2).all(|side| first[side].is_level_with(last[side]))
    }

    /// Links a text's end to its start, and gives the edge that follows it.
    fn link_text(&mut self, unit: &Unit, axis: usize, start: Edge, end: Edge) -> Edge {
        let breaks = |side: usize| unit.pairs.windows(2).map(move |two| [two[0], two[1]]).map(move |two| (side, two));
        let is_break = |(side, [last, next]): (usize, [[usize; 2]; 2])| {
            !self.items(last)[side].is_level_with(self.items(next)[side])
        };
        let is_rewrapped = !breaks(0).map(is_break).eq(breaks(1).map(is_break));
        let is_same = (end.offset - start.offset).abs() <= 1;
        match axis {
            _ if is_rewrapped => self.link(axis, start, end, LinkKind::Rewrapped(unit.rects[0].width as f32)),
            DOWN if self.is_one_line(unit) => Edge { link: start.link, ..end },
            DOWN => self.link(axis, start, end, LinkKind::Length),
            // No length mends the width of words, but none may break their line either.
            _ if self.is_one_line(unit) => Edge { link: start.link.filter(|_| is_same), ..end },
            _ => {
                self.link(axis, start, Edge { slack: 3.0, ..end }, LinkKind::Dependent);
                Edge { at: unit.rects[0].right(), link: None, ..end }
            }
        }
    }

    /// Adds a link. Gives its second edge, which knows of the link if places add up along it.
    fn link(&mut self, axis: usize, from: Edge, to: Edge, mut kind: LinkKind) -> Edge {
        let (mut error, mut slack) = ((to.offset - from.offset) as f32, from.slack.max(to.slack).max(SLACK.0));
        let is_open = error != 0.0 && kind != LinkKind::Rearranged;
        let mut weight = if from.point.element.is_none() { to.weight } else { to.weight.min(from.weight) };
        if let Some(changed) = self.changed.iter().find(|it| is_open && explains(it, axis, from, to)) {
            // What is known is only that the content needs its room, and some space around it.
            (error, slack, kind) = (
                (error - growth(changed, axis) as f32).clamp(-CONTENT_SLACK, CONTENT_SLACK) / 2.0,
                CONTENT_SLACK,
                LinkKind::Dependent,
            );
            weight *= (changed.weight / SMALL_CONTENT).max(1.0);
        }
        let kind = if self.is_in_rearranged && kind == LinkKind::Length { LinkKind::Nested } else { kind };
        let (points, parent) = ([from.point, to.point], from.link);
        self.links.push(Link { axis, points, is_unfilled: false, kind, error, slack, weight, parent });
        Edge { link: (kind == LinkKind::Length && weight > 0.0).then(|| self.links.len() - 1), ..to }
    }
}

/// How much more room the candidate's content takes than the reference's.
fn growth(changed: &ContentDifference, axis: usize) -> i32 {
    let room = |side: usize| if changed.items[side].is_empty() { [0; 2] } else { extent(changed.rects[side], axis) };
    let [expected, actual] = [0, 1].map(|side| room(side)[1] - room(side)[0]);
    actual - expected
}

/// Whether content that differs may be why two edges are too far apart, or too near.
fn explains(changed: &ContentDifference, axis: usize, from: Edge, to: Edge) -> bool {
    let error = to.offset - from.offset;
    let growth = growth(changed, axis);
    let lies_there = |side: usize| {
        let (rect, [first, second]) = (changed.rects[side], [from, to].map(|edge| edge.at + edge.offset * side as i32));
        let ([start, end], [near, far]) = (extent(rect, axis), extent(rect, 1 - axis));
        let [left, right] = extent(
            if axis == DOWN { from.rects[side].union(to.rects[side]).grown(2 * SNUG, 0) } else { to.rects[side] },
            1 - axis,
        );
        let is_abreast = near < right && left < far;
        // A baseline lies within its row, and what is in that row takes no room above or below it.
        let is_baseline = |edge: Edge| axis == DOWN && edge.point.word.is_some();
        let (first, second) = (
            if is_baseline(from) { from.rects[side].bottom() } else { first },
            if is_baseline(to) { to.rects[side].y } else { second },
        );
        let is_between = first.min(second) - 2 <= start && end <= first.max(second) + 2;
        // A line that is centred or ends at the right moves with all that it holds.
        let is_beside = |edge: Edge| {
            axis == ACROSS
                && !edge.rects[side].contains(rect)
                && edge.rects[side].grown(SNUG / 2, 0).overlaps(rect)
                && error.abs() <= growth.abs() + SNUG / 2
        };
        let is_in_text =
            to.point.word.is_some() && from.rects == to.rects && to.rects[side].grown(SNUG / 2, 0).overlaps(rect);
        is_abreast
            && is_between
            && growth.abs() > 3
            && (growth * error > 0 || axis == ACROSS)
            && error.abs() <= 4 * growth.abs() + 2 * SNUG
            || growth != 0 && (is_beside(from) || is_beside(to))
            || is_in_text
    };
    (0..2).any(|side| !changed.items[side].is_empty() && lies_there(side))
}
