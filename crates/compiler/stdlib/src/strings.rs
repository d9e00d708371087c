//! `<string.h>`.

use crate::call::{Call, Function, Outcome, from_int};
use crate::heap;

pub const FUNCTIONS: &[Function] = &[
    ("strlen", 3, |call| Ok(call.string(0)?.len() as u64)),
    ("strnlen", 3, |call| Ok(call.string_at(call.argument(0), call.argument(1))?.len() as u64)),
    ("strspn", 8, |call| span(call, true)),
    ("strcspn", 8, |call| span(call, false)),
    ("strcmp", 4, |call| compare_strings(call, u64::MAX, false)),
    ("strncmp", 4, |call| compare_strings(call, call.argument(2), false)),
    ("strcasecmp", 6, |call| compare_strings(call, u64::MAX, true)),
    ("strncasecmp", 6, |call| compare_strings(call, call.argument(2), true)),
    ("memcmp", 4, memcmp),
    ("strcpy", 4, |call| copy(call, 0, u64::MAX)),
    ("strncpy", 6, strncpy),
    ("strcat", 6, |call| append(call, u64::MAX)),
    ("strncat", 6, |call| append(call, call.argument(2))),
    ("strchr", 4, strchr),
    ("memchr", 4, memchr),
    ("strrchr", 4, |call| {
        let text = call.string(0)?;
        let wanted = call.argument(1) as u8;
        let found =
            if wanted == 0 { Some(text.len()) } else { text.iter().rposition(|&byte| byte == wanted) };
        Ok(pointer_to(call, found))
    }),
    ("strstr", 10, |call| {
        let text = call.string(0)?;
        let part = call.string(1)?;
        Ok(pointer_to(call, memchr::memmem::find(&text, &part)))
    }),
    ("strndup", 35, |call| {
        let text = call.string_at(call.argument(0), call.argument(1))?;
        heap::duplicate(call, &text)
    }),
    ("strerror", 20, |call| call.lend_string(error_text(call.int(0)).as_bytes())),
    ("__errno_location", 1, |call| call.errno_address()),
];

pub fn error_text(errno: i32) -> String {
    let text = match errno {
        0 => "Success",
        1 => "Operation not permitted",
        2 => "No such file or directory",
        4 => "Interrupted system call",
        5 => "Input/output error",
        9 => "Bad file descriptor",
        11 => "Resource temporarily unavailable",
        12 => "Cannot allocate memory",
        13 => "Permission denied",
        14 => "Bad address",
        16 => "Device or resource busy",
        17 => "File exists",
        19 => "No such device",
        22 => "Invalid argument",
        24 => "Too many open files",
        28 => "No space left on device",
        29 => "Illegal seek",
        33 => "Numerical argument out of domain",
        34 => "Numerical result out of range",
        35 => "Resource deadlock avoided",
        38 => "Function not implemented",
        110 => "Connection timed out",
        _ => return format!("Unknown error {errno}"),
    };
    text.into()
}

/// A place in the first argument, or null.
fn pointer_to(call: &Call, offset: Option<usize>) -> u64 {
    offset.map_or(0, |offset| call.argument(0).wrapping_add(offset as u64))
}

fn span(call: &mut Call, inside: bool) -> Outcome {
    let set = call.string(1)?;
    let run =
        call.read_until(call.argument(0), u64::MAX, |byte| byte == 0 || set.contains(&byte) != inside)?;
    Ok(run.len() as u64)
}

fn first_difference(a: &[u8], b: &[u8]) -> Option<u64> {
    a.iter().zip(b).find(|(a, b)| a != b).map(|(&a, &b)| from_int(i32::from(a) - i32::from(b)))
}

fn compare_strings(call: &mut Call, most: u64, fold_case: bool) -> Outcome {
    let mut a = call.string_at(call.argument(0), most)?;
    let mut b = call.string_at(call.argument(1), most.min(a.len() as u64 + 1))?;
    for text in [&mut a, &mut b] {
        text.push(0);
        if fold_case {
            text.make_ascii_lowercase();
        }
    }
    Ok(first_difference(&a, &b).unwrap_or(0))
}

fn memcmp(call: &mut Call) -> Outcome {
    const STEP: u64 = 1 << 16;
    let mut done = 0;
    while done < call.argument(2) {
        let bytes = STEP.min(call.argument(2) - done);
        let a = call.read(call.argument(0).wrapping_add(done), bytes)?;
        let b = call.read(call.argument(1).wrapping_add(done), bytes)?;
        if a != b {
            return Ok(first_difference(&a, &b).unwrap_or(0));
        }
        done += bytes;
    }
    Ok(0)
}

fn copy(call: &mut Call, offset: u64, most: u64) -> Outcome {
    let text = call.string_at(call.argument(1), most)?;
    call.write_string(call.argument(0).wrapping_add(offset), text)?;
    Ok(call.argument(0))
}

fn append(call: &mut Call, most: u64) -> Outcome {
    let length = call.string(0)?.len();
    copy(call, length as u64, most)
}

fn strncpy(call: &mut Call) -> Outcome {
    let to = call.argument(0);
    let size = call.argument(2);
    let text = call.string_at(call.argument(1), size)?;
    call.clear(to, size)?;
    call.write(to, &text).map(|()| to)
}

fn strchr(call: &mut Call) -> Outcome {
    let wanted = call.argument(1) as u8;
    let before = call.read_until(call.argument(0), u64::MAX, |byte| byte == wanted || byte == 0)?;
    let stop = pointer_to(call, Some(before.len()));
    Ok(if call.read_array(stop)? == [wanted] { stop } else { 0 })
}

fn memchr(call: &mut Call) -> Outcome {
    let wanted = call.argument(1) as u8;
    let bytes = call.argument(2);
    let before = call.read_until(call.argument(0), bytes, |byte| byte == wanted)?.len();
    Ok(pointer_to(call, ((before as u64) < bytes).then_some(before)))
}
