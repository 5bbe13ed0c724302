//! The same bytes in every run with one seed, however the guest divides its requests.

use sha2::{Digest, Sha256};

const BLOCK: u64 = 32;

/// SHA-256 of a little-endian 64-bit counter, after the digest of the seed if there is one.
pub struct Random {
    keyed: Sha256,
    position: u64,
}

impl Random {
    pub fn new(seed: &[u8]) -> Self {
        let key = (!seed.is_empty()).then(|| Sha256::digest(seed));
        Self { keyed: key.map_or_else(Sha256::new, Sha256::new_with_prefix), position: 0 }
    }

    pub fn is_used(&self) -> bool {
        self.position > 0
    }

    pub fn fill(&mut self, mut buffer: &mut [u8]) {
        while !buffer.is_empty() {
            let counter = (self.position / BLOCK).to_le_bytes();
            let block = self.keyed.clone().chain_update(counter).finalize();
            let unused = &block[(self.position % BLOCK) as usize..];
            let (filled, rest) = buffer.split_at_mut(unused.len().min(buffer.len()));
            filled.copy_from_slice(&unused[..filled.len()]);
            self.position += filled.len() as u64;
            buffer = rest;
        }
    }
}
