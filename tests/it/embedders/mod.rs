//! The embedders, against loopback doubles of a model hub and of the OpenAI and Azure APIs.

mod hub;
mod local;
mod openai;
mod remote;

/// Serves `routes` on a free port until the test ends, and returns its address. It has a thread of its own, since
/// tests block while the CLI runs.
fn serve(routes: axum::Router) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    listener.set_nonblocking(true).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let serving = async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await };
    std::thread::spawn(move || runtime.block_on(serving));
    url
}

/// Words that the doubles' models know, by what they mean. Any other word means nothing to them.
const MEANINGS: [[&str; 2]; 3] = [["car", "automobile"], ["chair", "seat"], ["tea", "drink"]];
