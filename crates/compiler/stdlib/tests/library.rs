//! What whole programs cannot show: faults, limits, and the consistency of the headers.
//! Values are compared with glibc's by the programs in `tests/programs`.

use streamlanes_stdlib::{CLibrary, Returned, header, header_names, resolve, unsupported_header};
use streamlanes_vm::{Fault, FaultKind, Memory, Space};

const STDOUT: u64 = 2;

struct Host {
    library: CLibrary,
    memory: Memory,
}

impl Host {
    fn new() -> Self {
        Self { library: CLibrary::new(&["LANES=4".into()], ""), memory: Memory::new() }
    }

    fn bytes(&mut self, data: &[u8]) -> u64 {
        let address = self.memory.allocate(data.len() as u64, Space::Pageable, "`text`").unwrap();
        self.memory.write(address, data).unwrap();
        address
    }

    fn string(&mut self, text: &str) -> u64 {
        self.bytes(format!("{text}\0").as_bytes())
    }

    fn call(&mut self, name: &str, arguments: &[u64]) -> Result<Returned, Fault> {
        self.library.call(resolve(name).unwrap(), arguments, &mut self.memory)
    }

    fn value(&mut self, name: &str, arguments: &[u64]) -> u64 {
        let returned = self.call(name, arguments).unwrap();
        assert_eq!(returned.silent_fault, None);
        returned.value
    }

    fn printf(&mut self, format: &str, slots: &[u64]) -> Result<Returned, Fault> {
        let slots: Vec<u8> = slots.iter().flat_map(|slot| slot.to_le_bytes()).collect();
        let arguments = [self.string(format), self.bytes(&slots)];
        self.call("vprintf", &arguments)
    }
}

#[test]
fn a_small_overrun_is_reported_and_carried_out() {
    let mut host = Host::new();
    let to = host.value("__sl_host_malloc", &[4]);
    let from = host.string("four");
    let fault = host.call("strcpy", &[to, from]).unwrap().silent_fault.unwrap();
    assert_eq!(fault.kind, FaultKind::OutOfBounds);
    assert!(fault.message.ends_with("in a call to strcpy"), "{}", fault.message);
    assert_eq!(host.call("strlen", &[to]).unwrap().value, 4);
}

#[test]
fn a_string_without_an_end_is_an_overrun_unless_a_limit_ends_it() {
    let mut host = Host::new();
    let text = host.bytes(b"abc");
    assert_eq!(host.value("strnlen", &[text, 3]), 3);
    assert_eq!(host.call("strlen", &[text]).unwrap().silent_fault.unwrap().kind, FaultKind::OutOfBounds);
}

#[test]
fn device_memory_is_out_of_reach() {
    let mut host = Host::new();
    let device = host.memory.allocate(64, Space::Device(0), "`d_a`").unwrap();
    let text = host.string("x");
    let calls: [(&str, &[u64]); 5] = [
        ("strlen", &[device]),
        ("strcpy", &[device, text]),
        ("memcmp", &[text, device, 1]),
        ("fwrite", &[device, 1, 8, STDOUT]),
        ("__sl_host_free", &[device]),
    ];
    for (name, arguments) in calls {
        let fault = host.call(name, arguments).unwrap_err();
        assert_eq!(fault.kind, FaultKind::WrongMemorySpace, "{name}");
        assert!(fault.message.contains("`d_a`"), "{}", fault.message);
    }
    assert_eq!(host.printf("%s", &[device]).unwrap_err().kind, FaultKind::WrongMemorySpace);
}

#[test]
fn only_a_live_block_can_be_freed() {
    let mut host = Host::new();
    let block = host.value("__sl_host_malloc", &[16]);
    let variable = host.string("x");
    assert_eq!(host.call("__sl_host_free", &[block + 4]).unwrap_err().kind, FaultKind::BadCall);
    assert_eq!(host.call("__sl_host_free", &[variable]).unwrap_err().kind, FaultKind::BadCall);
    host.value("__sl_host_free", &[block]);
    assert_eq!(host.call("realloc", &[block, 32]).unwrap_err().kind, FaultKind::UseAfterFree);
}

#[test]
fn memory_and_output_are_bounded() {
    let mut host = Host::new();
    assert_eq!(host.value("calloc", &[1 << 40, 1 << 40]), 0);
    assert_eq!(host.printf("%2000000000d", &[1]).unwrap_err().kind, FaultKind::MemoryLimit);
    assert_eq!(host.printf("%.2000000000f", &[1]).unwrap_err().kind, FaultKind::MemoryLimit);
    let megabyte = host.value("calloc", &[1, 1 << 20]);
    let refused = (0..40).find_map(|_| host.call("fwrite", &[megabyte, 1, 1 << 20, STDOUT]).err());
    assert_eq!(refused.unwrap().kind, FaultKind::MemoryLimit);
}

#[test]
fn only_given_files_and_settings_exist() {
    let mut host = Host::new();
    host.library.add_file("input.txt", b"7");
    let [given, real, mode, path] = ["./input.txt", "Cargo.toml", "r", "PATH"].map(|text| host.string(text));
    let file = host.value("fopen", &[given, mode]);
    assert_eq!(host.value("fgetc", &[file]), u64::from(b'7'));
    assert_eq!(host.value("fopen", &[real, mode]), 0);
    assert_eq!(host.call("fclose", &[0]).unwrap_err().kind, FaultKind::BadCall);
    assert_eq!((host.value("getenv", &[path]), host.library.getenv("LANES")), (0, Some("4")));
}

#[test]
fn no_format_panics() {
    let pieces = ["%", "-", "#", "0", "*", ".", "9", "l", "h", "d", "a", "g", "s", "c", "[", "]", "^", "é"];
    let mut host = Host::new();
    let mut state = 1u64;
    for _ in 0..5000 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let format: String =
            (1..6).map(|place| pieces[(state >> (10 * place)) as usize % pieces.len()]).collect();
        let format = format!("%{format}");
        let target = host.bytes(&[0; 32]);
        let pattern = host.string(&format);
        let input = host.string("-0x1.e");
        let list = host.bytes(&target.to_le_bytes().repeat(6));
        assert!(host.value("sscanf", &[input, pattern, list]) as i32 <= 3, "{format}");
        let printed = streamlanes_stdlib::format(format.as_bytes(), &mut || 0, &host.memory);
        assert!(printed.is_ok(), "{format}");
    }
}

#[test]
fn every_header_that_a_header_includes_exists() {
    for name in header_names() {
        assert_eq!(unsupported_header(name), None, "{name}");
        for line in header(name).unwrap().lines() {
            let Some(included) = line.strip_prefix("#include ") else { continue };
            assert!(header(included.trim_matches(['<', '>', '"'])).is_some(), "{name}: {line}");
        }
    }
    assert_eq!(unsupported_header("thrust/mr/pool.h"), Some("a part of Thrust"));
    assert_eq!(unsupported_header("span.h"), None);
}
