//! A signal that is set wakes all that follow it, even if its value stays the same.

use leptos::prelude::*;

pub trait SetIfNew<T> {
    fn set_if_new(&self, value: T);
}

impl<T: PartialEq, Signal: Update<Value = T>> SetIfNew<T> for Signal {
    fn set_if_new(&self, value: T) {
        self.maybe_update(|old| {
            let is_new = *old != value;
            *old = value;
            is_new
        });
    }
}
