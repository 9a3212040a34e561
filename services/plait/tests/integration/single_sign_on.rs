//! Signing in through a real OpenID provider: npm's `oidc-provider`, with its own login pages.

use std::{net::TcpListener, process::Command};

use crate::prelude::*;

const PROVIDER: &str = r#"
    import Provider from 'oidc-provider';
    import { createServer } from 'node:http';
    const server = createServer().listen(0, '127.0.0.1', () => {
        const issuer = `http://127.0.0.1:${server.address().port}`;
        const claims = (sub) => ({ sub, name: `The ${sub}`, email: `${sub}@example.com`, email_verified: true });
        server.on('request', new Provider(issuer, {
            clients: [{ client_id: 'plait', client_secret: 'a secret', redirect_uris: [process.env.CALLBACK] }],
            claims: { email: ['email', 'email_verified'], profile: ['name'] },
            pkce: { required: () => true },
            findAccount: (_, sub) => ({ accountId: sub, claims: () => claims(sub) }),
        }).callback());
        console.log(`Issuer ${issuer}`);
    });"#;

/// Logs in and consents at the provider. Returns the address that it sends the browser back to.
async fn visit_provider(browser: &Browser, login: &str, input: Value) -> String {
    let mut url: reqwest::Url =
        browser.ok("begin_single_sign_on", input).await["url"].as_str().unwrap().parse().unwrap();
    let at_provider = Browser::at("");
    while !url.as_str().starts_with(&browser.url) {
        let mut response = at_provider.send(http().get(url.clone())).await;
        if response.status() == 200 {
            let prompt = if response.text().await.unwrap().contains("name=\"login\"") { "login" } else { "consent" };
            let form = http().post(url.clone()).header("content-type", "application/x-www-form-urlencoded");
            response = at_provider.send(form.body(format!("prompt={prompt}&login={login}&password=x"))).await;
        }
        url = url.join(response.headers()["location"].to_str().unwrap()).unwrap();
    }
    url.into()
}

/// The page that Plait sends the browser on to.
async fn come_back(browser: &Browser, callback: &str) -> String {
    let response = browser.send(http().get(callback).header("sec-fetch-site", "cross-site")).await;
    response.headers()["location"].to_str().unwrap().to_owned()
}

async fn sign_in(browser: &Browser, login: &str, input: Value) -> String {
    come_back(browser, &visit_provider(browser, login, input).await).await
}

#[tokio::test]
async fn people_sign_in_through_the_provider_and_it_takes_over_no_account() {
    let (cluster, folder) = (setup().roles(&[]).start().await, open_folder());
    let mut npm = Command::new("npm");
    npm.args(["install", "--ignore-scripts", "--no-audit", "--prefix", ".", "oidc-provider@9.16.1"])
        .current_dir(&folder);
    let installed = npm.output().unwrap();
    assert!(installed.status.success(), "{}", String::from_utf8_lossy(&installed.stderr));
    let script = folder.path().join("provider.mjs");
    std::fs::write(&script, PROVIDER).unwrap();

    // Each needs the other's address first. Nothing else listens on this loopback address, so the port stays free.
    let listen = TcpListener::bind("127.0.77.1:0").unwrap().local_addr().unwrap();
    let url = format!("http://{listen}");
    let callback = [("CALLBACK".to_owned(), format!("{url}/api/v1/sign-in/callback"))];
    let mut provider = Process::spawn("node", &[script.to_str().unwrap()], &callback);
    let issuer = provider.says("Issuer ").await;
    let serve = async |sign_up: &str| {
        let client = [("PLAIT_OIDC_CLIENT_ID", "plait"), ("PLAIT_OIDC_CLIENT_SECRET", "a secret")];
        let settings =
            [("PLAIT_OIDC_ISSUER", &*issuer), ("PLAIT_LISTEN", &listen.to_string()), ("PLAIT_SIGN_UP", sign_up)];
        let mut node = cluster.command(&["serve", "api"], &[&client[..], &settings].concat());
        node.says("Serving ").await;
        node
    };
    let node = serve("closed").await;
    let (team, browser) = (cluster.team("pro", 0.0).await, Browser::at(&url));
    assert_eq!(sign_in(&browser, "editor", json!({})).await, "/sign-in?error=sign_up_closed");

    let invitation = team.invite(json!({"role": "editor"})).await;
    assert_eq!(sign_in(&browser, "editor", json!({"invitation": invitation})).await, "/");
    let account = browser.ok("get_account", json!({})).await;
    assert_eq!([&account["name"], &account["email"]], ["The editor", "editor@example.com"]);
    assert_eq!(each(&account["workspaces"], "role"), json!(["editor"]));

    // An answer is good once, and only in the browser that asked.
    let (again, bystander) = (Browser::at(&url), Browser::at(&url));
    let answer = visit_provider(&again, "editor", json!({})).await;
    bystander.ok("begin_single_sign_on", json!({})).await;
    assert_eq!(come_back(&bystander, &answer).await, "/sign-in?error=single_sign_on_failed");
    assert_eq!(come_back(&again, &answer).await, "/");
    assert_eq!(again.ok("get_account", json!({})).await["userId"], account["userId"]);
    assert_eq!(come_back(&again, &answer).await, "/sign-in?error=single_sign_on_failed");

    // A matching address opens nothing: the account's holder connects the provider while signed in.
    let (holder, code) = (Browser::at(&url), team.invite(json!({"role": "admin", "email": "admin@example.com"})).await);
    let admin = holder.ok("use_link", json!({"code": code, "name": "Admin", "password": PASSWORD})).await;
    drop(node);
    let _node = serve("provider").await;
    let fresh = Browser::at(&url);
    assert_eq!(sign_in(&fresh, "admin", json!({})).await, "/sign-in?error=email_taken");
    assert_eq!(sign_in(&holder, "editor", json!({"password": PASSWORD})).await, "/sign-in?error=identity_taken");
    assert_eq!(sign_in(&holder, "admin", json!({"password": PASSWORD})).await, "/");
    assert_eq!(sign_in(&fresh, "admin", json!({})).await, "/");
    assert_eq!(fresh.ok("get_account", json!({})).await["userId"], admin["userId"]);

    assert_eq!(holder.no("begin_single_sign_on", json!({})).await, "wrong_password");
    assert_eq!(again.no("disconnect_single_sign_on", json!({})).await, "not_applicable");
    holder.ok("disconnect_single_sign_on", json!({})).await;
    assert_eq!(sign_in(&Browser::at(&url), "admin", json!({})).await, "/sign-in?error=email_taken");

    let newcomer = Browser::at(&url);
    assert_eq!(sign_in(&newcomer, "newcomer", json!({})).await, "/");
    assert_eq!(newcomer.ok("get_workspace", json!({})).await["name"], "The newcomer");
}
