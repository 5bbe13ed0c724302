use std::sync::{Arc, Barrier, Mutex};
use std::{fs, thread};

use krmwasm_registry::{Client, ErrorKind, Options, Pin, Progress, PullPolicy};
use krmwasm_registry_fixture::{Image, Mock, Registry};

use crate::support::{Home, assert_fails, module, request, serving};

#[test]
fn a_stored_function_needs_no_network() {
    let (home, mock) = (Home::new(), serving(Image::cncf(&module("f"))));
    let wanted = request(&mock.reference("f:v1"));
    let never = || home.with_policy(PullPolicy::Never);
    assert_fails(home.offline().fetch(&wanted), ErrorKind::Offline, "--offline");
    assert_fails(never().fetch(&wanted), ErrorKind::Offline, "--image-pull-policy never");
    assert!(mock.seen().is_empty());

    let pulled = home.client().fetch(&wanted).unwrap();
    let requests = mock.seen().len();
    let offline_always =
        Client::new(Options { offline: true, pull_policy: PullPolicy::Always, ..home.options() });
    for client in [home.client(), home.offline(), never(), offline_always] {
        assert_eq!(client.fetch(&wanted).unwrap(), pulled);
    }
    assert_eq!(
        home.fetch(&mock.reference(&format!("f@{}", pulled.digest))).unwrap().program,
        pulled.program
    );
    assert_eq!(mock.seen().len(), requests);

    home.with_policy(PullPolicy::Always).fetch(&wanted).unwrap();
    assert_eq!(mock.seen().len(), requests + 1, "only the manifest is fetched again");
}

#[test]
fn a_moved_tag_is_seen_with_policy_always_and_after_a_push() {
    let Some(registry) = Registry::start() else { return };
    let (home, image) = (Home::new(), registry.publish("f:v1", &Image::cncf(&module("old"))));
    let wasm = |client: Client| client.fetch(&request(&image)).unwrap().program.wasm;
    assert_eq!(wasm(home.client()), module("old"));

    registry.publish("f:v1", &Image::cncf(&module("new")));
    assert_eq!(wasm(home.client()), module("old"));
    assert_eq!(wasm(home.with_policy(PullPolicy::Always)), module("new"));
    assert_eq!(wasm(home.client()), module("new"));

    home.client().push(&module("mine"), &image.parse().unwrap()).unwrap();
    assert_eq!(wasm(home.offline()), module("mine"));
}

#[test]
fn any_damaged_file_is_a_miss_and_is_repaired() {
    let (home, mock) =
        (Home::new(), serving(Image::wasi_container(&module("f"), &["argument"], &[])));
    let wanted = request(&mock.reference("f:v1"));
    let pulled = home.client().fetch(&wanted).unwrap();
    let files = home.stored_files();
    assert_eq!(files.len(), 3);
    for file in files {
        let sound = fs::read(&file).unwrap();
        let mode = fs::metadata(&file).unwrap().permissions();
        for position in 0..sound.len() {
            let mut damaged = sound.clone();
            damaged[position] ^= 1;
            fs::remove_file(&file).unwrap();
            fs::write(&file, damaged).unwrap();
            fs::set_permissions(&file, mode.clone()).unwrap();
            assert_fails(home.offline().fetch(&wanted), ErrorKind::Offline, "not in the store");
        }
        assert_eq!(home.client().fetch(&wanted).unwrap(), pulled);
        assert_eq!(fs::read(&file).unwrap(), sound);
    }
}

#[test]
fn an_unwritable_store_only_costs_time() {
    let (home, mock) = (Home::new(), serving(Image::cncf(&module("f"))));
    // A file in the folder's place stops even root.
    fs::write(home.path("store"), "").unwrap();
    assert_eq!(home.fetch(&mock.reference("f")).unwrap().program.wasm, module("f"));
}

#[test]
fn clients_share_a_store_without_coordination() {
    let wasm = [module("f"), vec![0; 1 << 20]].concat();
    let (home, mock) = (Home::new(), serving(Image::kubewarden(&wasm)));
    let wanted = request(&mock.reference("f"));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                for client in [home.with_policy(PullPolicy::Always), home.offline(), home.offline()]
                {
                    assert!(client.fetch(&wanted).unwrap().program.wasm == wasm);
                }
            });
        }
    });
    assert_eq!(home.stored_files().len(), 3);
}

#[test]
fn one_package_s_pin_does_not_change_what_a_name_means() {
    let Some(registry) = Registry::start() else { return };
    let (home, beta, foreign) =
        (Home::new(), Image::cncf(&module("beta")), Image::cncf(&module("foreign")));
    let stable = registry.publish("f:stable", &Image::cncf(&module("stable")));
    registry.publish("f:beta", &beta);
    home.fetch(&registry.publish("other:v1", &foreign)).unwrap();
    let pinned_to = |image: &Image| {
        let mut wanted = request(&stable);
        wanted.pin =
            Some(Pin { tag: Some("stable".into()), digest: image.digest().parse().unwrap() });
        home.client().fetch(&wanted)
    };

    assert_fails(pinned_to(&foreign), ErrorKind::Mismatch, "does not have");
    pinned_to(&beta).unwrap();
    home.fetch(&format!("{stable}@{}", beta.digest())).unwrap();
    assert_eq!(home.fetch(&stable).unwrap().program.wasm, module("stable"));
}

#[test]
fn pulls_run_together_once_each_and_answer_in_order() {
    let all_waiting = Barrier::new(3);
    let mock = Mock::start(move |request| {
        if request.path.contains("/manifests/") {
            all_waiting.wait();
        }
        match request.path.split('/').nth(2).unwrap() {
            "linux" => Image::linux().serve(request),
            name => Image::cncf(&module(name)).serve(request),
        }
    });
    let (home, events) = (Home::new(), Arc::new(Mutex::new(Vec::new())));
    let log = events.clone();
    let progress = std::sync::Arc::new(move |event: Progress| {
        let (request, what) = match event {
            Progress::Started { request } => (request, "started".into()),
            Progress::Received { request, done, total } => (request, format!("{done}/{total}")),
            Progress::Finished { request } => (request, "finished".into()),
        };
        log.lock().unwrap().push((request.reference().repository().to_owned(), what));
    });
    let client = Client::new(Options { progress: Some(progress), ..home.options() });

    let answers =
        client.fetch_all(&["a", "linux", "b", "a"].map(|name| request(&mock.reference(name))));
    let modules: Vec<_> =
        answers.into_iter().map(|answer| Some(answer.ok()?.program.wasm.to_vec())).collect();
    assert_eq!(modules, [Some(module("a")), None, Some(module("b")), Some(module("a"))]);

    let events_of = |name: &str| -> Vec<String> {
        let events = events.lock().unwrap();
        events.iter().filter(|(of, _)| of == name).map(|(_, what)| what.clone()).collect()
    };
    assert_eq!(events_of("linux"), ["started", "finished"]);
    assert_eq!(events_of("a").iter().filter(|what| *what == "started").count(), 1);
    assert!(events_of("a").ends_with(&["12/12".into(), "finished".into()]));
}
