//! An LRU cache of pipeline sets, bounded by entry count and by total operation count.

use std::sync::Arc;

use lru::LruCache;

use super::{PipelineKey, PipelineSet};

/// Bounds memory use: Mesa retains about 3 kB per operation.
const MAX_OPERATIONS: u64 = 60_000;
/// The fixed memory overhead of a pipeline set, expressed in operations.
const MIN_ENTRY_OPERATIONS: u64 = 1000;
/// Reacquiring released memory is slow, so the heaps are trimmed only after this many operations have been inserted.
const TRIM_INTERVAL_OPERATIONS: u64 = 16 * MIN_ENTRY_OPERATIONS;

pub struct PipelineCache {
    entries: LruCache<PipelineKey, Arc<PipelineSet>>,
    /// Evicted sets whose device is leased to a build. Mesa blocks a pipeline's destruction while it compiles.
    evicted: Vec<Arc<PipelineSet>>,
    min_entry_count: usize,
    /// The operations inserted since the heaps were last trimmed.
    operations_since_trim: u64,
}

impl PipelineCache {
    /// `min_entry_count` entries are kept regardless of their size. It must cover all sets that are in use at one time.
    pub fn new(min_entry_count: usize, max_entry_count: usize) -> Self {
        Self {
            entries: LruCache::new(max_entry_count.try_into().expect("max_entry_count must be at least 1")),
            evicted: Vec::new(),
            min_entry_count,
            operations_since_trim: 0,
        }
    }

    pub fn get(&mut self, key: PipelineKey) -> Option<Arc<PipelineSet>> {
        self.entries.get(&key).cloned()
    }

    /// Inserts `pipelines`, and evicts retired sets and then the least recently used ones.
    pub fn insert(&mut self, pipelines: Arc<PipelineSet>) {
        self.operations_since_trim += pipelines.operation_count.max(MIN_ENTRY_OPERATIONS);
        if pipelines.is_retired() {
            self.evicted.push(pipelines);
        } else {
            self.evicted.extend(self.entries.push(pipelines.get_key(), pipelines).map(|(_, pipelines)| pipelines));
        }
        let retired_keys: Vec<_> =
            self.entries.iter().filter(|(_, pipelines)| pipelines.is_retired()).map(|(key, _)| *key).collect();
        self.evicted.extend(retired_keys.iter().filter_map(|key| self.entries.pop(key)));
        while self.entries.len() > self.min_entry_count
            && self.entries.iter().map(|(_, pipelines)| pipelines.operation_count).sum::<u64>() > MAX_OPERATIONS
        {
            self.evicted.extend(self.entries.pop_lru().map(|(_, pipelines)| pipelines));
        }
        self.evicted.retain(|pipelines| pipelines.pooled_device.is_leased());
        if self.operations_since_trim >= TRIM_INTERVAL_OPERATIONS {
            self.operations_since_trim = 0;
            trim_heaps();
        }
    }
}

/// Returns free heap pages to the OS. glibc retains those between live allocations, and a driver's compiler leaves tens
/// of megabytes of them.
fn trim_heaps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and any thread may call it.
    unsafe {
        libc::malloc_trim(0);
    }
}
