//! Zip archives, in and out.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use crate::prelude::*;

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

async fn import(cluster: &Cluster, archive: Vec<u8>) -> Result<Site, String> {
    let request =
        http().post(format!("{}/api/v1/sites/import?name=Zip", cluster.url)).header("content-type", "application/zip");
    let mut answer: Value =
        request.bearer_auth(&cluster.token).body(archive).send().await.unwrap().json().await.unwrap();
    serde_json::from_value(answer["siteId"].take()).map(|site| cluster.drive(site)).map_err(|_| answer.to_string())
}

#[tokio::test]
async fn archives_as_people_make_them_import_like_a_clean_one() {
    let cluster = setup().roles(&[]).start().await;
    let clean = import(&cluster, zipped(&[("index.html", "a"), ("img/é.png", "\0")])).await.unwrap().exported().await;
    assert_eq!(clean.keys().collect::<Vec<_>>(), ["img/é.png", "index.html"]);
    for files in [
        &[
            ("My site/", ""),
            ("My site/index.html", "a"),
            ("My site/img/e\u{301}.png", "\0"),
            ("My site/.DS_Store", ""),
            ("My site/Icon\r", ""),
            ("__MACOSX/My site/._index.html", ""),
        ][..],
        &[("site\\index.html", "a"), ("site\\img\\", ""), ("site\\img\\é.png", "\0"), ("site\\img\\Thumbs.db", "")],
        &[
            ("a/repo-main/index.html", "a"),
            ("a/repo-main/img/é.png", "\0"),
            ("a/repo-main/node_modules/x/y.js", ""),
            ("a/repo-main/.git/HEAD", ""),
        ],
    ] {
        assert_eq!(import(&cluster, zipped(files)).await.unwrap().exported().await, clean);
    }
}

#[tokio::test]
async fn a_bad_archive_is_refused_with_its_cause() {
    let cluster = setup().roles(&[]).start().await;
    let claiming = |size: u32| {
        let mut archive = zipped(&[("a", "0123456789")]);
        let entry = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
        archive[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        archive
    };
    for (archive, cause) in [
        (zipped(&[("a/../../b", "")]), "leaves the site"),
        (zipped(&[("..\\b", "")]), "leaves the site"),
        (zipped(&[("/etc/b", "")]), "absolute"),
        (zipped(&[(".DS_Store", "")]), "no files"),
        (zipped(&[("a", "")])[..40].to_vec(), "not a whole zip"),
        (b"Words".to_vec(), "not a whole zip"),
        (claiming(1 << 30), "over the limit"),
        (claiming(3), "damaged at a"),
    ] {
        assert_holds(&import(&cluster, archive).await.err().unwrap(), &[cause]);
    }
}

#[tokio::test]
async fn a_download_comes_back_as_the_same_site_and_can_be_searched() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("한글/a.txt", "one\nTwo (2)\n"), ("empty", "")]).await;
    site.run(Script::running("echo x > run.sh; chmod +x run.sh")).await;
    let download =
        http().get(format!("{}/api/v1/sites/{}/export?format=zip", cluster.url, site.id)).bearer_auth(&cluster.token);
    let copy = import(&cluster, download.send().await.unwrap().bytes().await.unwrap().into()).await.unwrap();
    assert_eq!(cluster.sql.query("SELECT DISTINCT head_tree FROM sites", &[]).await.unwrap().len(), 1);
    let found = copy.ok("search_files", json!({"text": "two ("})).await;
    assert_eq!(found["matches"], json!([{"path": "한글/a.txt", "line": 2, "text": "Two (2)"}]));
}
