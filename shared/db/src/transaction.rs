//! A transaction that spends one round trip on each read, and none of their own on writes.

use std::{
    mem,
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result};
use deadpool_postgres::Object;
use futures_util::future::join_all;
use tokio_postgres::{Row, types::ToSql};

use crate::{Params, Query};

pub(crate) type OwnedParams = Vec<Box<dyn ToSql + Send + Sync>>;
/// A queued statement's rows, once it has been sent.
pub(crate) type Answer = Arc<OnceLock<Vec<Row>>>;

/// Rolls back when dropped.
pub struct Tx {
    client: Option<Object>,
    unsent: Vec<(&'static str, OwnedParams, Option<Answer>)>,
}

impl Tx {
    pub(crate) fn new(client: Object) -> Self {
        Self { client: Some(client), unsent: vec![("BEGIN", Vec::new(), None)] }
    }

    /// Queues a statement. It travels with the next read or the commit, which reports its failure.
    pub fn write(&mut self, sql: &'static str, params: OwnedParams) {
        self.unsent.push((sql, params, None));
    }

    pub(crate) fn write_returning(&mut self, sql: &'static str, params: OwnedParams) -> Answer {
        let answer = Answer::default();
        self.unsent.push((sql, params, Some(answer.clone())));
        answer
    }

    pub async fn query(&mut self, sql: &'static str, params: Params<'_>) -> Result<Vec<Row>> {
        Ok(self.queries(&[(sql, params)]).await?.pop().unwrap_or_default())
    }

    /// Runs them in order, in one round trip.
    pub async fn queries(&mut self, queries: &[Query<'_>]) -> Result<Vec<Vec<Row>>> {
        let client = self.client.as_ref().context("the transaction has ended")?;
        let unsent = mem::take(&mut self.unsent);
        // Everything is prepared first: a request goes out when first polled, and only that keeps the order.
        let mut statements = Vec::with_capacity(unsent.len() + queries.len());
        for (sql, owned, _) in &unsent {
            let params: Vec<&(dyn ToSql + Sync)> = owned.iter().map(|param| &**param as _).collect();
            statements.push((client.prepare_cached(sql).await?, params));
        }
        for (sql, params) in queries {
            statements.push((client.prepare_cached(sql).await?, params.to_vec()));
        }
        let answers = join_all(statements.iter().map(|(statement, params)| client.query(statement, params))).await;
        let mut answers = answers.into_iter().collect::<Result<Vec<_>, _>>()?;
        for (rows, (.., answer)) in answers.drain(..unsent.len()).zip(&unsent) {
            let _ = answer.as_ref().map(|answer| answer.set(rows));
        }
        Ok(answers)
    }

    pub async fn query_opt(&mut self, sql: &'static str, params: Params<'_>) -> Result<Option<Row>> {
        Ok(self.query(sql, params).await?.pop())
    }

    pub async fn query_one(&mut self, sql: &'static str, params: Params<'_>) -> Result<Row> {
        self.query_opt(sql, params).await?.with_context(|| format!("no row from {sql}"))
    }

    pub async fn commit(mut self) -> Result<()> {
        self.query("COMMIT", &[]).await?;
        self.client = None;
        Ok(())
    }
}

impl Drop for Tx {
    fn drop(&mut self) {
        let Some(client) = self.client.take() else { return };
        tokio::spawn(async move {
            if client.batch_execute("ROLLBACK").await.is_err() {
                drop(Object::take(client));
            }
        });
    }
}
