//! Conflicts that are settled without the agent, and merges that would break the site.

use std::{fs, process::Command};

use crate::{conflict_rules::after_rival, prelude::*};

fn settled(job: &Job) -> Vec<&str> {
    job.merge.as_ref().unwrap().settled.iter().map(|path| path.as_str()).collect()
}

fn rewriting(path: &str, content: &str) -> Reply {
    Reply::default().call("write_file", json!({"path": path, "content": content}))
}

#[tokio::test]
async fn a_conflict_that_syntax_settles_lands_at_once_and_is_named() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("nav.js", "links = ['/'];\n")]).await;
    let [own, rival] = ["/menu", "/blog"].map(|link| Script::writing("nav.js", &format!("links = ['/', '{link}'];\n")));
    let job = after_rival(&site, own, &[], rival).await;

    assert_eq!((outcome(&job), settled(&job)), ((JobStatus::Finished, MergeState::Merged), vec!["nav.js"]));
    site.expect("nav.js", "links = ['/', '/blog', '/menu'];\n");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn what_a_merge_would_break_goes_back_to_the_agent_to_fix() {
    let cluster = setup().start().await;
    let files = [("lib.js", "export const price = 1;\n"), ("app.js", "let cart;\n\n\n\n"), ("list.js", "[0, 'a']\n")];
    let site = cluster.site(&files).await;
    let own = r#"echo "import { price } from './lib';" > page.js; echo 'show(cart);' >> app.js; sed -i s/a/b/ list.js"#;
    let rival = "sed -i s/price/cost/ lib.js; sed -i s/cart/bag/ app.js; sed -i s/0/1/ list.js";
    let repairs = [("page.js", "import { cost } from './lib';\n"), ("app.js", "let bag;\nshow(bag);\n")];
    let replies = repairs.map(|(path, content)| rewriting(path, content));
    let job = after_rival(&site, Script::running(own), &replies, Script::running(rival)).await;

    let told = cluster.model.last_request().body.to_string();
    for flaw in
        ["`price` from `./lib`, which no longer exports it", "`cart` is not defined", "The other chat was asked"]
    {
        assert!(told.contains(flaw), "{flaw}: {told}");
    }
    assert_eq!((outcome(&job), settled(&job)), ((JobStatus::Finished, MergeState::Merged), vec!["list.js"]));
    for (path, content) in
        repairs.into_iter().chain([("lib.js", "export const cost = 1;\n"), ("list.js", "[1, 'b']\n")])
    {
        site.expect(path, content);
    }
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_turn_that_does_not_fix_what_its_merge_broke_lands_nothing() {
    let cluster = setup().start().await;
    for (reply, status) in
        [(Reply::error(401, "No"), JobStatus::Failed), (Reply::say("It looks fine."), JobStatus::Finished)]
    {
        let site = cluster.site(&[("lib.js", "export {};\n")]).await;
        let own = Script::writing("page.js", "import './lib';\n");
        let job = after_rival(&site, own, &[reply], Script::running("rm lib.js")).await;

        assert_eq!(outcome(&job), (status, MergeState::Unmerged));
        assert_eq!(job.merge.unwrap().problems[0].kind, DefectKind::BrokenImport);
        site.expect_gone("lib.js");
        site.audit(&cluster).await;
    }
}

#[test]
fn the_merge_driver_settles_by_syntax_and_refuses_damage() {
    let folder = tempfile::tempdir().unwrap();
    let merge = |versions: [&str; 3]| {
        let files = ["base", "ours", "theirs"].map(|name| folder.path().join(name));
        files.iter().zip(versions).for_each(|(file, content)| fs::write(file, content).unwrap());
        let output = Command::new(PLAIT).arg("merge-file").args(&files).args(["--path", "a.ts"]).output().unwrap();
        (
            output.status.code().unwrap(),
            fs::read_to_string(&files[1]).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    assert_eq!(merge(["x = { z };", "x = { z, a };", "x = { z, b };"]), (0, "x = { z, a, b };".into(), String::new()));
    let (code, content, message) = merge(["let a;\n\n", "let b;\n\n", "let a;\n\nuse(a);\n"]);
    assert_eq!((code, content.as_str()), (1, "let b;\n\nuse(a);\n"));
    assert_eq!(message, "plait: the lines of a.ts merge, but then `a` is not defined\n");
}
