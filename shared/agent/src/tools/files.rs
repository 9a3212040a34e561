//! Reading, writing, editing and deleting one file.

use bytes::Bytes;
use plait_domain::{SitePath, limits, text};
use plait_repo::{Edits, Mode, Node, is_binary};
use serde::Deserialize;

use super::{Done, Failed, Files, ToolRun, mistake, replace::replace_once};

const READ_BYTES: usize = 60_000;

#[derive(Deserialize)]
pub(super) struct Read {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Write {
    path: String,
    content: String,
}

#[derive(Deserialize)]
pub(super) struct Edit {
    path: String,
    old: String,
    new: String,
}

#[derive(Deserialize)]
pub(super) struct Delete {
    path: String,
}

#[derive(Deserialize)]
pub(super) struct Recover {
    path: String,
    to: String,
}

/// The shell shows the site at `/site`, so a model may copy that prefix from its output.
pub(super) fn site_path(path: &str) -> Result<SitePath, Failed> {
    Ok(path.strip_prefix("/site/").unwrap_or(path).parse()?)
}

impl Files<'_> {
    pub(super) fn read(&self, Read { path, offset, limit }: Read) -> ToolRun {
        let path = site_path(&path)?;
        let content = self.text_file(&path)?.1;
        let content = String::from_utf8_lossy(&content);
        let (total, skipped) = (content.split_inclusive('\n').count(), offset.unwrap_or(1).saturating_sub(1));
        if skipped >= total.max(1) {
            return mistake(format!("{path} has only {total} lines."));
        }

        let (mut output, mut last) = (String::new(), skipped);
        for line in content.split_inclusive('\n').skip(skipped).take(limit.unwrap_or(total).max(1)) {
            if output.len() + line.len() > READ_BYTES && !output.is_empty() {
                break;
            }
            output.push_str(text::head(line, READ_BYTES));
            last += 1;
            if line.len() > READ_BYTES {
                output += &format!("\n[line {last} is {} bytes long; use bash to see the rest]", line.len());
            }
        }
        if last < total {
            output += &format!("\n[lines {} to {last} of {total}; read on with offset {}]", skipped + 1, last + 1);
        } else if total == 0 {
            output += "[the file is empty]";
        }
        Ok(Done { summary: format!("Read {path}"), output })
    }

    pub(super) fn write(&mut self, Write { path, content }: Write) -> ToolRun {
        let path = site_path(&path)?;
        let mode = self.regular_file(&path)?.map_or(Mode::File, |node| node.mode);
        self.put(&path, mode, content.into())?;
        Ok(done("Wrote", &path))
    }

    pub(super) fn edit(&mut self, Edit { path, old, new }: Edit) -> ToolRun {
        let path = site_path(&path)?;
        let (node, content) = self.text_file(&path)?;
        let edited =
            replace_once(&content, &old, &new).or_else(|problem| mistake(format!("{path} is unchanged: {problem}")))?;
        self.put(&path, node.mode, edited.into())?;
        Ok(done("Edited", &path))
    }

    pub(super) fn delete(&mut self, Delete { path }: Delete) -> ToolRun {
        let path = site_path(&path)?;
        match self.objects.find(self.tree, &path)? {
            None => return mistake(format!("{path} does not exist.")),
            Some(node) if node.is_folder() => {
                return mistake(format!("{path} is a folder. Remove it with bash."));
            }
            Some(_) => self.set(&path, None)?,
        }
        Ok(done("Deleted", &path))
    }

    pub(super) fn recover(&mut self, Recover { path, to }: Recover) -> ToolRun {
        let (path, to) = (site_path(&path)?, site_path(&to)?);
        let Some(blob) = self.lost.iter().rfind(|lost| lost.path == path).map(|lost| lost.blob) else {
            return mistake(format!("No version of {path} gave way in a conflict."));
        };
        self.regular_file(&to)?;
        self.put(&to, Mode::File, self.objects.read(blob)?)?;
        Ok(done("Recovered", &to))
    }

    fn regular_file(&self, path: &SitePath) -> Result<Option<Node>, Failed> {
        match self.objects.find(self.tree, path)? {
            Some(Node { mode: Mode::Folder, .. }) => mistake(format!("{path} is a folder.")),
            Some(Node { mode: Mode::Symlink, id }) => {
                let target = String::from_utf8_lossy(&self.objects.read(id)?).into_owned();
                mistake(format!("{path} is a symbolic link to {target}. Use that file's own path."))
            }
            node => Ok(node),
        }
    }

    fn text_file(&self, path: &SitePath) -> Result<(Node, Bytes), Failed> {
        let Some(node) = self.regular_file(path)? else { return mistake(format!("{path} does not exist.")) };
        match self.objects.read(node.id)? {
            content if is_binary(&content) => mistake(format!("{path} is binary or UTF-16 ({} bytes).", content.len())),
            content => Ok((node, content)),
        }
    }

    fn put(&mut self, path: &SitePath, mode: Mode, content: Bytes) -> Result<(), Failed> {
        if content.len() > limits::FILE_BYTES {
            return mistake(format!("{path} would be over the limit of {} MB.", limits::FILE_BYTES >> 20));
        }
        let id = self.objects.write_blob(content)?;
        self.set(path, Some(Node { mode, id }))
    }

    fn set(&mut self, path: &SitePath, node: Option<Node>) -> Result<(), Failed> {
        if self.mode == plait_domain::Mode::Plan {
            return mistake(super::IN_PLAN_MODE);
        }
        let edited = self.objects.edit(self.tree, &Edits::from([(path.clone(), node)]))?;
        if let Some(file) = edited.clashes.first() {
            return mistake(format!("{file} is a file, so it cannot hold {path}."));
        }
        self.tree = edited.tree;
        Ok(())
    }
}

fn done(verb: &str, path: &SitePath) -> Done {
    let summary = format!("{verb} {path}");
    Done { output: summary.clone(), summary }
}
