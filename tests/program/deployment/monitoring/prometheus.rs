//! A real Prometheus, on the committed configuration.

use super::*;

pub struct Prometheus {
    _process: Child,
    _folder: tempfile::TempDir,
    address: String,
    client: reqwest::Client,
}

fn program(name: &str) -> Command {
    let folder = std::env::var_os("GREENROOM_PROMETHEUS").expect("GREENROOM_PROMETHEUS is what prometheus.sh prints");
    Command::new(Path::new(&folder).join(name))
}

pub fn promtool() -> Command {
    let mut command = program("promtool");
    command.current_dir(in_checkout("deploy/prometheus"));
    command
}

impl Prometheus {
    pub async fn scraping(targets: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let settings = committed("deploy/prometheus/prometheus.yml");
        assert!(settings.contains(r#"["127.0.0.1:9464"]"#));
        let settings = settings.replace(r#"["127.0.0.1:9464"]"#, &json!(targets).to_string()).replace("15s", "1s");
        fs::write(path("prometheus.yml"), settings).unwrap();
        fs::write(path("alerts.yml"), committed("deploy/prometheus/alerts.yml")).unwrap();

        let mut command = program("prometheus");
        command.args(["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0"]);
        command.current_dir(folder.path()).stdin(Stdio::null()).stderr(fs::File::create(path("log")).unwrap());
        let process = command.kill_on_drop(true).spawn().unwrap();
        let log = || fs::read_to_string(path("log")).unwrap();
        let addresses = || found(r#""Listening on".* address=(\S+)\s"#, &log());
        until("Prometheus is up", async || log().contains("Server is ready") && !addresses().is_empty()).await;
        let address = addresses().pop_first().unwrap();
        let client = reqwest::Client::builder().no_proxy().timeout(DEADLINE).build().unwrap();
        Self { _process: process, _folder: folder, address, client }
    }

    pub async fn query(&self, query: &str) -> Vec<Value> {
        self.api("query", &[("query", query)]).await["result"].as_array().unwrap().clone()
    }

    pub async fn rules(&self) -> Vec<Value> {
        self.api("rules", &[]).await["groups"][0]["rules"].as_array().unwrap().clone()
    }

    async fn api(&self, route: &str, parameters: &[(&str, &str)]) -> Value {
        let request = self.client.get(format!("http://{}/api/v1/{route}", self.address)).query(parameters);
        let mut answer: Value = request.send().await.unwrap().json().await.unwrap();
        assert_eq!(answer["status"], "success", "{parameters:?}: {answer}");
        answer["data"].take()
    }
}
