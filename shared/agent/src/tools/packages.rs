//! `add_package` and `remove_package`.

use plait_domain::{Mode, text};
use plait_model::ToolCall;
use plait_packages::{PackageChange, Unresolved};
use serde::Deserialize;

use super::{Done, IN_PLAN_MODE, Place, ToolRun, arguments, mistake};
use crate::{Progress, Workshop};

#[derive(Deserialize)]
struct Package {
    name: String,
    version: Option<String>,
    dev: Option<bool>,
}

pub(super) async fn change(workshop: &Workshop, place: Place, call: &ToolCall, progress: &mut Progress) -> ToolRun {
    let Package { name, version, dev } = &arguments(call)?;
    if place.mode == Mode::Plan {
        return mistake(IN_PLAN_MODE);
    }
    let (verb, change) = match call.name.as_str() {
        "add_package" => ("Added", PackageChange::Add { name, version: version.as_deref(), dev: *dev == Some(true) }),
        _ => ("Removed", PackageChange::Remove { name }),
    };
    progress.copy.tree =
        match workshop.packages.change(place.workspace, &mut progress.objects, progress.copy.tree, change).await {
            Ok(tree) => tree,
            Err(error) => {
                return mistake(format!("{} is unchanged: {}", text::head(name, 214), error.downcast::<Unresolved>()?));
            }
        };
    let summary = format!("{verb} the package {name}");
    Ok(Done { output: format!("{summary}; package.json and the lock file are updated."), summary })
}
