//! From an address's path to one of a site's files.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use unicode_normalization::UnicodeNormalization;

pub const INDEX: &str = "index.html";
pub const NOT_FOUND_PAGE: &str = "404.html";
/// They are for those who build a site, and lie beside its pages when it has no build.
const NOTES: &str = "agents.md claude.md contracts.md design.md readme.md package.json package-lock.json pnpm-lock.yaml
    yarn.lock bun.lock bun.lockb composer.json composer.lock node_modules";
/// Server code, keys and databases. Templates for shared hosting come with such files, and people put passwords in them.
const SECRET_EXTENSIONS: &str = "env php phtml asp aspx jsp cgi pem key p12 pfx sql sqlite sqlite3 db";

#[derive(Debug, PartialEq)]
pub enum Found<T> {
    File(T),
    /// A folder's page, whose relative links work only once the address ends in a slash.
    Folder,
    Nothing,
}

/// Without its first slash. `None` if it could name no file.
pub fn decode(path: &str) -> Option<Cow<'_, str>> {
    let path = percent_decode_str(path.strip_prefix('/')?).decode_utf8().ok()?;
    (!path.split('/').any(|part| part == ".." || part == ".") && !path.contains(['\\', '\0'])).then_some(path)
}

/// Leaves alone whatever is already encoded, or has a meaning in an address.
pub fn encode(address: &str) -> String {
    const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'\\');
    utf8_percent_encode(address, UNSAFE).to_string()
}

/// `path` is decoded.
pub fn find<T>(path: &str, file: impl Fn(&str) -> Option<T>) -> Found<T> {
    // A page written on a Mac may name a file with its accents apart from their letters.
    let file = |name: &str| file(name).or_else(|| (!name.is_ascii()).then(|| file(&name.nfc().collect::<String>()))?);
    let found = match path.strip_suffix('/') {
        _ if path.is_empty() => file(INDEX),
        Some(folder) => file(&format!("{path}{INDEX}")).or_else(|| file(&format!("{folder}.html"))),
        None => match file(path).or_else(|| file(&format!("{path}.html"))) {
            None if file(&format!("{path}/{INDEX}")).is_some() => return Found::Folder,
            found => found,
        },
    };
    found.map_or(Found::Nothing, Found::File)
}

/// Whether a file is never served, however the site was made.
pub fn is_private(path: &str) -> bool {
    is_hidden(path) || is_secret(path)
}

/// Files and folders that nobody expects a visitor to get.
pub fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.') && part != ".well-known")
        || lists(NOTES, path.split('/').next().unwrap_or_default())
}

/// Files that not even a site's own dev server may hand out.
pub fn is_secret(path: &str) -> bool {
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    name.starts_with(".env") || name.rsplit_once('.').is_some_and(|(_, extension)| lists(SECRET_EXTENSIONS, extension))
}

fn lists(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether an address that matches no file may be a page of a single-page site. A missing script must stay a 404.
pub fn may_be_page(path: &str, accept: Option<&axum::http::HeaderValue>) -> bool {
    let wants_html = accept.and_then(|accept| accept.to_str().ok()).is_some_and(|accept| accept.contains("text/html"));
    !is_private(path) && (wants_html || !path.rsplit('/').next().unwrap_or_default().contains('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_finds_its_page() {
        let files = ["index.html", "about.html", "blog/index.html", "빵 집.txt"];
        let found = |path: &str| find(&decode(path).unwrap(), |name| files.iter().position(|file| *file == name));
        let tried = ["/", "/about", "/about/", "/blog/", "/blog", "/%EB%B9%B5%20%EC%A7%91.txt", "/blog/x", "//about"];
        use Found::*;
        assert_eq!(tried.map(found), [File(0), File(1), File(1), File(2), Folder, File(3), Nothing, Nothing]);
        for path in ["/../a", "/a/%2e%2e/b", "/a%2f..%2fb", "/a%5cb", "/a%00", "/%ff", "*"] {
            assert_eq!(decode(path), None, "{path}");
        }
    }

    #[test]
    fn secrets_and_notes_are_private() {
        assert!(
            [".env", "a/.env.local", "prod.env", ".git/config", "Readme.md", "node_modules/a.js", "forms/mail.PHP"]
                .into_iter()
                .all(is_private)
        );
        assert!(![".well-known/security.txt", "docs/README.md", "environment.js"].into_iter().any(is_private));
    }
}
