//! The labels that the package's pods have before the step.

use std::collections::HashMap;

use krmwasm_sdk::prelude::*;

/// For each label, as `key=value`, the pods that have it, in ascending order.
pub struct Pods(HashMap<String, Vec<usize>>);

impl Pods {
    pub fn among<'a>(items: impl Iterator<Item = &'a Resource>) -> Self {
        let mut holders = HashMap::<_, Vec<_>>::new();
        for (number, labels) in items.filter_map(crate::targets::pod_labels).enumerate() {
            pairs(labels).for_each(|pair| holders.entry(pair).or_default().push(number));
        }
        Self(holders)
    }

    /// Whether `match_labels` picks out one of them. An empty one, which takes every pod, does not.
    pub fn has_one_for(&self, match_labels: Node<'_>) -> bool {
        let holders: Vec<&[usize]> = pairs(match_labels)
            .map(|pair| self.0.get(&pair).map_or(&[][..], Vec::as_slice))
            .collect();
        let has_all = |pod| holders.iter().all(|pods| pods.binary_search(pod).is_ok());
        holders.iter().min_by_key(|pods| pods.len()).is_some_and(|pods| pods.iter().any(has_all))
    }
}

fn pairs(labels: Node<'_>) -> impl Iterator<Item = String> {
    labels.entries().map(|(key, value)| [key, "=", value.text().unwrap_or_default()].concat())
}
