//! The operations that set a cookie or need the caller's address, and the way back from the OpenID provider.

use std::collections::HashMap;

use anyhow::Result;
use axum::{
    extract::{Query, State},
    http::{header, request::Parts},
    response::{AppendHeaders, IntoResponse, Redirect},
};
use plait_accounts::{
    Provider, access, account, links,
    sessions::{self, Session},
    single_sign_on::{self, Answer},
};
use plait_protocol::{
    Done, Operation, Problem, Refusal,
    accounts::{ChangePassword, UpdateAccount},
    sign_in::{Address, GetSignInOptions, SignInOptions, SignOut, SignedIn},
};

use crate::{
    Api, Node,
    cookies::Jar,
    problem::Failure,
    registry::{Registry, WithCookie},
    visit::Visit,
};

pub(crate) const CALLBACK: &str = "/api/v1/sign-in/callback";

pub(crate) fn register(all: &mut Registry) {
    all.add_unchecked(async |api: Api, _, _: GetSignInOptions| {
        let single_sign_on = api.settings.provider.as_ref().map(|provider| provider.settings.name.clone());
        Ok((SignInOptions { sign_up_is_open: api.settings.sign_up_is_open, single_sign_on }, None))
    });
    all.add_unchecked(async |api: Api, visit: Visit, input| {
        Ok(api.welcome(sessions::sign_in(&api.db, visit.visitor(&api).await?, input).await?))
    });
    all.add_unchecked(async |api: Api, visit: Visit, input| {
        let (visitor, is_open) = (visit.visitor(&api).await?, api.settings.sign_up_is_open);
        Ok(api.welcome(sessions::sign_up(&api.db, visitor, is_open, input).await?))
    });
    all.add_unchecked(async |api: Api, _, input| Ok((links::read_link(&api.db, input).await?, None)));
    all.add_unchecked(async |api: Api, visit: Visit, input| {
        Ok(api.welcome(links::use_link(&api.db, visit.visitor(&api).await?, input).await?))
    });
    all.add_unchecked(async |api: Api, visit: Visit, input| {
        let (provider, callback) = api.provider()?;
        let (url, flow) =
            single_sign_on::begin(&api.db, provider, &callback, visit.visitor(&api).await?, input).await?;
        Ok((Address { url }, Some(Jar::SignInFlow.set(&api.settings, flow))))
    });
    all.add_unchecked(async |api: Api, visit: Visit, _: SignOut| {
        if let Some(session) = &visit.session {
            sessions::sign_out(&api.db, session).await?;
        }
        Ok((Done {}, Some(Jar::Session.clear(&api.settings))))
    });
    all.add_unchecked(async |api: Api, visit: Visit, input| {
        let caller = access::identify(&api.db, visit.credential()?, UpdateAccount::RULE).await?;
        Ok((account::update_account(&api.db, caller, visit.address, input).await?, None))
    });
    all.add_unchecked(async |api: Api, visit: Visit, input| {
        let caller = access::identify(&api.db, visit.credential()?, ChangePassword::RULE).await?;
        Ok((account::change_password(&api.db, caller, visit.address, input).await?, None))
    });
}

/// A person is looking at this address, so a refusal goes back to the sign-in page as its code.
pub(crate) async fn callback(State(api): State<Api>, head: Parts) -> impl IntoResponse {
    let mut cookies = vec![Jar::SignInFlow.clear(&api.settings)];
    let page = match finish_single_sign_on(&api, &head).await {
        Ok(session) => {
            cookies.extend(api.welcome(session).1);
            "/".to_owned()
        }
        Err(error) => format!("/sign-in?error={}", Problem::from(&Failure::from(error).into_refusal()).code),
    };
    (AppendHeaders(cookies.into_iter().map(|cookie| (header::SET_COOKIE, cookie))), Redirect::to(&page))
}

/// The request comes from the provider's site; its `state` is what shows that this browser asked for it.
async fn finish_single_sign_on(api: &Node, head: &Parts) -> Result<Session> {
    let (visit, (provider, callback)) = (Visit::unchecked(&api.settings, head), api.provider()?);
    api.rate_limits.count_stranger(visit.address)?;
    let mut query = Query::<HashMap<String, String>>::try_from_uri(&head.uri).unwrap_or_default();
    let cookie = Jar::SignInFlow.read(&api.settings, &head.headers);
    let (Some(cookie), Some(code), Some(state)) = (&cookie, query.remove("code"), query.get("state")) else {
        tracing::info!("a single sign-on came back unfinished: {:?}", query.get("error"));
        return Err(Refusal::SingleSignOnFailed.into());
    };
    single_sign_on::finish(&api.db, provider, &callback, visit.visitor(api).await?, Answer { cookie, state, code })
        .await
}

impl Node {
    fn welcome(&self, Session { user, secret }: Session) -> WithCookie<SignedIn> {
        (SignedIn { user_id: user }, Some(Jar::Session.set(&self.settings, secret)))
    }

    /// With the address that it sends browsers back to.
    fn provider(&self) -> Result<(&Provider, String), Refusal> {
        let provider = self.settings.provider.as_ref().ok_or(Refusal::NotFound("OpenID provider"))?;
        Ok((provider, format!("{}{CALLBACK}", self.settings.url)))
    }
}
