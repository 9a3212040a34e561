//! Applies what the chat changed to the site's tree. The cost follows the paths that either side changed.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use plait_domain::{Conflict, ConflictKind, Defect, DefectKind, LostVersion, ObjectId, SitePath};
use plait_repo::{Change, Draft, Edits, Mode, Node};

use crate::{
    FileMerge,
    file::flaw_beside_markers,
    merge_file,
    packages::{Manager, Project},
    renames::renames,
};

/// Three trees.
#[derive(Clone, Copy)]
pub struct Sides {
    pub base: ObjectId,
    pub site: ObjectId,
    pub chat: ObjectId,
}

pub struct Merged {
    /// Where there are conflicts, text files hold markers and other paths keep the site's version.
    pub tree: ObjectId,
    pub conflicts: Vec<Conflict>,
    pub lost: Vec<LostVersion>,
    pub settled: Vec<SitePath>,
    pub damage: Vec<Defect>,
}

type Changes = BTreeMap<SitePath, Change>;

struct Merge<'a> {
    objects: &'a mut Draft,
    sides: Sides,
    site: Changes,
    edits: Edits,
    /// The chat's own, stored version behind each edit.
    originals: HashMap<SitePath, Node>,
    /// From new path to old, for every file that the chat moved; worked out at the first clash.
    moved: Option<HashMap<SitePath, SitePath>>,
    conflicts: BTreeMap<SitePath, Conflict>,
    lost: Vec<LostVersion>,
    settled: Vec<SitePath>,
    damage: Vec<Defect>,
}

pub fn merge_trees(objects: &mut Draft, sides: Sides) -> Result<Merged> {
    let keyed = |change: Change| (change.path.clone(), change);
    let mut chat = Changes::new();
    for change in objects.diff(sides.base, sides.chat)? {
        // A link must make way for a folder that the chat put in its place.
        if is_merged(&change) || change.new.is_none() && objects.find(sides.chat, &change.path)?.is_some() {
            chat.extend([keyed(change)]);
        }
    }
    let site = objects.diff(sides.base, sides.site)?.into_iter().map(keyed).collect();
    let mut merge = Merge {
        objects,
        sides,
        site,
        edits: Edits::new(),
        originals: HashMap::new(),
        moved: None,
        conflicts: BTreeMap::new(),
        lost: Vec::new(),
        settled: Vec::new(),
        damage: Vec::new(),
    };

    merge.follow_renames(&mut chat)?;
    for Change { path, old, new } in chat.into_values() {
        let on_site = merge.site.get(&path).map_or(old, |change| change.new);
        merge.file(path, old, on_site, new)?;
    }
    merge.refuse_case_clashes()?;

    let mut edited = merge.objects.edit(sides.site, &merge.edits)?;
    while !edited.clashes.is_empty() {
        edited.clashes.into_iter().try_for_each(|path| merge.site_keeps(path))?;
        edited = merge.objects.edit(sides.site, &merge.edits)?;
    }
    let conflicts = merge.conflicts.into_values().collect();
    Ok(Merged { tree: edited.tree, conflicts, lost: merge.lost, settled: merge.settled, damage: merge.damage })
}

/// What is done to a symbolic link is not merged, nor is a new executable bit on unchanged contents.
fn is_merged(Change { old, new, .. }: &Change) -> bool {
    let is_link = |node: &Option<Node>| node.is_some_and(|node| node.mode == Mode::Symlink);
    let same_content = old.zip(*new).is_some_and(|(old, new)| old.id == new.id);
    // A file written in a link's place is work like any other.
    !is_link(new) && if is_link(old) { new.is_some() } else { !same_content }
}

impl Merge<'_> {
    /// Settles each file that both sides touched and either moved, and takes it out of `chat`.
    fn follow_renames(&mut self, chat: &mut Changes) -> Result<()> {
        let by_chat = renames(self.objects, chat.values(), |path| self.site.contains_key(path))?;
        let by_site = renames(self.objects, self.site.values(), |path| chat.contains_key(path))?;
        let moved: std::collections::BTreeSet<&SitePath> = by_chat.keys().chain(by_site.keys()).collect();
        for from in moved {
            let (Some(Change { old: base, .. }), true) = (self.site.get(from).cloned(), chat.contains_key(from)) else {
                continue;
            };
            let (chat_to, site_to) = (by_chat.get(from), by_site.get(from));
            // A move onto a path that the other side has used is left to the rules for single paths.
            let collides =
                chat_to.is_some_and(|to| self.site.contains_key(to)) || site_to.is_some_and(|to| chat.contains_key(to));
            if collides && chat_to != site_to {
                continue;
            }
            let on_site = self.site[site_to.unwrap_or(from)].new;
            let in_chat = chat[chat_to.unwrap_or(from)].new;
            [Some(from), chat_to].into_iter().flatten().for_each(|path| drop(chat.remove(path)));
            match (chat_to, site_to) {
                (Some(to), None) if on_site.is_none() => {
                    self.conflict(to.clone(), ConflictKind::DeletedInOther, in_chat)
                }
                (None, Some(to)) if in_chat.is_none() => self.conflict(to.clone(), ConflictKind::ChangedInOther, None),
                (Some(to), None) => {
                    self.edits.extend([(from.clone(), None), (to.clone(), on_site)]);
                    self.file(to.clone(), base, on_site, in_chat)?;
                }
                (_, site_to) => {
                    self.file(site_to.unwrap_or(from).clone(), base, on_site, in_chat)?;
                    // Moved to two places: it stays at the site's, with the chat's edits.
                    if let Some(to) = chat_to.filter(|_| chat_to != site_to) {
                        self.conflict(to.clone(), ConflictKind::DeletedInOther, in_chat);
                    }
                }
            }
        }
        Ok(())
    }

    fn file(&mut self, path: SitePath, base: Option<Node>, site: Option<Node>, chat: Option<Node>) -> Result<()> {
        let (node, conflict) = match (site, chat) {
            _ if site == base || site == chat => (chat, None),
            // The lock file is worked out again from the merged `package.json`.
            _ if self.is_lock_file(&path)? => (site, None),
            (None, _) => (None, Some(ConflictKind::DeletedInOther)),
            (_, None) => (site, Some(ConflictKind::ChangedInOther)),

            (Some(site), Some(chat)) => {
                self.contents(&path, base, site, chat).map(|(node, kind)| (Some(node), kind))?
            }
        };
        if let Some(kind) = conflict {
            let is_lost = kind.has_winner() || node == site;
            self.conflict(path.clone(), kind, chat.filter(|_| is_lost));
        }
        self.originals.extend(chat.map(|chat| (path.clone(), chat)));
        if node != site {
            self.edits.insert(path, node);
        }
        Ok(())
    }

    fn contents(
        &mut self,
        path: &SitePath,
        base: Option<Node>,
        site: Node,
        chat: Node,
    ) -> Result<(Node, Option<ConflictKind>)> {
        let mode = if base.is_some_and(|base| base.mode == chat.mode) { site.mode } else { chat.mode };
        let base_content = base.map(|base| self.objects.read(base.id)).transpose()?.unwrap_or_default();
        let (site_content, chat_content) = (self.objects.read(site.id)?, self.objects.read(chat.id)?);
        let merged = match site.mode {
            Mode::Symlink => FileMerge::Binary,
            _ => merge_file(path.as_str(), &base_content, &site_content, &chat_content)?,
        };
        let broken = |flaw| Defect {
            path: path.clone(),
            kind: DefectKind::BrokenByMerge,
            detail: format!("merged with another chat's changes, {flaw}"),
        };
        let (content, conflict) = match merged {
            FileMerge::Clean(content) => (content, None),
            FileMerge::Settled(content) => {
                self.settled.push(path.clone());
                (content, None)
            }
            FileMerge::Damaged { content, flaw } => {
                self.damage.push(broken(flaw));
                (content, None)
            }
            FileMerge::Marked(content) if base.is_none() => (content, Some(ConflictKind::AddedInBoth)),
            FileMerge::Marked(content) => {
                self.damage.extend(
                    flaw_beside_markers(path.as_str(), [&base_content, &site_content, &chat_content])?.map(broken),
                );
                (content, Some(ConflictKind::SameLines))
            }
            FileMerge::SiteSettingsKept(content) => (content, Some(ConflictKind::PackageSetting)),
            FileMerge::Binary => return Ok((site, Some(ConflictKind::BinaryChanged))),
        };
        Ok((Node { mode, id: self.objects.write_blob(content.into())? }, conflict))
    }

    fn is_lock_file(&self, path: &SitePath) -> Result<bool> {
        let Some(manager) = Manager::of_lock_file(path.as_str()) else { return Ok(false) };
        let manages = |tree| {
            anyhow::Ok(
                matches!(Project::of(self.objects, tree)?, Project::Managed(inputs) if inputs.manager == manager),
            )
        };
        Ok(manages(self.sides.chat)? && manages(self.sides.site)?)
    }

    /// Two names that differ only by case are one file on macOS and Windows. A chat may make such a pair itself.
    fn refuse_case_clashes(&mut self) -> Result<()> {
        let with_folders = |path: &SitePath| path.ancestors().chain([path.clone()]).collect::<Vec<_>>();
        let added =
            self.site.values().filter(|change| change.old.is_none()).flat_map(|change| with_folders(&change.path));
        let on_site: HashMap<String, SitePath> = added.map(|path| (path.as_str().to_lowercase(), path)).collect();
        if on_site.is_empty() {
            return Ok(());
        }
        let written = self.edits.iter().filter(|(_, node)| node.is_some()).flat_map(|(path, _)| with_folders(path));
        for path in written.collect::<std::collections::BTreeSet<_>>() {
            let Some(twin) = on_site.get(&path.as_str().to_lowercase()).filter(|twin| twin.name() != path.name())
            else {
                continue;
            };
            if self.objects.find(self.sides.chat, twin)?.is_none()
                && self.objects.find(self.sides.site, &path)?.is_none()
            {
                self.site_keeps(path)?;
            }
        }
        Ok(())
    }

    /// Drops what the chat put at `path` or below it.
    fn site_keeps(&mut self, path: SitePath) -> Result<()> {
        if self.moved.is_none() {
            let moves = renames(self.objects, self.objects.diff(self.sides.base, self.sides.chat)?.iter(), |_| true)?;
            self.moved = Some(moves.into_iter().map(|(from, to)| (to, from)).collect());
        }
        let (kind, folder) = (ConflictKind::AddedInBoth, format!("{path}/"));
        let dropped: Vec<_> =
            self.edits.extract_if(path.clone().., |at, _| *at == path || at.as_str().starts_with(&folder)).collect();
        for (path, _) in dropped {
            // A file that cannot arrive must not leave.
            if let Some(from) = self.moved.as_ref().and_then(|moved| moved.get(&path)) {
                self.edits.remove(from);
            }
            self.lost.extend(self.originals.get(&path).map(|node| LostVersion { path, kind, blob: node.id }));
        }
        self.conflicts.insert(path.clone(), Conflict { path, kind, site_kept: true });
        Ok(())
    }

    fn conflict(&mut self, path: SitePath, kind: ConflictKind, lost: Option<Node>) {
        self.lost.extend(lost.map(|node| LostVersion { path: path.clone(), kind, blob: node.id }));
        self.conflicts.insert(path.clone(), Conflict::new(path, kind));
    }
}
