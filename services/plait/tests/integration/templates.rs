//! What a new site starts from.

use std::fs;

use crate::prelude::*;

#[tokio::test]
async fn the_built_in_templates_preview_without_errors_and_publish_titled_pages() {
    let cluster = setup().online().roles(&["worker,merger,preview,publisher"]).start().await;
    for (template, checks) in [(Value::Null, &["typecheck", "lint"][..]), (json!("astro"), &[]), (json!("html"), &[])] {
        let site = cluster.site_from(template.clone()).await;
        assert!(
            site.read(".gitignore").await.is_ok()
                && !site.read("package-lock.json").await.unwrap_or_default().contains("\"resolved\"")
        );
        site.preview().await.sees("/", "/__plait/page.js").await;
        let looking = checks.iter().fold(Reply::default().call("screenshot", json!({})), |reply, kind| {
            reply.call("check", json!({"kind": kind}))
        });
        let outputs = site.outputs(&site.run(Script::of(looking)).await).await;
        assert!(
            outputs[0].starts_with("No errors") && outputs[1..].iter().all(|output| output.contains(" passed")),
            "{outputs:?}"
        );

        let (visitor, mut titles) = (site.go_online().await, std::collections::HashSet::new());
        for (page, status) in [("/", 200), ("/about/", 200), ("/nowhere", 404)] {
            let html = visitor.text(page).await;
            assert!(
                html.contains("<h1") && !html.contains("plait-source") && visitor.status(page).await == status,
                "{html}"
            );
            assert!(titles.insert(html.split_once("<title>").unwrap().1.split_once('<').unwrap().0.to_owned()));
        }
        if template != "html" {
            assert_holds(&visitor.text("sitemap.xml").await, &[&format!("{}about", visitor.origin)]);
        }
    }
}

#[tokio::test]
async fn the_agent_may_change_a_templates_files_which_then_are_its_own() {
    let cluster = setup().start().await;
    let site = cluster.site_from(json!("html")).await;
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
        cluster.site_from(json!("shop")).await.exported().await,
        [("index.html".to_owned(), b"Ours".to_vec())].into()
    );

    std::os::unix::fs::symlink(own.join("template.json"), own.join("files/link")).unwrap();
    assert_holds(
        &cluster.command(&["serve", "api", "--port", "0"], &[]).says("PLAIT_TEMPLATES").await,
        &["link is not a regular file"],
    );
}
