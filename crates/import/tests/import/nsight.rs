//! An export of Nsight Systems, with only some of its columns, and those in another order.

use crate::{assert_near, predict, read, total_us};
use rusqlite::{Connection, MAIN_DB};
use streamlanes_import::Error;
use streamlanes_model::Promise;

/// An upload in stream 13, and a kernel in stream 14 that waits for it. 83886080 is process 5.
const EXPORT: &str = "
    CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
    INSERT INTO StringIds VALUES (1, 'cudaMemcpyAsync_v3020'), (2, 'cudaEventRecord_v3020'),
        (3, 'cudaStreamWaitEvent_v3020'), (4, 'cudaLaunchKernel_v7000'), (5, 'scale(float *)'), (6, 'cudaLaunchKernel');
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (nameId, correlationId, start, end, globalTid DEFAULT 83886081);
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (nameId, correlationId, start, end) VALUES (1, 1, 0, 9000),
        (2, 2, 10000, 11000), (3, 3, 12000, 13000), (4, 4, 20000, 26000), (6, 4, 19000, 27000);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, streamId, correlationId, globalPid, bytes, copyKind, srcKind, dstKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (12000, 1012000, 13, 1, 83886080, 12000000, 1, 1, 2);
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, streamId, correlationId, globalPid, demangledName, gridX, blockX);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1016000, 1516000, 14, 4, 83886080, 5, 8, 128);
    CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT (streamId, correlationId, globalPid, eventId);
    INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (13, 2, 83886080, 9);
    CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (streamId, correlationId, globalPid, eventId);
    INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (14, 3, 83886080, 9);
    CREATE TABLE NVTX_EVENTS (start, end, text, globalTid);
    INSERT INTO NVTX_EVENTS VALUES (0, 30000, 'round', 83886081), (5, NULL, 'a mark', 83886081);
    CREATE TABLE META_DATA_CAPTURE (name, value);
    INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', 'TOKEN=secret');";

fn database(sql: &str) -> Vec<u8> {
    let connection = Connection::open_in_memory().unwrap();
    connection.execute_batch(&format!("PRAGMA page_size = 512; {sql}")).unwrap();
    connection.serialize(MAIN_DB).unwrap().to_vec()
}

#[test]
fn operations_calls_waits_and_ranges_are_read() {
    let capture = read(&database(EXPORT)).unwrap();
    let trace = predict(&capture, "");
    let kernel = &trace.operations[1];
    assert_eq!(
        (trace.total(), kernel.label.as_str(), kernel.after[0].reason),
        (1_504_000, "scale", Promise::Event)
    );
    assert_eq!(trace.host.iter().filter(|span| span.name == "cudaLaunchKernel").count(), 1);
    assert_eq!(trace.ranges.iter().map(|range| &range.name).collect::<Vec<_>>(), ["round"]);
    assert_near(capture.rebuild(None).profile.upload_speed, 12.0, 0.001);
    assert_near(total_us(&capture, "scale:scale=2"), 2004.0, 0.001);
    assert!(!format!("{:?}", capture.rebuild(None).workload).contains("secret"));
}

#[test]
fn other_databases_are_named() {
    let whole = database(EXPORT);
    assert_eq!(read(&whole[..1500]).err(), Some(Error::CutOff(1500)));
    assert_eq!(read(&database("CREATE TABLE t (x)")).err(), Some(Error::ForeignDatabase));
    assert_eq!(read(&database("CREATE TABLE StringTable (x)")).err(), Some(Error::Nvprof));
    let endless = "CREATE VIEW StringIds AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id FROM n) SELECT id FROM n";
    assert_eq!(read(&database(endless)).err(), Some(Error::ForeignDatabase));
}

#[test]
fn a_damaged_database_is_refused_or_replayed() {
    let whole = database(EXPORT);
    let mut replayed = 0;
    for at in (0..whole.len()).filter(|&at| whole[at] != 0).step_by(5) {
        let mut damaged = whole.clone();
        damaged[at] ^= 1 << (at % 8);
        replayed += read(&damaged).map_or(0, |capture| predict(&capture, "pin graph").operations.len());
    }
    assert!(replayed > 100);
}
