//! Passwords, sessions and one-time links.

use crate::prelude::*;

fn code_of(url: &Value) -> &str {
    url.as_str().unwrap().split_once("/link#").unwrap().1
}

#[tokio::test]
async fn an_invited_owner_gets_an_account_and_signs_in_on_any_node() {
    let cluster = setup().roles(&[]).start().await;
    let browser = Browser::at(&cluster.url);
    let account = json!({"name": "Owner", "email": "owner@example.com", "password": PASSWORD});
    assert_eq!(browser.no("sign_up", account).await, "sign_up_closed");

    let created =
        cluster.client.ok("create_workspace", json!({"name": "Shop", "ownerEmail": " Owner@Example.com"})).await;
    let code = code_of(&created["inviteUrl"]);
    let link = browser.ok("read_link", json!({"code": code})).await;
    assert_eq!([&link["workspaceName"], &link["role"], &link["email"]], ["Shop", "owner", "owner@example.com"]);
    let accept = json!({"code": code, "name": "Owner", "password": PASSWORD});
    assert_eq!(
        browser.no("use_link", json!({"code": code, "name": "Owner", "password": "short"})).await,
        "invalid_input"
    );
    let other = json!({"code": code, "name": "Other", "email": "other@example.com", "password": PASSWORD});
    assert_eq!(browser.no("use_link", other).await, "wrong_account");
    browser.ok("use_link", accept.clone()).await;
    assert_eq!(Browser::at(&cluster.url).no("use_link", accept).await, "link_expired");
    let workspace = browser.ok("get_workspace", json!({})).await;
    assert_eq!([&workspace["role"], &workspace["plan"]], ["owner", "free"]);
    assert_eq!(browser.ok("get_credits", json!({})).await["balance"], 0.0);

    let (mut node, _) = cluster.another_api().await;
    let second = Browser::at(&node.says("Serving api at ").await);
    for (email, password) in [("owner@example.com", "not the password"), ("other@example.com", PASSWORD)] {
        assert_eq!(second.no("sign_in", json!({"email": email, "password": password})).await, "wrong_password");
    }
    second.ok("sign_in", json!({"email": "OWNER@example.com", "password": PASSWORD})).await;
    assert_eq!(second.ok("get_account", json!({})).await["name"], "Owner");
    let stale = second.cookies();
    second.ok("sign_out", json!({})).await;
    let replay = http().post(format!("{}/api/v1/get_account", cluster.url)).header("origin", &cluster.url);
    assert_eq!(replay.header("cookie", stale).send().await.unwrap().status(), 401);
    browser.ok("get_account", json!({})).await;

    let sql = "SELECT (SELECT string_agg(u::text, '') FROM users u) || (SELECT string_agg(t::text, '') FROM tokens t)";
    let stored: String = cluster.sql.query_one(sql, &[]).await.unwrap().get(0);
    let secrets = [PASSWORD, &cluster.token[6..], &browser.cookies()["plait_session=".len()..]].map(str::to_owned);
    assert!(stored.contains("$argon2id$") && secrets.iter().all(|secret| !stored.contains(secret)));
}

#[tokio::test]
async fn a_cookie_works_only_from_plaits_own_pages() {
    let cluster = setup().roles(&[]).start().await;
    let team = cluster.team("pro", 0.0).await;
    let (site, person) = (team.site().await, team.member("owner").await);
    let code = async |request: reqwest::RequestBuilder| {
        let response = request.header("cookie", person.browser.cookies()).send().await.unwrap();
        response.json::<Value>().await.unwrap()["code"].take()
    };
    let post = || http().post(format!("{}/api/v1/list_sites", cluster.url));
    assert_eq!(code(post().header("origin", &cluster.url)).await, Value::Null);
    assert_eq!(code(post()).await, "cross_origin");
    for origin in ["http://site.localhost:7700", "null", "http://127.0.0.1:1"] {
        assert_eq!(code(post().header("origin", origin)).await, "cross_origin");
    }
    let events = http().get(format!("{}/api/v1/sites/{}/events", cluster.url, site.id));
    assert_eq!(code(events.header("sec-fetch-site", "same-site")).await, "cross_origin");

    // Each kind of secret works in its own place only.
    let session = person.browser.cookies().replace("plait_session=", "");
    assert_eq!(post().bearer_auth(session).send().await.unwrap().status(), 401);
    let as_cookie = post().header("origin", &cluster.url).header("cookie", format!("plait_session={}", person.token));
    assert_eq!(as_cookie.send().await.unwrap().status(), 401);

    let mut public = cluster.serve("api", &[("PLAIT_PUBLIC_URL", "https://Plait.example.com/")]).await;
    let address = public.says("The API is listening on ").await;
    let sign_in = |origin: &str| {
        let request = http().post(format!("http://{address}/api/v1/sign_in")).header("origin", origin);
        request.json(&json!({"email": person.email, "password": PASSWORD})).send()
    };
    assert_eq!(sign_in(&format!("http://{address}")).await.unwrap().status(), 403);
    let response = sign_in("https://plait.example.com").await.unwrap();
    let cookie = response.headers()["set-cookie"].to_str().unwrap();
    assert!(
        ["__Host-plait_session=", "HttpOnly", "SameSite=Lax", "Secure"].iter().all(|part| cookie.contains(part)),
        "{cookie}"
    );
}

#[tokio::test]
async fn guessing_is_limited_across_nodes_without_locking_the_owner_out() {
    let cluster = setup().roles(&[]).setting("PLAIT_PROXIES", "1").start().await;
    let person = cluster.team("free", 0.0).await.member("owner").await;
    let (mut node, _) = cluster.another_api().await;
    let nodes = [cluster.url.clone(), node.says("Serving api at ").await];
    let attempt = |number: usize, from: &str, password: &str| {
        let request = http().post(format!("{}/api/v1/sign_in", nodes[number % 2]));
        let request = request.header("x-forwarded-for", format!("198.51.100.{number}, {from}"));
        request.json(&json!({"email": person.email, "password": password})).send()
    };
    let guesses =
        futures_util::future::join_all((0..30).map(|number| attempt(number, "192.0.2.1", "a wrong guess"))).await;
    assert_eq!(guesses.into_iter().filter(|guess| guess.as_ref().unwrap().status() == 403).count(), 10);
    let refused = attempt(0, "192.0.2.1", PASSWORD).await.unwrap();
    let wait: u32 = refused.headers()["retry-after"].to_str().unwrap().parse().unwrap();
    assert!(refused.status() == 429 && (1..=900).contains(&wait));
    assert_eq!(attempt(0, "192.0.2.2", PASSWORD).await.unwrap().status(), 200);

    cluster.sql.execute("UPDATE guesses SET expires_at = now()", &[]).await.unwrap();
    assert_eq!(attempt(0, "192.0.2.1", PASSWORD).await.unwrap().status(), 200);
}

#[tokio::test]
async fn a_new_password_ends_the_other_sessions_and_a_reset_ends_them_all() {
    let cluster = setup().roles(&[]).start().await;
    let team = cluster.team("pro", 0.0).await;
    let (site, Person { email, browser, client, .. }) = (team.site().await, team.member("editor").await);
    let other = Browser::at(&cluster.url);
    other.ok("sign_in", json!({"email": email, "password": PASSWORD})).await;
    let mut stream = Stream::of(other.get(&format!("sites/{}/events", site.id)).await);

    assert_eq!(browser.no("change_password", json!({"newPassword": "the second password"})).await, "wrong_password");
    assert_eq!(browser.no("update_account", json!({"email": "new@example.com"})).await, "wrong_password");
    browser.ok("change_password", json!({"currentPassword": PASSWORD, "newPassword": "the second password"})).await;
    assert_eq!(stream.until(|_| false).await, Vec::<Value>::new());
    assert_eq!(other.no("get_account", json!({})).await, "unauthorized");
    assert_eq!(other.no("sign_in", json!({"email": email, "password": PASSWORD})).await, "wrong_password");

    let first = cluster.client.ok("reset_password", json!({"email": email})).await;
    let reset = cluster.client.ok("reset_password", json!({"email": email})).await;
    assert_eq!(other.no("read_link", json!({"code": code_of(&first["url"])})).await, "link_expired");
    assert_eq!(other.no("use_link", json!({"code": code_of(&reset["url"])})).await, "invalid_input");
    other.ok("use_link", json!({"code": code_of(&reset["url"]), "password": "the third password"})).await;
    assert_eq!(browser.no("get_account", json!({})).await, "unauthorized");
    assert_eq!(client.no("get_account", json!({})).await, "unauthorized");
    browser.ok("sign_in", json!({"email": email, "password": "the third password"})).await;
    let log = each(&browser.ok("list_account_log", json!({})).await["entries"], "action").to_string();
    assert!(log.contains("account.password_reset") && log.contains("account.password_changed"), "{log}");

    cluster.sql.execute("UPDATE tokens SET expires_at = now() WHERE is_session", &[]).await.unwrap();
    assert_eq!(browser.no("get_account", json!({})).await, "unauthorized");
}

#[tokio::test]
async fn the_operator_signs_in_by_link_and_can_open_sign_up() {
    let cluster = setup().roles(&[]).setting("PLAIT_SIGN_UP", "open").start().await;
    let (operator, newcomer) = (Browser::at(&cluster.url), Browser::at(&cluster.url));
    let code = cluster.command(&["admin", "sign-in-link"], &[]).says(&format!("{}/link#", cluster.url)).await;
    operator.ok("use_link", json!({"code": code})).await;
    assert_eq!(newcomer.no("use_link", json!({"code": code})).await, "link_expired");
    operator.ok("update_account", json!({"email": "operator@example.com"})).await;
    operator.ok("change_password", json!({"newPassword": PASSWORD})).await;
    assert_eq!(operator.ok("get_account", json!({})).await["isOperator"], true);

    let account = |email: &str| json!({"name": "Newcomer", "email": email, "password": PASSWORD});
    assert_eq!(newcomer.no("sign_up", account("Operator@example.com")).await, "email_taken");
    newcomer.ok("sign_up", account("new@example.com")).await;
    assert_eq!(
        newcomer.no("update_account", json!({"email": "operator@example.com", "password": PASSWORD})).await,
        "email_taken"
    );
    let workspace = newcomer.ok("get_workspace", json!({})).await;
    assert_eq!((&workspace["plan"], &workspace["metered"]), (&json!("free"), &json!(true)));
    assert_eq!(newcomer.no("create_workspace", json!({"name": "Mine"})).await, "forbidden");
}
