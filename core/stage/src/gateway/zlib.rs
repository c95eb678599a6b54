//! The framing of `compress=zlib-stream`. Blocks are stored, not deflated: any inflater reads them, and loopback is wide.

const STREAM_HEADER: [u8; 2] = [0x78, 0x01];
/// An empty stored block. Its last four bytes tell a client that the payload is whole.
const SYNC_FLUSH: [u8; 5] = [0, 0, 0, 0xff, 0xff];

#[derive(Default)]
pub struct ZlibStream {
    started: bool,
}

impl ZlibStream {
    pub fn frame(&mut self, payload: &[u8]) -> Vec<u8> {
        let mut frame = if std::mem::replace(&mut self.started, true) { Vec::new() } else { STREAM_HEADER.to_vec() };
        for block in payload.chunks(u16::MAX.into()) {
            let length = block.len() as u16;
            frame.push(0);
            frame.extend(length.to_le_bytes());
            frame.extend((!length).to_le_bytes());
            frame.extend(block);
        }
        frame.extend(SYNC_FLUSH);
        frame
    }
}
