//! What host code calls when it has been compiled for stepping. The debugger answers these itself.

pub(crate) const STOP: &str = "__sl_stop_at_line";
pub(crate) const CLOCK: &str = "__sl_repeat_clock";

entries! {
    "__sl_stop_at_line" Plain => |_, _| Ok(()),
    "__sl_repeat_clock" Plain => |_, _| Ok(()),
}
