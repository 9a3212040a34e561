//! A chat's whole conversation as Markdown.

use std::fmt::Write;

use anyhow::Result;
use plait_db::Db;
use plait_domain::Actor;
use plait_protocol::{
    Block, Message, PlacedMarker, StageStatus,
    chats::{ChatExport, ExportChat, ListMessages},
};
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::{chats, list_messages};

pub async fn export_chat(db: &Db, actor: Actor, ExportChat { site_id, chat_id }: ExportChat) -> Result<ChatExport> {
    let (mut pages, mut before) = (Vec::new(), None);
    loop {
        let page =
            list_messages(db, actor, ListMessages { site_id, chat_id: chat_id.clone(), before, limit: None }).await?;
        let after = |job| page.markers.iter().filter(move |marker| marker.after_job_id == job).map(marker);
        let messages =
            page.messages.iter().flat_map(|said| [message(said)].into_iter().chain(after(Some(said.job.job_id))));
        pages.push(after(None).chain(messages).collect::<String>());
        before = page.messages.first().map(|first| first.job.job_id);
        if !page.has_earlier {
            break;
        }
    }
    pages.push(format!("# {}\n", plain(&chats::title_of(db, actor.site, &chat_id).await?)));
    Ok(ChatExport { chat_id, markdown: pages.into_iter().rev().collect() })
}

fn message(Message { job, author_name, sent_at, text, context, blocks, .. }: &Message) -> String {
    let mut markdown =
        format!("\n## {}, {}\n\n{}", plain(author_name), sent_at.naive_utc().format("%Y-%m-%d %H:%M UTC"), quote(text));
    for name in context
        .attachments
        .iter()
        .map(|attachment| attachment.name.as_str())
        .chain(context.files.iter().map(|path| path.as_str()))
    {
        let _ = write!(markdown, "\nWith {}\n", plain(name));
    }
    let reply: String = blocks.iter().filter_map(block).map(|block| format!("\n{}\n", block.trim_end())).collect();
    let error = job.error.as_ref().map(|error| format!("\n*Failed: {}*\n", plain(error))).unwrap_or_default();
    if reply.is_empty() && error.is_empty() { markdown } else { format!("{markdown}\n## Plait\n{reply}{error}") }
}

fn block(block: &Block) -> Option<String> {
    Some(match block {
        Block::Text { text } => harmless(text.trim_start()),
        Block::Tool { summary, .. } => format!("- {}", plain(summary)),
        Block::Plan { items } => items
            .iter()
            .map(|item| {
                format!("- [{}] {}\n", if item.status == StageStatus::Done { 'x' } else { ' ' }, plain(&item.text))
            })
            .collect(),
        Block::Approval { question } => quote(&question.in_words()),
        Block::Steering { text, .. } => quote(text),
        Block::GitCheckpoint { after, .. } => format!("*Merged as {:.7}*", after.to_string()),
        Block::Publish { text, .. } => format!("*{}*", plain(text)),
        Block::Marker(marker) => format!("*{}*", plain(&marker.text)),
        _ => return None,
    })
}

/// The model writes Markdown, but a reader's viewer must not run its HTML or fetch its images.
fn harmless(markdown: &str) -> String {
    // The added tag is the first live thing only if the text has none, and leaves no code open for the next to close.
    let probe = format!("{markdown}\n\n<hr>");
    let any_link = Some(|_| Some(("".into(), "".into())));
    let mut events = Parser::new_with_broken_link_callback(&probe, Options::ENABLE_TABLES, any_link).into_offset_iter();
    let is_live =
        |event: &Event| matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }));
    match events.find(|(event, _)| is_live(event)) {
        Some((_, place)) if place.start > markdown.len() => markdown.to_owned(),
        _ => markdown.replace('<', "&lt;").replace("![", "!\\[").replace('`', "&#96;").replace('~', "&#126;"),
    }
}

fn marker(placed: &PlacedMarker) -> String {
    format!("\n*{}*\n", plain(&placed.marker.text))
}

fn quote(text: &str) -> String {
    text.lines().map(|line| format!("> {}  \n", plain(line))).collect()
}

/// One line that reads as it was written.
fn plain(text: &str) -> String {
    let escaped = |c: char| ["\\`*_[]<>#|~&".contains(c).then_some('\\'), Some(if c.is_control() { ' ' } else { c })];
    text.chars().flat_map(escaped).flatten().collect()
}
