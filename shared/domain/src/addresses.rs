//! The host names of sites and their previews.

use crate::SiteId;

const PREVIEW_PREFIX: &str = "preview--";
const NAME_BYTES: usize = 32;

/// Where the edge is, as visitors reach it.
#[derive(Clone, Debug)]
pub struct Addresses {
    pub is_secure: bool,
    /// In lower case.
    pub domain: String,
    pub port: Option<u16>,
}

#[derive(Debug, PartialEq)]
pub enum SiteHost<'a> {
    Published {
        slug: &'a str,
    },
    Preview {
        slug: &'a str,
    },
    /// It may be a site's own domain.
    Other,
}

impl Addresses {
    pub fn published(&self, slug: &str) -> String {
        self.origin(&self.host(slug))
    }

    pub fn preview(&self, slug: &str) -> String {
        self.published(&format!("{PREVIEW_PREFIX}{slug}"))
    }

    pub fn host(&self, slug: &str) -> String {
        format!("{slug}.{}", self.domain)
    }

    pub fn origin(&self, host: &str) -> String {
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}://{host}{port}", if self.is_secure { "https" } else { "http" })
    }

    /// `host` is in lower case, with no port.
    pub fn classify<'a>(&self, host: &'a str) -> SiteHost<'a> {
        match host.strip_suffix(self.domain.as_str()).and_then(|rest| rest.strip_suffix('.')) {
            Some(label) if let Some(slug) = label.strip_prefix(PREVIEW_PREFIX) => SiteHost::Preview { slug },
            Some(slug) => SiteHost::Published { slug },
            None => SiteHost::Other,
        }
    }
}

/// A host name's label: readable, unique by its random end, and free of the double hyphen that marks a preview.
pub fn slug_for(name: &str, site: SiteId) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    let start = crate::text::head(&joined, NAME_BYTES).trim_end_matches('-');
    format!("{}-{:010x}", if start.is_empty() { "site" } else { start }, site.as_u128() & 0xff_ffff_ffff)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_gives_a_label_that_leads_back_to_its_site() {
        let addresses = Addresses { is_secure: false, domain: "localhost".to_owned(), port: Some(1) };
        for name in ["Ada's Bakery!", "preview--x", "빵집", "-", &"long name ".repeat(20)] {
            let slug = &slug_for(name, SiteId::generate());
            let preview = format!("{PREVIEW_PREFIX}{slug}");
            assert!(preview.len() <= 63 && !slug.starts_with('-') && !slug.contains("--"), "{slug}");
            assert_eq!(addresses.classify(&addresses.host(slug)), SiteHost::Published { slug });
            assert_eq!(addresses.classify(&addresses.host(&preview)), SiteHost::Preview { slug });
        }
        assert_eq!(addresses.classify("notlocalhost"), SiteHost::Other);
    }
}
