//! What a new site starts from.

use std::{fs, path::Path, process::Command};

use crate::prelude::*;

async fn create(cluster: &Cluster, template: Value) -> Site {
    let created = cluster.client.ok("create_site", json!({"name": "New", "template": template})).await;
    cluster.drive(serde_json::from_value(created["siteId"].clone()).unwrap())
}

fn npm(folder: &Path, arguments: &str) {
    let mut npm = Command::new("npm");
    npm.args(arguments.split(' '))
        .current_dir(folder)
        .envs([("SITE_URL", "https://shop.example.com"), ("ASTRO_TELEMETRY_DISABLED", "1")]);
    let output = npm.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

#[tokio::test]
async fn the_built_in_templates_build_into_titled_pages_with_a_sitemap() {
    let cluster = setup().roles(&[]).start().await;
    for (template, checks) in [(Value::Null, &["run typecheck", "run lint"][..]), (json!("astro"), &[])] {
        let (site, folder) = (create(&cluster, template).await, open_folder());
        let folder = folder.path().join("site");
        assert!(
            cluster
                .command(&["site", "export", &site.id.to_string(), folder.to_str().unwrap()], &[])
                .exit()
                .await
                .success()
        );
        assert!(
            folder.join(".gitignore").exists()
                && !fs::read_to_string(folder.join("package-lock.json")).unwrap().contains("\"resolved\"")
        );
        ["ci --ignore-scripts --no-audit", "run build"]
            .iter()
            .chain(checks)
            .for_each(|arguments| npm(&folder, arguments));

        let built = |path: &str| fs::read_to_string(folder.join("dist").join(path)).unwrap();
        let titles = ["index.html", "about/index.html", "404.html"].map(|page| {
            assert_holds(&built(page), &["<h1"]);
            built(page).split_once("<title>").unwrap().1.split_once('<').unwrap().0.to_owned()
        });
        assert!(titles[0] != titles[1] && titles[1] != titles[2], "{titles:?}");
        assert_holds(&built("sitemap.xml"), &["https://shop.example.com/about"]);
    }
}

#[tokio::test]
async fn the_agent_may_change_a_templates_files_which_then_are_its_own() {
    let cluster = setup().start().await;
    let site = create(&cluster, json!("html")).await;
    site.run(Script::writing("index.html", "<h1>Shop</h1>")).await;
    assert_holds(&cluster.model.requests()[0].body.to_string(), &["<file name=\\\"AGENTS.md", "404.html"]);
    for file in site.ok("list_files", json!({})).await["files"].as_array().unwrap() {
        assert_eq!(file["owner"], if file["path"] == "index.html" { "ai" } else { "template" });
    }
    for wrong in [json!({"name": "x", "template": "other"}), json!({"name": "x", "template": "html", "files": {}})] {
        assert_eq!(cluster.client.no("create_site", wrong).await, "invalid_input");
    }
}

#[tokio::test]
async fn an_operator_adds_templates_of_their_own() {
    let folder = open_folder();
    let own = folder.path().join("shop");
    fs::create_dir_all(own.join("files/node_modules/x")).unwrap();
    fs::write(own.join("template.json"), "\u{feff}{\"title\": \"Shop\", \"description\": \"Ours.\"}\r\n").unwrap();
    fs::write(own.join("files/index.html"), "Ours").unwrap();
    fs::write(own.join("files/node_modules/x/index.js"), "").unwrap();
    let cluster = setup().roles(&[]).setting("PLAIT_TEMPLATES", folder.path().to_str().unwrap()).start().await;
    assert_eq!(
        each(&cluster.client.ok("list_templates", json!({})).await["templates"], "template"),
        json!(["react", "astro", "html", "shop"])
    );
    assert_eq!(
        create(&cluster, json!("shop")).await.exported().await,
        [("index.html".to_owned(), b"Ours".to_vec())].into()
    );

    std::os::unix::fs::symlink(own.join("template.json"), own.join("files/link")).unwrap();
    assert_holds(
        &cluster.command(&["serve", "api", "--port", "0"], &[]).says("PLAIT_TEMPLATES").await,
        &["link is not a regular file"],
    );
}
