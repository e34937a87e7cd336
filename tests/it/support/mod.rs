//! Drives the real binary, in a home of its own, through the interfaces that users call.

mod files;
mod home;
mod mcp;
mod server;

pub use files::{base64, letter, repository, sample};
pub use home::Home;
pub use mcp::{Mcp, Revision};
pub use server::{Answer, Api, Server};

/// Runs each `async fn(Home)` on SQLite and, among the ignored tests, on PostgreSQL.
macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(
                #[tokio::test]
                async fn $test() {
                    super::$test($crate::support::Home::new()).await
                }
            )*
        }

        mod postgres {
            $(
                #[tokio::test]
                #[ignore = "needs PostgreSQL at CROSSFOOT_TEST_POSTGRES_URL"]
                async fn $test() {
                    super::$test($crate::support::Home::on_postgres()).await
                }
            )*
        }
    };
}
pub(crate) use on_both_databases;

/// One field of each item in a JSON array.
pub fn each<'a>(list: &'a serde_json::Value, field: &str) -> Vec<&'a str> {
    let items = list.as_array().unwrap_or_else(|| panic!("not a list: {list}"));
    items.iter().map(|item| item[field].as_str().unwrap_or_else(|| panic!("no {field} in {item}"))).collect()
}
