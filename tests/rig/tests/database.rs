//! The scratch server and its relay, on which the tests of failures rely.

use std::io::ErrorKind;

use greenroom_rig::*;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

/// PostgreSQL answers it with one letter, before any login.
const ASK_FOR_TLS: [u8; 8] = [0, 0, 0, 8, 4, 210, 22, 47];

async fn ask_for_tls(url: &str) -> Result<u8, ErrorKind> {
    let exchange = async {
        let mut socket = TcpStream::connect(url.split(['@', '/']).nth(3).unwrap()).await?;
        socket.write_all(&ASK_FOR_TLS).await?;
        socket.read_u8().await
    };
    exchange.await.map_err(|error| error.kind())
}

#[tokio::test]
async fn a_server_keeps_its_data_through_a_crash_and_leaves_nothing_behind() {
    let database = Postgres::start().await.database().await;
    database.sql("create table kept as select 7").await;
    database.server.stop(Shutdown::Immediate).await;
    assert!(database.try_sql("select 1").await.is_err());
    database.server.resume().await;
    database.server.require_tls().await;
    assert_eq!(database.sql("select kept.*, ssl from kept, pg_stat_ssl where pid = pg_backend_pid()").await, "7|t");

    let (folder, url) = (database.server.folder(), database.url());
    drop(database);
    assert!(!folder.exists());
    assert_eq!(ask_for_tls(&url).await, Err(ErrorKind::ConnectionRefused));
}

#[tokio::test]
async fn a_relay_resets_holds_and_loses_answers_as_told() {
    let relay = Database::fresh().await.relay();
    let url = relay.url();
    relay.cut();
    assert!(ask_for_tls(&url).await.is_err());

    relay.black_hole();
    let mut asking = Box::pin(ask_for_tls(&url));
    tokio::select! {
        answer = &mut asking => panic!("{answer:?} came through a black hole"),
        _ = Database::fresh() => relay.mend(),
    }
    assert_eq!(asking.await, Ok(b'N'));

    relay.lose_answer_to(ASK_FOR_TLS);
    assert_eq!((ask_for_tls(&url).await, relay.answers_lost()), (Err(ErrorKind::ConnectionReset), 1));
    assert_eq!(ask_for_tls(&url).await, Ok(b'N'));
}
