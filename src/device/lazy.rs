//! A map that threads fill on demand.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use super::lock;
use crate::error::Result;

/// Values that are made once each. Making one holds up only the threads that want that same one, and a failure
/// is not remembered.
pub struct Lazy<K, V>(Mutex<HashMap<K, Entry<V>>>);
type Entry<V> = Arc<Mutex<Option<Arc<V>>>>;

impl<K, V> Default for Lazy<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq + Clone, V> Lazy<K, V> {
    pub fn get(&self, key: &K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let entry = {
            let mut entries = lock(&self.0);
            entries.get(key).cloned().unwrap_or_else(|| entries.entry(key.clone()).or_default().clone())
        };
        let mut value = lock(&entry);
        match &*value {
            Some(made) => Ok(made.clone()),
            None => Ok(value.insert(Arc::new(make()?)).clone()),
        }
    }
}
