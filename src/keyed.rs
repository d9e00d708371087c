//! Lists whose items keep their elements, and wake only when they themselves change.
//!
//! A memo for each item would do the same, but any change to the list would then wake every item's effects
//! just to find nothing new.

use crate::signals::SetIfNew;
use leptos::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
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
    let keys = RwSignal::new(Vec::new());
    let signals = StoredValue::new(FxHashMap::<K, ArcRwSignal<V>>::default());
    let follow = RenderEffect::new(move |_| {
        let items = items();
        let order = Vec::from_iter(items.iter().map(|(key, _)| key.clone()));
        let mut signals = signals.write_value();
        if *keys.read_untracked() != order {
            let kept = FxHashSet::from_iter(&order);
            signals.retain(|key, _| kept.contains(key));
            keys.set(order);
        }
        for (key, value) in items {
            match signals.get(&key) {
                Some(signal) => signal.set_if_new(value),
                None => _ = signals.insert(key, ArcRwSignal::new(value)),
            }
        }
    });
    on_cleanup(move || drop(follow));
    let child = move |key: K| {
        let signal = signals.read_value()[&key].read_only();
        view(key, signal.into())
    };
    view! { <For each=move || keys.get() key=K::clone children=child /> }.into_any()
}
