//! The site's own checks, each run on a checkout that is thrown away.

use std::time::Duration;

use anyhow::Result;
use plait_sandbox::{Exit, Program};
use serde::Deserialize;

use crate::{Purpose, Source, Workshop, manifest::Manifest, toolbox};

const CHECK_TIME: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Build,
    Typecheck,
    Test,
    Lint,
}

pub struct Checked {
    pub command: String,
    pub output: String,
    pub exit: Exit,
}

impl Check {
    fn command(self, manifest: &Manifest, has_tsconfig: bool) -> Option<String> {
        let names: &[&str] = match self {
            Self::Build => &["build"],
            Self::Typecheck => &["typecheck", "type-check", "check:types", "check"],
            Self::Test => &["test"],
            Self::Lint => &["lint"],
        };
        let script = names.iter().find(|name| manifest.script(name).is_some()).map(|name| format!("npm run {name}"));
        let has_compiler = matches!(self, Self::Typecheck) && has_tsconfig && manifest.uses("typescript");
        // Without `-b`, a tsconfig that only refers to others checks nothing.
        script.or(has_compiler.then(|| "tsc -b".to_owned()))
    }
}

impl Workshop {
    /// `None` if the site has no such check.
    pub async fn check(&self, source: &Source, check: Check) -> Result<Option<Checked>> {
        let Some(command) = check.command(&source.manifest()?, source.has("tsconfig.json")?) else { return Ok(None) };
        let _place = self.places[Purpose::Agent as usize].acquire().await?;
        let bench = self.prepare(source).await?;
        let program = Program { script: &command, extras: &bench.extras, limits: toolbox::limits(CHECK_TIME) };
        let (output, exit) = self.confined()?.sandbox.run_on(&bench.stage, program, &mut |_| {}).await?;
        Ok(Some(Checked { command, output, exit }))
    }
}
