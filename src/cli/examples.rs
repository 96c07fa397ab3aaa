//! The examples at the end of each `--help`. Each page's examples run in order, from an empty directory, in any shell.

use clap::Command;

const NEW_EXAMPLE: &str = "  marchpad new ball.wgsl";
const START_EXAMPLE: &str = "  marchpad lesson start circle --dir work";
const CHECK_EXAMPLE: &str = "  marchpad lesson check circle work/circle.wgsl";
const HAND_IN_EXAMPLE: &str = "  marchpad lesson hand-in Aki --dir work";
const COPY_EXAMPLE: &str = "  marchpad lesson copy my-course";

/// The examples of the subcommand `name` under the command `parent`.
fn get_examples(parent: &str, name: &str) -> &'static [&'static str] {
    match (parent, name) {
        ("", _) => &[
            "  marchpad lattice",
            NEW_EXAMPLE,
            "  marchpad ball.wgsl",
            "  marchpad render classic -o classic.png --time 2 --set smin_k=20",
        ],
        ("lesson", "list") => &["  marchpad lesson list"],
        ("lesson", "start") => &["  marchpad lesson start 1", START_EXAMPLE],
        ("lesson", "check") => &[START_EXAMPLE, CHECK_EXAMPLE],
        ("lesson", "hand-in") => &[START_EXAMPLE, HAND_IN_EXAMPLE],
        ("lesson", "copy") => &[COPY_EXAMPLE, "  marchpad lesson list --course my-course"],
        ("lesson", "verify") => &[COPY_EXAMPLE, "  marchpad lesson verify my-course"],
        ("lesson", "grade") => &[
            START_EXAMPLE,
            HAND_IN_EXAMPLE,
            "  marchpad lesson grade work",
            "  marchpad lesson grade work --csv > marks.csv",
        ],
        (_, "lesson") => &["  marchpad lesson list", START_EXAMPLE, CHECK_EXAMPLE],
        (_, "new") => &[NEW_EXAMPLE, "  marchpad new mine.wgsl --from lattice"],
        (_, "render") => &[
            "  marchpad render classic -o classic.png --time 2 --set smin_k=20",
            "  marchpad render lattice -o steps.png --view steps",
            "  marchpad render blobs -o blobs.gif --size 320x180 --duration 2 --fps 10",
        ],
        (_, "export") => &["  marchpad export classic -o standalone.wgsl --set smin_k=20"],
        (_, "check") => {
            &[NEW_EXAMPLE, "  marchpad check ball.wgsl", "  marchpad check lattice --time 2 --set smin_k=20 --json"]
        }
        (_, "probe") => &["  marchpad probe starter --pixel 640,360"],
        (_, "distance") => &["  marchpad distance starter --at 0,0,0 --at 0,2,0"],
        (_, "bench") => &["  marchpad bench classic --size 640x360 --frames 10"],
        (_, "doctor") => &["  marchpad doctor"],
        (_, "completions") => &["  marchpad completions bash > marchpad.bash"],
        _ => &[],
    }
}

/// Adds the examples to `command` and, recursively, to its subcommands.
pub(super) fn add_examples(command: Command, parent: &str) -> Command {
    let name = command.get_name().to_owned();
    let text = [&[tr_static!("Examples:", "例:")], get_examples(parent, &name)].concat().join("\n");
    command.after_help(text).mut_subcommands(|subcommand| add_examples(subcommand, &name))
}
