//! Ends a process whose background threads may be inside a graphics driver.

use std::{ffi::c_int, io::Write};

unsafe extern "C" {
    /// In POSIX and in Windows' C runtime.
    safe fn _exit(status: c_int) -> !;
}

/// Exits at once, without the C library's exit handlers.
///
/// A driver's compile can't be cancelled or awaited, and crashes if those handlers destroy LLVM's globals under it.
pub(super) fn exit_without_handlers(status: u8) -> ! {
    _ = std::io::stdout().flush();
    _exit(status.into())
}
