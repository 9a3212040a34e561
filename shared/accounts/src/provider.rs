//! The operator's OpenID Connect provider: the authorization-code flow, with PKCE.

use std::time::Duration;

use anyhow::{Context, Result};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest,
    HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
    TokenResponse,
    core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata, CoreUserInfoClaims},
};

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

pub struct ProviderSettings {
    /// What the sign-in button calls it.
    pub name: String,
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    /// Anybody with an account at the provider may have one here.
    pub opens_sign_up: bool,
}

pub struct Provider {
    pub settings: ProviderSettings,
    issuer: IssuerUrl,
    http: reqwest::Client,
}

/// The secrets that tie the provider's answer to the browser that asked.
pub(crate) struct Challenge {
    pub state: String,
    pub nonce: String,
    pub verifier: String,
}

pub(crate) struct Identity {
    pub subject: String,
    pub name: Option<String>,
    /// Only one that the provider has verified.
    pub email: Option<String>,
}

impl Provider {
    pub fn new(settings: ProviderSettings) -> Result<Self> {
        let issuer = IssuerUrl::new(settings.issuer.clone()).context("the issuer should be a URL")?;
        let is_local = matches!(issuer.url().host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        anyhow::ensure!(is_local || issuer.url().scheme() == "https", "the issuer should start with https://");
        // A redirect would carry the client's secret to wherever it points.
        let http =
            reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(Duration::from_secs(10));
        Ok(Self { settings, issuer, http: if is_local { http.no_proxy() } else { http }.build()? })
    }

    pub(crate) async fn authorization_url(&self, callback: &str, challenge: &Challenge) -> Result<String> {
        let (state, nonce) = (CsrfToken::new(challenge.state.clone()), Nonce::new(challenge.nonce.clone()));
        let verifier = PkceCodeVerifier::new(challenge.verifier.clone());
        let (url, ..) = (self.client(callback).await?)
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.to_owned())))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&verifier))
            .url();
        Ok(url.into())
    }

    pub(crate) async fn identity(&self, callback: &str, challenge: Challenge, code: String) -> Result<Identity> {
        let (client, send) = (self.client(callback).await?, self.sender());
        let exchange = client.exchange_code(AuthorizationCode::new(code))?;
        let tokens = exchange.set_pkce_verifier(PkceCodeVerifier::new(challenge.verifier)).request_async(&send).await?;
        let id_token = tokens.id_token().context("the provider sent no ID token")?;
        let claims = id_token.claims(&client.id_token_verifier(), &Nonce::new(challenge.nonce))?;

        // In this flow a provider may keep the profile out of the ID token.
        let (mut name, mut email) = (claims.name(), claims.email().zip(claims.email_verified()));
        let more: CoreUserInfoClaims;
        if name.is_none()
            && let Ok(request) = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))
        {
            more = request.request_async(&send).await?;
            (name, email) = (more.name(), email.or(more.email().zip(more.email_verified())));
        }
        Ok(Identity {
            subject: claims.subject().to_string(),
            name: name.and_then(|name| name.get(None)).map(|name| name.to_string()),
            email: email.filter(|(_, is_verified)| *is_verified).map(|(email, _)| email.to_string()),
        })
    }

    /// Discovered for each sign-in, so that the provider's new keys work at once.
    async fn client(&self, callback: &str) -> Result<Client> {
        let metadata = CoreProviderMetadata::discover_async(self.issuer.clone(), &self.sender()).await?;
        let ProviderSettings { client_id, client_secret, .. } = &self.settings;
        let (id, secret) = (ClientId::new(client_id.clone()), client_secret.clone().map(ClientSecret::new));
        Ok(CoreClient::from_provider_metadata(metadata, id, secret)
            .set_redirect_uri(RedirectUrl::new(callback.to_owned())?))
    }

    fn sender(&self) -> Sender {
        Sender(self.http.clone())
    }
}

struct Sender(reqwest::Client);

impl<'a> openidconnect::AsyncHttpClient<'a> for Sender {
    type Error = reqwest::Error;
    type Future = std::pin::Pin<Box<dyn Future<Output = reqwest::Result<HttpResponse>> + Send + 'a>>;

    fn call(&'a self, request: HttpRequest) -> Self::Future {
        Box::pin(async {
            let response = self.0.execute(request.try_into()?).await?;
            let mut answer = HttpResponse::default();
            (*answer.status_mut(), *answer.headers_mut()) = (response.status(), response.headers().clone());
            *answer.body_mut() = response.bytes().await?.into();
            Ok(answer)
        })
    }
}
