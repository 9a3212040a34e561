//! A turn: a message, two requests to a model that answers at once, three edits, and a durable merge.

mod plait;
mod work;
mod worktrees;

use anyhow::Result;
use clap::Args;
use plait_scripted_model::Protocol;
use plait_testkit::{Setup, open_folder};

use self::{plait::Plait, work::Model, worktrees::Worktrees};
use crate::{
    measure::{Cost, medians, percentile},
    sample_site::SampleSite,
};

/// Each contender runs this many chats of one site at once, so that the head moves during most turns.
const CHATS: usize = 4;

#[derive(Args)]
pub struct Options {
    #[arg(long, value_delimiter = ',', default_value = "100,2000,20000")]
    files: Vec<usize>,
    /// The contenders take turns this many times, and the median round counts
    #[arg(long, default_value = "5")]
    rounds: usize,
    /// Turns for each of Plait's chats in a round
    #[arg(long, default_value = "100")]
    turns: usize,
    /// Give each role a process of its own, as in a cluster; by default they share one, as in `plait up`
    #[arg(long)]
    split: bool,
    /// For profiling
    #[arg(long)]
    only_plait: bool,
}

struct Size {
    files: usize,
    plait: Plait,
    worktrees: Option<Worktrees>,
    /// Of Plait, reused worktrees and fresh ones.
    costs: [Vec<Cost>; 3],
}

pub async fn run(setup: Setup, options: Options) -> Result<()> {
    let model = Model::start().await?;
    let setup = if options.split { setup } else { setup.in_one_process() };
    let cluster = setup.speaking(Protocol::OpenAi).setting("PLAIT_MODEL_BASE_URL", &model.url).start().await;
    // Every response is charged, every chat holds credits, and every send checks the plan's storage.
    let (team, mut sizes) = (cluster.team("pro", 1e6).await, Vec::new());
    for files in options.files {
        eprintln!("Preparing a site of {files} files");
        let site = SampleSite::with_files(files);
        let worktrees = match options.only_plait {
            true => None,
            false => Some(Worktrees::create(open_folder(), &site, &model).await?),
        };
        sizes.push(Size { files, plait: Plait::create(&team, &site).await, worktrees, costs: Default::default() });
    }

    // Round 0 warms every contender's caches, and is not counted.
    for round in 0..=options.rounds {
        eprintln!("Round {round} of {}", options.rounds);
        for Size { files, plait, worktrees, costs } in &mut sizes {
            let mut measured = vec![Cost::of(CHATS * options.turns, plait.run(options.turns)).await?];
            if let Some(worktrees) = worktrees {
                let (reused, fresh) = ((40_000 / *files).clamp(4, 20), (8_000 / *files).clamp(1, 20));
                measured.push(Cost::of(CHATS * reused, worktrees.run(reused, false)).await?.without_servers());
                measured.push(Cost::of(CHATS * fresh, worktrees.run(fresh, true)).await?.without_servers());
            }
            costs.iter_mut().zip(measured).filter(|_| round > 0).for_each(|(costs, cost)| costs.push(cost));
        }
    }

    println!("\n| Files | Contender | Turns a second | CPU ms a turn | Plait's lead: rate | CPU | True merges |");
    println!("|--:|---|--:|--:|--:|--:|--:|");
    for Size { files, plait, worktrees, costs } in &sizes {
        let (own_wall, own_cpu) = medians(&costs[0]);
        let true_merges = plait.check().await?;
        println!("| {files} | Plait | {:.0} | {own_cpu:.2} | | | {:.0}% |", 1000.0 / own_wall, 100.0 * true_merges);
        let Some(worktrees) = worktrees else { continue };
        for (name, costs, fresh) in [("Reused", &costs[1], false), ("Fresh", &costs[2], true)] {
            let ((wall, cpu), true_merges) = (medians(costs), worktrees.check(fresh).await?);
            let lead = format!("{:.1}× | {:.1}×", wall / own_wall, cpu / own_cpu);
            println!(
                "| {files} | {name} worktrees | {:.1} | {cpu:.1} | {lead} | {:.0}% |",
                1000.0 / wall,
                100.0 * true_merges
            );
        }
    }
    report_plait(&sizes, &model).await?;
    team.audit().await;
    Ok(())
}

async fn report_plait(sizes: &[Size], model: &Model) -> Result<()> {
    let (first, last) = (&sizes[0], &sizes[sizes.len() - 1]);
    let (small, large) = (medians(&first.costs[0]), medians(&last.costs[0]));
    let growth = format!("{:.2}× in wall time, {:.2}× in CPU", large.0 / small.0, large.1 / small.1);
    println!("\nPlait's growth from {} to {} files: {growth}", first.files, last.files);

    for Size { files, plait, costs, .. } in sizes {
        let median_of = |program: &String| percentile(costs[0].iter().map(|cost| cost.cpu[program]).collect(), 0.5);
        let shares = costs[0][0].cpu.keys().map(|program| (program, median_of(program))).filter(|(_, cpu)| *cpu > 0.0);
        let shares: Vec<_> = shares.map(|(program, cpu)| format!("{program} {cpu:.2}")).collect();
        println!("\nAt {files} files, CPU ms a turn: {}", shares.join(", "));
        for (name, times) in
            ["to the first model request", "to the job's end"].iter().zip(plait.one_at_a_time(model).await?)
        {
            let [median, worst] = [0.5, 0.99].map(|share| percentile(times.clone(), share));
            println!("  Idle, ms from the send {name}: median {median:.2}, p99 {worst:.2}");
        }
    }
    Ok(())
}
