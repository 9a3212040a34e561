//! `plait chat`.

use std::{io::Write, process::ExitCode};

use anyhow::Result;
use clap::Args;
use plait_client::Received;
use plait_domain::{Mode, SiteId, TurnId};
use plait_protocol::{
    Block, Event, LiveEvent,
    chats::{CreateChat, ListChats},
    jobs::{CancelJob, GetJob, Job, SendMessage},
};
use tokio::signal::unix::{SignalKind, signal};

use super::{argument_or_stdin, connect, narration, printable};
use crate::cli::DataFolder;

#[derive(Args)]
pub struct Chat {
    site_id: String,
    /// The message, or - to read it from standard input
    message: String,
    /// The chat to write in
    #[arg(long, default_value = "main", value_name = "CHAT_ID")]
    chat: String,
    /// Start a chat for this message
    #[arg(long, conflicts_with = "chat")]
    new: bool,
    /// Ask for a plan; no file can change
    #[arg(long)]
    plan: bool,
    #[command(flatten)]
    data: DataFolder,
}

pub async fn chat(options: Chat) -> Result<ExitCode> {
    let (client, site_id) = (connect(&options.data)?, SiteId::from(options.site_id));
    let text = argument_or_stdin(options.message)?;
    let mut screen = Screen::default();
    let mut chat_id = options.chat.into();
    if options.new {
        chat_id = client.call(CreateChat { site_id, title: None }).await?.chat_id;
        screen.line(&format!("Started {chat_id}."))?;
    }
    let mut events = client.events(site_id, client.call(ListChats { site_id }).await?.last_event_id).await?;
    let mode = Some(if options.plan { Mode::Plan } else { Mode::Build });
    let mut interrupts = signal(SignalKind::interrupt())?;
    let job_id = client.call(SendMessage { mode, ..SendMessage::plain(site_id, chat_id, text) }).await?.job_id;

    let mut is_stopping = false;
    let job = loop {
        tokio::select! {
            received = events.next() => match received? {
                Received::Live(LiveEvent::StreamReset { .. }) => {
                    let job = client.call(GetJob { site_id, job_id, chat_id: None, wait_seconds: None }).await?;
                    if job.status.has_ended() {
                        break job;
                    }
                }
                received => {
                    if let Some(job) = screen.show(job_id, received)? {
                        break job;
                    }
                }
            },
            _ = interrupts.recv() => {
                if std::mem::replace(&mut is_stopping, true) {
                    return Ok(ExitCode::from(130));
                }
                client.call(CancelJob { site_id, job_id, chat_id: None }).await?;
                screen.line("… Stopping; Ctrl-C again leaves without waiting")?;
            }
        }
    };
    screen.line(&narration::ending(&job))?;
    Ok(if narration::went_well(&job) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[derive(Default)]
struct Screen {
    /// The steps shown so far.
    steps: i32,
    /// What has been printed of the text of the step in progress.
    streamed: String,
    is_mid_line: bool,
}

impl Screen {
    /// Returns the job once it has ended.
    fn show(&mut self, job: TurnId, received: Received) -> Result<Option<Job>> {
        match received {
            Received::Live(LiveEvent::TextDelta(delta)) if delta.job_id == job && delta.step >= self.steps => {
                let whole = self.streamed.get(..delta.offset).map(|before| before.to_owned() + &delta.text);
                whole.map_or(Ok(()), |whole| self.text(whole))?;
            }
            Received::Durable(_, Event::TurnStep { job_id, step, blocks, .. }) if job_id == job => {
                let texts = blocks
                    .iter()
                    .filter_map(|block| if let Block::Text { text } = block { Some(&**text) } else { None });
                self.text(texts.collect())?;
                (self.steps, self.streamed) = (step + 1, String::new());
                self.end_line()?;
                blocks.iter().filter_map(narration::step).try_for_each(|line| self.line(&line))?;
            }
            Received::Durable(_, Event::TurnUpdated(updated)) if updated.job_id == job => {
                narration::status(&updated).map_or(Ok(()), |line| self.line(line))?;
            }
            Received::Durable(_, Event::TurnEnded(ended)) if ended.job_id == job => return Ok(Some(ended)),
            _ => {}
        }
        Ok(None)
    }

    /// Prints what `whole` adds to the text so far. A retry's different text starts on a new line.
    fn text(&mut self, whole: String) -> Result<()> {
        if self.streamed.starts_with(&whole) {
            return Ok(());
        }
        match whole.strip_prefix(&self.streamed) {
            Some(added) => self.print(added)?,
            None => self.end_line().and_then(|()| self.print(&whole))?,
        }
        self.streamed = whole;
        Ok(())
    }

    fn line(&mut self, line: &str) -> Result<()> {
        self.end_line().and_then(|()| self.print(&format!("{line}\n")))
    }

    fn end_line(&mut self) -> Result<()> {
        if self.is_mid_line { self.print("\n") } else { Ok(()) }
    }

    fn print(&mut self, text: &str) -> Result<()> {
        self.is_mid_line = !text.ends_with('\n');
        let mut out = std::io::stdout();
        Ok(out.write_all(printable(text).as_bytes()).and_then(|()| out.flush())?)
    }
}
