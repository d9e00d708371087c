//! JSON and CSV as profilers, shells and spreadsheets really save them.

use crate::{Kineto, assert_near, predict, read, total_us};
use streamlanes_model::{Direction, OperationKind};

const CSV: &str = "\
Generating SQLite file report.sqlite from report.nsys-rep
Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),DymSMem (MB),Bytes (MB),\
Throughput (MB/s),SrcMemKd,DstMemKd,Device,Ctx,GreenCtx,Strm,Name
1000000,8000000,1,,,,,,,,,,25.000,3125,Pageable,Device,NVIDIA A100-SXM4-40GB (0),1,,7,[CUDA memcpy Host-to-Device]
9100000,2000000,2,64,1,1,256,1,1,32,0.000,0.000,,,,,NVIDIA A100-SXM4-40GB (0),1,,7,\"void add<float, 4>(float *, int)\"
11102000,500000,3,,,,,,,,,,1.000,2000,Device,Pinned,NVIDIA A100-SXM4-40GB (0),1,,7,[CUDA memcpy Device-to-Host]
";

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_gpu_trace_gives_its_operations_and_can_be_changed() {
    let capture = read(CSV.as_bytes()).unwrap();
    let trace = predict(&capture, "");
    let upload = OperationKind::Copy { direction: Direction::Upload, bytes: 25_000_000, pageable: true };
    assert_eq!((&trace.operations[0].kind, trace.operations[1].label.as_str()), (&upload, "add"));
    assert_eq!((trace.operations.len(), trace.total()), (3, 10_602_000));
    assert_near(total_us(&capture, "pin scale:add=0.5"), 2602.0, 0.005);
}

#[test]
fn a_gpu_trace_reads_the_same_however_it_was_saved() {
    let clean = predict(&read(CSV.as_bytes()).unwrap(), "");
    let semicolons = CSV.replace(',', ";").replace("; ", ", ").replace(".000", ",000");
    let windows = format!("\u{feff}{}\r\n", CSV.replace('\n', "\r\n"));
    for saved in [utf16(CSV), semicolons.into_bytes(), windows.into_bytes()] {
        assert_eq!(predict(&read(&saved).unwrap(), ""), clean);
    }
}

#[test]
fn the_categories_and_times_of_2021_are_read() {
    let text = r#"[
        {"ph": "X", "cat": "Runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": "9", "ts": 1623142623529240, "dur": 5, "args": {"correlation": 3}},
        {"ph": "X", "cat": "Kernel", "name": "k", "pid": 0, "tid": "stream 7", "ts": 1623142623529249, "dur": 41, "args": {"stream": 7, "correlation": 3}},
        {"ph": "X", "cat": "Memset", "name": "Memset (Device)", "pid": 0, "tid": "stream 7", "ts": 1623142623529291, "dur": 0, "args": {"stream": 7}},
    ]"#;
    let trace = predict(&read(text.as_bytes()).unwrap(), "");
    assert_eq!((trace.operations.len(), trace.total()), (2, 42_000));
}

#[test]
fn json_that_kineto_got_wrong_reads_as_if_it_were_right() {
    let mut trace = Kineto::default();
    trace.kernel("work", 0, 7, (10, 100));
    let text = trace.text();
    let clean = predict(&trace.capture(), "");
    let with_event = |name: &[u8]| {
        let (head, tail) = text.split_at(text.find("{\"args\"").unwrap());
        [
            head.as_bytes(),
            br#"{"ph": "X", "cat": "python_function", "name": ""#,
            name,
            b"\"},",
            tail.as_bytes(),
        ]
        .concat()
    };
    let long = "x".repeat(3 << 20);
    for name in [&br"C:\Users\me\train.py(3)"[..], br"C:\users", b"a\x01\n\tb", b"\xff\xfe", long.as_bytes()]
    {
        assert_eq!(predict(&read(&with_event(name)).unwrap(), ""), clean);
    }
    assert_eq!(predict(&read(&utf16(&text)).unwrap(), ""), clean);
}
