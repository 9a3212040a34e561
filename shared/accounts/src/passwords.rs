//! Hashing passwords, and limiting how often one can be guessed.

use std::net::{IpAddr, Ipv6Addr};

use anyhow::{Result, bail, ensure};
use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use plait_db::Db;
use plait_domain::limits::PASSWORD_CHARS;
use plait_protocol::Refusal;
use tokio::{sync::Semaphore, task::spawn_blocking};

use crate::secrets;

const GUESS_WINDOW_MINUTES: i32 = 15;
/// For one account from one address, for one address, and for one account.
const GUESSES: [i32; 3] = [10, 200, 100];

/// A hash takes 19 MB and a whole core, which a crowd must not take from the rest of the node.
static HASHING: Semaphore = Semaphore::const_new(2);

pub(crate) async fn hash(password: String) -> Result<String> {
    let (least, most) = (PASSWORD_CHARS.start(), PASSWORD_CHARS.end());
    ensure!(
        PASSWORD_CHARS.contains(&password.chars().count()),
        Refusal::InvalidInput(format!("A password has {least} to {most} characters."))
    );
    let _turn = HASHING.acquire().await?;
    spawn_blocking(move || Ok(Argon2::default().hash_password(password.as_bytes())?.to_string())).await?
}

/// Refuses unless `password` is the one behind `stored`. It takes as long when the account has none.
pub(crate) async fn verify(
    db: &Db,
    account: &str,
    from: IpAddr,
    stored: Option<String>,
    password: String,
) -> Result<()> {
    let from = network_of(from);
    let keys = [format!("both {from} {account}"), format!("address {from}"), format!("account {account}")];
    let keys = keys.map(|key| secrets::hash(&key));
    // Counted first, so that simultaneous guesses cannot slip past; and in order, so that one address that is already
    // refused cannot lock the account for everybody else.
    for (key, most) in keys.iter().zip(GUESSES) {
        count_guess(db, key, most).await?;
    }
    let _turn = HASHING.acquire().await?;
    let checking = spawn_blocking(move || match stored {
        Some(stored) => {
            Ok(Argon2::default().verify_password(password.as_bytes(), &PasswordHash::new(&stored)?).is_ok())
        }
        None => anyhow::Ok(Argon2::default().hash_password(password.as_bytes()).map(|_| false)?),
    });
    ensure!(checking.await??, Refusal::WrongPassword);
    for key in &keys {
        db.query("UPDATE guesses SET count = count - 1 WHERE key = $1", &[key]).await?;
    }
    Ok(())
}

async fn count_guess(db: &Db, key: &[u8], most: i32) -> Result<()> {
    let sql = "INSERT INTO guesses AS g VALUES ($1, 1, now() + make_interval(mins => $2))
               ON CONFLICT (key) DO UPDATE SET
                   count = CASE WHEN g.expires_at < now() THEN 1 ELSE g.count + 1 END,
                   expires_at = CASE WHEN g.expires_at < now() THEN excluded.expires_at ELSE g.expires_at END
               RETURNING count, ceil(extract(epoch FROM expires_at - now()))::integer";
    match db.query_opt(sql, &[&key, &GUESS_WINDOW_MINUTES]).await? {
        Some(row) if row.get::<_, i32>(0) > most => {
            bail!(Refusal::RateLimited { seconds: row.get::<_, i32>(1).max(1) as u64 })
        }
        _ => Ok(()),
    }
}

/// One IPv6 customer has at least a /64 to pick addresses from.
pub fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
