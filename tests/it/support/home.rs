//! A temporary home, and the CLI in it. No variable of the test's own environment but `PATH` gets through.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crossfoot::settings::Settings;
use crossfoot::store::{Store, random_hex};
use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};
use tempfile::TempDir;

pub struct Home {
    /// The user's own folder, and the working directory. The home is inside it.
    scratch: TempDir,
    variables: BTreeMap<String, String>,
    postgres_database: Option<String>,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn new() -> Self {
        let home = Self { scratch: TempDir::new().unwrap(), variables: BTreeMap::new(), postgres_database: None };
        let (user, path) = (home.scratch().display().to_string(), home.path().display().to_string());
        home.with("HOME", &user)
            .with("PATH", &std::env::var("PATH").unwrap())
            .with("CROSSFOOT_HOME", &path)
            .with("CROSSFOOT_EMBEDDER", "hashing")
            .with("CROSSFOOT_OCR", "off")
    }

    /// With a database of its own on the test server, dropped afterwards.
    pub fn on_postgres() -> Self {
        let database = format!("crossfoot_test_{}", random_hex::<8>().unwrap());
        on_postgres_server(format!("CREATE DATABASE {database}"));
        let mut url = url::Url::parse(&postgres_server()).unwrap();
        url.set_path(&database);
        let mut home = Self::new().with("CROSSFOOT_DATABASE_URL", url.as_str());
        home.postgres_database = Some(database);
        home
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn path(&self) -> PathBuf {
        self.scratch().join("home")
    }

    pub fn variables(&self) -> &BTreeMap<String, String> {
        &self.variables
    }

    /// Writes a file under the working directory.
    pub fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.scratch().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_crossfoot"));
        command.args(arguments).env_clear().envs(&self.variables).current_dir(self.scratch()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The one line that a successful command prints with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[&["--json"], arguments].concat()).success().stdout).unwrap()
    }

    /// Adds the user and returns their new key. `options` are those of `keys create`.
    #[track_caller]
    pub fn key(&self, user: &str, options: &[&str]) -> String {
        self.run(&["users", "add", user]).success();
        self.run(&[&["keys", "create", "--user", user], options].concat()).success().stdout.trim().into()
    }

    pub async fn store(&self) -> Store {
        let variables = self.variables.iter().map(|(name, value)| (name.as_str(), value)).collect();
        Store::open(&Settings::read(self.path(), &variables).unwrap()).await.unwrap()
    }

    /// A connection that goes around Crossfoot, to judge what is really stored.
    pub async fn database(&self) -> AnyConnection {
        sqlx::any::install_default_drivers();
        let sqlite = format!("sqlite://{}", self.path().join("data/crossfoot.db").display());
        AnyConnection::connect(self.variables.get("CROSSFOOT_DATABASE_URL").unwrap_or(&sqlite)).await.unwrap()
    }

    pub async fn rows(&self, table: &str) -> i64 {
        let sql = AssertSqlSafe(format!("SELECT COUNT(*) FROM {table}"));
        sqlx::query_scalar(sql).fetch_one(&mut self.database().await).await.unwrap()
    }

    /// The audit log's events, as a JSON array.
    pub async fn audit(&self) -> Value {
        let query = sqlx::query_scalar("SELECT event FROM audit_log ORDER BY seq");
        let events: Vec<String> = query.fetch_all(&mut self.database().await).await.unwrap();
        events.iter().map(|event| serde_json::from_str::<Value>(event).unwrap()).collect()
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        if let Some(database) = &self.postgres_database {
            on_postgres_server(format!("DROP DATABASE {database} WITH (FORCE)"));
        }
    }
}

impl Run {
    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.code, 0, "{self:#?}");
        self
    }

    /// Stdout's lines, as a JSON array.
    pub fn lines(&self) -> Value {
        self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
    }
}

fn postgres_server() -> String {
    std::env::var("CROSSFOOT_TEST_POSTGRES_URL").expect("CROSSFOOT_TEST_POSTGRES_URL names a PostgreSQL server")
}

/// On a thread of its own, since `Drop` cannot await.
fn on_postgres_server(sql: String) {
    let execute = async {
        sqlx::any::install_default_drivers();
        AnyConnection::connect(&postgres_server()).await.unwrap().execute(AssertSqlSafe(sql)).await.unwrap();
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    std::thread::spawn(move || runtime.block_on(execute)).join().unwrap();
}
