use krmwasm_registry_fixture::{Image, Mock, PASSWORD, Registry, docker_config};

use super::{run, saying, serving, validated_by};
use crate::support::{Package, Run, guests, kptfile};

fn assert_store_is_empty(package: &Package) {
    assert!(!package.path("../cache/store").exists());
}

#[test]
fn a_pushed_function_is_pulled_and_then_runs_with_the_registry_gone() {
    let Some(registry) = Registry::start() else { return };
    let (author, image) = (Package::new().with("f.wasm", saying("hi")), registry.reference("f:v1"));
    let pushed = run(&author, &["push", "f.wasm", &image]).succeeds().stdout;
    let digest = pushed.strip_prefix(&format!("{image}@sha256:")).unwrap();
    let again = run(&author, &["push", "f.wasm", &registry.reference("other:v2")]).succeeds();
    assert!(again.stdout.ends_with(digest));

    let user = validated_by(&image);
    run(&user, &["run", "--offline"]).exits(1).mentions(&["krmwasm pull"]);
    let pulled = run(&user, &["pull", &image]).succeeds();
    assert_eq!((pulled.stdout, &*pulled.stderr), (pushed, ""), "a pipe gets no progress bar");
    drop(registry);
    for args in [&["run"][..], &["run", "--offline"], &["run", "--image-pull-policy", "Never"]] {
        run(&user, args).succeeds().mentions(&["says hi"]);
    }
}

#[test]
fn a_login_is_needed_used_and_never_shown() {
    let Some(registry) = Registry::start_with_login() else { return };
    let image = registry.reference("f:v1");
    let (author, user) = (Package::new().with("f.wasm", saying("hi")), validated_by(&image));
    let commands = [
        (&author, &["push", "f.wasm", &image][..]),
        (&user, &["lock"]),
        (&user, &["pull", &image]),
    ];
    for (package, args) in commands {
        let log_in = |password| {
            package.write("../.docker/config.json", docker_config(registry.host(), password));
        };
        package.write("../.docker/config.json", "{}");
        run(package, args).exits(1).mentions(&["login"]);
        log_in("wrong secret");
        assert!(!run(package, args).exits(1).stderr.contains("wrong secret"));
        log_in(PASSWORD);
        run(package, args).succeeds();
    }
    run(&user, &["run", "--image-pull-policy", "always"]).succeeds().mentions(&["says hi"]);

    let with_login = format!("me:hunter2@{image}");
    for args in [&["push", "f.wasm", &with_login][..], &["pull", &with_login]] {
        assert!(!run(&author, args).exits(1).stderr.contains("hunter2"));
    }
}

#[test]
fn every_layout_is_locked_and_runs() {
    let Some(registry) = Registry::start() else { return };
    let container = |word| Image::wasi_container(&saying(word), &[], &[]);
    let layouts = [
        ("cncf", Image::cncf(&saying("cncf"))),
        ("kubewarden", Image::kubewarden(&saying("kubewarden"))),
        ("oras", Image::oras(&[b"a readme", &saying("oras")])),
        ("container", container("container")),
        ("docker", container("docker").in_docker_format()),
        (
            "index",
            Image::index(&[("linux/amd64", Image::linux()), ("wasi/wasm", container("index"))]),
        ),
    ];
    let step = |(name, image): &(&str, Image)| {
        format!("- image: {}\n", registry.publish(&format!("{name}:v1"), image))
    };
    let steps: String = layouts.iter().map(step).collect();
    let package = Package::new().with("Kptfile", kptfile(&format!("validators:\n{steps}")));
    run(&package, &["lock"]).succeeds();
    let rendered = run(&package, &["run", "--offline"]).succeeds();
    for (name, image) in &layouts {
        assert!(package.read("krmwasm.lock").contains(&image.digest()), "{name}");
        assert!(rendered.stderr.contains(&format!("says {name}")), "{}", rendered.stderr);
    }
}

#[test]
fn a_container_s_arguments_and_environment_come_before_the_step_s() {
    let image = Image::wasi_container(&guests::rust("probe"), &["world"], &["A=image", "B=image"]);
    let mock = serving(image);
    let step = format!("{}\n  args: [more]\n  envs: [B=step]", mock.reference("probe:v1"));
    let seen = [r#"["function", "world", "more"]"#, r#"[("A", "image"), ("B", "step")]"#];
    run(&validated_by(&step), &["run", "--verbose"]).succeeds().mentions(&seen);
}

#[test]
fn a_foreign_image_is_named_and_can_be_replaced() {
    let foreign = [(Image::linux(), "Linux image"), (Image::kpt_js(&saying("js")), "js/wasm")];
    for (image, what) in foreign {
        let mock = serving(image);
        let package = validated_by(&mock.reference("f:v1")).with("../f.wasm", saying("instead"));
        for command in ["run", "lock"] {
            run(&package, &[command]).exits(1).mentions(&[what, "GOOS=wasip1", "--replace"]);
        }
        assert_store_is_empty(&package);
        let replace = format!("--replace={}=../f.wasm", mock.reference("f"));
        run(&package, &["lock", &replace]).succeeds();
        run(&package, &["run", &replace]).succeeds().mentions(&["says instead"]);
    }
}

#[test]
fn a_corrupted_blob_is_refused_and_not_stored() {
    let Some(registry) = Registry::start() else { return };
    let image = registry.publish("f:v1", &Image::cncf(&saying("good")));
    std::fs::write(registry.stored_file(&saying("good")), saying("evil")).unwrap();
    let package = validated_by(&image);
    for args in [&["pull", &image][..], &["lock"], &["run"]] {
        assert!(!run(&package, args).exits(1).mentions(&["digest"]).stderr.contains("says"));
    }
    assert_store_is_empty(&package);
    assert_eq!(package.names(), ["Kptfile", "app.yaml"]);
}

#[test]
fn a_registry_that_hangs_up_mid_pull_leaves_nothing_behind() {
    let image = Image::cncf(&saying("hi"));
    let mock = Mock::start(move |request| match image.serve(request) {
        reply if request.path.contains("/blobs/") => reply.cut_short(),
        reply => reply,
    });
    let (package, image) = (Package::new(), mock.reference("f:v1"));
    run(&package, &["pull", &image]).exits(1).mentions(&[&image]);
    assert_store_is_empty(&package);
}

#[test]
fn a_render_pulls_its_functions_side_by_side() {
    let (both_asked, image) = (std::sync::Barrier::new(2), Image::cncf(&saying("hi")));
    let mock = Mock::start(move |request| {
        if request.path.contains("/manifests/") {
            both_asked.wait();
        }
        image.serve(request)
    });
    let steps = format!("{}\n- image: {}", mock.reference("a:v1"), mock.reference("b:v1"));
    run(&validated_by(&steps), &["run"]).succeeds();
    assert_eq!(mock.seen().iter().filter(|seen| seen.path.contains("/manifests/")).count(), 2);
}

#[test]
fn push_refuses_a_file_that_is_no_module_and_a_name_with_no_registry() {
    let (mock, package) = (serving(Image::linux()), Package::new().with("f.wasm", "#!/bin/sh"));
    run(&package, &["push", "f.wasm", &mock.reference("f:v1")]).exits(1).mentions(&["f.wasm"]);
    run(&package, &["push", "f.wasm", "f:v1"]).exits(1).mentions(&["REGISTRY/NAME:TAG"]);
    assert!(mock.seen().is_empty());
}

#[test]
fn processes_share_a_store() {
    let mock = serving(Image::cncf(&saying("hi")));
    let package = validated_by(&mock.reference("f:v1"));
    let args = ["run", "--check", "--image-pull-policy", "always"];
    let runs: Vec<Run> = std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| run(&package, &args)));
        threads.map(|thread| thread.join().unwrap()).into()
    });
    for run in runs {
        run.succeeds().mentions(&["says hi"]);
    }
}

#[test]
fn a_mirror_is_asked_in_place_of_the_named_registry() {
    let named = Mock::start(|_| panic!("the named registry was asked"));
    let mirror = serving(Image::cncf(&saying("mirrored")));
    let flag = format!("{}={}", named.host(), mirror.host());
    let args = ["run", "--registry-mirror", &flag, "--insecure-registry", &mirror.host()];
    run(&validated_by(&named.reference("f:v1")), &args).succeeds().mentions(&["says mirrored"]);
}
