//! The latency of the storage layer: `cargo bench --bench files`.

use std::{
    fs,
    hint::black_box,
    sync::Arc,
    time::{Duration, Instant},
};

use marchpad::{
    app::document::Document,
    platform::native::{NativeFileSystem, NativePlatform},
    shader::{FrameInputs, compile},
    storage::{DataDirectory, Preset, SliderOverrides, builtin, merge_three_way, preset_list},
};

fn print_median(name: &str, run_count: usize, mut run: impl FnMut(usize)) {
    let mut measure_run = |index| {
        std::thread::sleep(Duration::from_millis(5));
        let start = Instant::now();
        run(index);
        start.elapsed()
    };
    let mut times: Vec<_> = (0..run_count).map(&mut measure_run).collect();
    times.sort();
    println!("{name:<44} median {:>10.3} ms", times[run_count / 2].as_secs_f64() * 1e3);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let directory = tempfile::tempdir()?;
    let (data_directory, path) = (
        DataDirectory::from_root(NativePlatform::new(), directory.path().join("home")),
        directory.path().join("a.wgsl"),
    );
    let lattice = builtin::find_shader("lattice").ok_or("no lattice")?;
    let create_version_text = |index: usize| format!("{lattice}// {index}\n");
    fs::write(&path, &lattice)?;

    print_median("open and close a document", 21, |_| {
        drop(Document::open(&path, &data_directory, false, Arc::new(|| ())).unwrap())
    });
    let (wake, wake_receiver) = flume::unbounded();
    let (mut document, _) =
        Document::open(&path, &data_directory, false, Arc::new(move || wake.send(()).unwrap_or_default()))?;
    print_median("detect and read an external save", 101, |index| {
        fs::write(&path, create_version_text(index)).unwrap();
        while document.poll_candidate(&lattice).as_deref() != Some(&create_version_text(index)) {
            wake_receiver.recv().unwrap();
        }
    });
    document.accept_candidate(&lattice);
    print_median("update the draft after a keystroke", 101, |index| {
        document.update_draft(&create_version_text(index), &SliderOverrides::new())
    });
    print_median("save", 21, |index| document.save(&create_version_text(index)).unwrap());

    let preset = Preset::from_inputs(
        &NativeFileSystem,
        &compile(&lattice).map_err(|_| "no program")?,
        &FrameInputs::default(),
        &path,
    );
    for index in 0..1000 {
        preset.save_new(&data_directory.get_presets_directory().join(format!("{index}.toml")), &data_directory)?;
    }
    print_median("list 1,000 presets", 5, |_| {
        drop(black_box(preset_list::list_presets(&data_directory, Some(&path), None)))
    });

    let mut rng = fastrand::Rng::with_seed(1);
    let mut generate_random_text = || (0..1 << 19).flat_map(|_| [rng.lowercase(), '\n']).collect::<String>();
    let (base, mine, theirs) = (generate_random_text(), generate_random_text(), generate_random_text());
    print_median("merge three unrelated texts of 1 MiB", 5, |_| {
        drop(black_box(merge_three_way(&base, &mine, &theirs)))
    });
    Ok(())
}
