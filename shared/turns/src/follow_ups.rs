//! Taking up a chat's latest job: answering it, approving its plan, trying it again, going on, getting unstuck.

use anyhow::Result;
use plait_agent::Step;
use plait_db::Json;
use plait_domain::{Actor, MergeState, Mode, Outcome, TurnId, TurnState, limits};
use plait_protocol::{
    Answer, Question, Refusal, check_text,
    context::{Intent, MessageContext},
    jobs::Job,
};
use plait_sites::Platform;

use crate::{
    Queues, Turn, jobs,
    sending::{Placement, Sending},
    turn::{Words, turn_columns},
};

pub enum FollowUp {
    Answer(Answer),
    ApprovePlan,
    Retry,
    Continue,
    Unstuck,
}

/// The last message of the chat `c` that has run, or was stopped just as it was about to. A compaction is passed over.
macro_rules! latest_turn {
    () => {
        r#"(SELECT id FROM turns WHERE chat_id = c.id AND text IS NOT NULL AND (epoch > 0 OR admitted_at IS NOT NULL)
            AND context::text IS DISTINCT FROM '{"intent":{"kind":"compact"}}' ORDER BY position DESC LIMIT 1)"#
    };
}
pub(crate) use latest_turn;

impl FollowUp {
    /// `latest` is the last turn of its chat to have started.
    pub(crate) fn check(&self, latest: &Turn, queues: &Queues) -> Result<(), Refusal> {
        let has_finished = latest.outcome == Some(Outcome::Finished);
        let is_unmerged =
            latest.parent.is_none() && latest.merge.as_ref().is_some_and(|merge| merge.state == MergeState::Unmerged);
        let (applies, to) = match self {
            Self::Answer(_) => (latest.has_question, "a job that ended with a question"),
            Self::ApprovePlan => (has_finished && latest.mode == Mode::Plan, "a finished job in Plan mode"),
            Self::Retry | Self::Continue => (!has_finished, "a job that was stopped or failed"),
            Self::Unstuck => {
                (latest.outcome == Some(Outcome::Failed) || is_unmerged, "a job that failed or could not merge")
            }
        };
        match () {
            () if latest.state != TurnState::Ended => Err(Refusal::ChatRunning),
            () if !applies => Err(Refusal::NotApplicable(to)),
            () if queues.iter().any(|turn| turn.follows == Some(latest.id)) => Err(Refusal::AlreadyAnswered),
            () => Ok(()),
        }
    }
}

pub async fn follow_up(platform: &Platform, actor: Actor, job_id: TurnId, follow_up: FollowUp) -> Result<Job> {
    let (job, _) = jobs::read_job(&platform.db, actor.site, job_id, None).await?;
    let mut sending = Sending::lock(platform, actor.site, actor.member, &job.chat_id).await?;
    let sql = concat!(
        "SELECT ",
        turn_columns!(),
        ", t.text, t.context FROM chats c JOIN turns t ON t.id = ",
        latest_turn!(),
        " WHERE c.id = $1"
    );
    let row = sending.tx.query_opt(sql, &[&sending.chat.id]).await?.ok_or(Refusal::NotLatest)?;
    let latest = Turn::from_row(&row);
    match (latest.id == job_id, latest.follows == Some(job_id)) {
        (true, _) => follow_up.check(&latest, &sending.queues)?,
        (false, was_taken_up) => Err(if was_taken_up { Refusal::AlreadyAnswered } else { Refusal::NotLatest })?,
    }

    let (words, mode) = match follow_up {
        FollowUp::Answer(answer) => {
            let question = question_of(&mut sending, job_id).await?;
            let text = question.reading_of(&answer).map_err(Refusal::InvalidInput)?;
            check_text("answer", &text, limits::MESSAGE_CHARS)?;
            let builds = answer.approved && matches!(question, Question::Plan { .. });
            (Words::of(text, Intent::Answer { job_id, answer }), if builds { Mode::Build } else { latest.mode })
        }
        FollowUp::ApprovePlan => (Words::of("Build that plan.", Intent::BuildPlan { job_id }), Mode::Build),
        FollowUp::Continue => (Words::of("Continue.", Intent::Continue { job_id }), latest.mode),
        FollowUp::Unstuck => {
            (Words::of("Get me unstuck.", Intent::Unstuck { job_id, failure: failure_of(&latest) }), latest.mode)
        }
        FollowUp::Retry => {
            let mut context: MessageContext =
                row.get::<_, Option<Json<_>>>("context").map(|json| json.0).unwrap_or_default();
            context.intent.get_or_insert(Intent::Retry { job_id });
            (Words { text: row.get("text"), context, idempotency_key: None }, latest.mode)
        }
    };
    Ok(sending.send(words, Placement { mode: Some(mode), follows: Some(job_id), ..Placement::default() }).await?.job())
}

/// A turn can ask again while it settles a conflict; the last question stands.
async fn question_of(sending: &mut Sending<'_>, job: TurnId) -> Result<Question> {
    let rows = sending.tx.query("SELECT body FROM steps WHERE turn_id = $1 ORDER BY number DESC", &[&job]).await?;
    let asked = rows.iter().find_map(|row| row.try_get::<_, Json<Step>>(0).ok()?.0.question().cloned());
    Ok(asked.ok_or(Refusal::NotFound("question"))?)
}

fn failure_of(turn: &Turn) -> String {
    let merge = turn.merge.iter().filter(|merge| merge.state == MergeState::Unmerged);
    let unmerged = merge.flat_map(|merge| {
        let conflicts =
            merge.conflicts.iter().map(|conflict| format!("{} could not be merged: it conflicts.", conflict.path));
        conflicts.chain(
            merge.problems.iter().map(|problem| format!("{} could not be merged: {}.", problem.path, problem.detail)),
        )
    });
    turn.error.iter().cloned().chain(unmerged.take(20)).collect::<Vec<_>>().join("\n")
}
