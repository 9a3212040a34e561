//! The merge queue, conflict rounds and unmerged changes.

use futures_util::future::join_all;

use crate::prelude::*;

/// Starts `script` on the site as it is, changes the same line through the API, and lets the turn end.
async fn conflicting_turn(site: &Site, script: Script) -> Job {
    let gate = Gate::default();
    let job = site.send(&ChatKey::main(), script.then(done_after(&gate))).await;
    arrivals(&gate, 1).await;
    site.write("page", "site\n").await;
    gate.open();
    site.ended(&job).await
}

/// Leaves `main` with unmerged changes to `page`, and a new file that conflicts with nothing.
async fn stopped_in_conflict(site: &Site) -> Job {
    let never = Gate::default();
    let extra = Reply::default().call("write_file", json!({"path": "extra", "content": "extra"}));
    let job = site.send(&ChatKey::main(), Script::writing("page", "chat\n").then(extra).then(done_after(&never))).await;
    arrivals(&never, 1).await;
    site.write("page", "site\n").await;
    site.stop(&job).await
}

#[tokio::test]
async fn edits_to_different_parts_of_one_file_merge_without_the_model() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("page", "0\n-\n1\n-\n2\n-\n3\n")]).await;
    let gate = Gate::default();
    for (line, chat) in site.chats::<4>().await.iter().enumerate() {
        let edit = json!({"path": "page", "old": format!("{line}\n"), "new": format!("{line}!\n")});
        site.send(chat, Script::calling("edit_file", edit).then(done_after(&gate))).await;
    }
    arrivals(&gate, 4).await;
    gate.open();
    site.expect("page", "0!\n-\n1!\n-\n2!\n-\n3!\n");
    site.audit(&cluster).await;
    assert_eq!(cluster.model.requests().len(), 8);
}

#[tokio::test]
async fn a_conflict_goes_back_to_the_agent_inside_the_same_turn() {
    for protocol in BOTH_PROTOCOLS {
        let cluster = setup().speaking(protocol).start().await;
        let site = cluster.site(&[("page", "base\n")]).await;
        let job = conflicting_turn(&site, Script::writing("page", "chat\n")).await;

        assert_eq!(outcome(&job), (JobStatus::Finished, MergeState::Merged));
        assert_eq!(site.outputs(&job).await[1], "<<<<<<< site\nsite\n=======\nchat\n>>>>>>> this chat\n");
        site.expect("page", "site\nchat\n");
        site.audit(&cluster).await;
    }
}

#[tokio::test]
async fn work_that_lands_during_a_conflict_round_is_not_undone_by_it() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("page", "base\n"), ("other", "old")]).await;
    let (first, second) = (Gate::default(), Gate::default());
    let resolve = Reply::default().call("write_file", json!({"path": "page", "content": "both\n"})).held_by(&second);
    let script = Script::writing("page", "chat\n").then(done_after(&first)).then(resolve).leaving_conflicts();
    site.send(&ChatKey::main(), script).await;
    arrivals(&first, 1).await;
    site.write("page", "site\n").await;
    first.open();
    arrivals(&second, 1).await;
    site.write("other", "new").await;
    second.open();

    site.expect("page", "both\n");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn markers_never_land_and_the_next_turn_takes_the_changes_up() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("page", "base\n")]).await;
    let job = conflicting_turn(&site, Script::writing("page", "chat\n").leaving_conflicts()).await;

    assert_eq!(outcome(&job), (JobStatus::Finished, MergeState::Unmerged));
    let conflicts = site.chat(&job.chat_id).await.unmerged.unwrap().conflicts;
    assert_eq!((conflicts[0].path.as_str(), conflicts[0].kind), ("page", ConflictKind::SameLines));
    assert_eq!(site.blocks(&job).await.iter().filter(|block| matches!(block, Block::Conflicts { .. })).count(), 5);
    assert_eq!(site.read("page").await.unwrap(), "site\n");

    assert_eq!(outcome(&site.run(Script::default()).await), (JobStatus::Finished, MergeState::Merged));
    assert_eq!(site.chat(&job.chat_id).await.unmerged, None);
    site.expect("page", "site\nchat\n");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_stopped_turn_in_conflict_lands_nothing_until_it_can_land_whole() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("page", "base\n")]).await;
    assert_eq!(outcome(&stopped_in_conflict(&site).await), (JobStatus::Stopped, MergeState::Unmerged));
    assert_eq!(refusal(site.read("extra").await), "not_found");

    let merge =
        async || site.client.call(MergeChatChanges { site_id: site.id, chat_id: ChatKey::main() }).await.unwrap().merge;
    assert_eq!(merge().await.conflicts[0].kind, ConflictKind::SameLines);
    site.write("page", "base\n").await;
    assert_eq!(merge().await.state, MergeState::Merged);
    assert_eq!(merge().await.state, MergeState::Nothing);
    site.expect("page", "chat\n");
    site.expect("extra", "extra");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_stopped_turns_conflict_is_shown_marked_to_the_next_turn() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("page", "base\n")]).await;
    stopped_in_conflict(&site).await;
    site.run(Script::default()).await;
    site.expect("page", "site\nchat\n");
    site.expect("extra", "extra");
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_merge_queued_before_a_discard_changes_nothing() {
    let mut cluster = setup().start().await;
    let site = cluster.site(&[("page", "base\n")]).await;
    stopped_in_conflict(&site).await;
    site.write("page", "base\n").await;
    cluster.mergers.clear();

    let (client, site_id) = (site.client.clone(), site.id);
    let merging =
        tokio::spawn(async move { client.call(MergeChatChanges { site_id, chat_id: ChatKey::main() }).await });
    let pending = "SELECT FROM merge_requests ";
    eventually("the merge is queued", async || cluster.sql.query_opt(pending, &[]).await.unwrap()).await;
    site.client.call(DiscardChatChanges { site_id, chat_id: ChatKey::main() }).await.unwrap();
    cluster.add("merger").await;

    assert_eq!(merging.await.unwrap().unwrap().merge.state, MergeState::Nothing);
    site.audit(&cluster).await;
}

#[tokio::test]
async fn simultaneous_writes_all_land_and_each_replaces_its_file_whole() {
    let cluster = setup().roles(&["merger", "merger"]).start().await;
    let site = cluster.site(&[("shared", "a\n-\nb\n")]).await;
    let paths: Vec<_> = (0..40).map(|number| format!("pages/{number}")).collect();
    join_all(paths.iter().map(|path| site.write(path, path))).await;
    let versions = ["A\n-\nb\n", "a\n-\nB\n"];
    join_all(versions.map(|version| site.write("shared", version))).await;

    let kept = site.read("shared").await.unwrap();
    assert!(versions.contains(&kept.as_str()), "{kept:?}");
    site.expect("shared", kept);
    site.audit(&cluster).await;
}

#[tokio::test]
async fn a_turn_that_changes_nothing_ends_without_a_merger() {
    let cluster = setup().roles(&["worker"]).start().await;
    let site = cluster.site(&[("page", "same")]).await;
    for script in [Script::default(), Script::writing("page", "same"), Script::running("touch page")] {
        assert_eq!(outcome(&site.run(script).await), (JobStatus::Finished, MergeState::Nothing));
    }
    site.audit(&cluster).await;
}

#[tokio::test]
async fn changes_merged_by_hand_are_undone_through_the_chats_last_job() {
    let cluster = setup().start().await;
    let site = cluster.site(&[("page", "base\n")]).await;
    let job = stopped_in_conflict(&site).await;
    site.write("page", "base\n").await;
    site.client.call(MergeChatChanges { site_id: site.id, chat_id: ChatKey::main() }).await.unwrap();
    let undone =
        site.client.call(UndoTurn { site_id: site.id, job_id: Some(job.job_id), chat_id: None }).await.unwrap();
    assert_eq!(undone.merge.state, MergeState::Merged);
    site.audit(&cluster).await;
}
