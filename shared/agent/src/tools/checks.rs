//! `check` and `screenshot`, with which the agent looks at its own copy. Neither changes it.

use base64::{Engine, engine::general_purpose::STANDARD};
use plait_domain::text;
use plait_model::ToolCall;
use plait_sandbox::Exit;
use plait_workshop::{Broken, Check, Checked, Itinerary, Purpose, Source, Viewport};
use serde::Deserialize;

use super::{Bench, Done, Failed, ToolRun, arguments, mistake, shell::shortened};
use crate::Progress;

#[derive(Deserialize)]
struct RunCheck {
    kind: Check,
}

#[derive(Deserialize)]
pub(super) struct Screenshot {
    page: Option<String>,
    #[serde(default)]
    phone: bool,
    #[serde(default)]
    full_page: bool,
}

impl Bench<'_> {
    pub(super) async fn check(self, call: &ToolCall, progress: &Progress) -> ToolRun {
        let (RunCheck { kind }, source) = (arguments(call)?, self.source(progress));
        let Some(Checked { command, output, exit }) = self.agent.workshop.check(&source, kind).await.map_err(blame)?
        else {
            return Ok(Done::new("Found nothing to check", "The site has no such script, so there is nothing to run."));
        };
        let (output, whole_output) = shortened(output, &call.id, self.output_bytes() / 6);
        let verdict = match exit {
            Exit::Code(0) => "passed".to_owned(),
            Exit::Code(code) => format!("failed with exit code {code}"),
            Exit::OverLimit(limit) => format!("was ended for passing the {limit} limit"),
            Exit::Stopped => "was stopped".to_owned(),
        };
        let done = Done::new(format!("{command} {verdict}"), format!("{command} {verdict}.\n{}", output.trim()));
        Ok(Done { failed: exit != Exit::Code(0), whole_output, ..done })
    }

    pub(super) async fn screenshot(
        self,
        Screenshot { page, phone, full_page }: Screenshot,
        progress: &Progress,
    ) -> ToolRun {
        let page = page.unwrap_or_else(|| "/".to_owned());
        if !page.starts_with('/') || page.starts_with("//") || page.len() > 2000 {
            return mistake("`page` should be a path of the site, such as /about.");
        }
        let (width, height) = if phone { (390, 844) } else { (1280, 800) };
        let screenshot = self.turn.route.model().sees_images.then_some(Viewport { width, height, full_page });
        let itinerary = Itinerary { pages: vec![page.clone()], follow_links: 0, screenshot, purpose: Purpose::Agent };
        let seen = self.agent.workshop.inspect_apart(&self.source(progress), &itinerary).await.map_err(blame)?;

        let errors: Vec<_> = seen.errors.iter().map(|error| text::head(&error.message, 2000)).collect();
        let found =
            if errors.is_empty() { "No errors.".to_owned() } else { format!("Errors:\n{}", errors.join("\n\n")) };
        let picture =
            if seen.screenshot.is_some() { "The screenshot follows." } else { "No screenshot can be shown to you." };
        let done = Done::new(
            format!("Looked at {page}"),
            format!("{}\n{picture}", text::head(&found, self.output_bytes() / 3)),
        );
        Ok(Done { image: seen.screenshot.map(|image| STANDARD.encode(image)), failed: !errors.is_empty(), ..done })
    }

    fn source(self, Progress { objects, copy, .. }: &Progress) -> Source {
        Source { workspace: self.turn.workspace, objects: objects.clone(), tree: copy.tree }
    }
}

fn blame(error: anyhow::Error) -> Failed {
    error.downcast().map_or_else(Failed::Broke, |Broken(cause)| Failed::Mistake(cause))
}
