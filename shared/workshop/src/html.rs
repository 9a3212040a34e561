//! What Plait adds to a previewed page.

use std::sync::Arc;

use anyhow::Result;
use axum::body::Body;
use futures_util::StreamExt;
use lol_html::{element, end, html_content::ContentType, send};
use parking_lot::Mutex;

/// Puts `tag` ahead of everything else in the page's head, while the page streams.
pub(crate) fn inject(page: Body, tag: String) -> Body {
    let (unplaced, written) = (Arc::new(Mutex::new(Some(tag))), Arc::new(Mutex::new(Vec::new())));
    let (at_end, at_start, sink) = (unplaced.clone(), unplaced.clone(), written.clone());
    let settings = send::Settings::new_send()
        .with_strict(false)
        .with_memory_settings(lol_html::MemorySettings::new().with_max_allowed_memory_usage(32 << 20))
        .append_element_content_handler(element!(":not(html)", move |element: &mut send::Element| {
            match unplaced.lock().take() {
                Some(tag) if element.tag_name() == "head" => element.prepend(&tag, ContentType::Html),
                Some(tag) => element.before(&tag, ContentType::Html),
                None => {}
            }
            Ok(())
        }))
        .append_document_content_handler(end!(move |end| {
            at_end.lock().take().into_iter().for_each(|tag| end.append(&tag, ContentType::Html));
            Ok(())
        }));
    let mut rewriter = send::HtmlRewriter::new(settings, move |bytes: &[u8]| sink.lock().extend(bytes));
    let (mut chunks, take) = (page.into_data_stream(), move || std::mem::take(&mut *written.lock()));
    Body::from_stream(async_stream::stream! {
        while let Some(chunk) = chunks.next().await {
            // In UTF-16 the tag would show as nonsense.
            at_start.lock().take_if(|_| matches!(chunk.as_deref(), Ok([0xff, 0xfe, ..] | [0xfe, 0xff, ..])));
            yield chunk.map_err(anyhow::Error::from).and_then(|chunk| Ok(rewriter.write(&chunk)?)).map(|()| take());
        }
        yield rewriter.end().map_err(anyhow::Error::from).map(|()| take());
    })
}

/// Marks each element of the file `path` with its line.
pub(crate) fn stamp(page: &[u8], path: &str) -> Result<Vec<u8>> {
    let (mut stamped, mut line, mut counted) = (Vec::with_capacity(2 * page.len()), 1, 0);
    // The library escapes quotes alone.
    let path = path.replace('&', "&amp;");
    let stamping = element!(":not(html, head, meta, title, link, script, style)", |element| {
        let start = element.source_location().bytes().start;
        line += memchr::memchr_iter(b'\n', &page[std::mem::replace(&mut counted, start)..start]).count();
        Ok(element.set_attribute("data-plait-source", &format!("{path}:{line}"))?)
    });
    let settings = lol_html::Settings::new().with_strict(false).append_element_content_handler(stamping);
    let mut rewriter = lol_html::HtmlRewriter::new(settings, |bytes: &[u8]| stamped.extend(bytes));
    rewriter.write(page)?;
    rewriter.end()?;
    Ok(stamped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_script_comes_first_whatever_the_page_leaves_out() {
        for (page, expected) in [
            ("<!doctype html><html><HEAD><title>a</title>", "<!doctype html><html><HEAD>@<title>a</title>"),
            ("<!doctype html><!-- <head> --><p>a<p>b", "<!doctype html><!-- <head> -->@<p>a<p>b"),
            ("Only words", "Only words@"),
        ] {
            let bytes = futures_util::stream::iter(page.bytes().map(|byte| anyhow::Ok(vec![byte])));
            assert_eq!(
                axum::body::to_bytes(inject(Body::from_stream(bytes), "@".to_owned()), 1000).await.unwrap(),
                expected
            );
        }
    }

    #[test]
    fn elements_get_their_lines_and_other_bytes_stay() {
        let stamped = stamp(b"<title>\xe9</title>\r\n<p title=\"\xe9\">\r\n\r\n<b>", "a\"&.html").unwrap();
        let expected: &[u8] =
            b"<title>\xe9</title>\r\n<p title=\"\xe9\" data-plait-source=\"a&quot;&amp;.html:2\">\r\n\r\n\
            <b data-plait-source=\"a&quot;&amp;.html:4\">";
        assert_eq!(stamped, expected);
    }
}
