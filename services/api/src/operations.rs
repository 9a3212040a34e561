//! Every operation, with the use case that it calls.

use anyhow::{Result, ensure};
use plait_accounts as accounts;
use plait_domain::{Actor, Caller, limits};
use plait_landing as landing;
use plait_protocol::{
    Refusal,
    chats::ListChats,
    sites::{CreateSite, DuplicateSite, ListFiles, SiteCreated},
};
use plait_repo::Mode;
use plait_sites::{self as sites, NewFile};
use plait_turns::{self as turns, chats, jobs};

use crate::{Api, registry::Registry};

pub(crate) fn registry() -> Registry {
    let mut all = Registry::default();
    all.add(async |api: Api, caller, input| accounts::create_workspace(&api.db, &caller, input).await);
    all.add(async |api: Api, caller, input| accounts::create_token(&api.db, &caller, input).await);

    all.add(create_site);
    all.add(async |api: Api, caller, input| sites::list_sites(&api.db, &caller, input).await);
    all.add_on_site(duplicate_site);
    all.add_on_site(async |api: Api, actor, _: ListFiles| sites::list_files(&api.platform, actor).await);
    all.add_on_site(async |api: Api, actor, input| sites::read_file(&api.platform, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| landing::write_file(&api.platform, &api.hub, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| landing::list_backups(&api.db, actor, input).await);

    all.add_on_site(async |api: Api, actor, input| chats::create_chat(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, _: ListChats| chats::list_chats(&api.db, actor).await);
    all.add_on_site(async |api: Api, actor, input| chats::rename_chat(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| chats::clear_site_chat(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| chats::archive_chat(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| chats::discard_chat_changes(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| {
        landing::merge_chat_changes(&api.platform, &api.hub, actor, input).await
    });
    all.add_on_site(async |api: Api, actor, input| turns::list_messages(&api.db, actor, input).await);

    all.add_on_site(async |api: Api, actor, input| turns::list_changes(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| turns::list_lost_versions(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| turns::read_lost_version(&api.platform, actor, input).await);

    all.add_on_site(async |api: Api, actor, input| landing::undo_turn(&api.platform, &api.hub, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| jobs::send_message(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| jobs::get_job(&api.db, &api.hub, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| jobs::cancel_job(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| jobs::move_queued_message(&api.db, actor, input).await);
    all
}

async fn create_site(api: Api, caller: Caller, input: CreateSite) -> Result<SiteCreated> {
    let workspace = caller.membership(input.workspace_id).ok_or(Refusal::NotFound("workspace"))?.workspace;
    let (files, limit) = (input.files.unwrap_or_default(), limits::INLINE_FILES_BYTES);
    ensure!(
        files.values().map(String::len).sum::<usize>() <= limit,
        Refusal::TooLarge { what: "`files`".to_owned(), limit }
    );
    let files = files.into_iter().map(|(path, text)| NewFile { path, mode: Mode::File, content: text.into() });
    chats::create_site(&api.platform, workspace, &input.name, files.collect()).await
}

async fn duplicate_site(api: Api, actor: Actor, input: DuplicateSite) -> Result<SiteCreated> {
    let files = sites::files_of(&api.platform, actor.site).await?;
    chats::create_site(&api.platform, actor.workspace, &input.name, files).await
}
