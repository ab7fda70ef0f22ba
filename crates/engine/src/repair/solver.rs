//! Chooses a few moves that together bring a linear model's errors to zero. It knows nothing of pages.
//!
//! The loss grows ever more slowly with an error, so that making most errors vanish beats making all a little smaller.

/// The error, in pixels, whose loss is `ln 2`.
const SCALE: f32 = 1.5;
const SMOOTH_SCALE: f32 = 12.0;
/// How many of a move's steps are tried: those that would mend the equations that count most.
const MAX_STEPS: usize = 10;
/// How many moves that do harm alone are tried with a second move that undoes the harm.
const MAX_PAIRS: usize = 12;
/// The most that places add to a gain, so that no link is given up for them.
const MAX_PLACED: f32 = 4.0;
const MAX_ROUNDS: usize = 300;
/// A move that has been made is changed again if that gains this much.
const MIN_REFINEMENT: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
pub(super) struct Equation {
    pub error: f32,
    /// How much of the error costs nothing.
    pub slack: f32,
    pub weight: f32,
    scale: f32,
}

impl Equation {
    pub(super) fn new(error: f32, slack: f32, weight: f32) -> Self {
        Self { error, slack, weight, scale: SCALE }
    }

    /// With a loss that grows almost evenly, and so has few local minima. An outlier does not count.
    fn smoothed(self) -> Self {
        Self {
            weight: if self.error.abs() > 4.0 * SMOOTH_SCALE { 0.0 } else { self.weight * SMOOTH_SCALE / 4.0 },
            scale: SMOOTH_SCALE,
            ..self
        }
    }

    pub(super) fn loss(&self, change: f32) -> f32 {
        let excess = (self.error + change).abs() - self.slack;
        if excess <= 0.0 { 0.0 } else { self.weight * (excess / self.scale).ln_1p() }
    }
}

/// By how much some changes to equations lower their loss.
pub(super) fn gain(equations: &[Equation], changes: impl IntoIterator<Item = (usize, f32)>) -> f32 {
    let changed = changes.into_iter().filter(|(_, change)| *change != 0.0);
    changed.map(|(index, change)| equations[index].loss(0.0) - equations[index].loss(change)).sum()
}

/// One number that can be changed.
pub(super) struct Move<'a> {
    /// What it uses. No two moves with the same one are made.
    pub knobs: Vec<usize>,
    /// How each link and each place changes with it.
    pub links: Vec<(usize, f32)>,
    pub places: Vec<(usize, f32)>,
    /// The amounts near a wanted one that can be written, each with its price.
    pub amounts: Box<dyn Fn(f32) -> Vec<(f32, f32)> + 'a>,
}

/// Links must not get worse. Places only add to what a move gains.
#[derive(Clone)]
pub(super) struct System<'a> {
    pub links: Vec<Equation>,
    pub places: Vec<Equation>,
    pub moves: &'a [Move<'a>],
    /// The amount and the price of each move.
    made: Vec<(f32, f32)>,
    order: Vec<usize>,
}

/// A new amount for a move.
#[derive(Clone, Copy)]
struct Choice {
    index: usize,
    amount: f32,
    price: f32,
    /// Less the price.
    gain: f32,
}

impl<'a> System<'a> {
    pub(super) fn new(links: Vec<Equation>, places: Vec<Equation>, moves: &'a [Move<'a>]) -> Self {
        Self { links, places, moves, made: vec![(0.0, 0.0); moves.len()], order: Vec::new() }
    }

    /// The index and the amount of each move to make, in the order in which they were chosen.
    pub(super) fn solve(self) -> Vec<(usize, f32)> {
        let mut smooth =
            Self::new(self.links.iter().map(|link| link.smoothed()).collect(), self.places.clone(), self.moves);
        smooth.descend();
        let mut starts = [self.clone(), self];
        for &index in &smooth.order {
            let (amount, price) = smooth.made[index];
            starts[1].make(Choice { index, amount, price, gain: 0.0 });
        }
        starts[1].order = smooth.order;
        starts.iter_mut().for_each(Self::descend);
        let [sharp, smooth] = starts;
        let Self { order, made, .. } = if smooth.total() < sharp.total() { smooth } else { sharp };
        order.into_iter().map(|index| (index, made[index].0)).filter(|(_, amount)| *amount != 0.0).collect()
    }

    /// The index and the amount of the best choices for single moves, from the one that gains most.
    pub(super) fn singles(&self, count: usize) -> Vec<(usize, f32)> {
        let mut all = Vec::from_iter((0..self.moves.len()).filter_map(|index| self.best(std::iter::once(index))));
        all.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        all.into_iter().take(count).map(|choice| (choice.index, choice.amount)).collect()
    }

    fn total(&self) -> f32 {
        self.links
            .iter()
            .chain(&self.places)
            .map(|equation| equation.loss(0.0))
            .chain(self.made.iter().map(|(_, price)| *price))
            .sum()
    }

    /// Makes the best choice for as long as one gains.
    fn descend(&mut self) {
        for _ in 0..MAX_ROUNDS {
            let best = self.best(0..self.moves.len()).filter(|choice| choice.gain > MIN_REFINEMENT);
            let Some(choices) = best.map(|choice| vec![choice]).or_else(|| self.best_pair()) else { break };
            for choice in choices {
                self.make(choice);
                self.order.extend((!self.order.contains(&choice.index)).then_some(choice.index));
            }
        }
    }

    /// Gives the choice that undoes it.
    fn make(&mut self, choice: Choice) -> Choice {
        let (amount, price) = std::mem::replace(&mut self.made[choice.index], (choice.amount, choice.price));
        let own = &self.moves[choice.index];
        own.links.iter().for_each(|&(link, slope)| self.links[link].error += slope * (choice.amount - amount));
        own.places.iter().for_each(|&(place, slope)| self.places[place].error += slope * (choice.amount - amount));
        Choice { amount, price, ..choice }
    }

    fn free(&self, indices: impl Iterator<Item = usize>) -> Vec<usize> {
        let used = Vec::from_iter(
            (0..self.moves.len()).filter(|&index| self.made[index].0 != 0.0).flat_map(|index| &self.moves[index].knobs),
        );
        indices
            .filter(|&index| {
                self.made[index].0 != 0.0 || !self.moves[index].knobs.iter().any(|knob| used.contains(&knob))
            })
            .collect()
    }

    /// The amounts that would each mend one of a move's links, or take the move back. Their gains are those of the links.
    fn choices(&self, index: usize) -> Vec<Choice> {
        let (own, (made, paid)) = (&self.moves[index], self.made[index]);
        let wrong = own.links.iter().filter(|&&(link, slope)| self.links[link].loss(0.0) > 0.0 && slope.abs() > 1e-3);
        let mut wanted = Vec::from_iter(
            wrong.map(|&(link, slope)| (self.links[link].loss(0.0), made - self.links[link].error / slope)),
        );
        if wanted.is_empty() && made == 0.0 {
            return Vec::new();
        }
        // Fractions that are each rounded away show only in their sum.
        let farthest = own.places.iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
        wanted.extend(farthest.map(|&(place, slope)| (f32::MAX, made - self.places[place].error / slope)));
        wanted.sort_by(|a, b| a.1.total_cmp(&b.1));
        wanted.dedup_by(|next, first| (next.1 == first.1).then(|| first.0 += next.0).is_some());
        wanted.sort_by(|a, b| b.0.total_cmp(&a.0));
        let amounts =
            wanted.into_iter().take(MAX_STEPS).flat_map(|(_, amount)| (own.amounts)(amount)).chain([(0.0, 0.0)]);
        let choice = |(amount, price): (f32, f32)| {
            let gain = gain(&self.links, own.links.iter().map(|&(link, slope)| (link, slope * (amount - made))));
            Choice { index, amount, price, gain: gain + paid - price }
        };
        amounts.filter(|(amount, _)| *amount != made).map(choice).collect()
    }

    fn best(&self, indices: impl Iterator<Item = usize>) -> Option<Choice> {
        /// Places are slow to sum, so they only decide between this many choices.
        const SHORTLIST: usize = 40;
        let mut choices = Vec::from_iter(self.free(indices).into_iter().flat_map(|index| self.choices(index)));
        choices.retain(|choice| choice.gain + choice.price - self.made[choice.index].1 > 0.0 || choice.gain > 0.0);
        choices.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let with_places = |choice: Choice| {
            let (change, own) = (choice.amount - self.made[choice.index].0, &self.moves[choice.index]);
            let placed = gain(&self.places, own.places.iter().map(|&(place, slope)| (place, slope * change)));
            Choice { gain: choice.gain + placed.clamp(0.0, MAX_PLACED), ..choice }
        };
        choices
            .into_iter()
            .take(SHORTLIST)
            .map(with_places)
            .reduce(|best, next| if next.gain > best.gain { next } else { best })
    }

    /// Two moves that gain together, such as a wider container and more padding in it.
    fn best_pair(&mut self) -> Option<Vec<Choice>> {
        let mended = |choice: &Choice| {
            let change = choice.amount - self.made[choice.index].0;
            let gains =
                self.moves[choice.index].links.iter().map(|&(link, slope)| gain(&self.links, [(link, slope * change)]));
            gains.filter(|gain| *gain > 0.0).sum::<f32>() - choice.price
        };
        let best_of = |index: usize| {
            self.choices(index).into_iter().map(|choice| (mended(&choice), choice)).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut firsts = Vec::from_iter(
            self.free(0..self.moves.len()).into_iter().filter_map(best_of).filter(|(mended, _)| *mended > 1.0),
        );
        firsts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut pairs = Vec::new();
        for (_, first) in firsts.into_iter().take(MAX_PAIRS) {
            let (undo, moves) = (self.make(first), self.moves);
            let touched: std::collections::HashSet<usize> =
                moves[first.index].links.iter().map(|(link, _)| *link).collect();
            let near = (0..moves.len()).filter(|&index| {
                index != first.index && moves[index].links.iter().any(|(link, _)| touched.contains(link))
            });
            let seconds = self.free(near).into_iter().flat_map(|index| self.choices(index));
            pairs.extend(
                seconds
                    .max_by(|a, b| a.gain.total_cmp(&b.gain))
                    .map(|second| (first.gain + second.gain, vec![first, second])),
            );
            self.make(undo);
        }
        pairs
            .into_iter()
            .filter(|(gain, _)| *gain > 3.0 * MIN_REFINEMENT)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, pair)| pair)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each move has a slope for each link, and takes whole amounts at one price.
    fn solved(errors: &[f32], slopes: &[&[f32]]) -> Vec<(usize, f32)> {
        let own = |(index, slopes): (usize, &&[f32])| Move {
            knobs: vec![index],
            links: slopes.iter().copied().enumerate().filter(|(_, slope)| *slope != 0.0).collect(),
            places: Vec::new(),
            amounts: Box::new(|amount| vec![(amount.round(), 0.5)]),
        };
        let moves = Vec::from_iter(slopes.iter().enumerate().map(own));
        let mut found =
            System::new(errors.iter().map(|&error| Equation::new(error, 0.4, 1.0)).collect(), Vec::new(), &moves)
                .solve();
        found.sort_by_key(|(index, _)| *index);
        found
    }

    #[test]
    fn one_shared_move_beats_many_and_an_outlier_does_not_bend_it() {
        let each: [&[f32]; 3] = [&[1.0, 1.0, 1.0, 1.0], &[1.0], &[0.0, 1.0]];
        assert_eq!(solved(&[6.0, 6.0, 6.0, 90.0], &each), [(0, -6.0)]);
    }

    #[test]
    fn moves_that_only_gain_together_are_found() {
        assert_eq!(
            solved(&[8.0, 8.0, 0.0, 0.0], &[&[1.0, 1.0, 1.0, 1.0], &[0.0, 0.0, -0.5, -0.5]]),
            [(0, -8.0), (1, -16.0)]
        );
    }

    #[test]
    fn a_move_that_gains_less_than_its_price_is_not_made() {
        assert_eq!(solved(&[1.0], &[&[1.0]]), []);
    }
}
