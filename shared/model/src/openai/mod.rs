//! OpenAI's Chat Completions protocol, as it and the servers that copy it speak it.

mod chunks;
mod request;

pub(crate) use chunks::Chunks;
pub(crate) use request::encode;
