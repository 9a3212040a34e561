//! Sites' own domains, proved to a name server that the test runs.

use std::sync::{Arc, Mutex};

use hickory_resolver::proto::{
    op::Message,
    rr::{RData, Record, rdata::TXT},
};
use tokio::net::UdpSocket;

use crate::prelude::*;

/// Answers for `_plait.xn--bcher-kva.example` with the text that it is given, if any.
async fn name_server(text: Arc<Mutex<Option<String>>>) -> String {
    let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        let mut packet = [0; 1500];
        while let Ok((length, asker)) = socket.recv_from(&mut packet).await {
            let question = Message::from_vec(&packet[..length]).unwrap();
            let (name, mut answer) = (question.queries[0].name().clone(), question.into_response());
            let text = text.lock().unwrap().clone().filter(|_| name.to_ascii() == "_plait.xn--bcher-kva.example.");
            answer.add_answers(text.map(|text| {
                Record::from_rdata(name, 60, RData::TXT(TXT::try_new([text.into_bytes()].into_iter()).unwrap()))
            }));
            socket.send_to(&answer.to_vec().unwrap(), asker).await.unwrap();
        }
    });
    address
}

#[tokio::test]
async fn a_domain_serves_the_site_that_last_proved_it() {
    let record = Arc::new(Mutex::new(None));
    let cluster = setup().online().setting("PLAIT_DNS_SERVER", &name_server(record.clone()).await).start().await;
    let (first, second) =
        (cluster.site(&[("index.html", "First")]).await, cluster.site(&[("index.html", "Second")]).await);
    let (mut visitor, _) = (first.go_online().await, second.go_online().await);
    for wrong in ["a b.example", "example", "127.0.0.1", "*.example.com", visitor.origin.host_str().unwrap()] {
        assert_eq!(first.no("add_domain", json!({"domain": wrong})).await, "invalid_input", "{wrong}");
    }
    visitor.origin.set_host(Some("bücher.example")).unwrap();

    let domain = json!({"domain": " https://Bücher.example/ "});
    for (site, page, before) in [(&first, "First", "No site is published"), (&second, "Second", "First")] {
        let added = site.ok("add_domain", domain.clone()).await;
        assert_eq!(site.no("verify_domain", domain.clone()).await, "domain_unproven");
        assert_holds(&visitor.text("/").await, &[before]);
        *record.lock().unwrap() = added["proofValue"].as_str().map(str::to_owned);
        assert_eq!(site.ok("verify_domain", domain.clone()).await["isVerified"], true);
        visitor.sees("/", page).await;
    }
    assert_eq!(each(&first.ok("list_domains", json!({})).await["domains"], "isVerified"), json!([false]));
    second.ok("remove_domain", domain).await;
    visitor.sees("/", "No site is published").await;
}
