//! Loads a site's pages in a browser, and reports what is broken.

use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use plait_domain::text;
use plait_sandbox::Program;
use serde::{Deserialize, Serialize};

use crate::{Broken, Door, Source, Workshop, toolbox};

const INSPECTION_TIME: Duration = Duration::from_secs(60);
const RESULT_BYTES: u64 = 256 << 10;
const SCREENSHOT_BYTES: u64 = 2 << 20;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Itinerary {
    pub pages: Vec<String>,
    /// How many of the first page's links are loaded too.
    pub follow_links: usize,
    /// Of the first page.
    pub screenshot: Option<Viewport>,
    #[serde(skip)]
    pub purpose: Purpose,
}

/// Each has places of its own, so that agents' slow tests cannot hold up the check of anybody's landing.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Agent,
    Landing,
    /// Nobody waits for it, so it gives way to other work.
    Background,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    pub full_page: bool,
}

#[derive(Default, Deserialize)]
pub struct Inspection {
    pub pages: Vec<String>,
    pub errors: Vec<Fault>,
    /// A JPEG, if one was asked for and there is a browser.
    #[serde(skip)]
    pub screenshot: Option<Bytes>,
}

#[derive(Clone, Deserialize)]
pub struct Fault {
    pub message: String,
    pub page: Option<String>,
    /// The same for the same error, whatever else has changed.
    pub key: String,
}

impl Itinerary {
    fn prefix(&self) -> &'static str {
        if self.purpose == Purpose::Background { "nice" } else { "" }
    }
}

impl Workshop {
    pub async fn inspect(&self, door: &Door, itinerary: &Itinerary) -> Result<Inspection> {
        let _place = self.places[itinerary.purpose as usize].acquire().await?;
        self.browse(door, itinerary).await
    }

    /// On a server of its own, which nobody else's edits reach. One that does not start is the inspection's error.
    pub async fn inspect_apart(&self, source: &Source, itinerary: &Itinerary) -> Result<Inspection> {
        self.confined()?;
        let _place = self.places[itinerary.purpose as usize].acquire().await?;
        match self.serve_under(itinerary.prefix(), source).await {
            Ok(server) => self.browse(&server.door, itinerary).await,
            Err(error) => {
                let Broken(message) = error.downcast()?;
                let errors = vec![Fault { message, page: None, key: "no server".to_owned() }];
                Ok(Inspection { pages: itinerary.pages.clone(), errors, screenshot: None })
            }
        }
    }

    async fn browse(&self, door: &Door, itinerary: &Itinerary) -> Result<Inspection> {
        let (mut bench, sandbox) = (self.empty_bench()?, &self.confined()?.sandbox);
        bench.extras.read_only.push((door.folder.clone(), "/run/plait"));
        bench.extras.environment.push(("INSPECTION", serde_json::to_string(itinerary)?));
        bench.extras.environment.extend(sandbox.browser().map(|path| ("CHROMIUM", path.display().to_string())));
        let script = &format!("{} node /opt/workshop/inspect.mjs", itinerary.prefix());
        let program = Program { script, extras: &bench.extras, limits: toolbox::limits(INSPECTION_TIME) };
        let (output, exit) = sandbox.run_on(&bench.stage, program, &mut |_| {}).await?;

        let result = bench.stage.read(&"result.json".parse()?, RESULT_BYTES);
        let inspection = result.and_then(|json| serde_json::from_slice(&json).ok());
        let failure =
            || Broken(format!("The browser could not look at the site ({exit:?}). {}", text::tail(&output, 500)));
        let screenshot = bench
            .stage
            .read(&"screenshot.jpg".parse()?, SCREENSHOT_BYTES)
            .filter(|image| image.starts_with(b"\xff\xd8"));
        Ok(Inspection { screenshot: screenshot.map(Bytes::from), ..inspection.with_context(failure)? })
    }
}
