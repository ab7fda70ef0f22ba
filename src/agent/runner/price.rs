//! What tokens cost, by the user's own prices. None are built in: they change too often.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::result::round::Tokens;

/// The key of the price for models that have none of their own.
const DEFAULT: &str = "default";

/// Prices by model.
pub(crate) type Prices = BTreeMap<String, Price>;

/// The price of a million tokens, in any currency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Price {
    input: f64,
    output: f64,
    /// Without it, cached input costs as much as any other.
    cached: Option<f64>,
}

impl Price {
    pub(crate) fn of(prices: &Prices, model: Option<&str>) -> Option<Self> {
        model.and_then(|model| prices.get(model)).or(prices.get(DEFAULT)).copied()
    }

    pub(crate) fn cost(self, tokens: Tokens) -> f64 {
        let cached = tokens.cached.min(tokens.input);
        let fresh = (tokens.input - cached) as f64 * self.input;
        (fresh + cached as f64 * self.cached.unwrap_or(self.input) + tokens.output as f64 * self.output) / 1e6
    }

    pub(crate) fn is_valid(self) -> bool {
        [self.input, self.output].into_iter().chain(self.cached).all(|price| price.is_finite() && price >= 0.0)
    }
}

/// Reads `[MODEL=]INPUT,OUTPUT[,CACHED]`.
pub(crate) fn parse(text: &str) -> Result<(String, Price), &'static str> {
    let (model, figures) = text.rsplit_once('=').unwrap_or((DEFAULT, text));
    match figures.split(',').map(|figure| figure.trim().parse().ok()).collect::<Option<Vec<f64>>>().as_deref() {
        Some(&[input, output]) => Ok((model.into(), Price { input, output, cached: None })),
        Some(&[input, output, cached]) => Ok((model.into(), Price { input, output, cached: Some(cached) })),
        _ => Err("write the prices of a million input and output tokens, such as 0.25,2 or small-model=0.25,2,0.025"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cached_input_is_paid_for_once_at_its_own_price() {
        let prices = ["1,10", "big=2,20,0.5"].map(|text| parse(text).unwrap()).into();
        let tokens = Tokens { input: 3_000_000, cached: 2_000_000, output: 100_000 };
        let cost = |model| Price::of(&prices, model).unwrap().cost(tokens);
        assert_eq!([cost(Some("big")), cost(Some("other")), cost(None)], [5.0, 4.0, 4.0]);
        assert!(["", "1", "a=1,b", "1,2,3,4"].iter().all(|wrong| parse(wrong).is_err()));
    }
}
