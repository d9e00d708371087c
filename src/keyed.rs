//! Lists whose items keep their elements, and wake only when they themselves change.
//!
//! A memo for each item would do the same, but any change to the list would then wake every item's effects
//! just to find nothing new.

use crate::signals::SetIfNew;
use leptos::prelude::*;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// `view` is made once for each key, and follows the item's value through the signal.
pub fn keyed<K, V>(
    items: impl Fn() -> Vec<(K, V)> + Send + Sync + 'static,
    view: impl Fn(K, ReadSignal<V>) -> AnyView + Clone + Send + 'static,
) -> AnyView
where
    K: Clone + Eq + Hash + Send + Sync + 'static,
    V: PartialEq + Send + Sync + 'static,
{
    let kept = StoredValue::new(FxHashMap::<K, ArcRwSignal<V>>::default());
    let each = move || {
        let signal = |(key, value)| {
            let old = kept.read_value().get(&key).cloned();
            (key, updated(old, value))
        };
        let signals: Vec<_> = items().into_iter().map(signal).collect();
        kept.set_value(signals.iter().cloned().collect());
        signals
    };
    let child = move |(key, signal): (K, ArcRwSignal<V>)| view(key, signal.read_only().into());
    view! { <For each=each key=|(key, _)| key.clone() children=child /> }.into_any()
}

fn updated<V: PartialEq + 'static>(signal: Option<ArcRwSignal<V>>, value: V) -> ArcRwSignal<V> {
    let Some(signal) = signal else { return ArcRwSignal::new(value) };
    signal.set_if_new(value);
    signal
}
