//! A numbered list of declarations, whose start is shared between compilations.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

/// A clone reads none of the shared items, of which the prelude has thousands.
#[derive(Clone)]
pub struct Table<T> {
    shared: Rc<[T]>,
    /// For each item: `None` while it is as `shared` has it.
    own: Vec<Option<Box<T>>>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { shared: Rc::new([]), own: Vec::new() }
    }
}

impl<T: Clone> Table<T> {
    pub fn len(&self) -> usize {
        self.own.len()
    }

    pub fn push(&mut self, item: T) {
        self.own.push(Some(Box::new(item)));
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        (0..self.len()).map(|index| &self[index])
    }

    /// The items that were added or changed since [`Self::share`].
    pub fn touched(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&index| self.own[index].is_some())
    }

    /// Makes the items so far common to all later clones.
    pub fn share(&mut self) {
        let shared = &self.shared;
        let items = self.own.iter_mut().enumerate();
        self.shared =
            items.map(|(index, own)| own.take().map_or_else(|| shared[index].clone(), |it| *it)).collect();
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        self.own[index].as_deref().unwrap_or_else(|| &self.shared[index])
    }
}

impl<T: Clone> IndexMut<usize> for Table<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.own[index].get_or_insert_with(|| Box::new(self.shared[index].clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_changes_only_its_own_items() {
        let mut first = Table::default();
        first.push('a');
        first.push('b');
        first.share();
        let mut second = first.clone();
        second[1] = 'x';
        second.push('c');
        assert_eq!(first.iter().collect::<String>(), "ab");
        assert_eq!(second.iter().collect::<String>(), "axc");
        assert_eq!(second.touched().collect::<Vec<_>>(), [1, 2]);
    }
}
