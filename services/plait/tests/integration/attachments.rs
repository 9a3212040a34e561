//! Images, PDFs and text that come with a message.

use std::io::Cursor;

use image::{ImageFormat, RgbImage};

use crate::prelude::*;

const PDF: &[u8] = b"%PDF-1.4\n\0 a menu";

fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut encoded = Cursor::new(Vec::new());
    RgbImage::from_fn(width, height, |x, _| [x as u8, 0, 0].into()).write_to(&mut encoded, format).unwrap();
    encoded.into_inner()
}

async fn attach(site: &Site, name: &str, content: impl AsRef<[u8]>) -> Value {
    site.ok("upload_attachment", json!({"name": name, "base64": base64(content)})).await["attachmentId"].take()
}

fn files_sent(cluster: &Cluster) -> Vec<(String, Vec<u8>)> {
    let file = |entry| {
        let Entry::File { media_type, base64 } = entry else { return None };
        Some((media_type, plait_protocol::decode_base64(base64).unwrap()))
    };
    cluster.model.last_request().entries.into_iter().filter_map(file).collect()
}

#[tokio::test]
async fn the_model_sees_attachments_and_the_agent_can_save_one_into_the_site() {
    for protocol in BOTH_PROTOCOLS {
        let cluster = setup().speaking(protocol).start().await;
        let site = cluster.site(&[]).await;
        let logo = picture(2000, 100, ImageFormat::Png);
        let notes: Vec<u8> = "\u{feff}Café au lait\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let ids = [
            attach(&site, "logo.png", &logo).await,
            attach(&site, "menu.pdf", PDF).await,
            attach(&site, "notes.txt", notes).await,
        ];
        site.run_with(Script::default(), json!({"attachmentIds": ids})).await;
        assert_holds(&cluster.model.just_told(), &["Café au lait", "\"logo.png\", \"menu.pdf\""]);

        let save = |name: &str| json!({"name": name, "path": "public/logo.png"});
        let job = site
            .run(Script::of(
                Reply::default().call("save_attachment", save("other.png")).call("save_attachment", save("logo.png")),
            ))
            .await;
        assert_eq!(site.outputs(&job).await, ["Refused: There is no such attachment.", "Saved as public/logo.png"]);
        assert_eq!(site.exported().await["public/logo.png"], logo);
        let [(image_type, shrunk), pdf] = files_sent(&cluster).try_into().unwrap();
        assert_eq!((&*image_type, image::load_from_memory(&shrunk).unwrap().width()), ("image/png", 1568));
        assert_eq!(pdf, ("application/pdf".to_owned(), PDF.to_vec()));
        let shown = site.ok("list_messages", json!({})).await["messages"][0]["context"]["attachments"].take();
        assert_eq!(each(&shown, "kind"), json!(["image", "pdf", "text"]));
    }
}

#[tokio::test]
async fn a_photograph_from_a_phone_reaches_the_model_upright() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let turned = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let photo = picture(80, 40, ImageFormat::Jpeg);
    let id = attach(&site, "IMG_0001.JPG", [&photo[..2], turned, &photo[2..]].concat()).await;
    site.until_ended("send_message", json!({"text": "", "attachmentIds": [id]})).await;
    let seen = image::load_from_memory(&files_sent(&cluster)[0].1).unwrap();
    assert_eq!((seen.width(), seen.height()), (40, 80));
    assert!(cluster.model.side_requests().is_empty(), "a picture alone names no chat");
}

#[tokio::test]
async fn what_cannot_be_attached_is_refused_by_name_before_anything_is_charged() {
    let cluster = setup().start().await;
    let team = cluster.team("pro", 1.0).await;
    let (site, other) = (team.site().await, team.site().await);
    let png = picture(50, 50, ImageFormat::Png);
    for (name, content, cause) in [
        ("plan.docx", b"PK\x03\x04\0\0".to_vec(), "it is not a PNG, JPEG, GIF or WebP image, a PDF, or text"),
        ("half.png", png[..png.len() / 2].to_vec(), "the image cannot be read"),
        ("old.txt", b"caf\xe9".to_vec(), "save it as UTF-8"),
        ("none.txt", Vec::new(), "it is empty"),
        ("huge.txt", vec![b'a'; 3 << 20], "over the limit of 2 MB"),
        ("huge.pdf", [PDF, &vec![0; 10 << 20]].concat(), "over the limit of 10 MB"),
    ] {
        let refused = site.ask("upload_attachment", json!({"name": name, "base64": base64(content)})).await;
        assert_holds(&refused.unwrap_err().to_string(), &[name, cause]);
    }
    let elsewhere = attach(&other, "a.txt", "a").await;
    assert_eq!(site.no("send_message", json!({"text": "x", "attachmentIds": [elsewhere]})).await, "not_found");
    assert_eq!((team.balance().await, site.messages(&ChatKey::main()).await.len()), (1.0, 0));
}

#[tokio::test]
async fn a_model_that_cannot_see_says_so_and_the_chat_goes_on() {
    let blind = json!({"id": "anthropic/blind", "label": "Blind", "seesImages": false});
    let cluster = setup().models(json!({"models": [blind]})).start().await;
    let site = cluster.site(&[]).await;
    let with_image =
        json!({"text": "x", "attachmentIds": [attach(&site, "a.png", picture(8, 8, ImageFormat::Png)).await]});

    // The operator has not said that the default model is blind; its provider does.
    let job = site.run_with(Script::of(Reply::error(400, "image input is not supported")), with_image.clone()).await;
    assert_holds(&job.error.unwrap(), &["This model cannot read that attachment"]);
    assert_eq!((site.run(Script::default()).await.status, files_sent(&cluster)), (JobStatus::Finished, vec![]));

    site.run_with(Script::default(), with_image.clone()).await;
    site.ok("set_chat_model", json!({"model": "anthropic/blind"})).await;
    assert_holds(
        &site.ask("send_message", with_image).await.unwrap_err().to_string(),
        &["Blind cannot see images such as a.png", "model_unfit"],
    );
    site.run(Script::default()).await;
    assert!(
        files_sent(&cluster).is_empty()
            && cluster.model.last_request().body.to_string().contains("a.png is attached here, but")
    );
}

#[tokio::test]
async fn an_attachment_downloads_inertly_and_lasts_as_long_as_a_message_holds_it() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let (kept, unsent) = (attach(&site, "a.svg", "<svg onload='x()'/>").await, attach(&site, "b.txt", "b").await);
    let download = async |id: &Value| {
        let url = format!("{}/api/v1/sites/{}/attachments/{}", cluster.url, site.id, id.as_str().unwrap());
        http().get(url).bearer_auth(&cluster.token).send().await.unwrap()
    };
    assert_eq!(download(&kept).await.headers()["content-type"], "text/plain; charset=utf-8");
    let job = site.run_with(Script::default(), json!({"attachmentIds": [kept]})).await;
    site.ok("fork_chat", json!({"jobId": job.job_id})).await;
    site.ok("clear_site_chat", json!({})).await;
    cluster.sql.execute("UPDATE attachments SET check_at = now()", &[]).await.unwrap();

    eventually("the sweep has been", async || (download(&unsent).await.status() == 404).then_some(())).await;
    let checked =
        async || cluster.sql.query("SELECT FROM attachments WHERE check_at IS NULL", &[]).await.unwrap().len();
    eventually("the other is found to be held", async || (checked().await == 1).then_some(())).await;
    assert_eq!(download(&kept).await.text().await.unwrap(), "<svg onload='x()'/>");
}

#[tokio::test]
async fn pasted_pictures_of_one_name_can_each_be_saved_and_show_white_where_they_are_clear() {
    let cluster = setup().start().await;
    let (site, mut random) = (cluster.site(&[]).await, fastrand::Rng::with_seed(1));
    let mut logo = Cursor::new(Vec::new());
    let pixel = |x, _| if x < 100 { [0; 4].into() } else { [random.u8(..), random.u8(..), random.u8(..), 255].into() };
    image::RgbaImage::from_fn(800, 700, pixel).write_to(&mut logo, ImageFormat::Png).unwrap();
    let small = picture(8, 8, ImageFormat::Png);
    let ids = [attach(&site, "image.png", logo.get_ref()).await, attach(&site, "image.png", &small).await];
    let save = Script::calling("save_attachment", json!({"name": "image (2).png", "path": "a.png"}));
    site.run_with(save, json!({"attachmentIds": ids})).await;
    assert_eq!(site.exported().await.into_values().next(), Some(small));
    let (media_type, seen) = &files_sent(&cluster)[0];
    let corner = image::load_from_memory(seen).unwrap().to_rgb8().get_pixel(0, 0).0;
    assert_eq!((media_type.as_str(), corner), ("image/jpeg", [255; 3]));
}
