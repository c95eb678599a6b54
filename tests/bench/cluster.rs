//! Several nodes on default settings, and a PostgreSQL whose commits wait for the disk.

mod capacity;
mod handover;
mod meter;
mod nodes;
mod spread;

use greenroom_rig::Postgres;

pub async fn measure() {
    let server = Postgres::durable().await;
    handover::measure(&server).await;
    let lone = capacity::lone_turns(&server).await;
    let idle = spread::measure(&server).await;
    capacity::report(&server, lone, idle).await;
}
