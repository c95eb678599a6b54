//! STUB

pub async fn measure() {}
