//! Commands whose loss is repaired elsewhere, sent in order and in batches without anyone waiting.

use std::sync::Arc;

use redis::Cmd;
use tokio::sync::mpsc;

use crate::{Live, Server};

const BUFFERED_COMMANDS: usize = 20_000;
const COMMANDS_PER_BATCH: usize = 500;

pub(crate) fn start(server: Arc<Server>) -> mpsc::Sender<Cmd> {
    let (outbox, mut inbox) = mpsc::channel(BUFFERED_COMMANDS);
    tokio::spawn(async move {
        let mut commands = Vec::new();
        while inbox.recv_many(&mut commands, COMMANDS_PER_BATCH).await > 0 {
            let mut batch = redis::pipe();
            for command in commands.drain(..) {
                batch.add_command(command).ignore();
            }
            if let Err(error) = server.run::<()>(&batch).await {
                tracing::debug!("live updates were dropped: {error:#}");
            }
        }
    });
    outbox
}

impl Live {
    pub(crate) fn post(&self, command: Cmd) {
        if self.outbox.try_send(command).is_err() {
            tracing::debug!("the buffer of live updates is full");
        }
    }
}
