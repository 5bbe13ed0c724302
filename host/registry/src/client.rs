use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, OnceLock};
use std::{iter, thread};

use crate::net::{Access, Network, Repository};
use crate::store::Store;
use crate::{
    Digest, ErrorKind, Function, Options, Pin, Program, Progress, PullPolicy, Reference, Request,
    Result, highest_match, mirror, pull, push,
};

/// Fetches functions through the store, and pushes them. Making one does no I/O.
pub struct Client {
    options: Options,
    network: Network,
}

impl Client {
    pub const PARALLEL_PULLS: usize = 8;

    pub fn new(options: Options) -> Self {
        Self { network: Network::new(&options), options }
    }

    pub fn fetch(&self, request: &Request) -> Result<Function> {
        self.without_network(request).unwrap_or_else(|| self.pull(request))
    }

    /// One answer for each request, in order. Pulls run in parallel; equal requests share one.
    pub fn fetch_all(&self, requests: &[Request]) -> Vec<Result<Function>> {
        let mut answers = HashMap::new();
        let mut missing = Vec::new();
        for request in requests {
            answers.entry(request).or_insert_with(|| match self.without_network(request) {
                Some(answer) => OnceLock::from(answer),
                None => {
                    missing.push(request);
                    OnceLock::new()
                }
            });
        }
        let answer = |request| answers[request].get_or_init(|| self.pull(request));
        let extra_threads = missing.len().min(Self::PARALLEL_PULLS).saturating_sub(1);
        let queue = Mutex::new(missing.into_iter());
        let next = || queue.lock().ok()?.next();
        let work = || iter::from_fn(next).for_each(|request| _ = answer(request));
        thread::scope(|scope| {
            for _ in 0..extra_threads {
                // If no thread can be had, this one does the work.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        requests.iter().map(|request| answer(request).clone()).collect()
    }

    /// Publishes `wasm` as a CNCF wasm artifact. The digest depends on the module alone.
    pub fn push(&self, wasm: &[u8], reference: &Reference) -> Result<Digest> {
        self.try_push(wasm, reference).map_err(|error| error.about(reference))
    }

    fn try_push(&self, wasm: &[u8], reference: &Reference) -> Result<Digest> {
        let (Some(tag), None) = (reference.tag(), reference.digest()) else {
            return Err(
                ErrorKind::Invalid.error("push to a tag; the digest follows from the module")
            );
        };
        if self.options.offline {
            return Err(ErrorKind::Offline.error("a push needs the network; drop --offline"));
        }
        let program = Program::new(wasm.to_vec().into());
        let mut repository = Repository::new(&self.network, reference, Access::Push)?;
        let digest = push::artifact(&mut repository, &program, tag)?;

        // Otherwise the author's next run would get what the tag meant before.
        let store = self.store(reference);
        store.put_program(&digest, &program);
        store.put_pin(
            &reference.clone().into(),
            &Pin { tag: Some(tag.into()), digest: digest.clone() },
        );
        Ok(digest)
    }

    /// The tags of `reference`'s repository that the store knows, sorted.
    pub fn stored_tags(&self, reference: &Reference) -> BTreeSet<String> {
        self.store(reference).tags().into_iter().collect()
    }

    fn store(&self, reference: &Reference) -> Store {
        Store::new(self.options.store.as_deref(), reference)
    }

    /// The answer, unless it takes the network to get it.
    fn without_network(&self, request: &Request) -> Option<Result<Function>> {
        let way_out = match (self.options.offline, self.options.pull_policy) {
            (true, _) => Some("--offline"),
            (false, PullPolicy::Never) => Some("--image-pull-policy never"),
            (false, PullPolicy::IfNotPresent) => None,
            (false, PullPolicy::Always) => return None,
        };
        let answer = self.stored(request, way_out.is_some()).transpose().or_else(|| {
            Some(Err(ErrorKind::Offline.error(format!(
                "it is not in the store; fetch it with `krmwasm pull`, or run once without {}",
                way_out?
            ))))
        });
        Some(answer?.map_err(|error| error.about(request)))
    }

    fn stored(&self, request: &Request, any_stored_tag: bool) -> Result<Option<Function>> {
        let store = self.store(request.reference());
        // Online, a tag that was pulled for another reason must not hide the registry's newer ones.
        let best_stored_tag = || {
            let constraint = request.constraint().filter(|_| any_stored_tag)?;
            let tags = store.tags();
            let tag = highest_match(constraint, tags.iter().map(String::as_str))?;
            store.pin(&request.reference().with_tag(tag).ok()?.into())
        };
        let pin = request.fixed()?.or_else(|| store.pin(request)).or_else(best_stored_tag);
        let found = pin.and_then(|pin| Some((store.program(&pin.digest)?, pin)));
        found.map(|(program, pin)| function(request, pin, program)).transpose()
    }

    fn pull(&self, request: &Request) -> Result<Function> {
        self.options.report(Progress::Started { request });
        let answer =
            self.download(request).and_then(|(pin, program)| function(request, pin, program));
        self.options.report(Progress::Finished { request });
        answer.map_err(|error| error.about(request))
    }

    fn download(&self, request: &Request) -> Result<(Pin, Program)> {
        let report = |done, total| self.options.report(Progress::Received { request, done, total });
        let store = self.store(request.reference());
        let pull_from = |source| {
            let mut repository = Repository::new(&self.network, source, Access::Pull)?;
            pull::request(&mut repository, &store, request, &report)
        };
        match &mirror::find(&self.options.mirrors, request.reference())? {
            Some(mirror) => pull_from(mirror)
                .map_err(|error| error.about(format!("at its mirror {}", mirror.name()))),
            None => pull_from(request.reference()),
        }
    }
}

fn function(request: &Request, pin: Pin, program: Program) -> Result<Function> {
    Ok(Function { reference: request.resolved(&pin)?, digest: pin.digest, program })
}
