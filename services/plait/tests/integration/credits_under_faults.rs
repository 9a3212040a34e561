//! Seeded mixes of sends, stops, charges, killed workers and a wiped Redis, against what must hold of credits.

use std::time::Duration;

use fastrand::Rng;

use crate::prelude::*;

const ROUNDS: usize = 3;
const ACTIONS_PER_ROUND: usize = 30;

#[tokio::test]
async fn the_ledger_holds_and_slots_survive_any_mix_of_faults() {
    let cluster = setup().charging(1.5).roles(&["merger"]).start().await;
    let runs = futures_util::future::join_all([1, 2, 3].map(|seed| play(&cluster, seed))).await;

    // Otherwise the seeds prove little.
    let sql = "SELECT (SELECT count(*) FROM ledger WHERE kind = 'response' AND cost + amount > 0),
                   count(*) FILTER (WHERE epoch > 1), count(*) FILTER (WHERE stop_reason = 'out_of_credits'),
                   count(*) FILTER (WHERE stop_reason = 'credits_reserved'), count(*) FILTER (WHERE outcome = 'finished')
               FROM turns";
    let row = cluster.sql.query_one(sql, &[]).await.unwrap();
    let counts: Vec<i64> = (0..row.len()).map(|column| row.get(column)).collect();
    assert!(counts.iter().all(|count| *count > 0), "{counts:?}");
    drop(runs);
}

/// Each seed has a workspace and a worker of its own, though any worker takes any workspace's turns.
async fn play(cluster: &Cluster, seed: u64) -> Process {
    let (team, mut random) = (cluster.team("pro", 0.0).await, Rng::with_seed(seed));
    let (mut worker, mut chats) = (cluster.serve("worker", &[]).await, Vec::new());
    for _ in 0..3 {
        let site = team.site().await;
        chats.push((site.chats::<3>().await, site));
    }
    for round in 0..ROUNDS {
        team.grant(f64::from(random.u32(100..600)) / 10.0).await;
        let mut sent = Vec::new();
        for action in 0..ACTIONS_PER_ROUND {
            let (keys, site) = &chats[random.usize(..chats.len())];
            let chat = &keys[random.usize(..keys.len())];
            let answer = match random.u32(..20) {
                _ if round == 0 && action == ACTIONS_PER_ROUND / 2 => {
                    worker = cluster.serve("worker", &[]).await;
                    continue;
                }
                0..2 => {
                    cluster.wipe_redis().await;
                    continue;
                }
                2 => team.ask("charge_credits", json!({"credits": random.u32(1..6), "description": "Emails"})).await,
                3 if !sent.is_empty() => cluster.client.ask("cancel_job", random.choice(&sent).cloned().unwrap()).await,
                4..6 => site.ask("run_queue", json!({"chatId": chat})).await,
                _ => {
                    let step = Reply::say("one two three")
                        .call("list_files", json!({}))
                        .paced(Duration::from_millis(random.u64(10..150)));
                    let script = (0..random.u32(..8)).fold(Script::default(), |script, _| script.then(step.clone()));
                    let job = site
                        .ask("send_message", json!({"chatId": chat, "text": cluster.model.message_for(script)}))
                        .await;
                    job.inspect(|job| sent.push(json!({"siteId": site.id, "jobId": job["jobId"]})))
                }
            };
            if answer.is_err() {
                assert!(["out_of_credits", "member_queue_full"].contains(&&*refusal(answer)), "seed {seed}");
            }
            let sql = "SELECT balance >= 0 AND balance = (SELECT sum(amount) FROM ledger WHERE workspace_id = $1)
                       FROM balances WHERE workspace_id = $1";
            assert!(cluster.sql.query_one(sql, &[&team.id]).await.unwrap().get::<_, bool>(0), "seed {seed}");
        }

        let unrested = "SELECT FROM turns WHERE workspace_id = $1 AND state <> 'ended' AND wait_reason IS DISTINCT FROM 'queue_paused'";
        eventually("only paused messages are left", async || {
            cluster.sql.query(unrested, &[&team.id]).await.unwrap().is_empty().then_some(())
        })
        .await;
        team.audit().await;
        for (_, site) in &chats {
            eventually("no slot is held", async || cluster.slots(site.id).await.is_empty().then_some(())).await;
        }
    }

    // Credits are granted only at rest, so a turn can meet an empty balance once at most.
    let wrong = "SELECT FROM turns t, LATERAL (
                     SELECT coalesce(sum(cost), 0) AS cost, count(*) AS responses, count(*) FILTER (WHERE cost + amount > 0) AS overshot
                     FROM ledger WHERE turn_id = t.id AND kind = 'response'
                 ) l
                 WHERE t.workspace_id = $1 AND (l.overshot > 1 OR l.cost <> t.cost
                     OR l.responses <> (SELECT count(*) FROM steps WHERE turn_id = t.id AND body -> 'response' IS NOT NULL))";
    assert!(cluster.sql.query(wrong, &[&team.id]).await.unwrap().is_empty(), "seed {seed}");
    worker
}
