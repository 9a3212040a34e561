//! Wall time, and CPU time summed over processes.

use std::{collections::BTreeMap, fs, time::Instant};

use anyhow::Result;

/// The benchmark's own process: its client, the scripted model, and the commands that it has waited for.
pub const OWN: &str = "benchmark";

/// Milliseconds for each unit of work.
#[derive(Clone)]
pub struct Cost {
    pub wall: f64,
    /// By program.
    pub cpu: BTreeMap<String, f64>,
}

impl Cost {
    pub async fn of(units: usize, work: impl Future<Output = Result<()>>) -> Result<Self> {
        let (before, started) = (cpu_by_program(), Instant::now());
        work.await?;
        let wall = started.elapsed().as_secs_f64() * 1000.0 / units as f64;
        let spent = |(program, total): (String, f64)| {
            let each = (total - before.get(&program).unwrap_or(&0.0)) / units as f64;
            (program, each)
        };
        Ok(Self { wall, cpu: cpu_by_program().into_iter().map(spent).collect() })
    }

    /// A peer is not charged for Plait's servers idling beside it.
    pub fn without_servers(mut self) -> Self {
        self.cpu.retain(|program, _| program == OWN);
        self
    }
}

/// The median wall time and the median CPU time.
pub fn medians(costs: &[Cost]) -> (f64, f64) {
    let median = |of: fn(&Cost) -> f64| percentile(costs.iter().map(of).collect(), 0.5);
    (median(|cost| cost.wall), median(|cost| cost.cpu.values().sum()))
}

/// Prints the work, the peer's name, and the rounds of Plait and of the peer.
pub fn compare(rows: &[(String, &str, Vec<Cost>, Vec<Cost>)]) {
    println!(
        "| Work | Plait: ms | CPU ms | Peer | ms | CPU ms | Plait's time ÷ peer's |\n|---|--:|--:|---|--:|--:|--:|"
    );
    for (work, peer, own, theirs) in rows {
        let (own, theirs) = (medians(own), medians(theirs));
        println!(
            "| {work} | {:.1} | {:.1} | {peer} | {:.1} | {:.1} | {:.2} |",
            own.0,
            own.1,
            theirs.0,
            theirs.1,
            own.0 / theirs.0
        );
    }
}

pub fn percentile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

/// Milliseconds used so far by this process and by each of its children, with their own descendants.
fn cpu_by_program() -> BTreeMap<String, f64> {
    let own = std::process::id().to_string();
    let mut totals = BTreeMap::from([(OWN.to_owned(), cpu_of(&own))]);
    for child in children_of(&own) {
        let mut name = fs::read_to_string(format!("/proc/{child}/comm")).unwrap_or_default().trim().to_owned();
        if name == "plait" {
            let arguments = fs::read_to_string(format!("/proc/{child}/cmdline")).unwrap_or_default();
            name = arguments.split('\0').nth(2).unwrap_or_default().to_owned();
        }
        let mut pending = vec![child];
        while let Some(process) = pending.pop() {
            *totals.entry(name.clone()).or_default() += cpu_of(&process);
            pending.extend(children_of(&process));
        }
    }
    totals
}

/// User and system time, with that of the children that it has waited for.
fn cpu_of(process: &str) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    let ticks: f64 = fields.skip(11).take(4).filter_map(|field| field.parse::<f64>().ok()).sum();
    ticks * 1000.0 / rustix::param::clock_ticks_per_second() as f64
}

fn children_of(process: &str) -> Vec<String> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists: Vec<String> =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.iter().flat_map(|list| list.split_whitespace()).map(str::to_owned).collect()
}
