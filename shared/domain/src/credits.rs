//! Amounts of credit, and what tokens cost.

use std::{
    fmt,
    iter::Sum,
    ops::{Add, AddAssign, Neg, Sub},
};

use postgres_types::{FromSql, ToSql};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Usage;

const UNITS_PER_CREDIT: i64 = 1_000_000;

/// A number of credits, exact to a millionth.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, ToSql, FromSql,
)]
#[serde(try_from = "f64", into = "f64")]
#[schemars(inline, with = "f64")]
#[postgres(transparent)]
pub struct Credits(i64);

impl Credits {
    pub const ZERO: Self = Self(0);
    /// Up to here, a JSON number holds every millionth exactly.
    pub const MOST: Self = Self::whole(2_000_000_000);
    /// What a chat needs free to start beside others, for itself and for each of them.
    pub const ROOM: Self = Self::whole(4);

    pub const fn whole(credits: i64) -> Self {
        Self(credits * UNITS_PER_CREDIT)
    }

    pub const fn from_units(units: i64) -> Self {
        Self(units)
    }

    pub fn units(self) -> i64 {
        self.0
    }

    /// What a chat sets aside while others run, once its turn has spent `spent`.
    pub fn share_after(spent: Self) -> Self {
        Self::ROOM + Self(spent.0 / 4)
    }
}

impl TryFrom<f64> for Credits {
    type Error = String;

    fn try_from(credits: f64) -> Result<Self, String> {
        let units = (credits * UNITS_PER_CREDIT as f64).round();
        match units.abs() <= Self::MOST.0 as f64 {
            true => Ok(Self(units as i64)),
            false => Err(format!("an amount cannot be over {} credits", Self::MOST)),
        }
    }
}

impl From<Credits> for f64 {
    fn from(credits: Credits) -> Self {
        credits.0 as f64 / UNITS_PER_CREDIT as f64
    }
}

impl fmt::Display for Credits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

impl Add for Credits {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Credits {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Credits {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Sub for Credits {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Sum for Credits {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

/// Credits for a million tokens of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Price {
    pub input: Credits,
    pub cache_read: Credits,
    pub cache_write: Credits,
    pub output: Credits,
}

impl Price {
    /// For a model with no price listed.
    pub const DEFAULT: Self = Self {
        input: Credits::whole(300),
        cache_read: Credits::whole(30),
        cache_write: Credits::whole(375),
        output: Credits::whole(1500),
    };

    pub fn is_negative(&self) -> bool {
        [self.input, self.cache_read, self.cache_write, self.output].iter().any(|price| *price < Credits::ZERO)
    }

    /// Rounded up to a unit. A count below zero, which only a broken provider reports, costs nothing.
    pub fn of(&self, usage: &Usage) -> Credits {
        let kinds = [
            (self.input, usage.input_tokens),
            (self.cache_read, usage.cache_read_tokens),
            (self.cache_write, usage.cache_write_tokens),
            (self.output, usage.output_tokens),
        ];
        let total: u128 = kinds.iter().map(|(price, tokens)| price.0.max(0) as u128 * *tokens.max(&0) as u128).sum();
        Credits(total.div_ceil(1_000_000).min(Credits::MOST.0 as u128) as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_amount_survives_being_a_json_number() {
        let mut random = fastrand::Rng::with_seed(1);
        for units in
            (0..10_000).map(|_| random.i64(..=Credits::MOST.0) % Credits::MOST.0).chain([0, 1, Credits::MOST.0])
        {
            assert_eq!(Credits::try_from(f64::from(Credits(units))), Ok(Credits(units)));
        }
        assert!(Credits::try_from(1e300).is_err() && Credits::try_from(f64::NAN).is_err());
    }

    #[test]
    fn each_kind_of_token_has_its_price_and_a_fraction_rounds_up() {
        let usage = Usage { input_tokens: 100, cache_read_tokens: 900, output_tokens: 10, ..Usage::default() };
        assert_eq!(Price::DEFAULT.of(&usage).to_string(), "0.072");
        let cheap = Price { input: Credits(1), cache_read: Credits::ZERO, output: Credits::ZERO, ..Price::DEFAULT };
        assert_eq!(cheap.of(&usage), Credits(1));
        assert_eq!(Price::DEFAULT.of(&Usage { output_tokens: i64::MAX, input_tokens: -5, ..usage }), Credits::MOST);
    }
}
