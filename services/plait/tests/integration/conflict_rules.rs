//! Winners, repairs, Plan mode, undo, and many chats on one file.

use crate::prelude::*;

fn phases(events: &[Event], job: &Job) -> Vec<MergePhase> {
    let phase = |event: &Event| match event {
        Event::TurnUpdated(seen) | Event::TurnEnded(seen) if seen.job_id == job.job_id => seen.merge_phase,
        _ => None,
    };
    events.iter().filter_map(phase).collect()
}

fn kinds(job: &Job) -> Vec<(&str, ConflictKind)> {
    job.merge.as_ref().unwrap().conflicts.iter().map(|conflict| (conflict.path.as_str(), conflict.kind)).collect()
}

/// Runs `script` in `main` and `rival` in another chat, both from the same site, and lets the rival land first.
pub async fn after_rival(site: &Site, script: Script, afterwards: &[Reply], rival: Script) -> Job {
    let ([main, other], gate) = (site.chats().await, Gate::default());
    let script = afterwards.iter().cloned().fold(script.then(done_after(&gate)), Script::then).leaving_conflicts();
    let job = site.send(&main, script).await;
    arrivals(&gate, 1).await;
    site.ended(&site.send(&other, rival).await).await;
    gate.open();
    site.ended(&job).await
}

#[tokio::test]
async fn where_the_site_wins_the_agent_is_told_the_rest_lands_and_its_version_can_be_had() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("logo", "\0base"), ("edited", "1"), ("deleted", "22")]).await;
    let own = Script::running("printf '\\0mine' > logo; echo more >> edited; rm deleted; echo -n new > new");
    let rival = Script::running("printf '\\0theirs' > logo; rm edited; printf 333 > deleted");
    let recover = Reply::default().call("recover_file", json!({"path": "logo", "to": "logo-2"}));
    let job = after_rival(&site, own, &[recover], rival).await;

    assert_eq!(outcome(&job), (JobStatus::Finished, MergeState::Merged));
    let winners = [
        ("deleted", ConflictKind::ChangedInOther),
        ("edited", ConflictKind::DeletedInOther),
        ("logo", ConflictKind::BinaryChanged),
    ];
    assert_eq!(kinds(&job), winners);
    let told = cluster.model.last_request().body.to_string();
    assert!(
        told.contains("it stays gone") && told.contains(r#"The other chat was asked: \"Follow [script 1]\""#),
        "{told}"
    );
    assert_eq!(
        phases(&site.history().await, &job),
        [MergePhase::Waiting, MergePhase::Resolving, MergePhase::Waiting, MergePhase::Merged]
    );

    let lost =
        site.client.call(ListLostVersions { site_id: site.id, chat_id: ChatKey::main() }).await.unwrap().versions;
    assert_eq!(lost.iter().map(|lost| lost.path.as_str()).collect::<Vec<_>>(), ["logo", "edited"]);
    let content = site.client.call(ReadLostVersion { site_id: site.id, version_id: lost[0].version_id }).await.unwrap();
    assert_eq!(content.base64, "AG1pbmU=");
    for (path, content) in [("logo", "\0theirs"), ("logo-2", "\0mine"), ("deleted", "333"), ("new", "new")] {
        site.expect(path, content);
    }
    site.expect_gone("edited");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_turn_that_fails_before_settling_an_unmarked_conflict_lands_nothing() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let own = Script::running("mkdir docs; echo a > docs/a; echo -n other > other");
    let job = after_rival(&site, own, &[Reply::error(401, "No")], Script::writing("docs", "a file")).await;

    assert_eq!(
        (outcome(&job), kinds(&job)),
        ((JobStatus::Failed, MergeState::Unmerged), vec![("docs", ConflictKind::AddedInBoth)])
    );
    let files = site.client.call(ListChanges { site_id: site.id, chat_id: job.chat_id }).await.unwrap().files;
    assert_eq!(files.iter().map(|file| file.state).collect::<Vec<_>>(), [FileState::Conflict, FileState::Changed]);
    let by_hand =
        site.client.call(MergeChatChanges { site_id: site.id, chat_id: ChatKey::main() }).await.unwrap().merge;
    assert!(by_hand.state == MergeState::Merged && by_hand.conflicts[0].site_kept, "{by_hand:?}");
    let recover = Script::calling("recover_file", json!({"path": "docs/a", "to": "guide"}));
    assert_eq!(outcome(&site.run(recover).await).1, MergeState::Merged);
    for (path, content) in [("docs", "a file"), ("other", "other"), ("guide", "a\n")] {
        site.expect(path, content);
    }
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_rename_in_one_chat_and_an_edit_in_another_merge() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("old", "1\n2\n3\n")]).await;
    after_rival(&site, Script::writing("old", "1\n2\nthree\n"), &[], Script::running("mv old new")).await;
    site.expect_gone("old");
    site.expect("new", "1\n2\nthree\n");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn invalid_json_is_fixed_in_the_turn_or_kept_unmerged() {
    let cluster = setup().start().await;
    let site = cluster.site(&[]).await;
    let fix = Reply::default().call("write_file", json!({"path": "a.json", "content": "{}"}));
    let job = site.run(Script::writing("a.json", "{").then(Reply::say("Done.")).then(fix).leaving_conflicts()).await;
    assert_eq!(
        phases(&site.history().await, &job),
        [MergePhase::Waiting, MergePhase::Fixing, MergePhase::Waiting, MergePhase::Merged]
    );
    assert!(cluster.model.last_request().body.to_string().contains("a.json: it is not valid JSON: EOF"));

    let job = site.run(Script::writing("a.json", "[").leaving_conflicts()).await;
    assert_eq!(outcome(&job), (JobStatus::Finished, MergeState::Unmerged));
    assert_eq!(site.chat(&job.chat_id).await.unmerged.unwrap().problems[0].kind, DefectKind::InvalidJson);
    let files = site.client.call(ListChanges { site_id: site.id, chat_id: job.chat_id }).await.unwrap().files;
    assert_eq!((files[0].path.as_str(), files[0].state), ("a.json", FileState::Conflict));
    site.expect("a.json", "{}");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn plan_mode_changes_nothing_by_any_tool_and_merges_once() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("page", "kept")]).await;
    let plan = async |script| {
        let mut prepared = site.prepare(&ChatKey::main(), script);
        prepared.message.mode = Some(Mode::Plan);
        site.ended(&site.deliver(prepared).await).await
    };
    let attempts = (Reply::default().call("write_file", json!({"path": "page", "content": ""})))
        .call("delete_file", json!({"path": "page"}))
        .call("add_package", json!({"name": "ms"}))
        .call("bash", json!({"command": "echo changed > page"}))
        .call("bash", json!({"command": "cat page"}));
    site.run(Script::writing("a.json", "{").then(Reply::error(401, "No"))).await;
    let requests = cluster.model.requests().len();
    let job = plan(Script::of(attempts)).await;

    let outputs = site.outputs(&job).await;
    assert!(outputs[..4].iter().all(|output| output.contains("Plan mode")) && outputs[4] == "kept", "{outputs:?}");
    assert_eq!(
        (outcome(&job), cluster.model.requests().len() - requests),
        ((JobStatus::Finished, MergeState::Unmerged), 2)
    );
    assert_eq!(site.chat(&job.chat_id).await.mode, Mode::Plan);
    site.audit(&cluster).await;
}

#[tokio::test]
async fn undo_takes_back_one_turn_and_keeps_later_work() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("page", "1\n-\n2\n")]).await;
    let [_, other] = site.chats().await;
    let first = site.run(Script::running("echo a > a.txt; sed -i s/1/one/ page")).await;
    let second = site.ended(&site.send(&other, Script::running("echo b > b.txt; sed -i s/2/two/ page")).await).await;
    let undo = async |job: &Job| {
        site.client.call(UndoTurn { site_id: site.id, job_id: Some(job.job_id), chat_id: None }).await.unwrap().merge
    };
    assert_eq!(undo(&first).await.state, MergeState::Merged);
    site.write("a.txt", "a\n").await;
    assert_eq!(undo(&first).await.state, MergeState::Nothing);
    assert_eq!(site.read("page").await.unwrap(), "1\n-\ntwo\n");

    site.write("page", "1\n-\nzwei\n").await;
    let refused = undo(&second).await;
    assert_eq!((refused.state, refused.conflicts[0].kind), (MergeState::Unmerged, ConflictKind::SameLines));
    site.expect("b.txt", "b\n");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_persons_write_survives_a_chat_that_read_the_old_file() {
    let cluster = setup().start().await;
    let lines: String = (1..=50).map(|line| format!("line {line}\n")).collect();
    let (site, gate) = (cluster.site(&[("page", &lines)]).await, Gate::default());
    let rewrite =
        Reply::default().call("write_file", json!({"path": "page", "content": lines.replace("line 50", "chat")}));
    site.send(&ChatKey::main(), Script::calling("read_file", json!({"path": "page"})).then(rewrite.held_by(&gate)))
        .await;
    arrivals(&gate, 1).await;
    site.write("page", &lines.replace("line 1\n", "person\n")).await;
    gate.open();
    site.expect("page", lines.replace("line 1\n", "person\n").replace("line 50", "chat"));
    site.audit(&cluster).await;
}

#[tokio::test]
async fn four_chats_append_to_one_file_for_fifty_rounds_and_lose_no_edit() {
    let cluster = setup().roles(&["worker", "worker", "merger"]).start().await;
    let site = cluster.site(&[("log", "END\n")]).await;
    let (chats, mut expected) = (site.chats::<4>().await, vec!["END".to_owned()]);
    for round in 0..50 {
        let (gate, mut jobs) = (Gate::default(), Vec::new());
        for chat in &chats {
            expected.push(format!("{chat} {round}"));
            let edit = json!({"path": "log", "old": "END\n", "new": format!("{chat} {round}\nEND\n")});
            jobs.push(site.send(chat, Script::calling("edit_file", edit).then(done_after(&gate))).await);
        }
        arrivals(&gate, 4).await;
        gate.open();
        for job in jobs {
            assert_eq!(outcome(&site.ended(&job).await), (JobStatus::Finished, MergeState::Merged));
        }
    }
    let log = site.read("log").await.unwrap();
    let mut lines: Vec<_> = log.lines().collect();
    lines.sort_unstable();
    expected.sort_unstable();
    assert_eq!(lines, expected);
    site.expect("log", &log);
    site.audit(&cluster).await;
}
