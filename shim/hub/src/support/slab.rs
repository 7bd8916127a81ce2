//! A growing table whose freed places are used again.

#[derive(Default)]
pub struct Slab<T> {
    places: Vec<Option<T>>,
    vacant: Vec<usize>,
}

impl<T> Slab<T> {
    pub const fn new() -> Self {
        Self { places: Vec::new(), vacant: Vec::new() }
    }

    pub fn insert(&mut self, value: T) -> usize {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.places.push(None);
            self.places.len() - 1
        });
        self.places[index] = Some(value);
        index
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.places.get(index)?.as_ref()
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.places.get_mut(index)?.as_mut()
    }

    pub fn remove(&mut self, index: usize) -> Option<T> {
        let value = self.places.get_mut(index)?.take()?;
        self.vacant.push(index);
        Some(value)
    }

    /// The highest index in use whose value is `wanted`.
    pub fn last(&self, wanted: impl Fn(usize, &T) -> bool) -> Option<usize> {
        (0..self.places.len())
            .rev()
            .find(|&index| self.get(index).is_some_and(|v| wanted(index, v)))
    }
}
