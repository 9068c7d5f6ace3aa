//! The repository itself. Git on Windows checks out a symbolic link as a text file, so there are none.

use crate::common::*;

#[test]
fn each_published_package_has_a_true_copy_of_the_licences() {
    for folder in ["bindings/js", "bindings/python", "cli", "compiler", "lsp", "odds", "vm"] {
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            let copy = format!("{folder}/{licence}");
            assert!(!std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(&copy).is_symlink());
            assert_eq!(read(&copy), read(licence), "{copy}");
        }
    }
}
