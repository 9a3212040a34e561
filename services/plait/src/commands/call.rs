//! `plait call`.

use std::{io::Write, process::ExitCode};

use anyhow::Result;
use clap::Args;

use super::{argument_or_stdin, connect};
use crate::cli::DataFolder;

#[derive(Args)]
pub struct Call {
    /// Such as list_sites; /api/v1/openapi.json describes them all
    operation: String,
    /// The input, or - to read it from standard input
    #[arg(default_value = "{}")]
    json: String,
    #[command(flatten)]
    data: DataFolder,
}

pub async fn call(Call { operation, json, data }: Call) -> Result<ExitCode> {
    let answer = connect(&data)?.call_by_name(&operation, argument_or_stdin(json)?.into_bytes()).await?;
    let answer: serde_json::Value = serde_json::from_slice(&answer)?;
    writeln!(std::io::stdout(), "{answer:#}")?;
    Ok(ExitCode::SUCCESS)
}
