//! How a site is built and served.

use anyhow::{Result, ensure};
use plait_accounts::audit;
use plait_db::{Db, Json, params};
use plait_domain::{Actor, SiteId, limits};
use plait_protocol::{
    Event, Refusal, check_text,
    publishing::{PublishSettings, Redirect},
};
use plait_serving::paths;
use serde_json::json;

use crate::switch::commit_route;

const LONGEST_CHAIN: usize = 8;

pub async fn get_settings(db: &Db, site: SiteId) -> Result<PublishSettings> {
    let row = db.query_opt("SELECT publish_settings FROM sites WHERE id = $1", &[&site]).await?;
    Ok(row.ok_or(Refusal::NotFound("site"))?.get::<_, Json<_>>(0).0)
}

pub async fn set_settings(db: &Db, actor: Actor, settings: PublishSettings) -> Result<PublishSettings> {
    settings
        .build_command
        .iter()
        .try_for_each(|command| check_text("buildCommand", command, limits::BUILD_COMMAND_CHARS))?;
    ensure!(
        settings.redirects.len() <= limits::REDIRECTS,
        Refusal::TooMany { what: "redirects", limit: limits::REDIRECTS as i64 }
    );
    settings.redirects.iter().try_for_each(|redirect| check(redirect, &settings.redirects))?;
    let mut tx = db.lock_site(actor.site).await?;
    audit::record(
        &mut tx,
        &actor.caller,
        actor.workspace,
        "site.publish_settings_changed",
        json!({"siteId": actor.site}),
    );
    tx.write("UPDATE sites SET publish_settings = $2 WHERE id = $1", params![actor.site, Json(settings.clone())]);
    tx.emit(Event::SiteUpdated);
    commit_route(tx).await.map(|()| settings)
}

fn check(Redirect { from, to, status }: &Redirect, all: &[Redirect]) -> Result<(), Refusal> {
    check_text("from", from, limits::URL_CHARS).and(check_text("to", to, limits::URL_CHARS))?;
    let is_web =
        url::Url::parse(to).is_ok_and(|url| matches!(url.scheme(), "http" | "https") && !url.authority().contains('*'));
    let problem = match () {
        () if !from.starts_with('/') || from.contains(['?', '#']) => {
            "should start from a path such as /old, with no query"
        }
        () if from.trim_end_matches("/*").contains('*') => "can have a star only as its last part",
        () if !is_web && (!to.starts_with('/') || to.starts_with("//")) => "should lead to a path or a web address",
        () if status.is_some_and(|status| ![301, 302, 307, 308].contains(&status)) => {
            "should have the status 301, 302, 307 or 308"
        }
        () if (0..LONGEST_CHAIN).try_fold(to.clone(), |to, _| onward(all, &to)).is_some() => "leads round in a circle",
        () => return Ok(()),
    };
    Err(Refusal::InvalidInput(format!("The redirect from {from:?} {problem}.")))
}

fn onward(redirects: &[Redirect], to: &str) -> Option<String> {
    Some(redirect_for(redirects, &paths::decode(to.split(['?', '#']).next()?)?)?.1)
}

/// The status and the target for a decoded path.
pub fn redirect_for(redirects: &[Redirect], path: &str) -> Option<(u16, String)> {
    redirects.iter().find_map(|redirect| Some((redirect.status.unwrap_or(301), target(redirect, path)?)))
}

fn target(Redirect { from, to, .. }: &Redirect, path: &str) -> Option<String> {
    // It may have been pasted from an address bar.
    let from = paths::decode(from)?;
    let rest = match from.strip_suffix('*') {
        Some(folder) => path.strip_prefix(folder).or((folder.strip_suffix('/') == Some(path)).then_some(""))?,
        None => (from.trim_end_matches('/') == path.trim_end_matches('/')).then_some("")?,
    };
    Some(to.replacen('*', &rest.replace('%', "%25").replace('?', "%3F").replace('#', "%23"), 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redirect(from: &str, to: &str) -> Redirect {
        Redirect { from: from.to_owned(), to: to.to_owned(), status: None }
    }

    #[test]
    fn the_first_match_applies_and_a_star_carries_the_rest() {
        let redirects = [redirect("/blog/%66irst", "/1"), redirect("/blog/*", "https://blog.example/*")];
        let to = |path| redirect_for(&redirects, path).map(|(_, to)| to).unwrap_or_default();
        let expected = ["/1", "https://blog.example/a/b%3F", "https://blog.example/", ""];
        assert_eq!(["blog/first/", "blog/a/b?", "blog", "blogger"].map(to), expected);
    }

    #[test]
    fn a_redirect_that_cannot_work_is_refused() {
        let wrong = [
            ("old", "/a"),
            ("/a", "/round"),
            ("/a/*/b", "/c"),
            ("/a", "javascript:x"),
            ("/a", "//b"),
            ("/a", "/a/?x"),
            ("/*", "/en/*"),
            ("/*", "https://a*/"),
        ];
        assert!(
            wrong.into_iter().all(|(from, to)| check(
                &redirect(from, to),
                &[redirect(from, to), redirect("/round", from)]
            )
            .is_err())
        );
        assert_eq!(check(&redirect("/*", "https://example.com/*"), &[redirect("/*", "https://example.com/*")]), Ok(()));
    }
}
