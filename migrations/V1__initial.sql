-- Every change to a row beneath a site is made while holding that site's row lock.

CREATE TYPE scope AS ENUM ('sites:read', 'sites:write', 'sites:delete', 'workspace:manage');
CREATE TYPE turn_state AS ENUM ('waiting', 'ready', 'running', 'merging', 'ended');
CREATE TYPE turn_outcome AS ENUM ('finished', 'stopped', 'failed');
CREATE TYPE chat_mode AS ENUM ('build', 'plan');
CREATE TYPE merge_phase AS ENUM ('waiting', 'merging', 'resolving', 'fixing', 'checking', 'merged');
CREATE TYPE wait_reason AS ENUM (
    'chat_busy', 'running_limit', 'credits_reserved', 'queue_paused', 'waiting_for_job', 'site_locked', 'starting'
);
CREATE TYPE stop_reason AS ENUM ('out_of_credits', 'credits_reserved', 'spending_cap', 'chat_read_only', 'removed');
CREATE TYPE task_end AS ENUM ('applied', 'discarded', 'no_changes');
CREATE TYPE attachment_kind AS ENUM ('image', 'pdf', 'text');
CREATE TYPE member_role AS ENUM ('viewer', 'content_editor', 'editor', 'admin', 'owner');
CREATE TYPE link_kind AS ENUM ('invitation', 'sign_in', 'password_reset');
CREATE TYPE title_source AS ENUM ('excerpt', 'model', 'person');
CREATE TYPE ledger_kind AS ENUM ('grant', 'response', 'media', 'title', 'charge');
CREATE TYPE preview_state AS ENUM ('starting', 'installing', 'ready', 'failed', 'stopped');
CREATE TYPE publish_status AS ENUM ('running', 'published', 'failed');
CREATE TYPE chat_publish AS ENUM ('waiting', 'started', 'not_merged', 'already_running', 'not_started');
CREATE TYPE delivery_state AS ENUM ('pending', 'delivered', 'failed');
CREATE TYPE webhook_event AS ENUM (
    'site.published', 'site.publish_failed', 'site.rolled_back', 'site.unpublished', 'turn.ended', 'changes.merged',
    'changes.unmerged', 'credits.low', 'credits.used_up', 'webhook.test'
);

CREATE TABLE users (
    id             uuid PRIMARY KEY,
    name           text NOT NULL,
    -- In lower case. Nobody has proved that it is theirs, so it never links two ways of signing in.
    email          text UNIQUE,
    password_hash  text,
    is_operator    boolean NOT NULL DEFAULT false,
    -- Rises whenever the user may have lost access to something, which makes their event streams check again.
    access_version bigint NOT NULL DEFAULT 0,
    created_at     timestamptz NOT NULL DEFAULT now()
);

-- Accounts at an OpenID provider.
CREATE TABLE identities (
    issuer  text NOT NULL,
    subject text NOT NULL,
    user_id uuid NOT NULL REFERENCES users,
    PRIMARY KEY (issuer, subject)
);
CREATE INDEX identities_by_user ON identities (user_id);

-- Password guesses, counted by address, by account and by both.
CREATE TABLE guesses (
    key        bytea PRIMARY KEY,
    count      integer NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX guesses_by_time ON guesses (expires_at);

-- A null limit is no limit.
CREATE TABLE plans (
    name          text PRIMARY KEY,
    open_chats    smallint NOT NULL,
    running_chats smallint NOT NULL,
    sites         integer,
    stored_bytes  bigint,
    previews      integer,
    builds        integer
);
INSERT INTO plans VALUES
    ('free', 1, 1, 10, 2::bigint << 30, 2, 1),
    ('starter', 10, 4, 100, 20::bigint << 30, 5, 2),
    ('pro', 10, 4, 1000, 200::bigint << 30, 20, 4),
    ('enterprise', 10, 4, NULL, NULL, NULL, NULL);

-- Its row lock is taken before any site's, and guards its members, its plan and the number of its sites.
CREATE TABLE workspaces (
    id         uuid PRIMARY KEY,
    name       text NOT NULL,
    plan       text NOT NULL REFERENCES plans,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX workspaces_by_plan ON workspaces (plan);

-- A removed member's row stays, because messages and charges name it.
CREATE TABLE members (
    id               uuid PRIMARY KEY,
    workspace_id     uuid NOT NULL REFERENCES workspaces,
    user_id          uuid NOT NULL REFERENCES users,
    -- Null for a guest, who has only roles on single sites.
    role             member_role,
    deletes_projects boolean NOT NULL DEFAULT false,
    is_removed       boolean NOT NULL DEFAULT false,
    created_at       timestamptz NOT NULL DEFAULT now(),
    UNIQUE (user_id, workspace_id)
);
CREATE INDEX members_by_workspace ON members (workspace_id);
CREATE INDEX members_by_age ON members (user_id, id);

-- API tokens, and the sessions behind cookies.
CREATE TABLE tokens (
    hash         bytea PRIMARY KEY,
    id           uuid NOT NULL UNIQUE,
    user_id      uuid NOT NULL REFERENCES users,
    -- Null reaches every workspace of the user.
    workspace_id uuid REFERENCES workspaces,
    is_session   boolean NOT NULL,
    name         text NOT NULL,
    scopes       scope[] NOT NULL,
    expires_at   timestamptz,
    -- To the hour.
    used_at      timestamptz,
    created_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX tokens_by_user ON tokens (user_id);
CREATE INDEX tokens_by_workspace ON tokens (workspace_id);
CREATE INDEX tokens_by_time ON tokens (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE audit_log (
    number       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Null for what concerns only the user's own account.
    workspace_id uuid,
    user_id      uuid NOT NULL,
    token_id     uuid,
    action       text NOT NULL,
    detail       json NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX audit_by_workspace ON audit_log (workspace_id, number);
CREATE INDEX audit_by_account ON audit_log (user_id, number) WHERE workspace_id IS NULL;

-- A workspace's own keys at model providers, encrypted with the operator's secret key.
CREATE TABLE provider_keys (
    workspace_id uuid NOT NULL REFERENCES workspaces,
    provider     text NOT NULL,
    sealed       bytea NOT NULL,
    ending       text NOT NULL,
    PRIMARY KEY (workspace_id, provider)
);

-- In millionths of a credit. An unmetered workspace has no row.
CREATE TABLE balances (
    workspace_id uuid PRIMARY KEY REFERENCES workspaces,
    balance      bigint NOT NULL DEFAULT 0 CHECK (balance >= 0),
    -- Lets the statement that charges return how much of the cost the balance covered.
    last_paid    bigint NOT NULL DEFAULT 0,
    -- A tenth of the balance after the last grant.
    low_mark     bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 20);

-- No foreign keys: an entry outlives what it names.
CREATE TABLE ledger (
    workspace_id       uuid NOT NULL,
    created_at         timestamptz NOT NULL DEFAULT clock_timestamp(),
    number             bigint GENERATED ALWAYS AS IDENTITY,
    kind               ledger_kind NOT NULL,
    -- The change to the balance.
    amount             bigint NOT NULL,
    -- The price of what was used; whatever the amount does not cover was absorbed.
    cost               bigint NOT NULL DEFAULT 0,
    member_id          uuid,
    site_id            uuid,
    chat_id            uuid,
    chat_title         text,
    turn_id            uuid,
    -- The model, or what a grant or a charge was for.
    description        text,
    input_tokens       bigint NOT NULL DEFAULT 0,
    cache_read_tokens  bigint NOT NULL DEFAULT 0,
    cache_write_tokens bigint NOT NULL DEFAULT 0,
    output_tokens      bigint NOT NULL DEFAULT 0,
    usage_estimated    boolean NOT NULL DEFAULT false,
    idempotency_key    text,
    PRIMARY KEY (workspace_id, created_at, number)
);
CREATE UNIQUE INDEX one_entry_per_key ON ledger (workspace_id, kind, idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN RAISE EXCEPTION '% is append-only', TG_TABLE_NAME; END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_log EXECUTE FUNCTION refuse_change();

CREATE TABLE sites (
    id                 uuid PRIMARY KEY,
    workspace_id       uuid NOT NULL REFERENCES workspaces,
    name               text NOT NULL,
    -- The first label of its host name.
    slug               text NOT NULL UNIQUE,
    head_commit        bytea NOT NULL,
    head_tree          bytea NOT NULL,
    last_pack          bigint NOT NULL DEFAULT 0,
    -- The last pack that a compaction covered; a change tells caches that the pack list was rewritten.
    compacted_to       bigint NOT NULL DEFAULT 0,
    stored_bytes       bigint NOT NULL DEFAULT 0,
    last_event         bigint NOT NULL DEFAULT 0,
    pruned_events      bigint NOT NULL DEFAULT 0,
    -- The highest position that any of its messages has had.
    last_position      bigint NOT NULL DEFAULT 0,
    is_built           boolean NOT NULL,
    viewers_read_chats boolean NOT NULL DEFAULT false,
    offers_wallet      boolean NOT NULL DEFAULT false,
    -- The files that it began with, if they were a template's.
    template_tree      bytea,
    -- Each counts the changes to a table, so that a site which has no rows there costs no query.
    locks_version      bigint NOT NULL DEFAULT 0,
    facts_version      bigint NOT NULL DEFAULT 0,
    has_webhooks       boolean NOT NULL DEFAULT false,
    has_page_errors    boolean NOT NULL DEFAULT false,
    last_publish       bigint NOT NULL DEFAULT 0,
    is_publishing      boolean NOT NULL DEFAULT false,
    -- The publishes whose releases were online last, the current one first; none while it is offline.
    releases           uuid[] NOT NULL DEFAULT '{}',
    publish_settings   json NOT NULL DEFAULT '{}',
    -- A preview has been ready since it was claimed, so turns wait for its check.
    is_previewing      boolean NOT NULL DEFAULT false,
    -- What somebody chose for the preview to show. A turn counts only while it runs.
    live_turn          uuid,
    shows_merged_only  boolean NOT NULL DEFAULT false,
    needs_screenshot   boolean NOT NULL DEFAULT false,
    -- What the plan allows this site, copied here so that the site's own lock guards it.
    open_chats         smallint NOT NULL,
    running_chats      smallint NOT NULL,
    workspace_bytes    bigint,
    is_locked          boolean NOT NULL DEFAULT false,
    -- Its queues and its clients have yet to hear of a change to those.
    has_new_terms      boolean NOT NULL DEFAULT false,
    created_at         timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);
CREATE INDEX sites_by_workspace ON sites (workspace_id, id);
CREATE INDEX sites_with_new_terms ON sites (workspace_id) WHERE has_new_terms;
CREATE INDEX sites_to_screenshot ON sites (id) WHERE needs_screenshot;

-- Guarded by the workspace's lock.
CREATE TABLE site_roles (
    member_id uuid NOT NULL REFERENCES members,
    site_id   uuid NOT NULL REFERENCES sites,
    role      member_role NOT NULL,
    PRIMARY KEY (member_id, site_id)
);

-- Each can be used once.
CREATE TABLE links (
    hash             bytea PRIMARY KEY,
    id               uuid NOT NULL UNIQUE,
    kind             link_kind NOT NULL,
    -- Who it signs in; for an invitation, who made it.
    user_id          uuid NOT NULL REFERENCES users,
    workspace_id     uuid REFERENCES workspaces,
    site_id          uuid REFERENCES sites,
    role             member_role,
    deletes_projects boolean NOT NULL DEFAULT false,
    email            text,
    expires_at       timestamptz NOT NULL
);
CREATE INDEX links_by_user ON links (user_id);
CREATE INDEX links_by_workspace ON links (workspace_id);
CREATE INDEX links_by_time ON links (expires_at);

-- Each pack refers only to objects in itself and in packs with lower numbers.
CREATE TABLE packs (
    site_id  uuid NOT NULL REFERENCES sites,
    number   bigint NOT NULL,
    size     bigint NOT NULL,
    bytes    bytea,
    blob_key text,
    PRIMARY KEY (site_id, number),
    CHECK ((bytes IS NULL) <> (blob_key IS NULL))
);
-- Packs are compressed already.
ALTER TABLE packs ALTER bytes SET STORAGE EXTERNAL;

-- Files and folders that are a person's. No agent's change to one lands.
CREATE TABLE locked_paths (
    site_id uuid NOT NULL REFERENCES sites,
    path    text NOT NULL,
    PRIMARY KEY (site_id, path)
);

-- What agents have been asked to remember, in every chat of the site.
CREATE TABLE facts (
    site_id uuid NOT NULL REFERENCES sites,
    number  bigint NOT NULL,
    text    text NOT NULL,
    PRIMARY KEY (site_id, number)
);

CREATE TABLE attachments (
    id       uuid PRIMARY KEY,
    site_id  uuid NOT NULL REFERENCES sites,
    name     text NOT NULL,
    kind     attachment_kind NOT NULL,
    size     bigint NOT NULL,
    -- When it is deleted, unless a message then holds it.
    check_at timestamptz
);
CREATE INDEX attachments_by_time ON attachments (check_at) WHERE check_at IS NOT NULL;

-- Stored packs that no site names: uploads not yet committed, and packs that a compaction replaced.
-- Attachments pass through here in the same way.
CREATE TABLE unnamed_blobs (
    blob_key     text PRIMARY KEY,
    delete_after timestamptz NOT NULL
);
CREATE INDEX unnamed_blobs_by_time ON unnamed_blobs (delete_after);

CREATE TABLE chats (
    id           uuid PRIMARY KEY,
    site_id      uuid NOT NULL REFERENCES sites,
    key          text NOT NULL,
    title        text,
    title_source title_source,
    started_by   uuid REFERENCES members,
    is_open      boolean NOT NULL DEFAULT true,
    -- The chat's copy, while it differs from the merged site or a turn works in it.
    copy_base    bytea,
    copy_tree    bytea,
    mode         chat_mode NOT NULL DEFAULT 'build',
    -- The files in which the copy differs from its base.
    changes      json,
    -- The report of the merge that left the copy unmerged.
    unmerged     json,
    -- The commit whose files the agent was last told about.
    told_commit  bytea,
    -- Null for the operator's default.
    model        text,
    has_markers  boolean NOT NULL DEFAULT false,
    -- A background task is a chat that has a parent, and whose changes wait for a person.
    parent_key   text,
    task_end     task_end,
    spent        bigint NOT NULL DEFAULT 0,
    spending_cap bigint,
    -- Only somebody who can delete projects changes a cap that such a person set.
    cap_is_fixed boolean NOT NULL DEFAULT false,
    created_at   timestamptz NOT NULL DEFAULT now(),
    UNIQUE (site_id, key),
    CHECK ((copy_base IS NULL) = (copy_tree IS NULL)),
    CHECK ((title IS NULL) = (title_source IS NULL))
) WITH (fillfactor = 70);
CREATE INDEX open_chats ON chats (site_id) WHERE is_open AND parent_key IS NULL;
CREATE INDEX tasks_by_site ON chats (site_id, id) WHERE parent_key IS NOT NULL;

-- What is one member's own in a chat. Only the member writes here, and without the site's lock.
CREATE TABLE chat_members (
    chat_id       uuid NOT NULL REFERENCES chats,
    member_id     uuid NOT NULL REFERENCES members,
    draft         text NOT NULL DEFAULT '',
    -- Of the last message whose end they have seen.
    read_position bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (chat_id, member_id)
);

-- A message and the turn that answers it.
CREATE TABLE turns (
    id                 uuid PRIMARY KEY,
    site_id            uuid NOT NULL REFERENCES sites,
    workspace_id       uuid NOT NULL,
    chat_id            uuid NOT NULL REFERENCES chats,
    member_id          uuid NOT NULL REFERENCES members,
    position           bigint NOT NULL,
    -- Null once it was removed or its chat cleared; the row stays as the record of its usage.
    text               text,
    -- What came with the text, and goes with it.
    context            json,
    attachment_ids     uuid[],
    model              text,
    -- The workspace's own key pays for that model.
    is_self_paid       boolean NOT NULL DEFAULT false,
    -- The turn that this answers or takes up again; or, if that one was running, the turn that this steers.
    follows            uuid,
    was_delivered      boolean NOT NULL DEFAULT false,
    has_question       boolean NOT NULL DEFAULT false,
    -- One of its steps sums up all that came before, so the model's history starts here.
    has_summary        boolean NOT NULL DEFAULT false,
    idempotency_key    text,
    -- No event about this turn has a lower number.
    first_event        bigint NOT NULL,
    trace_parent       text,
    mode               chat_mode NOT NULL,
    state              turn_state NOT NULL DEFAULT 'waiting',
    wait_reason        wait_reason,
    wait_counts        json,
    is_paused          boolean NOT NULL DEFAULT false,
    paused_by          uuid,
    -- The turn that must merge before this one starts.
    after_turn         uuid,
    slot               smallint,
    holds_credits      boolean NOT NULL DEFAULT false,
    -- When the sweep next acts on this turn, unless something else has by then.
    retry_at           timestamptz,
    epoch              integer NOT NULL DEFAULT 0,
    lease_until        timestamptz,
    lost_claims        integer NOT NULL DEFAULT 0,
    stop_requested     boolean NOT NULL DEFAULT false,
    step_count         integer NOT NULL DEFAULT 0,
    conflict_rounds    integer NOT NULL DEFAULT 0,
    outcome            turn_outcome,
    stop_reason        stop_reason,
    error              text,
    merge_phase        merge_phase,
    dropped_work       boolean NOT NULL DEFAULT false,
    -- The report of the latest round.
    merge              json,
    -- Its latest landing, if it went on after one, and what it was told of the preview.
    landed             json,
    publish            chat_publish,
    input_tokens       bigint NOT NULL DEFAULT 0,
    cache_read_tokens  bigint NOT NULL DEFAULT 0,
    cache_write_tokens bigint NOT NULL DEFAULT 0,
    output_tokens      bigint NOT NULL DEFAULT 0,
    usage_estimated    boolean NOT NULL DEFAULT false,
    cost               bigint NOT NULL DEFAULT 0,
    created_at         timestamptz NOT NULL DEFAULT now(),
    admitted_at        timestamptz,
    ended_at           timestamptz,
    CHECK ((slot IS NOT NULL) = (state IN ('ready', 'running', 'merging')))
) WITH (fillfactor = 80, autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX turns_by_chat ON turns (chat_id, position) WHERE text IS NOT NULL;
CREATE INDEX summaries ON turns (chat_id, position) WHERE has_summary AND text IS NOT NULL;
CREATE INDEX turns_by_attachment ON turns USING gin (attachment_ids) WHERE attachment_ids IS NOT NULL;
CREATE INDEX unended_turns ON turns (site_id, position) WHERE state <> 'ended';
CREATE INDEX ready_turns ON turns (workspace_id, admitted_at) WHERE state = 'ready';
CREATE INDEX running_turns ON turns (workspace_id) WHERE state = 'running';
CREATE UNIQUE INDEX one_turn_per_slot ON turns (site_id, slot) WHERE slot IS NOT NULL;
CREATE UNIQUE INDEX one_turn_per_chat ON turns (chat_id) WHERE slot IS NOT NULL;
CREATE UNIQUE INDEX one_turn_per_key ON turns (site_id, member_id, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- `json` rather than `jsonb` here and below: it can hold the escape for NUL, and is stored unparsed.
CREATE TABLE steps (
    turn_id uuid NOT NULL REFERENCES turns,
    number  integer NOT NULL,
    body    json NOT NULL,
    PRIMARY KEY (turn_id, number)
);

-- Output of which the model was shown only a part.
CREATE TABLE long_outputs (
    chat_id uuid NOT NULL REFERENCES chats,
    call_id text NOT NULL,
    output  bytea NOT NULL,
    PRIMARY KEY (chat_id, call_id)
);

-- Finds the messages that a summary has replaced by their words.
CREATE TABLE recall_words (
    chat_id  uuid NOT NULL,
    word     text NOT NULL,
    position bigint NOT NULL,
    PRIMARY KEY (chat_id, word, position)
);

-- What happened in a chat between its messages.
CREATE TABLE markers (
    chat_id     uuid NOT NULL REFERENCES chats,
    number      bigint GENERATED ALWAYS AS IDENTITY,
    -- Of the last message that had started.
    position    bigint NOT NULL,
    marker      json NOT NULL,
    -- The event that announced it has no lower number.
    first_event bigint NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (chat_id, number)
);

-- Deleted when settled.
CREATE TABLE merge_requests (
    id           uuid PRIMARY KEY,
    site_id      uuid NOT NULL REFERENCES sites,
    position     bigint GENERATED ALWAYS AS IDENTITY,
    -- A turn's changes have both, a chat's unmerged changes the chat, an undo the turn, and a write neither.
    chat_id      uuid REFERENCES chats,
    turn_id      uuid REFERENCES turns,
    member_id    uuid NOT NULL REFERENCES members,
    base         bytea NOT NULL,
    tree         bytea NOT NULL,
    trace_parent text,
    -- When its message is sent again.
    retry_at     timestamptz NOT NULL,
    failures     integer NOT NULL DEFAULT 0,
    -- A merged tree whose lock file is out of date leaves the lane, and a worker brings it back.
    needs_lock   boolean NOT NULL DEFAULT false,
    relocks      integer NOT NULL DEFAULT 0,
    relock_base  bytea,
    relock_tree  bytea,
    relock_lease timestamptz,
    relock_error text,
    created_at   timestamptz NOT NULL DEFAULT now()
) WITH (autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX merge_requests_by_site ON merge_requests (site_id, position);

-- Kept, with their blobs, until the chat is closed.
CREATE TABLE lost_versions (
    site_id uuid NOT NULL REFERENCES sites,
    number  bigint GENERATED ALWAYS AS IDENTITY,
    chat_id uuid NOT NULL REFERENCES chats,
    turn_id uuid NOT NULL REFERENCES turns,
    blob    bytea NOT NULL,
    version json NOT NULL,
    PRIMARY KEY (site_id, number)
);

CREATE TABLE backups (
    site_id    uuid NOT NULL REFERENCES sites,
    number     bigint GENERATED ALWAYS AS IDENTITY,
    commit     bytea NOT NULL,
    -- The turn whose changes landed. For changes merged by hand, the chat's last turn.
    turn_id    uuid,
    -- The first files that changed.
    paths      json NOT NULL,
    is_undone  boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (site_id, number)
);
CREATE INDEX backups_by_turn ON backups (turn_id);

-- No foreign key: only the site transaction writes here, and the check would cost a query per event.
CREATE TABLE events (
    site_id       uuid NOT NULL,
    number        bigint NOT NULL,
    transcript_of uuid,
    body          json NOT NULL,
    PRIMARY KEY (site_id, number)
);

-- A preview that is wanted or running. Its node renews it without the site's lock.
CREATE TABLE previews (
    site_id      uuid PRIMARY KEY REFERENCES sites,
    workspace_id uuid NOT NULL,
    -- Random, and new with each claim. Its node answers only those who know it.
    claim        text,
    -- Where the node that has claimed it listens.
    address      text,
    state        preview_state NOT NULL DEFAULT 'starting',
    error        text,
    -- The end of the claim's lease; with no claim, when its message is sent again.
    retry_at     timestamptz NOT NULL,
    used_at      timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);
CREATE INDEX previews_by_workspace ON previews (workspace_id);

CREATE TABLE preview_links (
    id         uuid PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    site_id    uuid NOT NULL REFERENCES sites,
    name       text,
    expires_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX preview_links_by_site ON preview_links (site_id);

-- How the merged site last looked in a browser.
CREATE TABLE screenshots (
    site_id      uuid PRIMARY KEY REFERENCES sites,
    image        bytea,
    image_commit bytea,
    errors       json NOT NULL DEFAULT '[]',
    -- No other node looks at the site until then.
    lease_until  timestamptz NOT NULL
);
ALTER TABLE screenshots ALTER image SET STORAGE EXTERNAL;

CREATE TABLE publishes (
    id           uuid PRIMARY KEY,
    site_id      uuid NOT NULL REFERENCES sites,
    workspace_id uuid NOT NULL,
    number       bigint NOT NULL,
    commit       bytea NOT NULL,
    started_by   text NOT NULL,
    turn_id      uuid,
    trace_parent text,
    status       publish_status NOT NULL DEFAULT 'running',
    -- Counts claims. Its publisher renews the lease, and adds to the log, without the site's lock.
    epoch        integer NOT NULL DEFAULT 0,
    lease_until  timestamptz,
    retry_at     timestamptz NOT NULL,
    log          text NOT NULL DEFAULT '',
    error        text,
    was_stopped  boolean NOT NULL DEFAULT false,
    -- A deploy hook that was called meanwhile, for a later commit. Its publish starts when this one ends.
    next_hook    text,
    -- Its release, while that is kept.
    blob_key     text,
    files        integer NOT NULL DEFAULT 0,
    bytes        bigint NOT NULL DEFAULT 0,
    stored_bytes bigint NOT NULL DEFAULT 0,
    created_at   timestamptz NOT NULL DEFAULT now(),
    ended_at     timestamptz,
    UNIQUE (site_id, number)
);
CREATE UNIQUE INDEX one_publish_per_site ON publishes (site_id) WHERE status = 'running';
CREATE INDEX running_publishes ON publishes (workspace_id) WHERE status = 'running';
CREATE INDEX kept_releases ON publishes (site_id, number) WHERE blob_key IS NOT NULL;

CREATE TABLE deploy_hooks (
    id         uuid PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    site_id    uuid NOT NULL REFERENCES sites,
    name       text NOT NULL,
    used_at    timestamptz,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX deploy_hooks_by_site ON deploy_hooks (site_id);

-- Any number of sites can ask for a name. The last to prove that it is theirs has it.
CREATE TABLE domains (
    site_id     uuid NOT NULL REFERENCES sites,
    name        text NOT NULL,
    proof       text NOT NULL,
    verified_at timestamptz,
    PRIMARY KEY (site_id, name)
);
CREATE UNIQUE INDEX one_site_per_domain ON domains (name) WHERE verified_at IS NOT NULL;

CREATE TABLE webhooks (
    id           uuid PRIMARY KEY,
    -- The nil id for the operator's.
    site_id      uuid NOT NULL,
    url          text NOT NULL,
    events       webhook_event[] NOT NULL,
    -- Encrypted with the operator's secret key.
    secret       bytea NOT NULL,
    old_secret   bytea,
    rotated_at   timestamptz,
    is_enabled   boolean NOT NULL DEFAULT true,
    created_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX webhooks_by_site ON webhooks (site_id);

-- No foreign key: deleting a webhook must never fail the transaction of an event. Strays are dropped when they are due.
CREATE TABLE deliveries (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    number     bigint GENERATED ALWAYS AS IDENTITY,
    webhook_id uuid NOT NULL,
    event      webhook_event NOT NULL,
    body       text NOT NULL,
    state      delivery_state NOT NULL DEFAULT 'pending',
    -- Also the end of an attempt's lease.
    retry_at   timestamptz NOT NULL DEFAULT now(),
    -- Counts claims and replays.
    epoch      integer NOT NULL DEFAULT 0,
    failures   integer NOT NULL DEFAULT 0,
    -- Somebody asked for it, so it is sent even while its webhook is switched off.
    is_replay  boolean NOT NULL DEFAULT false,
    attempts   jsonb[] NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX deliveries_by_webhook ON deliveries (webhook_id, number);
CREATE INDEX pending_deliveries ON deliveries (webhook_id, retry_at, number) WHERE state = 'pending';
CREATE INDEX deliveries_by_age ON deliveries (created_at);

-- The one way that an event becomes deliveries. Call it in the event's own transaction.
CREATE FUNCTION queue_deliveries(site uuid, happened webhook_event, data json) RETURNS void LANGUAGE sql AS $$
    INSERT INTO deliveries (webhook_id, event, body)
    SELECT id, happened, json_build_object('type', happened, 'timestamp', to_char(now() AT TIME ZONE 'UTC',
        'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), 'data', data)::text
    FROM webhooks WHERE site_id = site AND is_enabled AND happened = ANY(events)
$$;

-- A trigger, because a charge goes out with its commit, and its process learns the new balance only afterwards.
CREATE FUNCTION announce_credits() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM queue_deliveries('00000000-0000-0000-0000-000000000000', happened,
        json_build_object('workspaceId', NEW.workspace_id, 'balance', trim_scale(NEW.balance / 1e6)))
    FROM (VALUES ('credits.low'::webhook_event, NEW.low_mark), ('credits.used_up', 0)) AS marks (happened, mark)
    WHERE OLD.balance > mark AND NEW.balance <= mark;
    RETURN NULL;
END $$;
CREATE TRIGGER running_low AFTER UPDATE ON balances FOR EACH ROW
    WHEN (NEW.balance < OLD.balance AND NEW.balance <= NEW.low_mark) EXECUTE FUNCTION announce_credits();
