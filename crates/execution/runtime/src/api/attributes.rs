//! What a GPU reports about itself, worked out from its profile.

use super::device::device_number;
use crate::call::Error;
use streamlanes_driver::Hardware;

entries! {
    "cudaDeviceGetAttribute" Property => |machine, call| {
        let device = device_number(machine, call.int(2))?;
        let value = attribute(machine.driver.hardware(), call.int(1), device).ok_or(Error::InvalidValue)?;
        machine.write_int(call.word(0), value as i32)
    },
    "__sl_cudaGetDeviceProperties" Property => |machine, call| {
        device_number(machine, call.int(2))?;
        let name: Vec<u8> = machine.driver.profile().name.bytes().take(255).collect();
        machine.write_bytes(call.word(0), &name)?;
        machine.write_word(call.word(1), machine.driver.profile().memory_bytes)
    },
    "__sl_device_attribute" Plain => |machine, call| {
        call.value = attribute(machine.driver.hardware(), call.int(0), call.unsigned(1)).unwrap_or(0).into();
        Ok(())
    },
}

/// By the numbers of `cudaDeviceAttr`, which runtime/device.h names.
fn attribute(hardware: &Hardware, number: i32, device: u32) -> Option<u32> {
    let profile = &hardware.profile;
    let since = |major, minor| u32::from(profile.compute_capability >= (major, minor));
    Some(match number {
        1 => profile.threads_per_block,
        2..=4 => profile.max_block()[number as usize - 2],
        5..=7 => profile.max_grid()[number as usize - 5],
        8 => profile.shared_per_block,
        9 => 65536,
        10 => 32,
        11 => i32::MAX as u32,
        12 | 82 => profile.registers_per_sm,
        13 => profile.clock_khz,
        14 | 30 => 512,
        15 => u32::from(profile.copy_engines > 0),
        16 => profile.sms,
        17 => u32::from(hardware.wddm),
        19 | 99 => since(1, 1),
        31 => u32::from(profile.resident_kernels > 1),
        33 => device + 1,
        36 => profile.memory_clock_khz,
        37 => profile.memory_bus_bits,
        38 => profile.l2_bytes,
        39 => profile.threads_per_sm,
        40 => profile.copy_engines,
        41 | 79 | 80 => since(2, 0),
        51 => 32,
        75 => profile.compute_capability.0,
        76 => profile.compute_capability.1,
        78 => u32::from(profile.greatest_priority < 0),
        81 => profile.shared_per_sm,
        83 => since(3, 0),
        87 => profile.double_slowdown,
        89 => u32::from(hardware.has_page_faults()),
        90 | 91 | 95 | 115 => since(6, 0),
        97 => profile.opt_in_shared_bytes(),
        106 => profile.blocks_per_sm,
        // Five eighths of the cache, and 128 MiB, as on an H100.
        108 => since(8, 0) * (profile.l2_bytes / 8 * 5),
        109 => since(8, 0) * (128 << 20),
        111 => profile.shared_reserved,
        18..=150 => 0,
        _ => return None,
    })
}
