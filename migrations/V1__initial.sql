-- Every change to a row beneath a site is made while holding that site's row lock.

CREATE TYPE scope AS ENUM ('sites:read', 'sites:write', 'sites:delete', 'workspace:manage');
CREATE TYPE turn_state AS ENUM ('waiting', 'ready', 'running', 'merging', 'ended');
CREATE TYPE turn_outcome AS ENUM ('finished', 'stopped', 'failed');
CREATE TYPE chat_mode AS ENUM ('build', 'plan');
CREATE TYPE merge_phase AS ENUM ('waiting', 'merging', 'resolving', 'fixing', 'merged');
CREATE TYPE wait_reason AS ENUM ('chat_busy', 'running_limit', 'starting');

CREATE TABLE users (
    id          uuid PRIMARY KEY,
    name        text NOT NULL,
    is_operator boolean NOT NULL DEFAULT false,
    created_at  timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE workspaces (
    id         uuid PRIMARY KEY,
    name       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE members (
    id           uuid PRIMARY KEY,
    workspace_id uuid NOT NULL REFERENCES workspaces,
    user_id      uuid NOT NULL REFERENCES users,
    created_at   timestamptz NOT NULL DEFAULT now(),
    UNIQUE (user_id, workspace_id)
);

CREATE TABLE tokens (
    hash         bytea PRIMARY KEY,
    user_id      uuid NOT NULL REFERENCES users,
    -- Null reaches every workspace of the user.
    workspace_id uuid REFERENCES workspaces,
    name         text NOT NULL,
    scopes       scope[] NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE sites (
    id            uuid PRIMARY KEY,
    workspace_id  uuid NOT NULL REFERENCES workspaces,
    name          text NOT NULL,
    head_commit   bytea NOT NULL,
    head_tree     bytea NOT NULL,
    last_pack     bigint NOT NULL DEFAULT 0,
    -- The last pack that a compaction covered; a change tells caches that the pack list was rewritten.
    compacted_to  bigint NOT NULL DEFAULT 0,
    last_event    bigint NOT NULL DEFAULT 0,
    pruned_events bigint NOT NULL DEFAULT 0,
    created_at    timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);
CREATE INDEX sites_by_workspace ON sites (workspace_id);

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

-- Stored packs that no site names: uploads not yet committed, and packs that a compaction replaced.
CREATE TABLE unnamed_blobs (
    blob_key     text PRIMARY KEY,
    delete_after timestamptz NOT NULL
);
CREATE INDEX unnamed_blobs_by_time ON unnamed_blobs (delete_after);

CREATE TABLE chats (
    id          uuid PRIMARY KEY,
    site_id     uuid NOT NULL REFERENCES sites,
    key         text NOT NULL,
    title       text,
    started_by  uuid REFERENCES members,
    is_open     boolean NOT NULL DEFAULT true,
    -- The chat's copy, while it differs from the merged site or a turn works in it.
    copy_base   bytea,
    copy_tree   bytea,
    mode        chat_mode NOT NULL DEFAULT 'build',
    -- The files in which the copy differs from its base.
    changes     json,
    -- The report of the merge that left the copy unmerged.
    unmerged    json,
    -- The commit whose files the agent was last told about.
    told_commit bytea,
    created_at  timestamptz NOT NULL DEFAULT now(),
    UNIQUE (site_id, key),
    CHECK ((copy_base IS NULL) = (copy_tree IS NULL))
) WITH (fillfactor = 70);
CREATE INDEX open_chats ON chats (site_id) WHERE is_open;

CREATE SEQUENCE turn_positions;

-- A message and the turn that answers it.
CREATE TABLE turns (
    id                 uuid PRIMARY KEY,
    site_id            uuid NOT NULL REFERENCES sites,
    workspace_id       uuid NOT NULL,
    chat_id            uuid NOT NULL REFERENCES chats,
    member_id          uuid NOT NULL REFERENCES members,
    position           bigint NOT NULL DEFAULT nextval('turn_positions'),
    -- Null once the chat was cleared; the row stays as the record of its usage.
    text               text,
    idempotency_key    text,
    -- No event about this turn has a lower number.
    first_event        bigint NOT NULL,
    trace_parent       text,
    mode               chat_mode NOT NULL,
    state              turn_state NOT NULL DEFAULT 'waiting',
    wait_reason        wait_reason,
    slot               smallint,
    -- When the sweep next acts on this turn, unless something else has by then.
    retry_at           timestamptz,
    epoch              integer NOT NULL DEFAULT 0,
    lease_until        timestamptz,
    lost_claims        integer NOT NULL DEFAULT 0,
    stop_requested     boolean NOT NULL DEFAULT false,
    step_count         integer NOT NULL DEFAULT 0,
    conflict_rounds    integer NOT NULL DEFAULT 0,
    outcome            turn_outcome,
    error              text,
    merge_phase        merge_phase,
    dropped_work       boolean NOT NULL DEFAULT false,
    -- The report of the latest round.
    merge              json,
    input_tokens       bigint NOT NULL DEFAULT 0,
    cache_read_tokens  bigint NOT NULL DEFAULT 0,
    cache_write_tokens bigint NOT NULL DEFAULT 0,
    output_tokens      bigint NOT NULL DEFAULT 0,
    usage_estimated    boolean NOT NULL DEFAULT false,
    created_at         timestamptz NOT NULL DEFAULT now(),
    admitted_at        timestamptz,
    ended_at           timestamptz,
    CHECK ((slot IS NOT NULL) = (state IN ('ready', 'running', 'merging')))
) WITH (fillfactor = 80, autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX turns_by_chat ON turns (chat_id, position) WHERE text IS NOT NULL;
CREATE INDEX unended_turns ON turns (site_id, position) WHERE state <> 'ended';
CREATE INDEX ready_turns ON turns (workspace_id, admitted_at) WHERE state = 'ready';
CREATE INDEX running_turns ON turns (workspace_id) WHERE state = 'running';
CREATE UNIQUE INDEX one_turn_per_slot ON turns (site_id, slot) WHERE slot IS NOT NULL;
CREATE UNIQUE INDEX one_turn_per_chat ON turns (chat_id) WHERE slot IS NOT NULL;
CREATE UNIQUE INDEX one_turn_per_key ON turns (site_id, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- `json` rather than `jsonb` here and below: it can hold the escape for NUL, and is stored unparsed.
CREATE TABLE steps (
    turn_id uuid NOT NULL REFERENCES turns,
    number  integer NOT NULL,
    body    json NOT NULL,
    PRIMARY KEY (turn_id, number)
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
