use crate::{append, outline, random, scenario};
use expect_test::expect;
use streamlanes_scenario::{Template::*, *};

#[test]
fn any_edits_leave_a_scenario_that_can_be_stored() {
    random::check(random::scenarios(), |scenario| assert_eq!(scenario.check(), Ok(())));
}

#[test]
fn dropped_steps_continue_the_work_of_their_stream() {
    let mut scenario = scenario("empty");
    append(&mut scenario, 1, &[Upload]);
    append(&mut scenario, 2, &[Upload, Upload]);
    let kernel = append(&mut scenario, 2, &[Kernel, Download])[0];
    append(&mut scenario, 1, &[Download, StreamSync]);
    append(&mut scenario, 0, &[StreamSync, Kernel]);
    expect![[r#"
        Stream 1: Upload a
        Stream 2: Upload b
        Stream 2: Upload c
        Stream 2: Kernel
        Stream 2: Download b
        Stream 1: Download a
        Stream 1: Synchronize
        host: Device sync
        Stream 1: Kernel 2
    "#]]
    .assert_eq(&outline(&scenario));
    let buffers = scenario.step(kernel).unwrap().action.buffers();
    let names: Vec<String> =
        buffers.iter().map(|id| scenario.buffer_label(scenario.buffer(*id).unwrap())).collect();
    assert_eq!(names, ["b (device)", "c (device)", "b (device)"]);
}

#[test]
fn connecting_adds_a_record_and_a_wait_and_shares_the_record() {
    let mut scenario = scenario("empty");
    let upload = append(&mut scenario, 1, &[Upload, Kernel])[0];
    let kernel = append(&mut scenario, 2, &[Kernel])[0];
    let work = append(&mut scenario, 0, &[HostWork])[0];
    scenario.connect(upload, kernel).unwrap();
    scenario.connect(upload, work).unwrap();
    expect![[r#"
        Stream 1: Upload a
        Stream 1: Record e1
        Stream 1: Kernel
        Stream 2: Wait for e1
        Stream 2: Kernel 2
        host: Wait for e1
        host: Host work
    "#]]
    .assert_eq(&outline(&scenario));
    assert_eq!(scenario.connect(work, kernel), Err(streamlanes_scenario::EditError::RecordOnHost));
}

#[test]
fn connecting_upwards_moves_the_waiting_stream_below_the_record() {
    let mut scenario = scenario("empty");
    let first = append(&mut scenario, 2, &[Kernel, Download])[0];
    let upload = append(&mut scenario, 1, &[Upload])[0];
    scenario.connect(upload, first).unwrap();
    expect![[r#"
        Stream 1: Upload b
        Stream 1: Record e1
        Stream 2: Wait for e1
        Stream 2: Kernel
        Stream 2: Download a
    "#]]
    .assert_eq(&outline(&scenario));
}

#[test]
fn removing_takes_waits_and_unused_buffers_along() {
    let mut scenario = scenario("empty");
    let steps = append(&mut scenario, 1, &[Upload, Record]);
    let kernel = append(&mut scenario, 2, &[Wait, Kernel])[1];
    scenario.remove_steps(&steps);
    assert_eq!(outline(&scenario), "Stream 2: Kernel\n");
    assert_eq!(scenario.buffers.iter().map(|buffer| buffer.memory).collect::<Vec<_>>(), [MemoryKind::Device]);
    scenario.remove_steps(&[kernel]);
    assert_eq!(scenario.buffers, []);
}

#[test]
fn a_duplicated_wait_follows_the_duplicated_record() {
    let mut scenario = scenario("empty");
    let steps = [append(&mut scenario, 1, &[Record]), append(&mut scenario, 2, &[Wait])].concat();
    let copies = scenario.duplicate(&steps);
    assert_eq!(scenario.step(copies[1]).unwrap().awaited(), Some(copies[0]));
}

#[test]
fn nudging_walks_a_step_through_a_group() {
    let mut scenario = scenario("pipeline");
    let memset = append(&mut scenario, 2, &[Memset]);
    scenario.nudge_steps(&memset, false);
    assert_eq!(scenario.step(memset[0]).unwrap().lane, Lane::Chunk);
    (0..9).for_each(|_| scenario.nudge_steps(&memset, false));
    expect![[r#"
        Stream 1: Memset b
        host: For each chunk
          chunk: Upload a
          chunk: Kernel
          chunk: Download a
    "#]]
    .assert_eq(&outline(&scenario));
}

#[test]
fn unrolling_follows_the_order_and_cuts_the_ranges() {
    let mut scenario = scenario("pipeline");
    let group = scenario.steps[0].id;
    let Action::Chunks(chunks) = &mut scenario.steps[0].action else { panic!() };
    chunks.count = 3;
    chunks.order = Order::Mixed;
    chunks.device_buffers = Some(2);
    scenario.unroll(group).unwrap();
    expect![[r#"
        Stream 1: Upload a 1
        Stream 1: Kernel 1
        Stream 2: Upload a 2
        Stream 2: Kernel 2
        Stream 1: Download a 1
        Stream 2: Download a 2
        Stream 3: Upload a 3
        Stream 3: Kernel 3
        Stream 3: Download a 3
    "#]]
    .assert_eq(&outline(&scenario));
    let last = scenario.steps.last().unwrap().action.regions();
    let third = Size::megabytes(128);
    assert_eq!((last[0].offset, last[1].offset, last[1].size), (Size(0), Size(2 * third.0), Some(third)));
}

#[test]
fn a_group_makes_and_gives_up_streams() {
    let mut scenario = scenario("pipeline");
    let group = scenario.steps[0].id;
    scenario.set_chunk_streams(group, 5);
    append(&mut scenario, 4, &[Kernel]);
    scenario.set_chunk_streams(group, 1);
    let names: Vec<&str> = scenario.streams.iter().map(|stream| stream.name.as_str()).collect();
    assert_eq!(names, ["Stream 1", "Stream 4"]);
}

#[test]
fn resizing_a_copy_resizes_its_whole_pipeline() {
    let mut scenario = scenario("two-gpus");
    scenario.resize_step(StepId(2), Size(4096));
    assert!(scenario.buffers.iter().all(|buffer| buffer.size == Size(4096)));
}

#[test]
fn own_code_gets_an_argument_for_each_parameter() {
    let mut scenario = scenario("empty");
    let kernel = append(&mut scenario, 1, &[Upload, Kernel])[1];
    let code = "// __global__ void not_this()\n__global__ void __launch_bounds__(64) k(const int *__restrict__ a, \
                double out[], float gain /* dB */, const unsigned int n) {}";
    scenario.set_kernel_source(kernel, Some(Source::Own(code.into())));
    let text = scenario.generate(&Default::default()).text;
    expect!["k<<<blocksFor(100), 256, 0, stream1>>>((const int *)d_a,"]
        .assert_eq(text.lines().find(|line| line.contains("<<<")).unwrap().trim());
}

#[test]
fn problems_are_told_in_plain_words() {
    let mut scenario = scenario("graph");
    let graph = Spot { group: Some(scenario.steps[0].id), before: None };
    scenario.add(DeviceSync, graph, Lane::Host);
    let steps = append(&mut scenario, 1, &[Wait, Upload, Kernel]);
    scenario.step_mut(steps[1]).unwrap().action.regions_mut()[0].size = Some(Size::megabytes(33));
    scenario.set_kernel_source(steps[2], Some(Source::Own("void f() {}".into())));
    let messages: Vec<String> =
        scenario.problems().into_iter().map(|problem| problem.message + "\n").collect();
    expect![[r#"
        A graph holds only work in streams. Move this out of the graph.
        Choose an event to wait for.
        Its range ends at 33 MB, but “c” holds only 32 MB.
        The code needs a kernel: __global__ void name(…) { … }
    "#]]
    .assert_eq(&messages.concat());
}

#[test]
fn buffers_and_new_streams_follow_a_chunk_group_to_another_gpu() {
    let mut pipeline = scenario("pipeline");
    let gpus_of_buffer = [1, 2, 3].map(|id| {
        pipeline.set_stream_gpu(StreamId(id), 1);
        pipeline.buffers[1].gpu
    });
    assert_eq!(gpus_of_buffer, [0, 0, 1]);
    pipeline.add_stream(StreamKind::Blocking);
    pipeline.set_chunk_streams(StepId(1), 4);
    assert_eq!(pipeline.streams.iter().map(|stream| stream.gpu).collect::<Vec<_>>(), [1, 1, 1, 0, 1]);

    let mut handover = scenario("two-gpus");
    let buffers = handover.buffers.clone();
    handover.set_stream_gpu(StreamId(1), 1);
    assert_eq!(handover.buffers, buffers);
}
