//! A generated site: source files of about 2 KB, at most 100 to a folder.

use plait_testkit::{Cluster, Site, Team};
use serde_json::json;

pub const LAST_LINE: &str = "// end\n";

pub struct SampleSite {
    pub files: Vec<(String, String)>,
}

impl SampleSite {
    pub fn with_files(count: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(count as u64);
        let mut word = || std::iter::repeat_with(|| random.lowercase()).take(7).collect::<String>();
        let file = |number: usize| {
            let lines: String =
                (0..42).map(|_| format!("export const {} = {}(\"{}\");\n", word(), word(), word() + &word())).collect();
            (
                format!("src/area{}/part{}/file{}.ts", number / 10_000, number / 100 % 100, number % 100),
                lines + LAST_LINE,
            )
        };
        Self { files: (0..count).map(file).collect() }
    }

    pub async fn create_in(&self, cluster: &Cluster) -> Site {
        let files: Vec<_> = self.files.iter().map(|(path, content)| (path.as_str(), content.as_str())).collect();
        cluster.site(&files).await
    }

    pub async fn create_for(&self, team: &Team<'_>) -> Site {
        team.site_of(self.files.iter().map(|(path, content)| (path.clone(), json!(content))).collect()).await
    }
}
