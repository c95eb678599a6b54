//! The cost of a call in each language: the router that `plugin new` writes, for three bots, through the real host.

use std::time::Instant;

use greenroom_domain::{ports::*, spec::*};
use greenroom_policy::WasmHost;
use greenroom_rig::Program;

use crate::{
    BINARY,
    report::{Target, row},
    router::request,
};

const RUNS: usize = 1000;

pub async fn measure() {
    let (host, program) = (WasmHost::new(None).unwrap(), Program::new(BINARY));
    for (language, name) in [("rust", "Rust"), ("js", "JavaScript"), ("python", "Python")] {
        let folder = format!("in-{language}");
        for command in
            [&["plugin", "new", &folder, "--kind", "router", "--lang", language][..], &["plugin", "build", &folder]]
        {
            let (code, _, errors) = program.output(command).await;
            assert_eq!(code, 0, "{errors}");
        }
        let path = program.folder.path().join(format!("{folder}/{folder}.wasm"));
        let bytes = std::fs::read(&path).unwrap();
        let (kilobytes, began) = (bytes.len() / 1000, Instant::now());
        let chain = host.router(&[PluginSpec::new(PluginSource::File { bytes: bytes.into(), path })]).await.unwrap();
        row(&format!("{name}: compile {kilobytes} kB"), vec![began.elapsed()], Target::None);

        let mut times = Vec::new();
        for _ in 0..RUNS {
            let (call, request, began) =
                (Call::scratch(Default::default(), 0), request("Ada, any news?"), Instant::now());
            assert_eq!(chain.route(call, request).await.unwrap().len(), 3);
            times.push(began.elapsed());
        }
        row(&format!("{name}: a call"), times, Target::None);
    }
}
