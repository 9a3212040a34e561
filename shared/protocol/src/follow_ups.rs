//! Operations that take up a chat's latest job. Each sends a message, and each job can be taken up once.
//! The messages that the job paused go on behind it.

use plait_domain::TurnId;

use crate::{Answer, jobs::Job, operation::operation};

operation! {
    /// Answers the question with which a job ended.
    "answer_question", EditSite with SitesWrite;
    AnswerQuestion { site_id, job_id: TurnId, answer: Answer } -> Job
}

operation! {
    /// Has the agent build what a finished job in Plan mode proposed. The chat goes to Build mode.
    "approve_plan", EditSite with SitesWrite;
    ApprovePlan { site_id, job_id: TurnId } -> Job
}

operation! {
    /// Sends the message of a stopped or failed job again, with everything that came with it.
    "retry_job", EditSite with SitesWrite;
    RetryJob { site_id, job_id: TurnId } -> Job
}

operation! {
    /// Has the agent go on from where a job stopped or failed.
    "continue_job", EditSite with SitesWrite;
    ContinueJob { site_id, job_id: TurnId } -> Job
}

operation! {
    /// After a job failed or could not merge, has the agent find the cause first and check its repair.
    "get_unstuck", EditSite with SitesWrite;
    GetUnstuck { site_id, job_id: TurnId } -> Job
}
