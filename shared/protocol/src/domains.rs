//! Operations on a published site's own domains.

use crate::{
    Done,
    operation::{operation, wire},
};

operation! {
    /// Adds a domain, which serves the site once `verify_domain` has found its proof.
    "add_domain", EditSite with SitesWrite;
    AddDomain { site_id, domain: String } -> Domain
}

operation! {
    /// Looks for a domain's proof in the DNS. Finding it takes the domain from any other site.
    "verify_domain", EditSite with SitesWrite;
    VerifyDomain { site_id, domain: String } -> Domain
}

operation! {
    /// Lists the site's domains.
    "list_domains", EditSite with SitesRead;
    ListDomains { site_id } -> DomainList
}

operation! {
    /// Stops serving the site at a domain.
    "remove_domain", EditSite with SitesWrite;
    RemoveDomain { site_id, domain: String } -> Done
}

wire! {
    pub struct DomainList {
        pub domains: Vec<Domain>,
    }

    pub struct Domain {
        /// In lower case, and in ASCII.
        pub domain: String,
        pub is_verified: bool,
        /// The name of the TXT record that proves ownership.
        pub proof_name: String,
        pub proof_value: String,
        /// What the domain's CNAME record should name.
        pub target: String,
    }
}
