//! Every operation, with the use case that it calls.

use anyhow::{Result, ensure};
use plait_accounts::{account, audit, invitations, links, members, single_sign_on, tokens, workspaces};
use plait_credits::{ledger, plans, usage};
use plait_domain::{Actor, Caller, MemberId, Teammate, WorkspaceId, limits};
use plait_landing as landing;
use plait_protocol::{
    Done, Refusal, chats::*, context::*, credits::*, files::*, follow_ups::*, models::*, queues::*, sites::*, tasks::*,
    team::*,
};
use plait_repo::Mode;
use plait_sites::{self as sites, NewFile, Origin, locks};
use plait_turns::{
    self as turns, attachments, chats, facts,
    follow_ups::{FollowUp, follow_up},
    jobs, models, sending, tasks, waiting,
};

use crate::{Api, online, registry::Registry, sign_in};

pub(crate) fn registry() -> Registry {
    let mut all = Registry::default();
    for register in
        [sign_in::register, add_team, add_credits, add_sites, add_chats, add_jobs, add_agent, online::register]
    {
        register(&mut all);
    }
    all
}

fn add_team(all: &mut Registry) {
    all.add(async |api: Api, caller, input| single_sign_on::disconnect(&api.db, caller, input).await);
    all.add(async |api: Api, caller, input| account::get_account(&api.db, caller, input).await);
    all.add(async |api: Api, caller, input| audit::list_account_log(&api.db, caller, input).await);
    all.add(async |api: Api, caller, input| links::reset_password(&api.db, &api.settings.url, caller, input).await);
    all.add_in_workspace(async |api: Api, who, input| tokens::create_token(&api.db, who, input).await);
    all.add_in_workspace(async |api: Api, who, input| tokens::list_tokens(&api.db, who, input).await);
    all.add_in_workspace(async |api: Api, who, input| tokens::revoke_token(&api.db, who, input).await);

    all.add(async |api: Api, caller, input| {
        workspaces::create_workspace(&api.db, &api.settings.url, caller, input).await
    });
    all.add_in_workspace(async |api: Api, who, _: GetWorkspace| {
        plans::get_workspace(&api.db, api.settings.billing_url.as_deref(), who).await
    });
    all.add_in_workspace(async |api: Api, who, input| workspaces::rename_workspace(&api.db, who, input).await);
    all.add_in_workspace(async |api: Api, who, input| audit::list_audit_log(&api.db, who, input).await);

    all.add_in_workspace(async |api: Api, who, input| members::list_members(&api.db, who, input).await);
    all.add_in_workspace(async |api: Api, who: Teammate, input: SetMemberRole| {
        let member = input.member_id;
        members::set_member_role(&api.db, who, input).await?;
        pause_if_barred(api, who.workspace, member).await
    });
    all.add_on_site(async |api: Api, actor: Actor, input: SetSiteRole| {
        let member = input.member_id;
        members::set_site_role(&api.db, actor, input).await?;
        pause_if_barred(api, actor.workspace, member).await
    });
    all.add_in_workspace(async |api: Api, who, input: RemoveMember| {
        remove_member(api, who, Some(input.member_id)).await
    });
    all.add_in_workspace(async |api: Api, who, _: LeaveWorkspace| remove_member(api, who, None).await);
    all.add_in_workspace(async |api: Api, who, input| {
        invitations::create_invitation(&api.db, &api.settings.url, who, input).await
    });
    all.add_in_workspace(async |api: Api, who, input| invitations::list_invitations(&api.db, who, input).await);
    all.add_in_workspace(async |api: Api, who, input| invitations::revoke_invitation(&api.db, who, input).await);
}

fn add_credits(all: &mut Registry) {
    all.add(async |api: Api, _, input| plans::list_plans(&api.db, input).await);
    // The sweep takes it from there, since a plan can have any number of sites.
    all.add(async |api: Api, caller, input| plans::define_plan(&api.db, caller, input).await.map(|()| Done {}));
    all.add(set_plan);
    all.add(async |api: Api, caller, input| ledger::grant_credits(&api.db, caller, input).await);
    all.add(async |api: Api, caller, input| ledger::charge_credits(&api.db, caller, input).await);
    all.add_in_workspace(async |api: Api, who, _: GetCredits| turns::get_credits(&api.db, who).await);
    all.add_in_workspace(async |api: Api, who, input| plait_credits::list_ledger(&api.db, who, input).await);
    all.add_in_workspace(async |api: Api, who, input| usage::get_usage(&api.db, who, input).await);
}

fn add_sites(all: &mut Registry) {
    all.add_in_workspace(create_site);
    all.add_in_workspace(async |api: Api, who, _: ListSites| sites::list_sites(&api.platform, who).await);
    all.add_on_site(async |api: Api, actor, _: GetSite| sites::get_site(&api.platform, actor).await);
    all.add_on_site(async |api: Api, actor, input| sites::update_site(&api.platform, actor, input).await);
    all.add_on_site(duplicate_site);
    all.add(async |api: Api, _, _: ListTemplates| Ok(api.settings.templates.list()));
    all.add_on_site(async |api: Api, actor, input| landing::upload_file(&api.platform, &api.hub, actor, input).await);
    all.add_on_site(async |api: Api, actor, input: LockPath| locks::lock_path(&api.db, actor, input.path).await);
    all.add_on_site(async |api: Api, actor, input: UnlockPath| locks::unlock_path(&api.db, actor, input.path).await);
    all.add_on_site(async |api: Api, _, input: ListLocks| locks::list_locks(&api.db, input.site_id).await);
    all.add_on_site(async |api: Api, actor, input| landing::diff_backup(&api.platform, actor, input).await);
    all.add_on_site(async |api: Api, actor, _: ListFiles| sites::list_files(&api.platform, actor).await);
    all.add_on_site(async |api: Api, actor, input| sites::read_file(&api.platform, actor, input).await);
    all.add_on_site(async |api: Api, _, input| sites::search_files(&api.platform, input).await);
    all.add_on_site(async |api: Api, actor, input| turns::read_chat_file(&api.platform, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| landing::write_file(&api.platform, &api.hub, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| landing::list_backups(&api.db, actor, input).await);
}

fn add_chats(all: &mut Registry) {
    all.add_on_site(async |api: Api, actor, input| chats::create_chat(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| chats::fork_chat(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, _: ListChats| chats::list_chats(&api.platform, actor).await);
    all.add_on_site(async |api: Api, actor, input| chats::rename_chat(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| chats::set_spending_cap(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| chats::clear_site_chat(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| chats::archive_chat(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| turns::list_messages(&api.db, actor, input).await);

    all.add_on_site(async |api: Api, actor, input| chats::save_draft(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| chats::get_draft(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| chats::mark_chat_read(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor: Actor, _: ListPresence| {
        Ok(PresenceList { present: api.platform.live.present(actor.site).await.or(Err(Refusal::Unavailable))? })
    });

    all.add_on_site(async |api: Api, actor, input| chats::discard_chat_changes(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| {
        landing::merge_chat_changes(&api.platform, &api.hub, actor, input).await
    });
    all.add_on_site(async |api: Api, actor, input| turns::list_changes(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| turns::list_lost_versions(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| turns::read_lost_version(&api.platform, actor, input).await);
}

fn add_jobs(all: &mut Registry) {
    all.add_on_site(async |api: Api, actor, input| sending::send_message(&api.platform, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| jobs::get_job(&api.db, &api.hub, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| jobs::cancel_job(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| landing::undo_turn(&api.platform, &api.hub, actor, input).await);

    all.add_on_site(async |api: Api, actor, input| turns::list_queue(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| waiting::edit_queued_message(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| waiting::remove_queued_message(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| waiting::reorder_queued_message(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| waiting::move_queued_message(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input: PauseQueue| {
        waiting::set_queue_paused(&api.db, actor, input.chat_id, true).await
    });
    all.add_on_site(async |api: Api, actor, input: RunQueue| {
        waiting::set_queue_paused(&api.db, actor, input.chat_id, false).await
    });
}

fn add_agent(all: &mut Registry) {
    all.add_on_site(async |api: Api, actor, input| attachments::upload_attachment(&api.platform, actor, input).await);
    all.add_on_site(async |api: Api, _, input: ListFacts| facts::list_facts(&api.db, input.site_id).await);
    all.add_on_site(async |api: Api, actor, input| facts::forget_fact(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| sending::compact_chat(&api.platform, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| turns::export_chat(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| turns::diff_chat(&api.platform, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| waiting::steer_queued_message(&api.db, actor, input).await);

    all.add_on_site(async |api: Api, actor, input: AnswerQuestion| {
        follow_up(&api.platform, actor, input.job_id, FollowUp::Answer(input.answer)).await
    });
    all.add_on_site(async |api: Api, actor, input: ApprovePlan| {
        follow_up(&api.platform, actor, input.job_id, FollowUp::ApprovePlan).await
    });
    all.add_on_site(async |api: Api, actor, input: RetryJob| {
        follow_up(&api.platform, actor, input.job_id, FollowUp::Retry).await
    });
    all.add_on_site(async |api: Api, actor, input: ContinueJob| {
        follow_up(&api.platform, actor, input.job_id, FollowUp::Continue).await
    });
    all.add_on_site(async |api: Api, actor, input: GetUnstuck| {
        follow_up(&api.platform, actor, input.job_id, FollowUp::Unstuck).await
    });

    all.add_on_site(async |api: Api, actor, input| tasks::start_task(&api.platform, actor, input).await);
    all.add_on_site(async |api: Api, _, input: ListTasks| tasks::list_tasks(&api.db, input.site_id).await);
    all.add_on_site(async |api: Api, actor, input: ConfirmTask| {
        tasks::confirm_task(&api.db, actor, input.task_id).await
    });
    all.add_on_site(async |api: Api, actor, input| landing::apply_task(&api.platform, &api.hub, actor, input).await);
    all.add_on_site(async |api: Api, actor, input: DiscardTask| {
        tasks::discard_task(&api.db, actor, input.task_id).await
    });

    all.add_in_workspace(async |api: Api, who, _: ListModels| models::list_models(&api.platform, who).await);
    all.add_in_workspace(async |api: Api, who, input| models::set_provider_key(&api.platform, who, input).await);
    all.add_on_site(async |api: Api, actor, input| models::set_chat_model(&api.platform, actor, input).await);
}

async fn remove_member(api: Api, teammate: Teammate, member: Option<MemberId>) -> Result<Done> {
    let removed = members::remove(&api.db, teammate, member).await?;
    pause_if_barred(api, teammate.workspace, removed).await
}

async fn pause_if_barred(api: Api, workspace: WorkspaceId, member: MemberId) -> Result<Done> {
    waiting::pause_messages_of(&api.db, workspace, member).await.map(|()| Done {})
}

async fn set_plan(api: Api, caller: Caller, input: SetPlan) -> Result<Done> {
    let workspace = input.workspace_id;
    plans::set_plan(&api.db, caller, input).await?;
    turns::sweep::apply_new_terms(&api.db, Some(workspace)).await.map(|()| Done {})
}

async fn create_site(
    api: Api,
    creator: Teammate,
    CreateSite { name, template, files, .. }: CreateSite,
) -> Result<SiteCreated> {
    let Some(files) = files else {
        let files = api.settings.templates.files(template.as_deref())?;
        return chats::create_site(&api.platform, creator, &name, Origin::Template, files).await;
    };
    ensure!(template.is_none(), Refusal::InvalidInput("Give `template` or `files`, not both.".to_owned()));
    let (bytes, limit) = (files.values().map(String::len).sum::<usize>(), limits::INLINE_FILES_BYTES);
    ensure!(bytes <= limit, Refusal::TooLarge { what: "`files`".to_owned(), limit });
    let files = files.into_iter().map(|(path, text)| NewFile { path, mode: Mode::File, content: text.into() });
    chats::create_site(&api.platform, creator, &name, Origin::Files, files.collect()).await
}

async fn duplicate_site(api: Api, actor: Actor, input: DuplicateSite) -> Result<SiteCreated> {
    let files = sites::files_of(&api.platform, actor.site).await?;
    let created = chats::create_site(&api.platform, actor.in_workspace(), &input.name, Origin::Files, files).await?;
    sites::locks::copy(&api.platform.db, actor.site, created.site_id).await.map(|()| created)
}
