//! Revisions: how every layer decides whether a result or a cached value is stale.

use std::{
    ops::Deref,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

/// Identifies one state of a value. The default precedes every generated revision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision(u64);

impl Revision {
    /// Returns a revision that is greater than all earlier ones in this process.
    pub(crate) fn generate() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A shared immutable value and its revision. Two are equal if their revisions are.
#[derive(Debug)]
pub struct Versioned<T> {
    revision: Revision,
    value: Arc<T>,
}

impl<T> Versioned<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { revision: Revision::generate(), value: Arc::new(value) }
    }

    pub fn get_revision(&self) -> Revision {
        self.revision
    }
}

impl<T> From<T> for Versioned<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T> Clone for Versioned<T> {
    fn clone(&self) -> Self {
        Self { revision: self.revision, value: self.value.clone() }
    }
}

impl<T> PartialEq for Versioned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.revision == other.revision
    }
}

impl<T> Deref for Versioned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
