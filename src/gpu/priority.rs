//! Lowers the CPU priority of a building thread and of its driver's threads. Does nothing outside Linux.

pub(super) use platform::OsThreads;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod platform {
    use std::fs;

    const LOWEST_PRIORITY: libc::c_int = 19;

    pub struct OsThreads {
        thread_id: libc::id_t,
        name: Option<String>,
    }

    impl OsThreads {
        /// The calling thread, and every thread of this process that is called `name`.
        pub fn from_current_and_named(name: Option<&str>) -> Self {
            // SAFETY: `gettid` takes no arguments and cannot fail.
            let thread_id = unsafe { libc::syscall(libc::SYS_gettid) } as libc::id_t;
            Self { thread_id, name: name.map(String::from) }
        }

        pub fn lower_priority(&self) {
            let named_ids = fs::read_dir("/proc/self/task").into_iter().flatten().flatten().filter_map(|task| {
                let name = fs::read_to_string(task.path().join("comm")).ok()?;
                task.file_name().to_str()?.parse().ok().filter(|_| Some(name.trim_end()) == self.name.as_deref())
            });
            for thread_id in named_ids.chain([self.thread_id]) {
                // SAFETY: it takes no pointer. On Linux, `PRIO_PROCESS` with a thread id affects that thread only.
                unsafe { libc::setpriority(libc::PRIO_PROCESS, thread_id, LOWEST_PRIORITY) };
            }
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod platform {
    pub struct OsThreads;

    impl OsThreads {
        pub fn from_current_and_named(_name: Option<&str>) -> Self {
            Self
        }

        pub fn lower_priority(&self) {}
    }
}
