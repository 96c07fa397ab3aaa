//! Resolves symlinks in a path that need not exist.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

/// Matches the limit of Linux.
pub(super) const MAX_SYMLINK_DEPTH: usize = 40;

pub(super) fn resolve_path(path: &Path) -> PathBuf {
    resolve_with_link_limit(&std::path::absolute(path).unwrap_or_else(|_| path.into()), &mut { MAX_SYMLINK_DEPTH })
}

fn resolve_with_link_limit(path: &Path, remaining_link_count: &mut usize) -> PathBuf {
    if let Ok(resolved_path) = dunce::canonicalize(path) {
        return resolved_path;
    }
    let mut resolved_path = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved_path.pop();
            continue;
        }
        resolved_path.push(component);
        match (dunce::canonicalize(&resolved_path), fs::read_link(&resolved_path)) {
            (Ok(existing), _) if resolved_path.has_root() => resolved_path = existing,
            (_, Ok(target)) if *remaining_link_count > 0 => {
                *remaining_link_count -= 1;
                resolved_path.pop();
                resolved_path = resolve_with_link_limit(&resolved_path.join(target), remaining_link_count);
            }
            _ => {}
        }
    }
    resolved_path
}
