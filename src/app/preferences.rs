//! The user's settings, and the writes that store them.

use super::{command::Preference, worker::Worker};
use crate::storage::{DataDirectory, History, Settings};

pub(super) struct Preferences {
    settings: Settings,
    data_directory: DataDirectory,
    io_worker: Worker<History>,
}

impl Preferences {
    pub fn load(data_directory: DataDirectory, io_worker: Worker<History>) -> Self {
        Self { settings: Settings::load(&data_directory), data_directory, io_worker }
    }

    pub fn get_settings(&self) -> &Settings {
        &self.settings
    }

    pub fn set_preference(&mut self, preference: Preference) {
        preference.apply_to_settings(self.data_directory.get_file_system(), &mut self.settings);
        let data_directory = self.data_directory.clone();
        // A write error is ignored: the preference still applies to this run, and no work is lost.
        self.io_worker.submit_task(move |_| {
            let file_system = data_directory.get_file_system();
            Settings::update(&data_directory, |settings| preference.apply_to_settings(file_system, settings))
                .ok()
                .and(None)
        });
    }
}
