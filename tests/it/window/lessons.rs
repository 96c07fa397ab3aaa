//! A custom course, completed with real key events.

use super::{TestWindow, XvfbSession, wait_until};
use crate::{
    lessons::authoring::write_course_from_manual,
    test_directory::{TestDirectory, read_file},
};

/// Centers of the learner's image and of the target image.
const IMAGE_CENTERS: [(u32, u32); 2] = [(1080, 211), (1080, 545)];

#[test]
fn typing_the_answer_matches_the_target_image_and_passes() {
    let directory = TestDirectory::new();
    write_course_from_manual(&directory);
    let mut window = TestWindow { process: None, session: XvfbSession::new() };
    window.start_process(window.session.create_marchpad_command("").arg("--course").arg(directory.get_path("shapes")));
    // The center is inside the starter's disc (red > blue) and outside the target's ring (red < blue).
    let compare_red_to_blue = || {
        IMAGE_CENTERS
            .map(|center| window.session.read_pixels(center, (1, 1))[0])
            .map(|color| (color >> 16).cmp(&(color & 0xff)))
    };
    use std::cmp::Ordering::{Greater, Less};
    wait_until("the starter above the target", || compare_red_to_blue() == [Greater, Less]);
    window.press_keys("shift+Home").type_text("return abs(length(p) - radius) - width;");
    wait_until("both rings", || compare_red_to_blue() == [Less, Less]);
    let workspace_directory = window.session.get_path("home/lessons/shapes");
    wait_until("the passing verdict", || {
        read_file(workspace_directory.join("progress.json")).contains("\"passed\": true")
    });
    wait_until("the saved answer", || read_file(workspace_directory.join("ring.wgsl")).contains("- width;"));
}
