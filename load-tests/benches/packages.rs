//! A new copy's packages, and adding one, on a Vite and React project. Every cache is warm.

use std::{fs, path::Path};

use anyhow::{Result, ensure};
use plait_protocol::chats::CreateChat;
use plait_testkit::{Cluster, Script, Setup, Site, open_folder};
use serde_json::json;

use crate::{
    git::run_program,
    measure::{Cost, compare},
};

const ROUNDS: usize = 5;
const ADDED: &str = "date-fns";
const QUIET: [&str; 2] = ["--ignore-scripts", "--prefer-offline"];

pub async fn run(setup: Setup) -> Result<()> {
    let (cluster, folder) = (setup.in_one_process().start().await, open_folder());
    run_program("npm", folder.path(), &["install", "--prefix", "tools", "pnpm@10"]).await?;
    let pnpm = folder.path().join("tools/node_modules/.bin/pnpm").to_string_lossy().into_owned();
    let manifest = json!({
        "name": "site",
        "dependencies": {"react": "^19", "react-dom": "^19", "react-router": "^7"},
        "devDependencies": {"vite": "^7", "@vitejs/plugin-react": "^5", "typescript": "^5", "tailwindcss": "^4", "eslint": "^9"},
    });

    let mut rows = Vec::new();
    for (name, program, lock, install) in
        [("pnpm", pnpm.as_str(), "pnpm-lock.yaml", "install"), ("npm", "npm", "package-lock.json", "ci")]
    {
        let project = folder.path().join(name);
        fs::create_dir(&project)?;
        fs::write(project.join("package.json"), manifest.to_string())?;
        let manager =
            async |arguments: &[&str]| run_program(program, &project, &[arguments, &QUIET].concat()).await.map(drop);
        manager(&["install"]).await?;
        let site = cluster
            .site(&[("package.json", &manifest.to_string()), (lock, &fs::read_to_string(project.join(lock))?)])
            .await;

        let mut costs: [Vec<Cost>; 4] = Default::default();
        for _ in 0..=ROUNDS {
            costs[0].push(Cost::of(1, first_command_of_a_new_chat(&cluster, &site)).await?);
            fs::remove_dir_all(project.join("node_modules"))?;
            costs[1].push(Cost::of(1, manager(&[install])).await?.without_servers());
            costs[2].push(Cost::of(1, change(&cluster, &site, "add_package", "Added")).await?);
            change(&cluster, &site, "remove_package", "Removed").await?;
            costs[3].push(Cost::of(1, manager(&["add", ADDED])).await?.without_servers());
            remove(program, &project).await?;
        }
        let [copy, installed, added, peer_added] = costs.map(|mut costs| costs.split_off(1));
        rows.push((
            format!("A new chat's first command, {name} site"),
            if name == "npm" { "npm ci" } else { "pnpm install" },
            copy,
            installed,
        ));
        rows.push((
            format!("A turn that adds a package, {name} site"),
            if name == "npm" { "npm add" } else { "pnpm add" },
            added,
            peer_added,
        ));
    }
    compare(&rows);
    Ok(())
}

async fn first_command_of_a_new_chat(cluster: &Cluster, site: &Site) -> Result<()> {
    let chat = site.client.call(CreateChat { site_id: site.id, title: None }).await?.chat_id;
    site.ended(&site.send(&chat, Script::running("ls node_modules/react/index.js")).await).await;
    ensure!(cluster.model.last_request().last_results() == ["node_modules/react/index.js\n"], "React is not installed");
    Ok(())
}

async fn change(cluster: &Cluster, site: &Site, tool: &str, says: &str) -> Result<()> {
    let job = site.run(Script::calling(tool, json!({"name": ADDED}))).await;
    let request = cluster.model.last_request();
    ensure!(
        request.last_results()[0].starts_with(says) && job.merge.is_some_and(|merge| merge.commit.is_some()),
        "{:?}",
        request.last_results()
    );
    Ok(())
}

async fn remove(program: &str, project: &Path) -> Result<()> {
    run_program(program, project, &["remove", ADDED]).await.map(drop)
}
