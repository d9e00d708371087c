//! Frees long traces a little at a time. One has a million allocations, and freeing them at once would
//! freeze the page.

use gloo_timers::future::TimeoutFuture;
use leptos::{prelude::*, task::spawn_local};
use std::sync::Arc;
use streamlanes_model::Trace;

/// A few milliseconds of freeing.
const MOST_ITEMS: usize = 10_000;

/// Takes over each trace that is replaced in this signal.
pub fn dispose_of_old(trace: RwSignal<Option<Arc<Trace>>>) {
    Effect::new(move |old: Option<Option<Arc<Trace>>>| {
        if let Some(old) = old.flatten().filter(|old| old.operations.len() + old.host.len() > MOST_ITEMS) {
            spawn_local(dispose(old));
        }
        trace.get()
    });
}

async fn dispose(trace: Arc<Trace>) {
    // The panes let go of it as they redraw. One that keeps it, such as a comparison, frees it later.
    TimeoutFuture::new(0).await;
    let Some(mut trace) = Arc::into_inner(trace) else { return };
    empty(&mut trace.operations).await;
    empty(&mut trace.host).await;
}

async fn empty<T>(list: &mut Vec<T>) {
    while !list.is_empty() {
        list.truncate(list.len().saturating_sub(MOST_ITEMS));
        TimeoutFuture::new(0).await;
    }
}
