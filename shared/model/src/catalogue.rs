//! The operator's list of models.

use anyhow::{Result, ensure};
use plait_domain::Price;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    models: Vec<Listed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    id: String,
    price: Price,
}

impl Catalogue {
    pub fn parse(json: &str) -> Result<Self> {
        let catalogue: Self = serde_json::from_str(json.trim_start_matches('\u{feff}'))?;
        for Listed { id, price } in &catalogue.models {
            ensure!(!price.is_negative(), "{id} has a negative price");
        }
        Ok(catalogue)
    }

    pub fn price_of(&self, id: &str) -> Price {
        self.models.iter().find(|model| model.id == id).map_or(Price::DEFAULT, |model| model.price)
    }
}
