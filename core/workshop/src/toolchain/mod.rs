//! Runs the toolchain of a plugin's language, and names what is missing of it.

mod js;
mod python;
mod rust;
mod shop;

use std::{env, ffi::OsString, time::Duration};

pub use self::rust::RustTarget;
use self::shop::Shop;
use crate::{Error, Folder, Language};

#[derive(Clone, Debug)]
pub struct Toolchains {
    /// Where programs are looked for, as in `PATH`.
    pub search_path: OsString,
    /// For each program that is run.
    pub deadline: Duration,
    /// Absent: the first that is installed.
    pub rust_target: Option<RustTarget>,
}

impl Toolchains {
    pub fn from_env() -> Self {
        let search_path = env::var_os("PATH").unwrap_or_default();
        Self { search_path, deadline: Duration::from_secs(20 * 60), rust_target: None }
    }

    /// The component's bytes.
    pub(crate) async fn compile(&self, folder: &Folder) -> Result<Vec<u8>, Error> {
        let shop = Shop::new(folder, self);
        match (folder.language()?, self.rust_target) {
            (Language::Rust, target) => rust::compile(&shop, target).await,
            (_, Some(_)) => Err(Error::new("`--target` is only for plugins in Rust", "leave it out")),
            (Language::Python, None) => python::compile(&shop).await,
            (Language::Js, None) => js::compile(&shop).await,
        }
    }
}
