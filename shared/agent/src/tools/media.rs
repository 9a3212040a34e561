//! `generate_image` and `generate_video`.

use plait_domain::Usage;
use plait_model::Medium;
use plait_protocol::Block;
use serde::Deserialize;

use super::{Bench, Done, Failed, ToolRun, files, mistake, review};
use crate::{Host, Progress};

#[derive(Deserialize)]
pub(super) struct Generate {
    prompt: String,
    path: String,
}

impl Bench<'_> {
    /// Whatever could refuse the file is checked before anything is paid for.
    pub(super) async fn generate(
        self,
        medium: Medium,
        Generate { prompt, path }: Generate,
        progress: &mut Progress,
        host: &mut impl Host,
    ) -> ToolRun {
        let (catalogue, path) = (&self.agent.catalogue, files::site_path(&path)?);
        let studio = if medium == Medium::Image { &catalogue.image } else { &catalogue.video };
        let Some(studio) = studio else { return mistake("The operator has set no model for that.") };
        if host.locks().forbids(&path) {
            return mistake(review::locked(path.as_str()));
        }
        files::with_file(&mut progress.objects, progress.copy.tree, &path, Default::default())?;
        host.set_aside(studio.credits).await?;

        let generating = async {
            studio
                .generate(&self.agent.connections, medium, &prompt)
                .await
                .map_err(|failure| Failed::Mistake(failure.to_string()))
        };
        let content = self.until_stopped(generating).await?;
        let output = format!("Saved as {path}, {} KB. You cannot see it.", content.len().div_ceil(1024));
        progress.copy.tree = files::with_file(&mut progress.objects, progress.copy.tree, &path, content)?;
        let charge =
            Block::Tokens { model: studio.model.clone(), usage: Usage { credits: studio.credits, ..Usage::default() } };
        Ok(Done::new(format!("Generated {path}"), output).showing(charge))
    }
}
