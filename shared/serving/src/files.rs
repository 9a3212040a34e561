//! Answers for one file: its type, and conditional and partial requests.

use std::ops::{Bound, Range};

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use headers::{ContentRange, ETag, HeaderMapExt, IfNoneMatch, IfRange};

/// A page that is not UTF-8 names its own encoding.
pub fn content_type(path: &str, content: &[u8]) -> String {
    let guessed = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
    match guessed {
        _ if path.ends_with("apple-app-site-association") => "application/json".to_owned(),
        _ if guessed == "application/javascript" || path.ends_with(".cjs") => {
            "text/javascript; charset=utf-8".to_owned()
        }
        text if text.starts_with("text/") && str::from_utf8(content).is_ok() => format!("{text}; charset=utf-8"),
        other => other.to_owned(),
    }
}

/// The status, and which bytes to send. Adds to `answer` the headers that go with them.
pub fn select(request: &HeaderMap, etag: HeaderValue, length: u64, answer: &mut HeaderMap) -> (StatusCode, Range<u64>) {
    let typed = || etag.to_str().ok().and_then(|etag| etag.parse::<ETag>().ok());
    let is_known = request
        .typed_get::<IfNoneMatch>()
        .is_some_and(|known| typed().is_some_and(|etag| !known.precondition_passes(&etag)));
    let range = request.typed_get::<headers::Range>().filter(|_| {
        request.typed_get::<IfRange>().is_none_or(|condition| !condition.is_modified(typed().as_ref(), None))
    });
    answer.insert(header::ETAG, etag);
    answer.insert(header::ACCEPT_RANGES, HeaderValue::from_static("bytes"));
    if is_known {
        return (StatusCode::NOT_MODIFIED, 0..0);
    }
    // Several ranges at once get the whole file, as they may.
    let ranges: Vec<_> = range.iter().flat_map(|range| range.satisfiable_ranges(length)).take(2).collect();
    let [(Bound::Included(start), end)] = ranges[..] else { return (StatusCode::OK, 0..length) };
    let part = start..if let Bound::Included(last) = end { last.saturating_add(1).min(length) } else { length };
    match ContentRange::bytes(part.clone(), length) {
        Ok(content_range) if !part.is_empty() => {
            answer.typed_insert(content_range);
            (StatusCode::PARTIAL_CONTENT, part)
        }
        _ => {
            answer.typed_insert(ContentRange::unsatisfied_bytes(length));
            (StatusCode::RANGE_NOT_SATISFIABLE, 0..0)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_and_ranges_pick_the_bytes() {
        for (asked, status, bytes) in [
            (&[][..], 200, 0..10),
            (&[("if-none-match", "\"x\", W/\"a\"")], 304, 0..0),
            (&[("if-none-match", "\"b\"")], 200, 0..10),
            (&[("range", "bytes=2-4")], 206, 2..5),
            (&[("range", "bytes=2-99")], 206, 2..10),
            (&[("range", "bytes=-3")], 206, 7..10),
            (&[("range", "bytes=0-18446744073709551615")], 206, 0..10),
            (&[("range", "bytes=10-")], 416, 0..0),
            (&[("range", "bytes=0-1,3-4")], 200, 0..10),
            (&[("range", "lines=1")], 200, 0..10),
            (&[("range", "bytes=2-"), ("if-range", "\"a\"")], 206, 2..10),
            (&[("range", "bytes=2-"), ("if-range", "\"old\"")], 200, 0..10),
        ] {
            let request = asked.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            let selected = select(&request, HeaderValue::from_static("\"a\""), 10, &mut HeaderMap::new());
            assert_eq!((selected.0.as_u16(), selected.1), (status, bytes), "{asked:?}");
        }
    }
}
