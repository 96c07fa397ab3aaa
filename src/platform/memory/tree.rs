//! The files and directories of an in-memory file system, with the error kinds of POSIX. Every path is normalized, and
//! no method changes anything when it fails, except that `create_directories` keeps the ancestors that it created.

use std::{
    collections::BTreeMap,
    io::{self, ErrorKind},
    ops::Bound,
    path::{Component, Path, PathBuf},
    sync::{Arc, Weak},
};

use jiff::Timestamp;

use crate::platform::{FileKind, Metadata};

pub(super) const ROOT: &str = "/";

/// Resolves `.` and `..`. The working directory is the root.
pub(super) fn normalize_path(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::from(ROOT);
    for component in path.components() {
        match component {
            Component::Normal(name) => normalized.push(name),
            Component::ParentDir => _ = normalized.pop(),
            Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
        }
    }
    normalized
}

pub(super) struct Node {
    /// `None` for a directory. An open reader shares the bytes, so a later write copies them.
    contents: Option<Arc<Vec<u8>>>,
    modified_at: Timestamp,
    pub is_read_only: bool,
    /// Alive while the file is locked. As on disk, a file that replaces this one is not locked.
    pub lock_token: Weak<()>,
}

impl Node {
    fn get_byte_count(&self) -> u64 {
        self.contents.as_ref().map_or(0, |bytes| bytes.len() as u64)
    }

    pub fn get_metadata(&self) -> Metadata {
        Metadata {
            kind: if self.contents.is_some() { FileKind::Regular } else { FileKind::Directory },
            byte_count: self.get_byte_count(),
            modified_at: Some(self.modified_at),
            is_read_only: self.is_read_only,
        }
    }

    pub fn get_contents(&self) -> io::Result<&Arc<Vec<u8>>> {
        Ok(self.contents.as_ref().ok_or(ErrorKind::IsADirectory)?)
    }
}

pub(super) struct Tree {
    /// Paths sort by component, so a directory's descendants follow it directly.
    nodes: BTreeMap<PathBuf, Node>,
    /// The limit on the total size of all files.
    pub capacity_bytes: Option<u64>,
    /// The modification time of the change in progress.
    pub time: Timestamp,
    /// The paths that were created, written or removed, for the caller to take.
    pub changed_paths: Vec<PathBuf>,
}

impl Tree {
    pub fn new(time: Timestamp) -> Self {
        let root = Node { contents: None, modified_at: time, is_read_only: false, lock_token: Weak::new() };
        Self { nodes: [(ROOT.into(), root)].into(), capacity_bytes: None, time, changed_paths: Vec::new() }
    }

    pub fn get_node(&self, path: &Path) -> io::Result<&Node> {
        self.nodes.get(path).ok_or_else(|| self.create_lookup_error(path))
    }

    pub fn get_node_mut(&mut self, path: &Path) -> io::Result<&mut Node> {
        let error = self.create_lookup_error(path);
        self.nodes.get_mut(path).ok_or(error)
    }

    fn create_lookup_error(&self, path: &Path) -> io::Error {
        let nearest_ancestor = path.ancestors().find_map(|ancestor| self.nodes.get(ancestor));
        let is_below_file = nearest_ancestor.is_some_and(|node| node.contents.is_some());
        if is_below_file { ErrorKind::NotADirectory } else { ErrorKind::NotFound }.into()
    }

    pub fn get_directory(&self, path: &Path) -> io::Result<&Node> {
        let node = self.get_node(path)?;
        if node.contents.is_none() { Ok(node) } else { Err(ErrorKind::NotADirectory.into()) }
    }

    pub fn list_descendants<'a>(&'a self, directory: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let later_nodes = self.nodes.range::<Path, _>((Bound::Excluded(directory), Bound::Unbounded));
        later_nodes.map(|(path, _)| path).take_while(move |path| path.starts_with(directory))
    }

    /// Fails unless the entry `path` may be added to or removed from its directory.
    fn check_parent_writable(&self, path: &Path) -> io::Result<()> {
        let parent = self.get_directory(path.parent().ok_or(ErrorKind::IsADirectory)?)?;
        if parent.is_read_only { Err(ErrorKind::PermissionDenied.into()) } else { Ok(()) }
    }

    /// Fails unless a file may be created at `path`, or replace what is there.
    fn check_file_target(&self, path: &Path) -> io::Result<()> {
        self.check_parent_writable(path)?;
        self.nodes.get(path).map_or(Ok(()), |node| node.get_contents().map(drop))
    }

    fn check_free_space(&self, added_bytes: usize) -> io::Result<()> {
        let count_used_bytes = || self.nodes.values().map(Node::get_byte_count).sum::<u64>();
        match self.capacity_bytes {
            Some(capacity) if added_bytes as u64 > capacity.saturating_sub(count_used_bytes()) => {
                Err(ErrorKind::StorageFull.into())
            }
            _ => Ok(()),
        }
    }

    /// Inserts `node`, or removes the entry if it is `None`. Returns the previous node.
    fn replace_entry(&mut self, path: &Path, node: Option<Node>) -> Option<Node> {
        if let Some(parent) = path.parent().and_then(|parent| self.nodes.get_mut(parent)) {
            parent.modified_at = self.time;
        }
        self.changed_paths.push(path.into());
        match node {
            Some(node) => self.nodes.insert(path.into(), node),
            None => self.nodes.remove(path),
        }
    }

    fn create_node(&mut self, path: &Path, contents: Option<Arc<Vec<u8>>>) {
        let is_read_only = self.nodes.get(path).is_some_and(|old| old.is_read_only);
        self.replace_entry(
            path,
            Some(Node { contents, modified_at: self.time, is_read_only, lock_token: Weak::new() }),
        );
    }

    /// As with a temporary file and a rename, the old and the new contents must both fit.
    pub fn write_file(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.check_file_target(path)?;
        self.check_free_space(bytes.len())?;
        self.create_node(path, Some(bytes.to_vec().into()));
        Ok(())
    }

    /// Returns the writable file at `path`, after creating it if it is missing.
    pub fn open_or_create(&mut self, path: &Path) -> io::Result<&mut Node> {
        if !self.nodes.contains_key(path) {
            self.write_file(path, &[])?;
        }
        let node = self.get_node_mut(path)?;
        node.get_contents()?;
        if node.is_read_only { Err(ErrorKind::PermissionDenied.into()) } else { Ok(node) }
    }

    pub fn append_to_file(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.check_free_space(bytes.len())?;
        let time = self.time;
        let node = self.get_node_mut(path)?;
        Arc::make_mut(node.contents.as_mut().ok_or(ErrorKind::IsADirectory)?).extend(bytes);
        node.modified_at = time;
        self.changed_paths.push(path.into());
        Ok(())
    }

    fn check_removable_file(&self, path: &Path) -> io::Result<()> {
        self.get_node(path)?.get_contents()?;
        self.check_parent_writable(path)
    }

    pub fn remove_file(&mut self, path: &Path) -> io::Result<()> {
        self.check_removable_file(path)?;
        self.replace_entry(path, None);
        Ok(())
    }

    pub fn rename_file(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        self.check_removable_file(from)?;
        self.check_file_target(to)?;
        let node = self.replace_entry(from, None);
        self.replace_entry(to, node);
        Ok(())
    }

    pub fn create_directories(&mut self, directory: &Path) -> io::Result<()> {
        let missing: Vec<_> = directory.ancestors().take_while(|path| !self.nodes.contains_key(*path)).collect();
        for path in missing.into_iter().rev() {
            self.check_parent_writable(path)?;
            self.create_node(path, None);
        }
        self.get_directory(directory).map(drop)
    }

    pub fn remove_directory(&mut self, directory: &Path) -> io::Result<()> {
        self.get_directory(directory)?;
        let paths: Vec<_> = self.list_descendants(directory).cloned().chain([directory.into()]).collect();
        paths.iter().try_for_each(|path| self.check_parent_writable(path))?;
        for path in paths {
            self.replace_entry(&path, None);
        }
        Ok(())
    }
}
