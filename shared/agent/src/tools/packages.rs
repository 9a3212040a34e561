//! `add_package` and `remove_package`.

use plait_domain::text;
use plait_model::ToolCall;
use plait_packages::{PackageChange, Unresolved};
use serde::Deserialize;

use super::{Bench, Done, ToolRun, arguments, mistake};
use crate::Progress;

#[derive(Deserialize)]
struct Package {
    name: String,
    version: Option<String>,
    dev: Option<bool>,
}

impl Bench<'_> {
    pub(super) async fn change_package(
        self,
        call: &ToolCall,
        Progress { objects, copy, .. }: &mut Progress,
    ) -> ToolRun {
        let (workshop, Package { name, version, dev }) = (self.workshop()?, &arguments(call)?);
        let (verb, change) = match call.name.as_str() {
            "add_package" => {
                ("Added", PackageChange::Add { name, version: version.as_deref(), dev: *dev == Some(true) })
            }
            _ => ("Removed", PackageChange::Remove { name }),
        };
        copy.tree = match workshop.packages.change(self.turn.workspace, objects, copy.tree, change).await {
            Ok(tree) => tree,
            Err(error) => {
                return mistake(format!("{} is unchanged: {}", text::head(name, 214), error.downcast::<Unresolved>()?));
            }
        };
        let summary = format!("{verb} the package {name}");
        Ok(Done::new(&summary, format!("{summary}; package.json and the lock file are updated.")))
    }
}
