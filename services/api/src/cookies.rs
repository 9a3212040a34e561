//! The two cookies: a session, and a sign-in that is under way at the OpenID provider.

use axum::http::{HeaderMap, header};
use cookie::{Cookie, SameSite, time::Duration};

use crate::Settings;

#[derive(Clone, Copy)]
pub(crate) enum Jar {
    Session,
    SignInFlow,
}

impl Jar {
    pub fn read(self, settings: &Settings, headers: &HeaderMap) -> Option<String> {
        let lines = headers.get_all(header::COOKIE).into_iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies.find(|cookie| cookie.name() == self.name(settings)).map(|cookie| cookie.value().to_owned())
    }

    /// A `Set-Cookie` value. The server decides when a session has gone unused for too long.
    pub fn set(self, settings: &Settings, value: String) -> String {
        let life = match self {
            Self::Session => Duration::days(400),
            Self::SignInFlow => Duration::minutes(15),
        };
        self.build(settings, value, life)
    }

    pub fn clear(self, settings: &Settings) -> String {
        self.build(settings, String::new(), Duration::ZERO)
    }

    /// `Lax`, because the provider sends the browser back from another site.
    fn build(self, settings: &Settings, value: String, life: Duration) -> String {
        let cookie = Cookie::build((self.name(settings), value)).path("/").http_only(true).same_site(SameSite::Lax);
        cookie.secure(is_secure(settings)).max_age(life).to_string()
    }

    /// The prefix keeps a published site on a neighbouring host name from planting a cookie of this name.
    pub fn name(self, settings: &Settings) -> &'static str {
        match (self, is_secure(settings)) {
            (Self::Session, true) => "__Host-plait_session",
            (Self::Session, false) => "plait_session",
            (Self::SignInFlow, true) => "__Host-plait_sign_in",
            (Self::SignInFlow, false) => "plait_sign_in",
        }
    }
}

fn is_secure(settings: &Settings) -> bool {
    settings.url.starts_with("https://")
}
