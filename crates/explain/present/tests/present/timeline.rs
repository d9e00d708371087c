use crate::traces::{empty, mark, work};
use streamlanes_model::{Buffer, Direction, Ending, EngineKind::*, MemoryKind, OperationKind, Trace, UNIT};
use streamlanes_present::timeline::*;

/// Two chunks, each an upload, a kernel and a download of one unit, fully overlapped.
fn pipeline() -> Trace {
    let mut trace = Trace { ideal_units: true, ..empty(2) };
    for chunk in 0..2 {
        for (stage, engine) in (0..).zip([Upload, Compute, Download]) {
            let start = u64::from(chunk + stage) * UNIT;
            work(&mut trace, chunk + 1, engine, start, start + UNIT);
        }
    }
    trace
}

fn outline(layout: &Layout) -> Vec<String> {
    let counts = |lane: &Lane| lane.rows.iter().map(|row| row.0.len()).collect::<Vec<_>>();
    layout.lanes.iter().map(|lane| format!("{} {:?} {}", lane.title, counts(lane), lane.detail)).collect()
}

#[test]
fn lanes_follow_engines_or_streams() {
    let by = |grouping| outline(&Layout::new(&pipeline(), grouping));
    assert_eq!(
        by(Grouping::Engines),
        ["Host [0] ", "Upload [2] 50% busy", "Compute [2] 50% busy", "Download [2] 50% busy"]
    );
    assert_eq!(by(Grouping::Streams), ["Host [0] ", "s1 [3] ", "s2 [3] "]);
}

#[test]
fn concurrent_kernels_are_stacked_and_counted_once_as_busy_time() {
    let mut trace = empty(3);
    for (stream, start, end) in [(1, 0, 60), (2, 10, 30), (3, 30, 50)] {
        work(&mut trace, stream, Compute, start, end);
    }
    work(&mut trace, 1, Download, 60, 100);
    assert_eq!(outline(&Layout::new(&trace, Grouping::Engines))[1], "Compute [1, 2] 60% busy");
}

#[test]
fn speed_up_is_given_only_for_a_complete_run() {
    let summary = Summary::new(&pipeline());
    assert_eq!((summary.total, summary.speed_up().as_deref()), (4 * UNIT, Some("1.5× faster than serial")));
    assert_eq!(Summary::new(&Trace { ending: Ending::Deadlock, ..pipeline() }).speed_up(), None);
}

#[test]
fn a_pause_of_the_whole_gpu_counts_towards_the_serial_time_too() {
    let mut trace = pipeline();
    work(&mut trace, 1, Compute, 9 * UNIT, 10 * UNIT);
    assert_eq!(Summary::new(&trace).serial, Some(12 * UNIT));
}

#[test]
fn an_unfinished_operation_runs_to_the_end_and_an_unstarted_one_has_no_bar() {
    let mut trace = pipeline();
    trace.operations[1].ended = None;
    (trace.operations[2].started, trace.operations[2].ended) = (None, None);
    let layout = Layout::new(&trace, Grouping::Streams);
    let bar = |id| layout.bar(layout.place(Item::Operation(id))?);
    assert_eq!(bar(1).map(|bar| bar.end), Some(trace.end));
    assert_eq!(bar(2), None);
}

#[test]
fn an_arrow_joins_the_work_on_either_side_of_an_event() {
    let mut trace = empty(2);
    let upload = work(&mut trace, 1, Upload, 0, 10);
    let record = mark(&mut trace, 1, OperationKind::Record { event: 0 }, 10);
    work(&mut trace, 1, Upload, 10, 20);
    mark(&mut trace, 2, OperationKind::Wait { event: 1, record: None }, 0);
    let wait = mark(&mut trace, 2, OperationKind::Wait { event: 0, record: Some(record) }, 10);
    let kernel = work(&mut trace, 2, Compute, 10, 20);
    let arrows = Layout::new(&trace, Grouping::Engines).arrows;
    assert_eq!(arrows, [Arrow { from: upload, to: kernel, through: [record, wait] }]);
}

#[test]
fn a_crowded_row_yields_about_one_bar_for_each_pixel_and_loses_no_long_one() {
    let mut trace = empty(1);
    for index in 0..100_000 {
        work(&mut trace, 1, Compute, index * 10, index * 10 + 5);
    }
    let long = work(&mut trace, 1, Compute, 1_000_000, 1_500_000);
    let layout = Layout::new(&trace, Grouping::Streams);
    let row = &layout.lanes[1].rows[0];
    let drawn: Vec<_> = row.visible(Window::new(0, 2_000_000), 2000.0).collect();
    assert_eq!((drawn.len(), drawn[500].item), (501, Item::Operation(long)));
    assert_eq!(row.find(1_200_000.0, 100.0).map(|bar| bar.item), Some(Item::Operation(long)));
    assert_eq!(row.find(507.0, 2.5).map(|bar| bar.item), Some(Item::Operation(50)));
    assert_eq!(row.find(1_600_000.0, 100.0), None);
}

#[test]
fn memory_in_use_counts_device_buffers_while_they_live() {
    let mut trace = empty(0);
    for (kind, allocated, freed) in
        [(MemoryKind::Device, 0, Some(20)), (MemoryKind::Device, 10, None), (MemoryKind::Pinned, 5, None)]
    {
        trace.buffers.push(Buffer {
            name: "a".into(),
            kind,
            device: 0,
            bytes: 1024,
            allocated,
            freed,
            stack: 0,
        });
    }
    let lane = Layout::new(&trace, Grouping::Streams).lanes.pop().unwrap();
    assert_eq!(lane.kind, LaneKind::Memory(vec![(0, 1024), (10, 2048), (20, 1024)]));
    assert_eq!(lane.detail, "peak 2 KB");
}

#[test]
fn times_read_naturally() {
    let real = Clock { origin: 1000, ideal_units: false };
    let ideal = Clock { origin: 0, ideal_units: true };
    assert_eq!(
        [0, 950, 5_312_000, 120_400].map(|time| real.length(time)),
        ["0 ns", "950 ns", "5.31 ms", "120 µs"]
    );
    assert_eq!([0, 5_313_000].map(|time| real.moment(time)), ["−1 µs", "5.312 ms"]);
    assert_eq!([UNIT, 5 * UNIT / 2].map(|time| ideal.length(time)), ["1 unit", "2.5 units"]);
    assert_eq!(words::counted(1_234_567, "block"), "1,234,567 blocks");

    let labels =
        |clock: Clock, window, most| clock.ticks(window, most).into_iter().map(|it| it.1).collect::<Vec<_>>();
    assert_eq!(labels(real, Window::new(1000, 1_301_000), 3.0), ["0", "0.5 ms", "1 ms"]);
    assert_eq!(labels(ideal, Window::new(0, 3 * UNIT), 20.0), ["0", "1", "2", "3"]);
}

#[test]
fn zooming_keeps_the_point_under_the_pointer() {
    let window = Window::new(0, 1000).zoomed(4.0, 0.2);
    assert_eq!((window.at(0.2), window.length()), (200.0, 250.0));
    assert_eq!(window.panned(10.0).within(Window::new(0, 1000)), Window::new(750, 1000));
}

#[test]
fn idle_engines_have_no_lane_and_a_slowed_copy_says_why() {
    let mut trace = empty(2);
    let upload = work(&mut trace, 0, Upload, 0, 1200);
    let titles = |trace: &Trace| {
        Layout::new(trace, Grouping::Engines).lanes.into_iter().map(|lane| lane.title).collect::<Vec<_>>()
    };
    assert_eq!(titles(&trace), ["Host", "Upload"]);
    work(&mut trace, 1, Download, 0, 1000);
    for (copy, direction) in trace.operations.iter_mut().zip([Direction::Upload, Direction::Download]) {
        copy.kind = OperationKind::Copy { direction, bytes: 1, pageable: false };
        copy.alone = 1000;
    }
    let reason = sharing::why_slower(&trace, &trace.operations[upload as usize]).unwrap();
    assert!(reason.starts_with("Alone it would take 1 µs. It shares the link with"), "{reason}");
    assert_eq!(sharing::why_slower(&trace, &trace.operations[1]), None);
}
