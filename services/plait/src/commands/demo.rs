//! `plait demo`.

use std::{collections::HashMap, process::ExitCode};

use anyhow::{Result, ensure};
use clap::Args;
use plait_client::Received;
use plait_domain::{ChatKey, MergeState};
use plait_protocol::{
    Block, Event,
    chats::{CreateChat, RenameChat},
    jobs::SendMessage,
    sites::{CreateSite, ListFiles},
};
use plait_scripted_model::demo::{CHATS, SITE};

use super::{connect, narration, printable};
use crate::cli::DataFolder;

#[derive(Args)]
pub struct Demo {
    #[command(flatten)]
    data: DataFolder,
}

pub async fn demo(Demo { data }: Demo) -> Result<ExitCode> {
    let client = connect(&data)?;
    let files = SITE.iter().map(|(path, content)| Ok((path.parse()?, (*content).to_owned()))).collect::<Result<_>>()?;
    let site_id = client
        .call(CreateSite { name: "Demo".to_owned(), workspace_id: None, template: None, files: Some(files) })
        .await?
        .site_id;
    println!("Three chats are about to change one site at the same time.\n");

    let mut titles = HashMap::new();
    for (title, text) in CHATS {
        let chat = match titles.is_empty() {
            true => client.call(RenameChat { site_id, chat_id: ChatKey::main(), title: title.to_owned() }).await?,
            false => client.call(CreateChat { site_id, title: Some(title.to_owned()) }).await?,
        };
        titles.insert(chat.chat_id.clone(), title);
        client.call(SendMessage::plain(site_id, chat.chat_id, text.to_owned())).await?;
    }

    let say = |chat: &ChatKey, text: &str| {
        printable(text).lines().for_each(|line| println!("{:>8} │ {line}", titles.get(chat).unwrap_or(&"")));
    };
    let (mut events, mut ended) = (client.events(site_id, 0).await?, Vec::new());
    while ended.len() < CHATS.len() {
        let Received::Durable(_, event) = events.next().await? else { continue };
        match event {
            Event::MessageAccepted { chat_id, text, .. } => say(&chat_id, &format!("> {text}")),
            Event::TurnStep { chat_id, blocks, .. } => {
                let line = |block: &Block| {
                    if let Block::Text { text } = block { Some(text.clone()) } else { narration::step(block) }
                };
                blocks.iter().filter_map(line).for_each(|line| say(&chat_id, &line));
            }
            Event::TurnUpdated(job) => narration::status(&job).into_iter().for_each(|line| say(&job.chat_id, line)),
            Event::TurnEnded(job) => {
                say(&job.chat_id, &narration::ending(&job));
                ended.extend(job.merge);
            }
            _ => {}
        }
    }
    ensure!(ended.iter().all(|merge| merge.state == MergeState::Merged), "not every chat's changes landed");

    let files: Vec<_> =
        client.call(ListFiles { site_id }).await?.files.iter().map(|file| file.path.to_string()).collect();
    let data = data.chosen.map(|folder| format!(" --data {}", folder.display())).unwrap_or_default();
    println!("\nAll three landed. The site now holds {}. To look at it:", printable(&files.join(", ")));
    println!("    {} site export {site_id} demo-site{data}", std::env::args().next().unwrap_or_default());
    Ok(ExitCode::SUCCESS)
}
