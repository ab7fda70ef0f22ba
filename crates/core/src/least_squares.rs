//! Linear least squares, by the normal equations.

/// A system to which equations are added one at a time.
pub struct LeastSquares {
    /// The lower triangle of the normal matrix, row by row.
    matrix: Vec<Vec<f64>>,
    sums: Vec<f64>,
}

impl LeastSquares {
    pub fn new(unknowns: usize) -> Self {
        Self { matrix: (1..=unknowns).map(|length| vec![0.0; length]).collect(), sums: vec![0.0; unknowns] }
    }

    /// Adds the equation that the `terms` sum to `value`. Each is an unknown and its factor, and the unknowns rise.
    #[inline]
    pub fn add(&mut self, terms: &[(usize, f64)], value: f64, weight: f64) {
        for (at, &(row, factor)) in terms.iter().enumerate() {
            self.sums[row] += weight * factor * value;
            let row = &mut self.matrix[row];
            terms[..=at].iter().for_each(|&(column, other)| row[column] += weight * factor * other);
        }
    }

    /// The unknowns, by Cholesky's method, unless the equations leave one open.
    pub fn solve(self) -> Option<Vec<f64>> {
        let Self { mut matrix, sums: mut solution } = self;
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for index in 0..matrix.len() {
            let (done, rest) = matrix.split_at_mut(index);
            let row = &mut rest[0];
            for (column, earlier) in done.iter().enumerate() {
                row[column] = (row[column] - dot(&row[..column], earlier)) / earlier[column];
            }
            let square = row[index] - dot(&row[..index], &row[..index]);
            if square <= 1e-9 {
                return None;
            }
            row[index] = square.sqrt();
            solution[index] = (solution[index] - dot(&row[..index], &solution)) / row[index];
        }
        for (index, row) in matrix.iter().enumerate().rev() {
            solution[index] /= row[index];
            (0..index).for_each(|column| solution[column] -= row[column] * solution[index]);
        }
        Some(solution)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_fitted_and_an_open_system_is_refused() {
        let mut system = LeastSquares::new(2);
        (0..5).for_each(|x| system.add(&[(0, 1.0), (1, x.into())], 3.0 - 2.0 * f64::from(x), 1.0));
        let solution = system.solve().unwrap();
        assert!((solution[0] - 3.0).abs() < 1e-9 && (solution[1] + 2.0).abs() < 1e-9, "{solution:?}");
        assert_eq!(LeastSquares::new(1).solve(), None);
    }
}
