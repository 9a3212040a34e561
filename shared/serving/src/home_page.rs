//! What a site's `index.html` says about how the site must be served.

use std::cell::{Cell, RefCell};

use lol_html::{HtmlRewriter, Settings, doc_text, element, text};

/// More than a word on loading.
const PAGE_TEXT_BYTES: usize = 100;

pub struct HomePage {
    has_script: bool,
    text_bytes: usize,
    /// The addresses of its scripts and style sheets.
    assets: Vec<String>,
}

impl HomePage {
    /// As far as it can be read.
    pub fn read(index: &[u8]) -> Self {
        let (has_script, assets, all, unseen) =
            (Cell::new(false), RefCell::new(Vec::new()), Cell::new(0), Cell::new(0));
        let count = |total: &Cell<usize>, text: &str| {
            total.set(total.get() + text.split_whitespace().map(str::len).sum::<usize>());
            Ok(())
        };
        let settings = Settings::new()
            .with_strict(false)
            .append_element_content_handler(element!("script, link[rel=stylesheet]", |asset| {
                has_script.set(has_script.get() || asset.tag_name() == "script");
                assets.borrow_mut().extend(asset.get_attribute("src").or(asset.get_attribute("href")));
                Ok(())
            }))
            .append_element_content_handler(text!("script, style, title, noscript", |text| count(
                &unseen,
                text.as_str()
            )))
            .append_document_content_handler(doc_text!(|text| count(&all, text.as_str())));
        let mut reader = HtmlRewriter::new(settings, |_: &[u8]| {});
        let _ = reader.write(index).and_then(|()| reader.end());
        Self { has_script: has_script.get(), text_bytes: all.get().saturating_sub(unseen.get()), assets: assets.take() }
    }

    /// Whether the site finds its pages in the browser: its index is a script with next to nothing to read.
    /// Such a site's only use for a 404 page is to lead back to that script.
    pub fn is_an_app(&self, pages: usize, has_not_found_page: bool) -> bool {
        self.has_script
            && if has_not_found_page { self.text_bytes == 0 && pages == 2 } else { self.text_bytes < PAGE_TEXT_BYTES }
    }

    /// The folder under which the site expects to be, such as `my-repo/` for one that was on GitHub Pages.
    pub fn base(&self, has_file: impl Fn(&str) -> bool) -> Option<String> {
        let own = self
            .assets
            .iter()
            .filter_map(|asset| asset.split('?').next()?.strip_prefix('/'))
            .filter(|path| !path.starts_with('/'));
        let own: Vec<_> = own.collect();
        let bases = own.iter().flat_map(|path| path.match_indices('/').map(|(slash, _)| path.split_at(slash + 1)));
        let base = bases.filter(|_| !own.iter().any(|path| has_file(path))).find(|(_, rest)| has_file(rest))?.0;
        Some(base.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_app_is_told_from_pages() {
        let shell = HomePage::read(
            b"<title>App</title><noscript>Turn scripts on</noscript><div id=root></div><script>start()</script>",
        );
        assert!(shell.is_an_app(3, false) && shell.is_an_app(2, true) && !shell.is_an_app(3, true));
        let page = format!("<p>{}<script src=a.js></script>", "Some words. ".repeat(20));
        assert!(![page.as_bytes(), b"<h1>Soon</h1>"].iter().any(|page| HomePage::read(page).is_an_app(1, false)));
    }

    #[test]
    fn a_base_is_found_only_where_the_page_cannot_work_without() {
        let base = |page: &str| HomePage::read(page.as_bytes()).base(|path| ["assets/a.js", "b.css"].contains(&path));
        assert_eq!(base("<script src=/x/y/assets/a.js></script>").as_deref(), Some("x/y/"));
        assert_eq!(base("<script src=/assets/a.js></script><link rel=stylesheet href=/old/b.css>"), None);
        assert_eq!(base("<script src=//cdn.example/assets/a.js></script>"), None);
    }
}
