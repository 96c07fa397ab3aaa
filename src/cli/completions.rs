//! `marchpad completions`

use super::CliResult;

#[derive(clap::Args)]
pub(super) struct CompletionsArgs {
    #[arg(help = tr_static!("The shell that the script is for", "スクリプトを使うシェル"))]
    shell: clap_complete::Shell,
}

impl CompletionsArgs {
    pub fn run(self, mut command: clap::Command) -> CliResult {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "marchpad", &mut script);
        super::print_line(String::from_utf8(script)?)
    }
}
