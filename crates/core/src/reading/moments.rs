//! The mass, centre and spread of a word's pixels. They give its size and place far more finely than its edges do.

/// How much of each pixel is covered, from 0 to 1, row by row.
pub(super) struct Coverage {
    pub width: usize,
    pub values: Vec<f32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    pub mass: f32,
    pub center: [f32; 2],
    /// Across and down.
    pub variance: [f32; 2],
}

/// The variance that averaging over a pixel adds.
const PIXEL_VARIANCE: f32 = 1.0 / 12.0;

impl Coverage {
    pub(super) fn height(&self) -> usize {
        self.values.len() / self.width
    }

    pub(super) fn moments(&self) -> Moments {
        let (mut columns, mut rows) = (vec![0.0; self.width], Vec::new());
        for row in self.values.chunks(self.width) {
            columns.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
            rows.push(row.iter().sum::<f32>());
        }
        let mass = rows.iter().sum::<f32>();
        let mean = |sums: &[f32], term: &dyn Fn(f32) -> f32| {
            sums.iter().enumerate().map(|(at, sum)| sum * term(at as f32 + 0.5)).sum::<f32>() / mass.max(1e-6)
        };
        let center = [mean(&columns, &|at| at), mean(&rows, &|at| at)];
        let variance = [(&columns, center[0]), (&rows, center[1])]
            .map(|(sums, center)| (mean(sums, &|at| (at - center).powi(2)) - PIXEL_VARIANCE).max(0.01));
        Moments { mass, center, variance }
    }

    /// The mean of its most covered pixels.
    pub(super) fn peak(&self) -> f32 {
        let mut values: Vec<f32> = self.values.iter().copied().filter(|value| *value > 0.1).collect();
        values.sort_unstable_by(|a, b| b.total_cmp(a));
        let count = values.len().div_ceil(16);
        values[..count].iter().sum::<f32>() / count.max(1) as f32
    }

    /// Averaged with the rows above and below, since hinting moves level strokes by up to half a pixel.
    pub(super) fn blurred(&self) -> Self {
        let at = |index: Option<usize>| index.and_then(|index| self.values.get(index)).copied().unwrap_or_default();
        let blurred = |(index, own): (usize, &f32)| {
            (at(index.checked_sub(self.width)) + 2.0 * own + at(Some(index + self.width))) / 4.0
        };
        Self { width: self.width, values: self.values.iter().enumerate().map(blurred).collect() }
    }

    /// From 0 where one is the other in another strength, to 1 where they share no pixel.
    pub(super) fn misfit(&self, other: &Self) -> f32 {
        let dot = |a: &Self, b: &Self| a.values.iter().zip(&b.values).map(|(a, b)| a * b).sum::<f32>();
        1.0 - dot(self, other) / (dot(self, self) * dot(other, other)).sqrt().max(1e-6)
    }
}

impl Moments {
    pub(super) fn moved(self, dx: f32, dy: f32) -> Self {
        Self { center: [self.center[0] + dx, self.center[1] + dy], ..self }
    }

    pub(super) fn scaled(self, scale: f32) -> Self {
        let square = scale * scale;
        Self {
            mass: self.mass * square,
            center: self.center.map(|at| at * scale),
            variance: self.variance.map(|variance| variance * square),
        }
    }

    pub(super) fn joined(self, other: Self) -> Self {
        let mass = self.mass + other.mass;
        let part = other.mass / mass.max(1e-9);
        let gap = [0, 1].map(|axis| other.center[axis] - self.center[axis]);
        Self {
            mass,
            center: [0, 1].map(|axis| self.center[axis] + part * gap[axis]),
            variance: [0, 1].map(|axis| {
                (1.0 - part) * self.variance[axis]
                    + part * other.variance[axis]
                    + part * (1.0 - part) * gap[axis].powi(2)
            }),
        }
    }

    /// How many times as large it is as `model`, across and down.
    pub(super) fn scale_of(self, model: Self) -> [f32; 2] {
        [0, 1].map(|axis| (self.variance[axis] / model.variance[axis]).sqrt())
    }
}
