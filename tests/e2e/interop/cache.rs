use krmwasm_registry_fixture::Image;

use super::{run, run_with_cache, saying, serving, validated_by};
use crate::support::Package;

#[test]
fn a_package_cannot_ship_the_cache() {
    let mock = serving(Image::cncf(&saying("hi")));
    let package = validated_by(&mock.reference("f:v1"));
    run_with_cache(&package, "inside", &["run"]).succeeds().mentions(&["says hi"]);
    assert!(!package.path("inside").exists(), "neither store nor native code is kept there");

    // A sound cache, with every mode as an archive could carry it.
    run(&package, &["run"]).succeeds();
    run(&package, &["run", "--offline"]).succeeds();
    let assert_unused = |cache| {
        let offline = run_with_cache(&package, cache, &["run", "--offline"]);
        offline.exits(1).mentions(&["KRMWASM_CACHE_DIR"]);
    };
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../cache", package.path("link")).unwrap();
        package.write(".krmignore", "link\n");
        assert_unused("link");
    }
    std::fs::rename(package.path("../cache"), package.path("inside")).unwrap();
    assert_unused("inside");
    assert_unused("../package/inside");
}

#[cfg(unix)]
#[test]
fn a_store_that_git_checked_out_is_not_believed() {
    let (mock, outside) = (serving(Image::cncf(&saying("hi"))), Package::new());
    let package = validated_by(&mock.reference("f:v1"));
    run_with_cache(&package, outside.path("").to_str().unwrap(), &["run"]).succeeds();
    for (path, bytes) in outside.files() {
        package.write(&format!("../cache/{path}"), bytes);
    }
    run(&package, &["run", "--offline"]).exits(1).mentions(&["not in the store"]);
    run(&package, &["run"]).succeeds();
    run(&package, &["run", "--offline"]).succeeds();
}
