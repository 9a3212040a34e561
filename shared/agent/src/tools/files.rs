//! Reading, writing, editing and deleting one file.

use bytes::Bytes;
use plait_domain::{ObjectId, SitePath, limits, text};
use plait_repo::{
    Draft, Edits, Mode, Node,
    text::{decode, encode_like, is_utf16},
};
use serde::Deserialize;

use super::{Done, Failed, Files, ToolRun, mistake, placeholder, replace::replace_once};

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
        let (bytes, most) = (self.existing(&path)?, self.output_bytes);
        let content = as_text(&path, &bytes)?;
        let (total, skipped) = (content.split_inclusive('\n').count(), offset.unwrap_or(1).saturating_sub(1));
        if skipped >= total.max(1) {
            return mistake(format!("{path} has only {total} lines."));
        }

        let (mut output, mut last) = (String::new(), skipped);
        for line in content.split_inclusive('\n').skip(skipped).take(limit.unwrap_or(total).max(1)) {
            if output.len() + line.len() > most && !output.is_empty() {
                break;
            }
            output.push_str(text::head(line, most));
            last += 1;
            if line.len() > most {
                output += &format!("\n[line {last} is {} bytes long; use bash to see the rest]", line.len());
            }
        }
        if last < total {
            output += &format!("\n[lines {} to {last} of {total}; read on with offset {}]", skipped + 1, last + 1);
        } else if total == 0 {
            output += "[the file is empty]";
        }
        if output.contains('\u{fffd}') && !is_utf16(&bytes) && str::from_utf8(&bytes).is_err() {
            output +=
                "\n[not UTF-8: each \u{fffd} is a byte that edit_file keeps but cannot match; iconv converts the file]";
        }
        Ok(Done::new(format!("Read {path}"), output))
    }

    pub(super) fn write(&mut self, Write { path, mut content }: Write) -> ToolRun {
        let path = site_path(&path)?;
        let before =
            regular_file(self.objects, self.tree, &path)?.map(|node| self.objects.read(node.id)).transpose()?;
        let before = before.unwrap_or_default();
        if let Some(old) = decode(&before) {
            placeholder::refusal(&old, &content).map_or(Ok(()), mistake)?;
            // Models write LF, which would change every line of a file from Windows.
            if old.contains('\n')
                && old.split_inclusive('\n').all(|line| line.ends_with("\r\n") || !line.ends_with('\n'))
                && !content.contains('\r')
            {
                content = content.replace('\n', "\r\n");
            }
        }
        self.put(&path, encode_like(&before, &content).into())?;
        Ok(done("Wrote", &path))
    }

    pub(super) fn edit(&mut self, Edit { path, old, new }: Edit) -> ToolRun {
        let path = site_path(&path)?;
        let bytes = self.existing(&path)?;
        let content = as_text(&path, &bytes)?;
        let replace = |content| {
            replace_once(content, &old, &new).or_else(|problem| mistake(format!("{path} is unchanged: {problem}")))
        };
        let edited = match is_utf16(&bytes) {
            true => encode_like(&bytes, &String::from_utf8_lossy(&replace(content.as_bytes())?)),
            false => replace(&bytes)?,
        };
        placeholder::refusal(&old, &new).map_or(Ok(()), mistake)?;
        self.put(&path, edited.into())?;
        Ok(done("Edited", &path))
    }

    pub(super) fn delete(&mut self, Delete { path }: Delete) -> ToolRun {
        let path = site_path(&path)?;
        match self.objects.find(self.tree, &path)? {
            None => return mistake(format!("{path} does not exist.")),
            Some(node) if node.is_folder() => {
                return mistake(format!("{path} is a folder. Remove it with bash."));
            }
            Some(_) => {
                self.check_mode()?;
                self.tree = self.objects.edit(self.tree, &Edits::from([(path.clone(), None)]))?.tree;
            }
        }
        Ok(done("Deleted", &path))
    }

    pub(super) fn recover(&mut self, Recover { path, to }: Recover) -> ToolRun {
        let (path, to) = (site_path(&path)?, site_path(&to)?);
        let Some(blob) = self.lost.iter().rfind(|lost| lost.path == path).map(|lost| lost.blob) else {
            return mistake(format!("No version of {path} gave way in a conflict."));
        };
        self.put(&to, self.objects.read(blob)?)?;
        Ok(done("Recovered", &to))
    }

    fn existing(&self, path: &SitePath) -> Result<Bytes, Failed> {
        match regular_file(self.objects, self.tree, path)? {
            Some(node) => Ok(self.objects.read(node.id)?),
            None => mistake(format!("{path} does not exist.")),
        }
    }

    fn put(&mut self, path: &SitePath, content: Bytes) -> Result<(), Failed> {
        self.check_mode()?;
        self.tree = with_file(self.objects, self.tree, path, content)?;
        Ok(())
    }

    fn check_mode(&self) -> Result<(), Failed> {
        if self.mode == plait_domain::Mode::Plan { mistake(super::IN_PLAN_MODE) } else { Ok(()) }
    }
}

/// `tree` with `content` at `path`. A file that is there keeps its executable bit.
pub(super) fn with_file(
    objects: &mut Draft,
    tree: ObjectId,
    path: &SitePath,
    content: Bytes,
) -> Result<ObjectId, Failed> {
    if content.len() > limits::FILE_BYTES {
        return mistake(format!("{path} would be over the limit of {} MB.", limits::FILE_BYTES >> 20));
    }
    let mode = regular_file(objects, tree, path)?.map_or(Mode::File, |node| node.mode);
    let file = Node { mode, id: objects.write_blob(content)? };
    let edited = objects.edit(tree, &Edits::from([(path.clone(), Some(file))]))?;
    edited
        .clashes
        .first()
        .map_or(Ok(edited.tree), |file| mistake(format!("{file} is a file, so it cannot hold {path}.")))
}

fn regular_file(objects: &Draft, tree: ObjectId, path: &SitePath) -> Result<Option<Node>, Failed> {
    match objects.find(tree, path)? {
        Some(Node { mode: Mode::Folder, .. }) => mistake(format!("{path} is a folder.")),
        Some(Node { mode: Mode::Symlink, id }) => {
            let target = String::from_utf8_lossy(&objects.read(id)?).into_owned();
            mistake(format!("{path} is a symbolic link to {target}. Use that file's own path."))
        }
        node => Ok(node),
    }
}

fn as_text<'a>(path: &SitePath, content: &'a [u8]) -> Result<std::borrow::Cow<'a, str>, Failed> {
    decode(content).map_or_else(|| mistake(format!("{path} is binary ({} bytes).", content.len())), Ok)
}

fn done(verb: &str, path: &SitePath) -> Done {
    let summary = format!("{verb} {path}");
    Done::new(summary.clone(), summary)
}
