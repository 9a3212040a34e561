//! The operator's models, read from their settings.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use plait_domain::{Credits, Price};
use reqwest::Url;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Endpoint, Provider, Settings, Studio};

/// The system prompt and the tools alone take about 4,000.
const LEAST_CONTEXT_TOKENS: usize = 12_000;
const RESERVED_OPTIONS: [&str; 7] = ["model", "messages", "system", "tools", "stream", "stream_options", "prompt"];

#[derive(Default)]
pub struct Catalogue {
    /// The default is first.
    pub models: Vec<Arc<Settings>>,
    pub image: Option<Studio>,
    pub video: Option<Studio>,
}

pub struct Sources<'a> {
    pub default_model: Option<&'a str>,
    /// For every model of the default's provider that names none.
    pub base_url: Option<&'a str>,
    pub json: Option<&'a str>,
    pub stall_timeout: Duration,
    pub max_output_tokens: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    models: Vec<Listed>,
    image: Option<ListedStudio>,
    video: Option<ListedStudio>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Listed {
    id: String,
    /// What the provider calls it, if not the end of `id`.
    name: Option<String>,
    label: Option<String>,
    base_url: Option<String>,
    key_variable: Option<String>,
    needs_own_key: Option<bool>,
    price: Option<Price>,
    context_tokens: Option<usize>,
    max_output_tokens: Option<u32>,
    sees_images: Option<bool>,
    reads_pdf: Option<bool>,
    calls_tools: Option<bool>,
    fallback: Option<String>,
    #[serde(default)]
    options: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ListedStudio {
    model: String,
    /// For each image or video.
    credits: Credits,
    base_url: Option<String>,
    key_variable: Option<String>,
    #[serde(default)]
    options: Map<String, Value>,
}

impl Catalogue {
    /// Keys are read from the environment.
    pub fn new(sources: Sources) -> Result<Self> {
        let json = sources.json.map(|json| serde_json::from_str(json.trim_start_matches('\u{feff}')));
        let File { mut models, image, video } = json.transpose()?.unwrap_or_default();
        if let Some(id) = sources.default_model {
            let listed = models.iter().position(|model| model.id == id).map(|place| models.remove(place));
            models.insert(0, listed.unwrap_or(Listed { id: id.to_owned(), ..Listed::default() }));
        }
        for Listed { id, fallback, .. } in &models {
            let count = |id: &String| models.iter().filter(|model| model.id == *id).count();
            ensure!(count(id) == 1, "{id} is listed twice");
            ensure!(fallback.as_ref().is_none_or(|next| count(next) > 0), "the fallback of {id} is not listed");
        }
        let models = models.into_iter().map(|listed| {
            let id = listed.id.clone();
            listed.resolve(&sources).map(Arc::new).context(id)
        });
        Ok(Self {
            models: models.collect::<Result<_>>()?,
            image: image.map(ListedStudio::resolve).transpose().context("image")?,
            video: video.map(ListedStudio::resolve).transpose().context("video")?,
        })
    }

    /// `None` asks for the default, which also stands in for a model that the operator has since removed.
    pub fn choose(&self, id: Option<&str>) -> Option<&Arc<Settings>> {
        id.and_then(|id| self.find(id)).or(self.models.first())
    }

    pub fn find(&self, id: &str) -> Option<&Arc<Settings>> {
        self.models.iter().find(|model| model.id == id)
    }

    pub fn endpoints(&self) -> impl Iterator<Item = &Endpoint> {
        let studios = self.image.iter().chain(&self.video).map(|studio| &studio.endpoint);
        self.models.iter().map(|model| &model.endpoint).chain(studios)
    }

    /// For a process that calls the models.
    pub fn check_keys(&self) -> Result<()> {
        ensure!(!self.models.is_empty(), "a worker needs a model; set PLAIT_MODEL to anthropic/NAME or openai/NAME");
        let models = self.models.iter().filter(|model| !model.needs_own_key).map(|model| (&model.id, &model.endpoint));
        for (name, endpoint) in
            models.chain(self.image.iter().chain(&self.video).map(|studio| (&studio.model, &studio.endpoint)))
        {
            if let Endpoint { key_variable: Some(variable), api_key: None, is_custom: false, .. } = endpoint {
                bail!("{name} needs {variable}");
            }
        }
        Ok(())
    }

    pub(crate) fn fallbacks_of(&self, first: &Settings) -> Vec<&Arc<Settings>> {
        let (mut chain, mut next) = (Vec::<&Arc<Settings>>::new(), &first.fallback);
        while let Some(model) = next.as_ref().and_then(|id| self.find(id))
            && model.id != first.id
            && chain.iter().all(|earlier| earlier.id != model.id)
        {
            chain.push(model);
            next = &model.fallback;
        }
        chain
    }
}

impl Listed {
    fn resolve(mut self, sources: &Sources) -> Result<Settings> {
        let (provider, name) = match self.id.split_once('/').filter(|(_, name)| !name.is_empty()) {
            Some(("anthropic", name)) => (Provider::Anthropic, name),
            Some(("openai", name)) => (Provider::OpenAi, name),
            _ => bail!("a model should be anthropic/NAME or openai/NAME"),
        };
        let shares_address = sources.default_model.is_some_and(|default| default.starts_with(provider.name()));
        let gateway = sources.base_url.filter(|_| shares_address);
        let usual_context = if provider == Provider::Anthropic { 200_000 } else { 128_000 };
        let (price, context_tokens) =
            (self.price.unwrap_or(Price::DEFAULT), self.context_tokens.unwrap_or(usual_context));
        ensure!(!price.is_negative(), "a price cannot be negative");
        ensure!(context_tokens >= LEAST_CONTEXT_TOKENS, "contextTokens should be at least {LEAST_CONTEXT_TOKENS}");
        check_options(&self.options)?;
        ensure!(
            provider == Provider::OpenAi || self.options.remove("max_tokens").is_none(),
            "set maxOutputTokens instead of max_tokens"
        );
        let endpoint = endpoint(provider, self.base_url.as_deref(), gateway, self.key_variable)?;
        let needs_own_key = self.needs_own_key.unwrap_or(false);
        ensure!(!needs_own_key || endpoint.account().is_some(), "needsOwnKey at this address needs a keyVariable");
        let sees_images = self.sees_images.unwrap_or(true);
        Ok(Settings {
            label: self.label.unwrap_or(name.to_owned()),
            name: self.name.unwrap_or(name.to_owned()),
            provider,
            endpoint,
            needs_own_key,
            stall_timeout: sources.stall_timeout,
            max_output_tokens: self
                .max_output_tokens
                .unwrap_or(sources.max_output_tokens.min((context_tokens / 4) as u32)),
            context_tokens,
            price,
            sees_images,
            reads_pdf: self.reads_pdf.unwrap_or(sees_images),
            calls_tools: self.calls_tools.unwrap_or(true),
            fallback: self.fallback,
            options: self.options,
            id: self.id,
        })
    }
}

impl ListedStudio {
    fn resolve(self) -> Result<Studio> {
        ensure!(self.credits >= Credits::ZERO, "credits cannot be negative");
        check_options(&self.options)?;
        let endpoint = endpoint(Provider::OpenAi, self.base_url.as_deref(), None, self.key_variable)?;
        Ok(Studio { model: self.model, credits: self.credits, endpoint, options: self.options })
    }
}

fn check_options(options: &Map<String, Value>) -> Result<()> {
    match RESERVED_OPTIONS.iter().find(|name| options.contains_key(**name)) {
        Some(name) => bail!("options cannot set {name}"),
        None => Ok(()),
    }
}

/// An entry with an address of its own gets no key unless it names one, so that a provider's key goes to no other.
fn endpoint(
    provider: Provider,
    own_url: Option<&str>,
    gateway: Option<&str>,
    key_variable: Option<String>,
) -> Result<Endpoint> {
    let base_url = Url::parse(own_url.or(gateway).unwrap_or(provider.usual_url())).ok();
    let base_url = base_url.filter(|url| url.scheme().starts_with("http"));
    let is_custom = own_url.or(gateway).is_some() && key_variable.is_none();
    let key_variable = key_variable.or(own_url.is_none().then(|| provider.key_variable().to_owned()));
    let api_key = key_variable.as_ref().and_then(|name| std::env::var(name).ok());
    let api_key = api_key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
    ensure!(
        api_key.iter().all(|key| key.chars().all(|c| c.is_ascii_graphic())),
        "its key holds a character that no header can"
    );
    Ok(Endpoint {
        base_url: base_url.context("its base URL should start with http:// or https://")?,
        key_variable,
        api_key,
        is_custom,
    })
}
