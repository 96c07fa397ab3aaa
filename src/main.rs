fn main() -> std::process::ExitCode {
    // Outside a desktop session, Mesa's device-select Vulkan layer probes for Wayland and prints a spurious error.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    env_logger::init_from_env(env_logger::Env::new().default_filter_or("off"));
    marchpad::main()
}
