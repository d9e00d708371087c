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

/// As [`keyed`], for items that are placed by their styles. No element is ever moved, which would drop its
/// focus and its touch: each key has a slot, and a new key takes the first that is free.
pub fn slotted<K, V>(
    items: impl Fn() -> Vec<(K, V)> + Send + Sync + 'static,
    view: impl Fn(K, ReadSignal<V>) -> AnyView + Clone + Send + Sync + 'static,
) -> AnyView
where
    K: Copy + Eq + Hash + Send + Sync + 'static,
    V: PartialEq + Send + Sync + 'static,
{
    let slots = RwSignal::new(Vec::<Option<Slot<K, V>>>::new());
    let follow = RenderEffect::new(move |_| {
        let items = items();
        let kept = FxHashSet::from_iter(items.iter().map(|(key, _)| *key));
        let mut next = slots.get_untracked();
        next.iter_mut().for_each(|slot| _ = slot.take_if(|(key, _)| !kept.contains(key)));
        let signals = FxHashMap::from_iter(next.iter().flatten().cloned());
        for (key, value) in items {
            if let Some(signal) = signals.get(&key) {
                signal.set_if_new(value);
                continue;
            }
            let filled = Some((key, ArcRwSignal::new(value)));
            match next.iter_mut().find(|slot| slot.is_none()) {
                Some(free) => *free = filled,
                None => next.push(filled),
            }
        }
        slots.set_if_new(next);
    });
    on_cleanup(move || drop(follow));
    let slot = move |index: usize| {
        let held = Memo::new(move |_| slots.read()[index].clone());
        let view = view.clone();
        let child = move |(key, signal): Slot<K, V>| view(key, signal.read_only().into());
        // A plain branch would give the last item's element to the next, which would then slide from its place.
        view! { <For each=move || held.get() key=Slot::clone children=child /> }
    };
    view! { <For each=move || 0..slots.read().len() key=|index| *index children=slot /> }.into_any()
}

type Slot<K, V> = (K, ArcRwSignal<V>);
